//! A line for each finding.

use super::findings::Report;
use super::paint::Paint;
use super::{human, plain};

pub fn render(report: &Report, paint: Paint) -> String {
    let lines: String = report
        .failures_last()
        .into_iter()
        .map(plain::line)
        .collect();
    human::framed(&lines, report, paint)
}
