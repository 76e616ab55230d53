use super::prelude::*;
use crate::model::Glob;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for PlacedName { name, place } in facts.names() {
        // With a catalog, `unknown-tool` reports the other patterns.
        let is_pattern =
            name.contains('*') || (facts.classifier.catalog.is_none() && is_regex(name));
        if is_pattern && facts.classifier.entry(name).is_none() {
            let message = format!("{} matches no tool: names have no wildcards", quote(name));
            let finding = facts.finding(place, Some(name), message, "taken literally");
            findings.push(finding.help(help(facts, name)));
        }
    }
    findings
}

fn is_regex(name: &str) -> bool {
    let has_syntax = name.contains(['|', '[', '{', '?', '\\'])
        || name.contains(".+")
        || name.starts_with('^')
        || name.ends_with('$');
    // A name with spaces is a title, which may hold any punctuation.
    has_syntax && !name.contains(' ')
}

fn help(facts: &Facts, name: &str) -> String {
    if name == "*" {
        return "Limits for every tool go in `all_tools`; other rules need each tool's name."
            .to_owned();
    }
    if let Some(catalog) = facts.classifier.catalog
        && name.len() < 256
        && let Ok(glob) = Glob::new(name)
    {
        let offered = catalog.tools().iter().map(|tool| &tool.name);
        let meant = list(offered.filter(|tool| glob.names(tool)), "and");
        if !meant.is_empty() {
            return format!("Write out each name: {meant}.");
        }
    }
    "Write out each tool's name.".to_owned()
}
