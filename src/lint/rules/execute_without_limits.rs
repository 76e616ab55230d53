use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    facts.missing_limits(
        Category::Execute,
        "An agent in a loop can run it without end.",
    )
}
