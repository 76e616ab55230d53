//! Applying the edits of `--fix` until none is left.

use std::sync::Arc;

use foldhash::HashSet;

use super::check::{Linted, lint};
use super::levels::Levels;
use crate::files::DOCUMENT_LIMIT;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Edit};
use crate::text::json::edit::{Edited, apply};

pub struct Fixed {
    pub source: Arc<Source>,
    /// How many edits were made.
    pub count: usize,
    /// What is left.
    pub linted: Linted,
}

pub fn fix(source: &Arc<Source>, levels: &Levels) -> Fixed {
    /// One fix can uncover another, but only a few levels deep.
    const MOST_PASSES: usize = 50;
    let mut fixed = Fixed {
        source: Arc::clone(source),
        count: 0,
        linted: lint(source, levels),
    };
    for _ in 0..MOST_PASSES {
        let edits = compatible_edits(&fixed.linted.findings);
        let Edited { text, applied } = apply(&fixed.source.text, edits);
        if applied == 0 || text.len() > DOCUMENT_LIMIT {
            break;
        }
        let source = Source::new(&source.name, text);
        let linted = lint(&source, levels);
        if fixed.linted.valid && !linted.valid {
            break;
        }
        fixed = Fixed {
            source,
            count: fixed.count + applied,
            linted,
        };
    }
    fixed
}

/// The fixes that can be made in one pass. Two additions at one place might both create the same key, so the
/// second waits for the next pass.
fn compatible_edits(findings: &[Diagnostic]) -> Vec<Edit> {
    let mut tools_at = HashSet::default();
    let mut texts_at = HashSet::default();
    let mut edits = Vec::new();
    for finding in findings {
        let Some(edit) = &finding.fix else { continue };
        let start = edit.span.start;
        if tools_at.insert((&finding.tool, start)) && texts_at.insert((&edit.text, start)) {
            edits.push(edit.clone());
        }
    }
    edits
}
