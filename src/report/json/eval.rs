//! `policy eval --format json`.

use serde::Serialize;

use crate::commands::eval::Evaluation;

#[derive(Serialize)]
pub struct EvalOutput<'a> {
    decision: &'a str,
    rule: Option<&'a str>,
    message: Option<&'a str>,
    steps: Vec<StepEntry<'a>>,
}

#[derive(Serialize)]
struct StepEntry<'a> {
    rule: &'a str,
    passed: bool,
    detail: &'a str,
}

impl<'a> EvalOutput<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let denied_by = evaluation.denied_by.as_ref();
        let steps = evaluation.steps.iter().map(|step| StepEntry {
            rule: &step.rule,
            passed: step.passed,
            detail: &step.detail,
        });
        Self {
            decision: evaluation.decision.name(),
            rule: denied_by.map(|rule| rule.pointer.as_str()),
            message: denied_by.map(|rule| rule.message.as_str()),
            steps: steps.collect(),
        }
    }
}
