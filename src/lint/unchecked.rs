//! What a catalog could not check. It is said, or a clean run would seem to vouch for every argument.

use super::facts::Facts;
use crate::schema::{ItemPath, Lookup};

/// The tools whose schema says nothing on a path that the policy uses. If the catalog has no schema at all,
/// every tool with an entry, since the arguments that the policy leaves open are unknown too.
pub fn tools(facts: &Facts) -> Vec<String> {
    let mut names = Vec::new();
    let Some(catalog) = facts.classifier.catalog else {
        return names;
    };
    let has_no_schema = catalog.tools().iter().all(|tool| !tool.has_schema());
    for tool in facts.ruled() {
        let Some(entry) = tool.entry else { continue };
        let mut paths: Vec<_> = tool
            .conditions()
            .into_iter()
            .map(|facts| &facts.condition.path)
            .collect();
        for weight in tool.weights() {
            paths.push(weight.path);
        }
        if has_no_schema
            || paths
                .iter()
                .any(|path| matches!(entry.lookup(&ItemPath::of(path.keys())), Lookup::Maybe))
        {
            names.push(tool.name.to_owned());
        }
    }
    names
}
