use super::prelude::*;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let Some(catalog) = facts.classifier.catalog else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for PlacedName { name, place } in facts.names() {
        if catalog.get(name).is_some() || name.contains('*') {
            continue;
        }
        let help = match with_prefix(facts, name).or_else(|| facts.meant_by(name)) {
            Some(meant) => format!("Did you mean {}?", quote(meant)),
            None => "Remove it, or refresh the catalog with `policy catalog`.".to_owned(),
        };
        let message = format!("the server has no tool {}", quote(name));
        let finding = facts.finding(place, Some(name), message, "not in the catalog");
        findings.push(finding.help(help));
    }
    findings
}

/// The catalog's shortest name that is `name` after a server's prefix, as `github_get_issue` is for `get_issue`.
fn with_prefix<'a>(facts: &Facts<'a>, name: &str) -> Option<&'a str> {
    let tools = facts.classifier.catalog?.tools();
    facts.ask(|solver| solver.spend(tools.len()))?;
    let is_prefixed = |other: &&str| {
        other
            .strip_suffix(name)
            .is_some_and(|prefix| prefix.ends_with(['_', '-', '.', '/', ':']))
    };
    let offered = tools.iter().map(|tool| tool.name.as_str());
    offered.filter(is_prefixed).min_by_key(|other| other.len())
}
