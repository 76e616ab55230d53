//! `policy catalog`.

use std::path::Path;
use std::time::Duration;

use super::args::Catalog;
use super::output::Terminal;
use crate::commands::catalog;
use crate::mcp::Server;
use crate::report::Format;
use crate::text::diagnostic::Result;
use crate::text::words::{count, quote};

pub fn run(args: &Catalog, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let timeout = Duration::from_millis(args.timeout.unsigned_abs());
    let server = match &args.name {
        Some(name) => Server::from_project(name)?,
        None => args.server.resolve()?,
    };
    if let Some(path) = &args.check {
        let check = catalog::check(path, &server, timeout, config)?;
        terminal.show(&check, Format::Human)?;
        return Ok(u8::from(!check.changes.is_empty()));
    }
    let fetched = catalog::fetch(&server, timeout)?;
    // Refreshing a catalog is what the command is for, so that needs no `--force`.
    let file = terminal.deliver(&fetched.source.text, &args.destination, catalog::is_catalog)?;
    if let Some(file) = file {
        let tools = count(fetched.tool_count, "tool");
        terminal.say(&format!("Wrote {tools} to {}.", quote(&file)));
    }
    Ok(0)
}
