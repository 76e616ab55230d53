use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let finding = |tool: &ToolFacts| {
        let message = format!(
            "{} is of no known category, and has no limit",
            quote(tool.name)
        );
        let help = format!(
            "Add {}.\nTo say what it does, {}.",
            facts.advised_limit(tool).text,
            tool.how_to_classify()
        );
        facts
            .finding(tool.place(), Some(tool.name), message, "unknown risk")
            .help(help)
    };
    facts
        .callable(Category::Other)
        .filter(|tool| !facts.is_limited(tool))
        .map(finding)
        .collect()
}
