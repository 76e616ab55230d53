//! Telling recorded traces from generated ones, which call every tool and fill every limit.

use std::path::{Path, PathBuf};

use super::generate::MARK;
use crate::files;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::count;
use crate::trace::TraceReader;

pub struct RealTraffic {
    pub traces: Vec<PathBuf>,
    /// Says what was left out, if anything was.
    pub note: Option<String>,
}

impl RealTraffic {
    /// A generated trace stays only if it is one of those `named` outright.
    pub fn among(found: Vec<PathBuf>, named: &[PathBuf]) -> Result<Self> {
        let (traces, generated): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|path| named.contains(path) || !is_generated(path));
        if generated.is_empty() {
            return Ok(Self { traces, note: None });
        }
        if traces.is_empty() {
            return fail(
                "`--traces` names only generated traces, whose calls are made up",
                "Record real calls with `policy record`, or convert a log with `policy import`.",
            );
        }
        let generated = count(generated.len(), "generated trace");
        let note = Some(format!(
            "Left out {generated}, since generated calls are made up."
        ));
        Ok(Self { traces, note })
    }
}

/// Even if it has been edited since. A file that cannot be read is left for its reader to report.
fn is_generated(path: &Path) -> bool {
    let Ok(file) = files::open(path) else {
        return false;
    };
    let first = TraceReader::new("", file).next();
    matches!(first, Some(Ok(batch)) if batch.text.starts_with(MARK))
}
