use super::prelude::*;
use crate::model::ToolKey;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        let weights = tool.weights();
        for path in &tool.free_amounts {
            let Some(weight) = weights.iter().find(|weight| weight.path == *path) else {
                continue;
            };
            let entry =
                json!({ "conditions": [{ "path": path.to_string(), "op": "gte", "value": 1 }] });
            // The guard must leave a call that the server takes.
            let whole = Formula::amount(path, Range::at_least(1));
            let stays_callable = facts.allowed(tool, &whole).is_some();
            let help = if stays_callable {
                format!(
                    "Below 1 a call is free, and below 0 it gives quota back. Add `{}`.",
                    snippet("require", &json!([entry]))
                )
            } else {
                "Below 1 a call is free, and below 0 it gives quota back. Require `gte 1`, or if amounts are always that small, count calls instead.".to_owned()
            };
            let message = format!(
                "{} of {} may be less than 1",
                quote(&path.to_string()),
                quote(tool.name)
            );
            // There is no fix where the analysis is unsure: it might miss the new guard too, and add one on every run.
            let is_sure = facts
                .ask(|solver| {
                    Formula::passing(tool.rules)
                        .and(Formula::amount(path, Range::at_most(0)))
                        .is_possible(solver)
                })
                .is_some();
            let mut finding = facts
                .finding(
                    weight.place,
                    Some(tool.name),
                    message,
                    "nothing keeps this positive",
                )
                .help(help);
            if is_sure && stays_callable {
                finding.fix = facts.add_to(tool, ToolKey::Require, entry);
            }
            findings.push(finding);
        }
    }
    findings
}
