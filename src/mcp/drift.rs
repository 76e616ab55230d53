//! How a server's tools differ from a committed catalog.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::load;
use crate::model::{Catalog, Keyword, Value};
use crate::risk::Classifier;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::json::{Json, Scanner};
use crate::text::words::quote;

/// A part of a tool that is compared.
struct ToolPart {
    label: &'static str,
    /// The spellings of its key.
    keys: &'static [&'static str],
}

const PARTS: [ToolPart; 5] = [
    ToolPart {
        label: "title",
        keys: &["title"],
    },
    ToolPart {
        label: "description",
        keys: &["description"],
    },
    ToolPart {
        label: "input schema",
        keys: &["inputSchema", "input_schema"],
    },
    ToolPart {
        label: "output schema",
        keys: &["outputSchema", "output_schema"],
    },
    ToolPart {
        label: "annotations",
        keys: &["annotations"],
    },
];

impl ToolPart {
    /// An absent part is the same as a null one.
    fn of(&self, tool: Json) -> Value {
        let part = self.keys.iter().find_map(|key| tool.get(key));
        part.map_or(Value::Null, Json::build)
    }
}

/// A sentence for each tool that came, went or changed.
pub fn between(
    old: &Arc<Source>,
    new: &Arc<Source>,
    classifier: Classifier,
) -> Result<Vec<String>> {
    let old_catalog = load::catalog::read(old)?;
    let new_catalog = load::catalog::read(new)?;
    let category = |catalog: &Catalog, name: &str| {
        Classifier {
            catalog: Some(catalog),
            ..classifier
        }
        .classify(name)
        .category
        .name()
    };
    let before = tools(old);
    let after = tools(new);
    let mut lines = Vec::new();
    for (name, new_tool) in &after {
        let is = category(&new_catalog, name);
        let Some(old_tool) = before.get(name) else {
            lines.push(format!("added: {} ({is})", quote(name)));
            continue;
        };
        let mut changed = Vec::new();
        for part in &PARTS {
            if part.of(*old_tool) != part.of(*new_tool) {
                changed.push(part.label.to_owned());
            }
        }
        if let (Some(before), Some(after)) = (old_catalog.get(name), new_catalog.get(name)) {
            changed.extend(
                after
                    .opened_since(before)
                    .iter()
                    .map(|opened| format!("it {opened}")),
            );
        }
        let was = category(&old_catalog, name);
        if was != is {
            changed.push(format!("category, from {was} to {is}"));
        }
        if !changed.is_empty() {
            lines.push(format!("changed: {}: {}", quote(name), changed.join("; ")));
        }
    }
    for name in before.keys() {
        if !after.contains_key(name) {
            lines.push(format!("removed: {}", quote(name)));
        }
    }
    lines.sort();
    Ok(lines)
}

fn tools(source: &Source) -> BTreeMap<String, Json<'_>> {
    let list = Scanner::default()
        .document(&source.text)
        .map(load::catalog::tool_list);
    list.into_iter()
        .flat_map(Json::items)
        .filter_map(|tool| Some((tool.text("name")?.into_owned(), tool)))
        .collect()
}
