//! `policy import`.

use super::args::Import;
use super::output::Terminal;
use crate::commands::import::{self, ImportRequest};
use crate::files::{self, Replacement};
use crate::paths;
use crate::report::escape;
use crate::text::diagnostic::Result;
use crate::text::words::{count, quote};

pub fn run(args: &Import, terminal: &Terminal) -> Result<u8> {
    let replaced = replaced_log(args)?;
    let trace = import::run(ImportRequest {
        logs: &args.logs,
        server: args.server.as_deref(),
        policy: args.policy.as_deref(),
        interval: args.interval,
        redactor: args.redaction.redactor()?,
        replaced: replaced.as_ref(),
    })?;
    let file = match replaced {
        Some(mut log) => {
            log.write(escape::json(&trace.text).as_bytes())?;
            log.commit()?;
            args.destination.output.as_deref().map(files::name_of)
        }
        None => terminal.deliver(&trace.text, &args.destination, |_| false)?,
    };
    for note in &trace.notes {
        terminal.say(note);
    }
    let calls = count(trace.calls, "call");
    terminal.say(&match file {
        Some(file) => format!("Imported {calls} to {}.", quote(&file)),
        None => format!("Imported {calls}."),
    });
    Ok(0)
}

/// A log that is also the output is locked before it is read, or calls recorded in between would be lost.
fn replaced_log(args: &Import) -> Result<Option<Replacement>> {
    let Some(output) = &args.destination.output else {
        return Ok(None);
    };
    let is_read = args.logs.iter().any(|log| paths::is_same_file(log, output));
    if args.destination.force && is_read && output.is_file() && !files::is_stdin(output) {
        return Replacement::begin(output).map(Some);
    }
    Ok(None)
}
