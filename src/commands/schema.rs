//! The policy schema, with one server's tool names and argument paths for an editor to complete.
//!
//! It accepts the same policies as the plain schema. A wrong name is for lint to judge, which can say more about it.

use serde_json::{Map, Value, json};

use crate::load::schema::POLICY;
use crate::model::{Catalog, CatalogTool, Property};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::Kind;

/// A schema may refer to itself, so its paths may never end.
const DEEPEST: usize = 4;
const MOST_PATHS: usize = 500;

struct Suggestion<'a> {
    text: String,
    description: &'a str,
}

struct Argument<'a> {
    path: String,
    property: Property<'a>,
}

pub fn schema_for(catalog: &Catalog) -> Result<String> {
    let Ok(mut schema) = serde_json::from_str::<Value>(POLICY) else {
        return fail(
            "the built-in schema is malformed",
            "Install `policy` again.",
        );
    };
    let mut tools = Map::new();
    let mut names = Vec::new();
    for (index, tool) in catalog.tools().iter().enumerate() {
        let arguments = arguments(tool);
        let definition = format!("entries{index}");
        let condition =
            json!({ "properties": { "path": suggesting(paths(&arguments, |_| true)) } });
        schema["$defs"][&definition] =
            json!({ "items": { "properties": { "conditions": { "items": condition } } } });
        let entries = json!({ "$ref": format!("#/$defs/{definition}") });
        let amounts = suggesting(paths(&arguments, |property| property.may_be(Kind::Number)));
        let own = json!({
            "properties": {
                "require": entries,
                "deny_if": entries,
                "limits": { "items": { "properties": { "increment_from": amounts } } },
            },
        });
        let rules = json!({ "description": tool.description, "type": "object", "allOf": [{ "$ref": "#/$defs/tool" }, own] });
        tools.insert(tool.name.clone(), rules);
        names.push(Suggestion {
            text: tool.name.clone(),
            description: &tool.description,
        });
    }
    schema["properties"]["tools"]["properties"] = Value::Object(tools);
    schema["properties"]["hide"]["items"]["anyOf"] = suggesting(names)["anyOf"].take();
    Ok(format!("{schema:#}\n"))
}

/// Any text, with these offered. `enumDescriptions` is how VS Code's language service is told what each one is.
fn suggesting(suggestions: Vec<Suggestion>) -> Value {
    let mut choices = vec![json!({ "type": "string" })];
    if !suggestions.is_empty() {
        let texts: Vec<&str> = suggestions.iter().map(|one| one.text.as_str()).collect();
        let descriptions: Vec<&str> = suggestions.iter().map(|one| one.description).collect();
        choices.insert(
            0,
            json!({ "enum": texts, "enumDescriptions": descriptions }),
        );
    }
    json!({ "anyOf": choices })
}

fn paths<'a>(
    arguments: &[Argument<'a>],
    is_wanted: impl Fn(&Property) -> bool,
) -> Vec<Suggestion<'a>> {
    let wanted = arguments
        .iter()
        .filter(|argument| is_wanted(&argument.property));
    let suggestion = |argument: &Argument<'a>| Suggestion {
        text: argument.path.clone(),
        description: argument.property.text("description"),
    };
    wanted.map(suggestion).collect()
}

/// The outer arguments first.
fn arguments(tool: &CatalogTool) -> Vec<Argument<'_>> {
    let root = tool.root().map(|property| Argument {
        path: "args".to_owned(),
        property,
    });
    let mut found = Vec::from_iter(root);
    let mut next = 0;
    while next < found.len() && found.len() <= MOST_PATHS {
        let members = members(&found[next]);
        found.extend(members);
        next += 1;
    }
    found.into_iter().skip(1).take(MOST_PATHS).collect()
}

fn members<'a>(parent: &Argument<'a>) -> Vec<Argument<'a>> {
    if parent.path.matches('.').count() == DEEPEST {
        return Vec::new();
    }
    let tables = parent
        .property
        .forms
        .iter()
        .filter_map(|form| form["properties"].as_object());
    let mut seen = foldhash::HashSet::default();
    let mut members = Vec::new();
    for key in tables.flat_map(Map::keys).take(MOST_PATHS) {
        // A path cannot name a key that is empty or has a dot.
        if !key.is_empty() && !key.contains('.') && seen.insert(key) {
            let path = format!("{}.{key}", parent.path);
            members.extend(
                parent
                    .property
                    .member(key)
                    .map(|property| Argument { path, property }),
            );
        }
    }
    members
}
