use super::prelude::*;
use crate::model::Effect;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let policy = facts.policy;
    let others_fit =
        || facts.ask(|solver| Formula::first_call(policy, None).is_possible(solver)) != Some(false);
    let others_open = policy.default == Effect::Allow && !policy.hides_all() && others_fit();
    if !facts.damage.is_none()
        || others_open
        || policy.asks()
        || facts.tools.iter().any(|tool| tool.open)
    {
        return Vec::new();
    }
    let finding = |place, label, help| {
        let message = "this policy denies every call".to_owned();
        vec![facts.finding(place, None, message, label).help(help)]
    };
    if let Some(index) = policy.hide.iter().position(|name| name == "*") {
        finding(
            Place::Rule(RuleId::Hide(index)),
            "this hides every tool",
            "Remove `\"*\"` from `hide`.",
        )
    } else if !others_fit() {
        finding(
            Place::AllTools,
            "no call fits",
            "Make `max` at least `increment`.",
        )
    } else {
        finding(
            Place::Rule(RuleId::Default),
            "and no listed tool can be called",
            "List the tools that agents need: `\"tools\": {\"tool_name\": {}}`.",
        )
    }
}
