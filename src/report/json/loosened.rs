//! A check that a change loosens, as `policy diff` gives it.

use serde::Serialize;
use serde_json::Value;

use super::finding::witness;
use crate::commands::diff::{Approval, Loosened};
use crate::model::Keyword;

#[derive(Serialize)]
pub struct LoosenedEntry<'a> {
    kind: &'a str,
    file: &'a str,
    line: Option<usize>,
    policies: &'a [String],
    summary: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
    witness: Vec<Value>,
    fails_gate: bool,
    approved: Option<ApprovalEntry<'a>>,
}

#[derive(Serialize)]
pub struct ApprovalEntry<'a> {
    file: &'a str,
    reason: &'a str,
}

impl<'a> ApprovalEntry<'a> {
    pub fn new(Approval { file, reason }: &'a Approval) -> Self {
        Self { file, reason }
    }
}

impl<'a> LoosenedEntry<'a> {
    pub fn new(one: &'a Loosened) -> Self {
        Self {
            kind: one.kind.name(),
            file: &one.file,
            line: one.line,
            policies: &one.policies,
            summary: &one.summary,
            before: one.before.as_deref(),
            after: one.after.as_deref(),
            witness: witness(&one.witness),
            fails_gate: one.approval.is_none(),
            approved: one.approval.as_ref().map(ApprovalEntry::new),
        }
    }
}
