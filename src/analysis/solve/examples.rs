//! Plain text that a pattern probably matches. A guess is always checked before it is used.

use std::borrow::Cow;

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::model::pattern::{oddness, plainest};

pub fn guesses(matching: &[Cow<Hir>]) -> impl Iterator<Item = String> {
    let stems = [Length::Shortest, Length::Longest]
        .into_iter()
        .flat_map(move |length| {
            let parts: Vec<String> = matching.iter().map(|hir| example(hir, length)).collect();
            let mut stems: Vec<String> = parts.iter().take(4).cloned().collect();
            if parts.len() != 1 {
                stems.extend([
                    parts.concat(),
                    parts.iter().rev().map(String::as_str).collect(),
                ]);
            }
            stems
        });
    stems
        .flat_map(|stem| [stem.clone(), format!("{stem}x"), format!("x{stem}")])
        .filter(|guess| !guess.is_empty())
}

#[derive(Clone, Copy)]
enum Length {
    Shortest,
    Longest,
}

/// Text that `hir` probably matches.
fn example(hir: &Hir, length: Length) -> String {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let choices = class
                .iter()
                .map(|range| plainest(range.start(), range.end()));
            choices
                .min_by_key(|character| oddness(*character))
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) => {
            let times = match length {
                Length::Shortest => repetition.min,
                Length::Longest => repetition.max.unwrap_or(repetition.min.max(1)),
            };
            example(&repetition.sub, length).repeat(times as usize)
        }
        HirKind::Capture(capture) => example(&capture.sub, length),
        HirKind::Concat(parts) => parts.iter().map(|part| example(part, length)).collect(),
        HirKind::Alternation(branches) => branches
            .first()
            .map(|first| example(first, length))
            .unwrap_or_default(),
    }
}
