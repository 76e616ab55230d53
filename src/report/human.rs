//! A report for people: each finding drawn, then the notes and the summary.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;

use super::drawing::draw;
use super::escape;
use super::findings::Report;
use super::paint::Paint;
use super::repeats::merged;
use crate::finding::EXPECTATION;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{count, visible};

/// More than this would push the summary far from the first failure.
const FAILURES_DRAWN: usize = 20;
/// Up to this many findings, starting threads costs more than it saves.
const DRAWN_ON_ONE_THREAD: usize = 100;

pub fn render(report: &Report, paint: Paint) -> String {
    let shown = without_further_failures(&report.failures_last());
    let findings = merged(&shown);
    let drawn: Vec<&Diagnostic> = findings.iter().map(Cow::as_ref).collect();
    let block = |finding: &Diagnostic| draw(finding, paint) + "\n";
    let mut text: String = if drawn.len() > DRAWN_ON_ONE_THREAD {
        drawn.into_par_iter().map(block).collect()
    } else {
        drawn.into_iter().map(block).collect()
    };
    if shown.len() < report.findings.len() {
        let more = count(report.findings.len() - shown.len(), "more failure");
        text += &format!("`--format short` lists {more}.\n");
    }
    framed(&text, report, paint)
}

/// Leaves the first failures, and only one of those with a common cause, which a note sums up.
fn without_further_failures<'a>(findings: &[&'a Diagnostic]) -> Vec<&'a Diagnostic> {
    let mut shown = Vec::new();
    let mut causes = HashSet::default();
    let mut failures = 0;
    for finding in findings {
        if finding.rule == Some(EXPECTATION) {
            let is_repeat = finding
                .mistake
                .as_ref()
                .is_some_and(|cause| !causes.insert(cause));
            if is_repeat || failures == FAILURES_DRAWN {
                continue;
            }
            failures += 1;
        }
        shown.push(*finding);
    }
    shown
}

/// `findings` with the notes and the summary. Where the run fails, the asides go first.
pub fn framed(findings: &str, report: &Report, paint: Paint) -> String {
    let lines = |notes: &[String]| {
        String::from_iter(notes.iter().map(|note| format!("{}\n", visible(note))))
    };
    let asides = escape::text(&lines(&report.asides));
    let start = match report.exit_code() {
        0 => [findings, &asides].concat(),
        _ => [&asides, findings].concat(),
    };
    let mut text = lines(&report.notes);
    if !report.summary.is_empty() {
        let summary = visible(&report.summary);
        text += &match report.exit_code() {
            0 => paint.good(&summary),
            _ => paint.bad(&summary),
        };
        text.push('\n');
    }
    start + &escape::text(&text)
}
