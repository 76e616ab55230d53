use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let impossible =
        |formula: Formula| facts.ask(|solver| formula.is_possible(solver)) == Some(false);
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        let Some(rules) = tool.rules else { continue };
        let mut explained = rules
            .deny_if
            .iter()
            .any(|entry| entry.conditions.is_empty());
        for EntryFacts { rule, kind, entry } in tool.entries() {
            if !impossible(Formula::conditions(&entry.conditions)) {
                continue;
            }
            explained |= kind == EntryKind::Require;
            let message = format!(
                "the conditions of a `{}` entry of {} can never hold together",
                kind.key(),
                quote(tool.name)
            );
            let (label, help) = match kind {
                EntryKind::Require => (
                    "denies every call",
                    "All conditions must hold at once. For alternatives, use `in`.",
                ),
                EntryKind::DenyIf => (
                    "never denies",
                    "All conditions must hold at once. For alternatives, write an entry for each.",
                ),
            };
            findings.push(
                facts
                    .finding(Place::Rule(rule), Some(tool.name), message, label)
                    .help(help),
            );
        }
        if !explained && !tool.asks() && !tool.open && impossible(Formula::passing(Some(rules))) {
            let message = format!("no call can meet all the rules of {}", quote(tool.name));
            let help = "Every `require` entry must hold and no `deny_if` entry may. For alternatives, use `in`.";
            findings.push(
                facts
                    .finding(tool.place(), Some(tool.name), message, "always denied")
                    .help(help),
            );
        }
    }
    findings
}
