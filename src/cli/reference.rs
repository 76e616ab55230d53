//! `explain`, `schema` and `completions`.

use clap::CommandFactory;

use super::args::{Cli, Completions, Schema, SchemaOf};
use super::output::Terminal;
use crate::commands::schema::schema_for;
use crate::guarantee;
use crate::load::schema;
use crate::text::diagnostic::{Result, fail};
use crate::workspace::{Workspace, config_schema};

pub fn schema(args: &Schema, terminal: &Terminal) -> Result<u8> {
    if let Some(path) = &args.catalog {
        if !matches!(args.of, SchemaOf::Policy) {
            return fail(
                "`--catalog` is only for the schema of a policy",
                "Run `policy schema --catalog FILE`.",
            );
        }
        let catalog = Workspace::open(None)?.catalog(path)?;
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
