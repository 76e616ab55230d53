//! `policy lint --format json`.

use serde::{Serialize, Serializer};

use super::finding::FindingEntry;
use crate::commands::lint::{LintRun, Options};
use crate::text::diagnostic::Diagnostic;

#[derive(Serialize)]
pub struct LintDetails<'a> {
    #[serde(serialize_with = "entries")]
    findings: &'a [Diagnostic],
    files: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a str>,
}

impl<'a> LintDetails<'a> {
    pub fn new(run: &'a LintRun, options: &Options) -> Self {
        Self {
            findings: &run.findings,
            files: run.policies.len(),
            diff: options.diff.then_some(&run.patch),
        }
    }
}

/// They are made only as they are written, since the other formats have no use for them.
fn entries<S: Serializer>(findings: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(FindingEntry::new))
}
