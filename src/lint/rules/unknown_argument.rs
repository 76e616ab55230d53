use super::prelude::*;
use crate::model::ArgPath;
use crate::schema::{ItemPath, Lookup};
use crate::text::words::near_miss;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        let mut paths = Vec::new();
        for ConditionFacts { id, condition, .. } in tool.conditions() {
            paths.push(PlacedPath {
                place: Place::ConditionPath(id),
                path: &condition.path,
            });
        }
        paths.extend(tool.weights());

        let mut seen = foldhash::HashSet::default();
        for PlacedPath { place, path } in paths {
            if seen.insert(path) {
                findings.extend(check_path(facts, tool, place, path));
            }
        }
    }
    findings
}

fn check_path(facts: &Facts, tool: &ToolFacts, place: Place, path: &ArgPath) -> Option<Diagnostic> {
    let finding = |message| facts.finding(place, Some(tool.name), message, "always missing");
    match tool.entry.map_or(Lookup::Maybe, |entry| {
        entry.lookup(&ItemPath::of(path.keys()))
    }) {
        Lookup::No { depth, parent } => {
            let message = format!(
                "{} has no argument {}",
                quote(tool.name),
                quote(&path.to_string())
            );
            Some(finding(message).help(suggestion(path, depth, &parent.keys())))
        }
        Lookup::Maybe if path.keys().iter().any(|key| is_index(key)) => {
            let message = format!(
                "{} of {} has an index or a wildcard, and a path takes neither",
                quote(&path.to_string()),
                quote(tool.name)
            );
            let help = "A path descends through objects only. Test a list as a whole, with `contains` or `eq`.";
            Some(finding(message).help(help))
        }
        _ => None,
    }
}

/// `known` are the keys that the schema has at `depth`, where the path leaves it.
fn suggestion(path: &ArgPath, depth: usize, known: &[&str]) -> String {
    let mut parent = "args".to_owned();
    for key in &path.keys()[..depth] {
        parent.push('.');
        parent.push_str(key);
    }
    if let Some(near) = near_miss(&path.keys()[depth], known.iter().copied()) {
        format!(
            "Did you mean {}?",
            quote(&format!("{parent}.{}", near.word))
        )
    } else if known.is_empty() {
        format!(
            "{} has no keys: a path descends through objects only.",
            quote(&parent)
        )
    } else {
        format!("{} has {}.", quote(&parent), list(known, "and"))
    }
}

/// `*`, `paths[0]`, `paths[]` or `paths[*]`, but not `filter[name]`, which some servers have as a key.
fn is_index(key: &str) -> bool {
    let inside = key.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    key == "*"
        || inside.is_some_and(|(_, index)| {
            index == "*" || index.bytes().all(|byte| byte.is_ascii_digit())
        })
}
