//! A failed expectation, shown on the trace line and on the policy line that decided.

use std::ops::Range;

use super::explain::{self, DecidedBy};
use super::failure_kind::FailureKind;
use crate::finding::EXPECTATION;
use crate::load::Loaded;
use crate::model::{Decision, Expectation, Keyword};
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{grouped, json_string, quote, shorten};
use crate::trace::{Line, Mismatch};

pub struct Failure {
    pub diagnostic: Diagnostic,
    pub expected: Expectation,
    pub actual: Decision,
    pub denial: Option<ShownDenial>,
    pub mismatch: Mismatch,
    pub cause: FailureKind,
    pub name: Option<String>,
    pub calls: u64,
}

pub struct ShownDenial {
    /// The pointer of the rule that denied the call.
    pub rule: String,
    /// What the agent is told.
    pub message: String,
}

impl Failure {
    /// `calls` are those that failed among the line's repeats, counted from 0.
    pub fn new(
        loaded: &Loaded,
        line: &Line,
        actual: Decision,
        mismatch: &Mismatch,
        calls: Range<u64>,
    ) -> Self {
        let policy = &loaded.policy;
        let call = line.call();
        let expected = line.expect().unwrap_or(Expectation::Allow);
        let denial = actual.denial().map(|denial| ShownDenial {
            rule: policy.pointer(denial.rule).to_string(),
            message: policy.message(denial).into_owned(),
        });
        let name = line.json().text("name").map(|name| shorten(&name, 200));

        let mut diagnostic = describe(line, expected, actual, mismatch, denial.as_ref());
        if let Some(name) = &name {
            diagnostic.message = format!("{name}: {}", diagnostic.message);
        }
        diagnostic.tool = Some(call.tool.chars().take(1000).collect());
        let (excerpt, span) = line.batch.excerpt(line.record.span);
        diagnostic = diagnostic.label(&excerpt, span, failed_calls(line, expected, &calls));
        let DecidedBy { place, mut reason } = explain::decided_by(policy, &call, actual);
        if actual == Decision::Allow
            && let Some(arguments) = explain::arguments_seen(policy, &call)
        {
            reason = format!("{reason}: {arguments}");
        }
        Self {
            diagnostic: loaded.locate(diagnostic, place, &reason),
            expected,
            actual,
            denial,
            mismatch: mismatch.clone(),
            cause: FailureKind::of(policy, line, actual, mismatch),
            name,
            calls: calls.end - calls.start,
        }
    }
}

/// The message and the help of a failure.
fn describe(
    line: &Line,
    expected: Expectation,
    actual: Decision,
    mismatch: &Mismatch,
    denial: Option<&ShownDenial>,
) -> Diagnostic {
    const UPDATE: &str = "If the policy is right, `policy test --update` rewrites the expectation.";
    const LOCKED: &str = "This line is locked: fix the policy, or if the requirement has changed, edit the line by hand.";
    let advice = if line.is_locked() { LOCKED } else { UPDATE };
    let failure = |message: String| Diagnostic::new(EXPECTATION, message);
    let tool = quote(&line.tool);
    let rule = denial.map_or(String::new(), |denial| quote(&denial.rule));
    let told = denial.map_or(String::new(), |denial| quote(&denial.message));
    match mismatch {
        Mismatch::Effect
            if expected == Expectation::Ask || actual.kind() == Some(Expectation::Ask) =>
        {
            let (expected, actual) = (expected.name(), actual.name());
            failure(format!(
                "expected `{expected}` for {tool}, but the decision is `{actual}`"
            ))
            .help(advice)
        }
        Mismatch::Argument { written, meant } => {
            let (written, meant) = (quote(written), quote(meant));
            failure(format!(
                "{tool} is denied only because it lacks {meant}, and {written} looks mistaken"
            ))
            .help(format!(
                "Did you mean {meant}? If the call is as intended, `\"rule\": {}` confirms it.",
                json_string(denial.map_or("", |denial| &denial.rule))
            ))
        }
        Mismatch::Effect if expected == Expectation::Allow => failure(format!(
            "expected {tool} to be allowed, but {rule} denied it"
        ))
        .help(format!("The agent is told {told}\n{advice}")),
        Mismatch::Effect => {
            failure(format!("expected {tool} to be denied, but it was allowed")).help(advice)
        }
        Mismatch::Rule => {
            let wanted = quote(&line.rule().unwrap_or_default());
            failure(format!(
                "expected {tool} to be denied by {wanted}, but {rule} denied it"
            ))
            .help(advice)
        }
        Mismatch::Message => {
            let wanted = quote(&line.message().unwrap_or_default());
            failure(format!(
                "expected the denial of {tool} to say {wanted}, but it says {told}"
            ))
            .help(advice)
        }
        Mismatch::Name(meant) => {
            let guess = match meant {
                Some(meant) => format!("Did you mean {}?", quote(meant)),
                None => "The catalog has no such tool.".to_owned(),
            };
            let help = format!(
                "{guess} If the name is as intended, `\"rule\": \"/default\"` confirms it."
            );
            failure(format!(
                "{tool} is denied only because no tool has that name"
            ))
            .help(help)
        }
        Mismatch::Undecidable => failure(format!(
            "the decision on {tool} cannot be told from this trace"
        ))
        .help("Record the arguments, or remove the expectation."),
    }
}

/// The label on the trace line.
fn failed_calls(line: &Line, expected: Expectation, calls: &Range<u64>) -> String {
    if line.repeat() == 1 {
        return format!("expects {}", expected.name());
    }
    let first = grouped(calls.start + 1);
    let last = grouped(calls.end);
    let all = grouped(line.repeat());
    if first == last {
        format!("call {last} of {all} fails")
    } else {
        format!("calls {first} to {last} of {all} fail")
    }
}
