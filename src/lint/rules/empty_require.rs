use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        for EntryFacts { rule, kind, entry } in tool.entries() {
            if kind == EntryKind::Require && entry.conditions.is_empty() {
                let message = format!("a `require` entry of {} checks nothing", quote(tool.name));
                let finding = facts
                    .finding(Place::Rule(rule), Some(tool.name), message, "always holds")
                    .help("Add conditions. To deny every call, move the entry to `deny_if`.");
                findings.push(finding);
            }
        }
    }
    findings
}
