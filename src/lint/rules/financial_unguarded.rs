use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let unguarded = facts
        .callable(Category::Financial)
        .filter(|tool| !tool.has_argument_rule && !facts.is_limited(tool));
    let deny = snippet(
        "deny_if",
        &json!([{ "conditions": [], "on_deny": "A person must approve this." }]),
    );
    let help = format!(
        "An agent can move any sum. Add `{deny}`, or bound the amount with `require` and a daily limit."
    );
    unguarded
        .map(|tool| facts.unlimited(tool, "with no argument rule and no limit", &help))
        .collect()
}
