use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    facts.missing_limits(
        Category::Write,
        "An agent in a loop can flood the server with changes.",
    )
}
