//! The wording of a lint run.

use super::findings::{CheckedFile, Report};
use super::json::{Details, LintDetails};
use crate::commands::lint::{LintRun, Options};
use crate::text::diagnostic::Severity;
use crate::text::words::{count, list, quote};

pub fn report<'a>(run: &'a LintRun, options: &Options) -> Report<'a> {
    let files = run.policies.iter().map(|policy| CheckedFile {
        name: &policy.name,
        tally: None,
    });
    Report {
        command: "lint",
        files: files.collect(),
        findings: run.findings.iter().collect(),
        passed: Vec::new(),
        errors: &run.errors,
        // Any difference from a snapshot fails, whatever its level.
        fail_on: match run.snapshot {
            Some(_) => Severity::Note,
            None => options.fail_on,
        },
        asides: asides(run),
        notes: notes(run, options),
        summary: summary(run, options),
        details: Details::Lint(LintDetails::new(run, options)),
    }
}

fn asides(run: &LintRun) -> Vec<String> {
    let mut notes = Vec::new();
    for policy in &run.policies {
        if !policy.unchecked.is_empty() {
            notes.push(format!(
                "In {}, arguments of {} could not be checked: the catalog does not describe them.",
                quote(&policy.name),
                list(&policy.unchecked, "and")
            ));
        }
    }
    for unused in &run.unused_categories {
        let globs: Vec<_> = unused.globs.iter().map(|glob| quote(glob)).collect();
        notes.push(format!(
            "No tool matches {}, under `categories` in {}. Check the spelling.",
            globs.join(" or "),
            quote(&unused.config)
        ));
    }
    notes
}

fn notes(run: &LintRun, options: &Options) -> Vec<String> {
    let mut notes = Vec::new();
    let fixed = if options.diff { "Would fix" } else { "Fixed" };
    for policy in run.policies.iter().filter(|policy| policy.fixes > 0) {
        let problems = count(policy.fixes, "problem");
        notes.push(format!("{fixed} {problems} in {}.", quote(&policy.name)));
    }
    if let Some(snapshot) = &run.snapshot {
        let name = quote(&snapshot.name);
        let came = count(snapshot.came, "finding");
        let change = format!("{came} came and {} went", snapshot.went);
        if snapshot.written {
            notes.push(format!("Wrote {name}: {change}."));
        } else if snapshot.came + snapshot.went > 0 {
            notes.push(format!(
                "Since {name} was written, {change}. `--update` accepts that."
            ));
        }
    }
    notes
}

fn summary(run: &LintRun, options: &Options) -> String {
    if run.policies.is_empty() {
        return String::new();
    }
    let found = if !run.findings.is_empty() {
        &counts_by_level(run)
    } else if options.snapshot.is_none() {
        "no findings"
    } else if run.errors.is_empty() {
        "the findings are those of the snapshot"
    } else {
        // The snapshot was not compared, so there is nothing to claim.
        return String::new();
    };
    let mut summary = format!("Checked {}: {found}.", count(run.policies.len(), "policy"));
    if !options.rules.is_empty() {
        summary += &format!(" Only {} ran.", list(&options.rules, "and"));
    }
    let fixable = run
        .findings
        .iter()
        .filter(|finding| finding.fix.is_some())
        .count();
    if fixable > 0 && !options.fix {
        summary += &format!(" `--fix` corrects {fixable}.");
    }
    if !run.errors.is_empty() {
        summary += " The rest could not be checked.";
    }
    summary
}

/// Such as "1 error, 2 notes".
fn counts_by_level(run: &LintRun) -> String {
    let mut counts = Vec::new();
    for level in Severity::ALL.into_iter().rev() {
        let number = run
            .findings
            .iter()
            .filter(|finding| finding.severity == level)
            .count();
        if number > 0 {
            counts.push(count(number, level.name()));
        }
    }
    counts.join(", ")
}
