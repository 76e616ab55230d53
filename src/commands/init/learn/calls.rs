//! The calls to learn from, read as often as needed.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files;
use crate::model::Expectation;
use crate::text::diagnostic::Result;
use crate::text::words::quote;
use crate::trace::{Line, TraceReader, read_ahead};

pub struct Trace {
    path: PathBuf,
    /// A pipe can be read only once.
    copy: Option<NamedTempFile>,
}

impl Trace {
    pub fn open(path: &Path) -> Result<Self> {
        let mut copy = None;
        if files::is_stdin(path) || !path.is_file() {
            let mut input = files::open(path)?;
            let failed = |error| files::io_error("make a temporary copy of", path, &error);
            let mut file = NamedTempFile::new().map_err(failed)?;
            io::copy(&mut input, &mut file).map_err(failed)?;
            copy = Some(file);
        }
        Ok(Self {
            path: path.to_owned(),
            copy,
        })
    }

    /// Visits each line that is not expected to be denied, and returns how many calls were left out.
    pub fn read(&self, mut visit: impl FnMut(&Line) -> Result<()>) -> Result<u64> {
        let name = files::name_of(&self.path);
        let stored = self.copy.as_ref().map_or(&*self.path, NamedTempFile::path);
        let mut left_out = 0;
        let mut result = Ok(());
        read_ahead(
            &mut TraceReader::new(&name, files::open(stored)?),
            |batch| {
                for line in batch.lines() {
                    if line.expect() == Some(Expectation::Deny) {
                        left_out += line.repeat();
                    } else if result.is_ok() {
                        result = visit(&line);
                    }
                }
            },
        )?;
        result.map(|()| left_out)
    }
}

/// ``line 3 of `traces/a.jsonl` ``.
pub fn place_of(line: &Line) -> String {
    let (source, span) = line.batch.excerpt(line.record.span);
    let number = source.position(span.start).line;
    format!("line {number} of {}", quote(&line.batch.file))
}
