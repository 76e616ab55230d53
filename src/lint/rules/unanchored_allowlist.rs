use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        for ConditionFacts {
            id,
            kind,
            condition,
        } in tool.conditions()
        {
            let Test::Regex(pattern) = &condition.test else {
                continue;
            };
            if kind == EntryKind::Require && pattern.floats() {
                let message = format!(
                    "the pattern {} also matches with any text around it",
                    quote(pattern.source())
                );
                let tied = snippet(
                    "value",
                    &json!(format!("^(?:{})$", shorten(pattern.source(), 120))),
                );
                let help = format!("Tie every alternative to both ends, outside `(?m)`: `{tied}`.");
                findings.push(
                    facts
                        .finding(
                            Place::ConditionValue(id),
                            Some(tool.name),
                            message,
                            "not anchored",
                        )
                        .help(help),
                );
            }
        }
    }
    findings
}
