//! The job of `policy import`: read logs, and make one trace of their calls.

use std::path::{Path, PathBuf};

use crate::files::{self, Replacement};
use crate::paths;
use crate::text::diagnostic::Result;
use crate::trace::import::{Composed, ImportOptions, Importer, compose};
use crate::trace::redact::Redactor;
use crate::workspace::load_policy;

pub struct ImportRequest<'a> {
    pub logs: &'a [PathBuf],
    /// The server whose calls to take, where the logs hold several.
    pub server: Option<&'a str>,
    /// The policy whose decisions become the expectations.
    pub policy: Option<&'a Path>,
    /// Milliseconds between calls that have no time.
    pub interval: Option<i64>,
    pub redactor: Redactor,
    /// The log that the trace is to replace.
    pub replaced: Option<&'a Replacement>,
}

pub fn run(options: ImportRequest) -> Result<Composed> {
    let loaded = options.policy.map(load_policy).transpose()?;
    let mut importer = Importer::default();
    for (index, log) in options.logs.iter().enumerate() {
        let input = match options.replaced {
            Some(locked) if paths::is_same_file(log, locked.path()) => locked.read_old()?,
            _ => files::open(log)?,
        };
        let is_last = index + 1 == options.logs.len();
        importer.read(log, input, is_last)?;
    }
    let options = ImportOptions {
        server: options.server,
        policy: loaded.as_ref().map(|loaded| &loaded.policy),
        interval: options.interval,
        redactor: options.redactor,
    };
    compose(importer, &options)
}
