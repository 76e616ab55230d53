//! SARIF 2.1.0, as GitHub code scanning takes it.

use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings::Report;
use super::plain::full_text;
use super::root::Root;
use crate::finding::{Group, Rule};
use crate::lint;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::words::stable_hash;

/// All but `/` and the characters that RFC 3986 calls unreserved.
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn render(report: &Report) -> String {
    let root = Root::find();
    let mut rules = Vec::new();
    let mut occurrences = HashMap::<String, usize>::default();
    let mut results = Vec::new();
    for finding in &report.findings {
        if !rules.contains(&finding.rule) {
            rules.push(finding.rule);
        }
        let index = rules.iter().position(|rule| *rule == finding.rule);
        let file = root.path_to(finding.file.as_deref().unwrap_or_default());
        let hash = stable_hash(&format!("{file}\n{}", lint::identity(finding)));
        let occurrence = occurrences.entry(hash.clone()).or_default();
        *occurrence += 1;
        results.push(json!({
            "ruleId": finding.rule_name(),
            "ruleIndex": index,
            "level": finding.severity,
            "message": message(finding),
            "locations": [location(finding, &file)],
            // Not `primaryLocationLineHash`: GitHub's upload computes that, and warns of each one that differs.
            "partialFingerprints": { "policyFinding/v1": format!("{hash}:{occurrence}") },
        }));
    }
    let notification = |error: &Diagnostic| {
        let locations: Vec<Value> = error
            .file
            .iter()
            .map(|file| location(error, &root.path_to(file)))
            .collect();
        json!({ "level": "error", "message": message(error), "locations": locations })
    };
    super::json::text(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "policy", "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().flatten().map(descriptor).collect::<Value>(),
            } },
            // No `automationDetails`, which would override the `category` of an upload.
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": report.errors.iter().map(notification).collect::<Value>(),
            }],
            "results": results,
        }],
    }))
}

fn descriptor(rule: &Rule) -> Value {
    let Rule { level, why, .. } = rule;
    let severity = match level {
        Severity::Note => "recommendation",
        other => other.name(),
    };
    let mut properties = json!({ "problem.severity": severity });
    if matches!(rule.group, Group::Risk | Group::Holes) {
        properties["tags"] = json!(["security"]);
        properties["security-severity"] = json!(match level {
            Severity::Error => "8.0",
            Severity::Warning => "5.0",
            Severity::Note => "2.0",
        });
    }
    json!({
        "id": rule.name, "shortDescription": { "text": rule.finds }, "fullDescription": { "text": why },
        "help": { "text": why, "markdown": rule.explanation() },
        "defaultConfiguration": { "level": level }, "properties": properties,
    })
}

fn message(finding: &Diagnostic) -> Value {
    let mut text = full_text(finding);
    // `[text](target)` is a link even in a plain message.
    if text.contains("](") {
        text = text
            .replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace(']', "\\]");
    }
    json!({ "text": text })
}

fn location(finding: &Diagnostic, file: &str) -> Value {
    let (start, end) = (finding.start(), finding.end());
    let uri = utf8_percent_encode(file, ESCAPED_IN_PATHS).to_string();
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri },
        "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
    } })
}
