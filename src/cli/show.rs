//! `policy show`.

use std::path::Path;

use super::args::{Reporting, Show};
use super::output::Terminal;
use crate::commands::show::{self, ShowOptions};
use crate::text::diagnostic::Result;

pub fn run(args: &Show, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let shown = show::run(&ShowOptions {
        paths: &args.paths,
        traces: &args.traces,
        catalog: args.catalog.as_deref(),
        config,
    })?;
    let reporting = Reporting {
        format: args.format,
        output: args.output.clone(),
    };
    terminal.report(&shown, &reporting, &shown.inputs)?;
    if let Some(note) = &shown.note {
        terminal.say(note);
    }
    Ok(0)
}
