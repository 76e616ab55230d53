//! A finding, as `lint`, `test --mutate` and `diff` give it.

use serde::Serialize;
use serde_json::Value;

use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::json::Scanner;
use crate::trace::misfit_of;

#[derive(Serialize)]
pub struct FindingEntry<'a> {
    rule: &'a str,
    severity: Severity,
    file: Option<&'a str>,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    pointer: &'a str,
    tool: Option<&'a str>,
    message: &'a str,
    help: &'a str,
    fixable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    misfit: Option<&'a str>,
}

impl<'a> FindingEntry<'a> {
    pub fn new(finding: &'a Diagnostic) -> Self {
        let start = finding.start();
        let end = finding.end();
        Self {
            rule: finding.rule_name(),
            severity: finding.severity,
            file: finding.file.as_deref(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            pointer: &finding.pointer,
            tool: finding.tool.as_deref(),
            message: &finding.message,
            help: &finding.help,
            fixable: finding.fix.is_some(),
            misfit: misfit_of(&finding.witness),
            witness: match finding.witness.as_slice() {
                [] => None,
                lines => Some(witness(lines)),
            },
        }
    }
}

/// The calls among a witness's trace lines, without its comments.
pub fn witness(lines: &[String]) -> Vec<Value> {
    let mut calls = Vec::new();
    for line in lines {
        if let Ok(call) = Scanner::default().document(line) {
            calls.push(call.build());
        }
    }
    calls
}
