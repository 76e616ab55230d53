//! Annotations for GitHub Actions.

use super::findings::Report;
use super::plain::full_text;
use super::root::Root;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::words::visible;

/// Errors come first, since GitHub shows only the first few annotations of a step.
pub fn annotations(report: &Report) -> String {
    let root = Root::find();
    let findings = report.most_severe_first().into_iter();
    findings
        .map(|finding| annotation(finding, report.command, &root))
        .collect()
}

fn annotation(finding: &Diagnostic, command: &str, root: &Root) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        properties.push(format!("file={}", property(&root.path_to(file))));
    }
    if !finding.labels.is_empty() {
        let start = finding.start();
        let end = finding.end();
        properties.push(format!("line={},endLine={}", start.line, end.line));
        // GitHub takes columns only within one line.
        if start.line == end.line {
            properties.push(format!("col={},endColumn={}", start.column, end.column));
        }
    }
    let title = finding.rule.map_or(command, |rule| rule.name);
    properties.push(format!("title={title}"));
    let level = match finding.severity {
        Severity::Note => "notice",
        other => other.name(),
    };
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        data(&full_text(finding))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "##\\[")
}

fn property(text: &str) -> String {
    data(&text.split('\n').map(visible).collect::<Vec<_>>().join("\n"))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
