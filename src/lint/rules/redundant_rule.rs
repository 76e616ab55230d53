use super::prelude::*;
use crate::analysis::Neighbours;
use crate::model::{RuleId, Rules};

pub const RULE: Rule = Rule {
    name: "redundant-rule",
    group: Group::Analysis,
    level: Severity::Note,
    finds: "An entry or limit can be removed, and the policy stays equivalent.",
    why: "It is often a sign that the rule does not say what was meant: a daily limit that the hourly one never \
          lets anyone reach.",
    bad: r#""get_report": {
  "limits": [
    {"counter": "hourly", "window": "hour", "max": 10},
    {"counter": "daily", "window": "day", "max": 1000}
  ]
}"#,
    good: r#""get_report": {
  "limits": [
    {"counter": "hourly", "window": "hour", "max": 10},
    {"counter": "daily", "window": "day", "max": 100}
  ]
}"#,
    yields_to: &["unsatisfiable", "empty-require", "shared-counter"],
    check: Some(check),
    ..Rule::PLAIN
};

fn check(facts: &Facts) -> Vec<Diagnostic> {
    if !facts.damage.is_none() {
        return Vec::new();
    }
    let policy = facts.policy;
    let neighbours = Neighbours::of(policy);
    let candidates = facts.ruled().filter_map(|(tool, rules)| Some((tool.index?, tool.open, rules))).flat_map(
        |(index, open, rules)| {
            // The only limit on a callable tool cannot be redundant.
            let limits = if open && policy.limits_for(Some(index)).nth(1).is_none() { 0 } else { rules.limits.len() };
            let entries = rules.entries().map(move |(kind, at, _)| RuleId::Entry(index, kind, at));
            entries.chain((0..limits).map(move |at| RuleId::Limit(Some(index), at)))
        },
    );
    let any_open = facts.tools.iter().any(|tool| tool.open);
    let candidates: Vec<RuleId> =
        candidates.chain(policy.own_limits(None).filter(|_| any_open).map(|(rule, ..)| rule)).collect();

    // Of two rules that imply each other only one can go, so each is judged with the earlier finds removed.
    let (mut slimmed, mut findings) = (Rules::clone(policy), Vec::new());
    for rule in candidates.into_iter().rev() {
        if facts.ask(|solver| neighbours.is_redundant(&slimmed, rule, solver)) == Some(true) {
            slimmed.remove(rule);
            let what = policy.limit(rule).map_or("an entry".to_owned(), |limit| format!("the limit of {limit}"));
            let owner = policy.tool_of(rule).map_or("`all_tools`".to_owned(), quote);
            let finding = facts.finding(
                &policy.pointer(rule),
                policy.tool_of(rule),
                format!("{what} on {owner} changes no decision"),
                "implied by the other rules",
            );
            findings.push(finding.help("Remove it, or tighten it if it was meant to deny something."));
        }
    }
    findings
}
