use super::prelude::*;
use crate::model::ArgPath;
use crate::risk::freeform_arguments;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.callable(Category::Execute) {
        let Some(entry) = tool.entry else { continue };
        let conditions = tool.conditions();
        let mut unread = freeform_arguments(entry);
        unread.retain(|name| {
            let is_given = Formula::passing(tool.rules)
                .and(Formula::present(&ArgPath::of([(*name).to_owned()])));
            !conditions
                .iter()
                .any(|placed| reads(placed.condition, name))
                && facts.ask(|solver| is_given.is_possible(solver)) != Some(false)
        });
        let Some(first) = unread.first() else {
            continue;
        };
        let path = format!("args.{}", shorten(first, 80));
        let example = snippet(
            "require",
            &json!([{ "conditions": [{ "path": path, "op": "in", "value": ["…"] }] }]),
        );
        let problem = format!("that runs whatever is in {}", list(&unread, "and"));
        let help =
            format!("List what may run: `{example}`. If that cannot be done, hide the tool.");
        findings.push(facts.risk(tool, &problem, &help));
    }
    findings
}

/// `exists` does not count, since it says nothing of the content.
fn reads(condition: &Condition, argument: &str) -> bool {
    condition.path.keys()[0] == argument && !matches!(condition.test, Test::Exists(_))
}
