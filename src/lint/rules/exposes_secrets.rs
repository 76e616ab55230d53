use super::prelude::*;
use crate::lint::holes::Hole;
use crate::risk::Exposure;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let tools = facts
        .callable(Category::Read)
        .chain(facts.callable(Category::Other));
    for tool in tools.filter(|tool| !tool.has_argument_rule) {
        let returned = match facts.classifier.exposure(tool.name) {
            Some(Exposure::Credentials) => "credentials",
            Some(Exposure::Environment) => "environment variables",
            None => continue,
        };
        let Some(witness) = facts.allowed(tool, &Formula::always()) else {
            continue;
        };
        let hide = snippet("hide", &json!([shorten(tool.name, 120)]));
        let label = match tool.index {
            Some(_) => "one call is enough",
            None => "this lets it through",
        };
        let hole = Hole {
            place: tool.place(),
            message: format!(
                "{} returns {returned}, and has no argument rule",
                quote(tool.name)
            ),
            label: label.to_owned(),
            help: format!("Move it to `{hide}`, or say with `require` which ones it may return."),
            mistake: returned.to_owned(),
            witness,
            fix: None,
        };
        findings.push(facts.hole(tool, hole));
    }
    findings
}
