//! Plain text that several formats share.

use std::collections::BTreeSet;

use super::escape;
use crate::model::LimitName;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{grouped, quote, visible};

/// Said wherever a result depends on the least certain part of the format.
pub fn unconfirmed(file: &str, limits: &BTreeSet<LimitName>) -> String {
    const MOST: usize = 12;
    let shown: Vec<String> = limits.iter().take(MOST).map(ToString::to_string).collect();
    let mut names = shown.join(", ");
    if limits.len() > MOST {
        names += &format!(" and {} more", grouped(limits.len() - MOST));
    }
    let noun = if limits.len() == 1 { "limit" } else { "limits" };
    format!(
        "This result rests on a shared counter or a scope other than `grant`, whose behaviour in the gateway is not \
         confirmed: the {noun} {names} in {}.",
        quote(file)
    )
}

/// A finding in one line, as compilers print and editors read.
pub fn line(finding: &Diagnostic) -> String {
    let start = finding.start();
    let place = match &finding.file {
        Some(file) => format!("{file}:{}:{}: ", start.line, start.column),
        None => String::new(),
    };
    let level = finding.severity.name();
    let line = format!(
        "{place}{level}[{}] {}",
        finding.rule_name(),
        finding.message
    );
    escape::text(&visible(&line)) + "\n"
}

/// The message, what the other places show, the help and the witness, for formats that draw no source.
pub fn full_text(finding: &Diagnostic) -> String {
    let mut lines = vec![finding.message.clone()];
    for label in finding.labels.iter().skip(1) {
        let line = label.source.position(label.span.start).line;
        lines.push(format!("{}:{line}: {}", label.source.name, label.text));
    }
    lines.extend(finding.help.lines().map(str::to_owned));
    lines.extend(witness_lines(&finding.witness));
    let lines: Vec<_> = lines.iter().map(|line| visible(line)).collect();
    lines.join("\n")
}

/// As much of a witness as a reader can use.
pub fn witness_lines(witness: &[String]) -> Vec<String> {
    const MOST: usize = 40;
    let shown = witness.iter().take(MOST);
    let mut lines: Vec<String> = shown.map(|line| escape::json(line)).collect();
    if witness.len() > MOST {
        let more = witness.len() - MOST;
        lines.push(format!(
            "… and {more} more lines, which `--format json` gives"
        ));
    }
    lines
}
