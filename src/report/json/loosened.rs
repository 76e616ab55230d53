//! A check that a change loosens, as `policy diff` gives it.

use serde::Serialize;
use serde_json::Value;

use super::finding::witness;
use crate::commands::diff::Loosened;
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
            fails_gate: one.fails_gate,
        }
    }
}
