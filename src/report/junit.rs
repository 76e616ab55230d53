//! JUnit XML: a suite for each file, a case for each finding and each proved guarantee, and one for all else that passed.

use std::collections::BTreeMap;

use super::escape::xml;
use super::findings::{CheckedFile, Report};
use super::plain::full_text;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::count;

struct Case {
    name: String,
    status: Status,
    /// XML.
    body: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Failed,
    Error,
    Skipped,
}

pub fn render(report: &Report) -> String {
    let title = format!("policy {}", report.command);
    let mut suites = BTreeMap::<&str, Vec<Case>>::new();
    for finding in report.errors_and_findings() {
        let file = finding.file.as_deref().unwrap_or(&title);
        let case = finding_case(finding, report.fails(finding));
        suites.entry(file).or_default().push(case);
    }
    for passed in &report.passed {
        suites.entry(passed.file).or_default().push(Case {
            name: passed.name.clone(),
            status: Status::Passed,
            body: String::new(),
        });
    }
    for file in &report.files {
        let cases = suites.entry(file.name).or_default();
        cases.extend(closing_case(file, !cases.is_empty()));
    }

    let totals = counts(suites.values().flatten());
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    text += &format!("<testsuites name=\"{title}\" {totals}>\n");
    for (file, cases) in &suites {
        let file = xml(file);
        text += &format!("  <testsuite name=\"{file}\" {}>\n", counts(cases.iter()));
        for Case { name, body, .. } in cases {
            let name = xml(name);
            text += &format!(
                "    <testcase classname=\"{file}\" file=\"{file}\" name=\"{name}\">{body}</testcase>\n"
            );
        }
        text += "  </testsuite>\n";
    }
    text + "</testsuites>\n"
}

fn finding_case(finding: &Diagnostic, fails: bool) -> Case {
    let message = xml(&finding.message);
    let text = xml(&full_text(finding));
    let rule = finding.rule_name();
    let (status, body) = if rule.is_empty() {
        (
            Status::Error,
            format!("<error message=\"{message}\">{text}</error>"),
        )
    } else if fails {
        (
            Status::Failed,
            format!("<failure type=\"{rule}\" message=\"{message}\">{text}</failure>"),
        )
    } else {
        (Status::Passed, format!("<system-out>{text}</system-out>"))
    };
    let start = finding.start();
    let name = format!("{}:{} {}", start.line, start.column, finding.message);
    Case { name, status, body }
}

/// The case for what a file holds besides its findings.
fn closing_case(file: &CheckedFile, has_findings: bool) -> Option<Case> {
    match file.tally {
        None if !has_findings => Some(Case {
            name: "no findings".to_owned(),
            status: Status::Passed,
            body: String::new(),
        }),
        Some(tally) if tally.passed > 0 => Some(Case {
            name: "passing calls".to_owned(),
            status: Status::Passed,
            body: format!("<system-out>{}</system-out>", count(tally.passed, "call")),
        }),
        Some(tally) if tally.checked() == 0 && !has_findings => Some(Case {
            name: "unchecked calls".to_owned(),
            status: Status::Skipped,
            body: "<skipped message=\"no call has an expectation\"/>".to_owned(),
        }),
        _ => None,
    }
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let with = |status| cases.clone().filter(|case| case.status == status).count();
    format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\"",
        cases.clone().count(),
        with(Status::Failed),
        with(Status::Error),
        with(Status::Skipped)
    )
}
