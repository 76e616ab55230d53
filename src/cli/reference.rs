//! `explain`, `schema` and `completions`.

use clap::CommandFactory;

use super::args::{Cli, Completions, Explain, Schema, SchemaOf};
use super::output::Terminal;
use crate::commands::schema::schema_for;
use crate::lint::{config_schema, known_rules, rules};
use crate::load::schema;
use crate::text::diagnostic::{Result, fail};
use crate::workspace::Workspace;
use crate::{clients, guarantee};

pub fn explain(args: &Explain, terminal: &Terminal) -> Result<u8> {
    let text = match &args.rule {
        Some(name) => explanation(name)?,
        None if args.all => rules::page(),
        None => rule_table(),
    };
    terminal.print(&text)?;
    Ok(0)
}

fn explanation(name: &str) -> Result<String> {
    if let Some(text) = clients::explanation(name) {
        return Ok(format!("# {name}\n\n{text}"));
    }
    let rule = rules::find(name)?;
    Ok(format!("# {}\n\n{}", rule.name, rule.explanation()))
}

fn rule_table() -> String {
    let mut text = String::new();
    for rule in rules::ALL.iter() {
        let level = rule.level.name();
        text += &format!("{:<27} {level:<8} {}\n", rule.name, rule.finds);
    }
    text
}

pub fn schema(args: &Schema, terminal: &Terminal) -> Result<u8> {
    if let Some(path) = &args.catalog {
        if !matches!(args.of, SchemaOf::Policy) {
            return fail(
                "`--catalog` is only for the schema of a policy",
                "Run `policy schema --catalog FILE`.",
            );
        }
        let catalog = Workspace::open(None, known_rules())?.catalog(path)?;
        terminal.print(&schema_for(&catalog)?)?;
        return Ok(0);
    }
    let text = match args.of {
        SchemaOf::Policy => schema::POLICY,
        SchemaOf::Trace => schema::TRACE,
        SchemaOf::Config => &config_schema(),
        SchemaOf::Guarantees => guarantee::SCHEMA,
    };
    terminal.print(text)?;
    Ok(0)
}

pub fn completions(args: &Completions, terminal: &Terminal) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "policy", &mut script);
    terminal.print(&String::from_utf8_lossy(&script))?;
    Ok(0)
}
