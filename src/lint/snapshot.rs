//! Accepted findings, in a file to commit and review.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::identity::identity;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::text::{Source, Span};

const HEADER: &str = "# Accepted findings of `policy lint`, format 1. Rewrite with `policy lint --snapshot FILE --update`.";

/// One accepted finding.
pub struct Accepted {
    pub line: String,
    /// Where the line stands in the snapshot.
    pub span: Span,
}

/// How the findings of one file differ from its accepted ones.
pub struct Replaced {
    pub came: Vec<Diagnostic>,
    pub went: Vec<Accepted>,
}

#[derive(Default)]
pub struct Snapshot {
    by_file: BTreeMap<String, Vec<Accepted>>,
}

impl Snapshot {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut snapshot = Self::default();
        let mut file = None;
        let mut offset = 0;
        for raw in source.text.split_inclusive(['\n', '\r']) {
            let line = raw.trim();
            let span = Span::new(offset, offset + raw.trim_end().len());
            offset += raw.len();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some(name) = line
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
            {
                file = Some(name);
            } else if let Some(file) = file
                && is_finding(line)
            {
                let accepted = snapshot.by_file.entry(file.to_owned()).or_default();
                accepted.push(Accepted {
                    line: line.to_owned(),
                    span,
                });
            } else {
                return Err(not_a_snapshot(source, span).into());
            }
        }
        Ok(snapshot)
    }

    pub fn has_header(source: &Source) -> bool {
        source.text.starts_with(HEADER)
    }

    /// Each finding, with the name of its file.
    pub fn accepted(&self) -> impl Iterator<Item = (&str, &Accepted)> {
        let files = self.by_file.iter();
        files.flat_map(|(file, all)| all.iter().map(move |one| (file.as_str(), one)))
    }

    /// Makes `findings` the accepted ones of `file`.
    pub fn replace(&mut self, file: &str, findings: Vec<Diagnostic>) -> Replaced {
        let mut unmatched = BTreeMap::<String, Vec<Span>>::new();
        for Accepted { line, span } in self.by_file.remove(file).unwrap_or_default() {
            unmatched.entry(line).or_default().push(span);
        }
        let mut accepted = Vec::new();
        let mut came = Vec::new();
        for finding in findings {
            let line = identity(&finding).trim().to_owned();
            let matched = unmatched.get_mut(&line).and_then(Vec::pop);
            if matched.is_none() {
                came.push(finding);
            }
            accepted.push(Accepted {
                line,
                span: Span::default(),
            });
        }
        if !accepted.is_empty() {
            self.by_file.insert(file.to_owned(), accepted);
        }
        let mut went = Vec::new();
        for (line, spans) in unmatched {
            for span in spans {
                went.push(Accepted {
                    line: line.clone(),
                    span,
                });
            }
        }
        Replaced { came, went }
    }

    pub fn text(&self) -> String {
        let mut text = format!("{HEADER}\n");
        for (file, accepted) in &self.by_file {
            let mut lines: Vec<&str> = accepted
                .iter()
                .map(|finding| finding.line.as_str())
                .collect();
            lines.sort_unstable();
            text.push_str(&format!("\n[{file}]\n{}\n", lines.join("\n")));
        }
        text
    }
}

/// Whether a line starts with a rule's name and a place.
fn is_finding(line: &str) -> bool {
    let Some((rule, rest)) = line.split_once(' ') else {
        return false;
    };
    rule.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && rest.starts_with('/')
}

fn not_a_snapshot(source: &Arc<Source>, span: Span) -> Diagnostic {
    let message = format!("{} is not a snapshot of findings", quote(&source.name));
    let help = "Check that it is the right file, and finish any merge. To start afresh, delete it and run with `--update`.";
    Diagnostic::error(message, help).label(source, span, "neither a `[file]` nor a finding")
}
