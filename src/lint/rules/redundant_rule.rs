use foldhash::HashSet;

use super::prelude::*;
use crate::analysis::Slicer;
use crate::model::Rules;

/// Each entry is judged against all the others, so in a longer list only the copies are.
const MOST_ENTRIES: usize = 100;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    if !facts.damage.is_none() {
        return Vec::new();
    }
    let policy = facts.policy;
    let slicer = Slicer::new(policy);
    let mut candidates = Vec::new();
    // To the analysis a question is a denial, behind which other rules may seem to do nothing.
    for tool in facts.ruled().filter(|tool| !tool.asks()) {
        candidates.extend(suspects(facts, tool));
    }
    if facts.tools.iter().any(|tool| tool.open) && !policy.asks() {
        candidates.extend(policy.own_limits(None).map(|placed| placed.rule));
    }

    // Each rule is judged without those already reported, since only one of two equal rules can go.
    let mut remaining = Rules::clone(policy);
    let mut findings = Vec::new();
    for rule in candidates.into_iter().rev() {
        if facts.ask(|solver| slicer.is_redundant(&remaining, rule, solver)) == Some(true) {
            remaining.remove(rule);
            let what = policy.limit(rule).map_or("an entry".to_owned(), |limit| {
                format!("the limit of {limit}")
            });
            let owner = policy.tool_of(rule).map_or("`all_tools`".to_owned(), quote);
            let finding = facts.finding(
                Place::Rule(rule),
                policy.tool_of(rule),
                format!("{what} on {owner} changes no decision"),
                "implied by the other rules",
            );
            findings
                .push(finding.help("Remove it, or tighten it if it was meant to deny something."));
        }
    }
    findings
}

/// The rules of a listed tool that may be redundant. The only limit of a callable tool is not, nor is its only
/// entry if that can deny.
fn suspects(facts: &Facts, tool: &ToolFacts) -> Vec<RuleId> {
    let entries = tool.entries();
    let entry_matters =
        tool.open && tool.has_argument_rule && entries.len() == 1 && tool.weights().is_empty();
    let limit_matters = tool.open && facts.policy.limits_for(tool.index).nth(1).is_none();
    let mut suspects = Vec::new();
    if entries.len() > MOST_ENTRIES {
        let mut seen = HashSet::default();
        let copies = entries.iter().filter(|entry| {
            let conditions = facts
                .policy
                .entry(entry.rule)
                .into_iter()
                .flat_map(|entry| &entry.conditions);
            !seen.insert(Vec::from_iter(conditions.map(ToString::to_string)))
        });
        suspects.extend(copies.map(|entry| entry.rule));
    } else if !entry_matters {
        suspects.extend(entries.iter().map(|entry| entry.rule));
    }
    if !limit_matters {
        suspects.extend(
            facts
                .policy
                .own_limits(tool.index)
                .map(|placed| placed.rule),
        );
    }
    suspects
}
