use super::prelude::*;
use crate::model::Effect;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    if facts.policy.default != Effect::Allow || facts.policy.hides_all() {
        return Vec::new();
    }
    let message = "every tool that is not listed is allowed".to_owned();
    let finding = facts.finding(
        Place::Rule(RuleId::Default),
        None,
        message,
        "tools that the server adds later will be open",
    );
    vec![finding.help("Write `\"default\": \"deny\"`, and list the tools that agents need.")]
}
