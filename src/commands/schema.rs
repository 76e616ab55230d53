//! The job of `policy schema`. With a catalog, the policy schema gets one server's tool names and argument paths for an editor to complete.
//!
//! It accepts the same policies as the plain schema. A wrong name is for lint to judge, which can say more about it.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::guarantee;
use crate::load::schema::{POLICY, TRACE};
use crate::model::Catalog;
use crate::schema::{ItemPath, Property};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::Kind;
use crate::workspace::{Workspace, config_schema};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaOf {
    Policy,
    Trace,
    Config,
    Guarantees,
}

#[derive(clap::Args)]
pub struct Options {
    /// What the schema describes
    #[arg(value_enum, default_value = "policy")]
    pub of: SchemaOf,
    /// Make the policy schema complete this server's tool names and argument paths
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<String> {
    match (options.of, &options.catalog) {
        (SchemaOf::Policy, Some(path)) => schema_for(&*Workspace::open(None)?.catalog(path)?),
        (_, Some(_)) => fail(
            "`--catalog` is only for the schema of a policy",
            "Run `policy schema --catalog FILE`.",
        ),
        (SchemaOf::Policy, None) => Ok(POLICY.to_owned()),
        (SchemaOf::Trace, None) => Ok(TRACE.to_owned()),
        (SchemaOf::Config, None) => Ok(config_schema()),
        (SchemaOf::Guarantees, None) => Ok(guarantee::SCHEMA.to_owned()),
    }
}

/// A schema may refer to itself, so its paths may never end.
const DEEPEST: usize = 4;
const MOST_PATHS: usize = 500;

struct Suggestion<'a> {
    text: String,
    description: &'a str,
}

fn schema_for(catalog: &Catalog) -> Result<String> {
    let Ok(mut schema) = serde_json::from_str::<Value>(POLICY) else {
        return fail(
            "the built-in schema is malformed",
            "Install `policy` again.",
        );
    };
    let mut tools = Map::new();
    let mut names = Vec::new();
    for (index, tool) in catalog.tools().iter().enumerate() {
        let mut arguments = tool.all_arguments(DEEPEST, MOST_PATHS);
        arguments.retain(|(path, _)| !path.has_items());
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
    arguments: &[(ItemPath, Property<'a>)],
    is_wanted: impl Fn(&Property) -> bool,
) -> Vec<Suggestion<'a>> {
    let wanted = arguments.iter().filter(|(_, property)| is_wanted(property));
    let suggestions = wanted.map(|(path, property)| Suggestion {
        text: path.to_string(),
        description: property.description(),
    });
    suggestions.collect()
}
