//! A server's tool list: a `tools/list` response, its `result`, or the bare array.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use crate::model::{Catalog, CatalogTool};
use crate::text::diagnostic::{Diagnostic, Explanation, Result};
use crate::text::json::{Document, Json, Kind};
use crate::text::words::quote;
use crate::text::{Source, Span};

const FETCH: &str = "`policy catalog -o tools.json -- SERVER…` writes a whole catalog.";
const TOOL_FORM: &str =
    "A tool is `{\"name\": \"…\", \"description\": \"…\", \"inputSchema\": {…}}`.";

struct Malformed {
    span: Span,
    cause: String,
    help: String,
}

fn malformed<T>(span: Span, cause: impl Into<String>, help: &str) -> Result<T, Malformed> {
    Err(Malformed {
        span,
        cause: cause.into(),
        help: help.to_owned(),
    })
}

pub fn read(source: &Arc<Source>) -> Result<Catalog> {
    catalog(source).map_err(|Malformed { span, cause, help }| {
        let message = format!("the catalog {} is malformed: {cause}", quote(&source.name));
        Diagnostic::error(message, help)
            .label(source, span, "here")
            .into()
    })
}

/// Where the tools are, in any of the three forms.
pub fn tool_list(root: Json<'_>) -> Json<'_> {
    let result = result(root);
    result.get("tools").unwrap_or(result)
}

fn result(root: Json<'_>) -> Json<'_> {
    root.get("result").unwrap_or(root)
}

fn catalog(source: &Arc<Source>) -> Result<Catalog, Malformed> {
    let document = match Document::parse(source) {
        Ok(document) => document,
        Err(fault) => {
            let Explanation { cause, help } = fault.explain(&source.text);
            return malformed(fault.span(&source.text), cause, help);
        }
    };
    if let Some(repeat) = document.repeats.first() {
        let cause = "a key occurs twice in one object";
        return malformed(repeat.later, cause, "Remove one.");
    }
    let list = tool_list(document.root());
    if list.kind() != Kind::Array {
        let start = Span::new(list.span().start, list.span().start + 1);
        let help = format!(
            "Expected a `tools/list` response, its `result`, or an array of tools. {FETCH}"
        );
        return malformed(start, "it holds no list of tools", &help);
    }
    if let Some(cursor) = result(document.root()).get("nextCursor")
        && cursor.as_str().is_some_and(|text| !text.is_empty())
    {
        return malformed(cursor.span(), "it is one page of a longer list", FETCH);
    }
    Ok(Catalog::new(tools(list)?))
}

fn tools(list: Json) -> Result<Vec<CatalogTool>, Malformed> {
    let mut tools = Vec::new();
    let mut seen = HashMap::default();
    for json in list.items() {
        let tool = tool(json)?;
        match seen.insert(tool.name.clone(), json.raw()) {
            None => tools.push(tool),
            // An exact copy leaves no doubt about the tool.
            Some(earlier) if earlier == json.raw() => {}
            Some(_) => {
                let name = json.get("name").unwrap_or(json);
                let cause = format!("two tools are named {}", quote(&tool.name));
                return malformed(name.span(), cause, "Remove one.");
            }
        }
    }
    Ok(tools)
}

fn tool(json: Json) -> Result<CatalogTool, Malformed> {
    let name = text(json, "name")?;
    if name.is_empty() {
        return malformed(json.span(), "a tool has no `name`", TOOL_FORM);
    }
    let annotations = field(json, "annotations", Kind::Object)?.unwrap_or(Json::EMPTY_OBJECT);
    let schema = either(json, ["inputSchema", "input_schema"], Kind::Object)?;
    let hint = |keys| Ok(either(annotations, keys, Kind::Bool)?.and_then(Json::as_bool));
    Ok(CatalogTool {
        name,
        is_resolved: false,
        description: text(json, "description")?,
        input_schema: match schema {
            Some(schema) => schema.build(),
            None => schema_of_arguments(json).unwrap_or_default(),
        },
        read_only_hint: hint(["readOnlyHint", "read_only_hint"])?,
        destructive_hint: hint(["destructiveHint", "destructive_hint"])?,
        // Only Codex reads it, and a value of another type is no reason to refuse a catalog.
        open_world_hint: hint(["openWorldHint", "open_world_hint"]).unwrap_or(None),
    })
}

/// Docker's catalogs have no schema, but a list of `{name, type, items, desc, optional}`.
fn schema_of_arguments(tool: Json) -> Option<Value> {
    let arguments: Value = tool.get("arguments")?.build();
    let mut properties = Map::new();
    let mut required = Vec::new();
    for argument in arguments.as_array()? {
        let name = argument["name"].as_str()?;
        let mut property = schema_of_type(argument);
        if argument["items"].is_object() {
            property["items"] = schema_of_type(&argument["items"]);
        }
        if let Some(text) = argument["desc"]
            .as_str()
            .or(argument["description"].as_str())
        {
            property["description"] = text.into();
        }
        let is_optional = argument["optional"] == true || argument["required"] == false;
        if properties.insert(name.to_owned(), property).is_none() && !is_optional {
            required.push(name);
        }
    }
    Some(json!({ "type": "object", "properties": properties, "required": required }))
}

/// A type that JSON Schema does not have, such as an empty one, allows any value.
/// So does `string`, which Docker also writes for an argument with several types or none.
fn schema_of_type(argument: &Value) -> Value {
    match argument["type"].as_str() {
        Some(name @ ("number" | "integer" | "boolean" | "array" | "object")) => {
            json!({ "type": name })
        }
        _ => json!({}),
    }
}

/// None if it is absent or null.
fn field<'a>(parent: Json<'a>, key: &str, kind: Kind) -> Result<Option<Json<'a>>, Malformed> {
    match parent.get(key) {
        Some(value) if value.kind() == kind => Ok(Some(value)),
        Some(value) if value.kind() != Kind::Null => {
            let cause = format!("`{key}` must be {}", kind.described());
            malformed(value.span(), cause, TOOL_FORM)
        }
        _ => Ok(None),
    }
}

/// A field under the protocol's name, or under the snake_case one that some SDKs save it with.
fn either<'a>(
    parent: Json<'a>,
    [own, snake_case]: [&str; 2],
    kind: Kind,
) -> Result<Option<Json<'a>>, Malformed> {
    Ok(field(parent, own, kind)?.or(field(parent, snake_case, kind)?))
}

fn text(parent: Json, key: &str) -> Result<String, Malformed> {
    let text = field(parent, key, Kind::String)?.and_then(Json::as_str);
    Ok(text.unwrap_or_default().into_owned())
}
