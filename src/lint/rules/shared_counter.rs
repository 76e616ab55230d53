use super::prelude::*;
use crate::model::{LimitKey, PlacedLimit};
use foldhash::{HashMap, HashSet};

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let policy = facts.policy;
    let limits = policy
        .own_limits(None)
        .chain(facts.ruled().flat_map(|tool| policy.own_limits(tool.index)));
    let counter_of = |limit| Place::LimitKey {
        limit,
        key: LimitKey::Counter,
    };
    let mut first = HashMap::default();
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for PlacedLimit { rule, limit, slot } in limits {
        let (earlier, max) = *first.entry(slot).or_insert((rule, limit.max));
        let (message, help) = match policy.tool_of(rule) {
            Some(tool) if matches!(earlier, RuleId::Limit { tool: None, .. }) => (
                format!(
                    "each call to {} charges the counter {} twice",
                    quote(tool),
                    quote(&limit.counter.name)
                ),
                "Give this limit a counter of its own.",
            ),
            _ if max != limit.max => (
                format!(
                    "the counter {} has a `max` of both {} and {}",
                    quote(&limit.counter.name),
                    max.min(limit.max),
                    max.max(limit.max)
                ),
                "Give each limit a counter of its own, or all the same `max` if they are meant to share.",
            ),
            _ => continue,
        };
        if reported.insert(slot) {
            let finding = facts
                .finding(
                    counter_of(rule),
                    policy.tool_of(rule),
                    message,
                    "counted here",
                )
                .help(help);
            findings.push(finding.label(
                &facts.loaded.document.source,
                facts.loaded.span(counter_of(earlier)),
                "and here",
            ));
        }
    }
    findings
}
