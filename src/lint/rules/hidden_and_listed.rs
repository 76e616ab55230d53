use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    // Hiding everything is one finding, of `denies-everything`.
    if facts.policy.hides_all() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for tool in &facts.tools {
        let Some(index) = facts.policy.standing(tool.name).hidden else {
            continue;
        };
        let hiding = facts.loaded.span(Place::Rule(RuleId::Hide(index)));
        let message = format!("{} is hidden, so its rules never run", quote(tool.name));
        let finding = facts
            .finding(tool.place(), Some(tool.name), message, "listed here")
            .label(&facts.loaded.document.source, hiding, "hidden here")
            .help("Remove it from `tools`, or from `hide`.");
        findings.push(finding);
    }
    findings
}
