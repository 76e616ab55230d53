//! The shape that `lint` and `test` share, so that each format is written once for both.

use std::cmp::Reverse;

use super::json::Details;
use crate::replay::CallCounts;
use crate::text::diagnostic::{Diagnostic, Severity};

/// What `lint` or `test` found.
pub struct Report<'a> {
    pub command: &'static str,
    /// Every file that was checked, in order.
    pub files: Vec<CheckedFile<'a>>,
    pub findings: Vec<&'a Diagnostic>,
    pub passed: Vec<Passed<'a>>,
    /// Why the job, or a part of it, could not be done.
    pub errors: &'a [Diagnostic],
    pub fail_on: Severity,
    /// Sentences that explain no failure.
    pub asides: Vec<String>,
    /// Sentences that come before the summary.
    pub notes: Vec<String>,
    pub summary: String,
    pub(super) details: Details<'a>,
}

pub struct CheckedFile<'a> {
    pub name: &'a str,
    /// Of a trace.
    pub tally: Option<CallCounts>,
}

/// A check that passed, and that has a name of its own.
pub struct Passed<'a> {
    pub file: &'a str,
    pub name: String,
}

impl Report<'_> {
    pub fn fails(&self, finding: &Diagnostic) -> bool {
        finding.severity >= self.fail_on
    }

    pub fn all_notes(&self) -> Vec<String> {
        [&self.asides[..], &self.notes].concat()
    }

    /// For a terminal, where the end is read first: nothing but failures follows a failure.
    pub fn failures_last(&self) -> Vec<&Diagnostic> {
        let mut all = self.findings.clone();
        all.sort_by_key(|finding| self.fails(finding));
        all
    }

    pub fn exit_code(&self) -> u8 {
        if !self.errors.is_empty() {
            return 2;
        }
        u8::from(self.findings.iter().any(|finding| self.fails(finding)))
    }

    pub fn errors_and_findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors.iter().chain(self.findings.iter().copied())
    }

    /// Errors of the run, then findings: errors, warnings and notes.
    pub fn most_severe_first(&self) -> Vec<&Diagnostic> {
        let mut all: Vec<&Diagnostic> = self.errors_and_findings().collect();
        all.sort_by_key(|finding| Reverse(finding.severity));
        all
    }
}
