use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.callable(Category::Destructive) {
        if tool.has_argument_rule || facts.is_limited(tool) {
            continue;
        }
        let hide = snippet("hide", &json!([shorten(tool.name, 120)]));
        let help = format!(
            "One call can delete for good. Move it to `{hide}`, or say with `require` what it may delete."
        );
        findings.push(facts.unlimited(tool, "with no argument rule and no limit", &help));
    }
    findings
}
