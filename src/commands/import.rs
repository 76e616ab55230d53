//! The job of `policy import`: read logs, and make one trace of their calls.

use std::path::PathBuf;

use super::options::{Destination, Redaction, seconds};
use crate::files::{self, Replacement};
use crate::paths;
use crate::text::diagnostic::Result;
use crate::trace::import::{Composed, ImportOptions, Importer, compose};
use crate::workspace::load_policy;

#[derive(clap::Args)]
pub struct Options {
    /// JSON-RPC logs, Claude Code transcripts, Codex rollouts, OTLP/JSON, HAR or traces; `-` is stdin
    #[arg(value_name = "LOG", required = true)]
    pub logs: Vec<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// The server whose calls to take, where the logs hold several
    #[arg(long, value_name = "NAME")]
    pub server: Option<String>,
    /// Write this policy's decisions in as expectations
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The time between calls that have none, such as 500ms or 10s
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub interval: Option<i64>,
    #[command(flatten)]
    pub redaction: Redaction,
}

/// The trace, and the log that it is to replace, if any.
pub fn run(options: &Options) -> Result<(Composed, Option<Replacement>)> {
    let replaced = replaced_log(options)?;
    let redactor = options.redaction.redactor();
    let loaded = options.policy.as_deref().map(load_policy).transpose()?;
    let mut importer = Importer::default();
    for (index, log) in options.logs.iter().enumerate() {
        let input = match &replaced {
            Some(locked) if paths::is_same_file(log, locked.path()) => locked.read_old()?,
            _ => files::open(log)?,
        };
        let is_last = index + 1 == options.logs.len();
        importer.read(log, input, is_last)?;
    }
    let options = ImportOptions {
        server: options.server.as_deref(),
        policy: loaded.as_ref().map(|loaded| &loaded.policy),
        interval: options.interval,
        redactor,
    };
    Ok((compose(importer, &options)?, replaced))
}

/// A log that is also the output is locked before it is read, or calls recorded in between would be lost.
fn replaced_log(options: &Options) -> Result<Option<Replacement>> {
    let Some(output) = &options.destination.output else {
        return Ok(None);
    };
    let is_read = options
        .logs
        .iter()
        .any(|log| paths::is_same_file(log, output));
    if options.destination.force && is_read && output.is_file() && !files::is_stdin(output) {
        return Replacement::begin(output).map(Some);
    }
    Ok(None)
}
