//! The few short, clean lines that are drawn for a label.
//!
//! miette never trims a line, passes escape codes through and panics far along a minified one, so it sees only these.

use crate::text::diagnostic::Label;
use crate::text::words::visible;
use crate::text::{Position, Span, floor_boundary};

/// How far from a label the text is looked at, in bytes.
const REACH: usize = 1000;
const MOST_LINES: usize = 8;
const WIDTH: usize = 160;

pub struct Excerpt {
    pub text: String,
    /// The label within `text`.
    pub span: Span,
    pub first_line: usize,
    /// Of the label in its file.
    pub position: Position,
}

impl Excerpt {
    pub fn of(Label { source, span, .. }: &Label) -> Self {
        let text = &source.text;
        let window =
            |from, to| Span::new(floor_boundary(text, from), floor_boundary(text, to)).of(text);
        let mut before = lines(last_lines(window(
            span.start.saturating_sub(REACH),
            span.start,
        )));
        let inside = lines(window(span.start, span.end.min(span.start + REACH)));
        let is_cut = span.len() > REACH || inside.len() > MOST_LINES;
        let after = if is_cut {
            vec![" …"]
        } else {
            lines(first_lines(window(span.end, span.end + REACH)))
        };

        let position = source.position(span.start);
        let lead = before.pop().unwrap_or_default();
        // The window's first line is whole only if the window reaches the start of the file.
        let previous_is_whole = span.start <= REACH || before.len() > 1;
        let previous = before
            .pop()
            .filter(|line| previous_is_whole && !line.trim().is_empty());
        let mut text = String::new();
        if let Some(line) = previous {
            text += &head(line, WIDTH);
            text.push('\n');
        }
        text += &tail(lead, WIDTH * 2 / 3);
        let start = text.len();
        let shown = inside.iter().take(MOST_LINES);
        let shown: Vec<String> = shown.map(|line| head(line, WIDTH)).collect();
        text += &shown.join("\n");
        let end = text.trim_end_matches('\n').len().max(start);
        text += &head(after.first().unwrap_or(&""), WIDTH / 3);
        // A mark at the very end needs a column to stand on.
        if end == start && after.first().is_none_or(|rest| rest.is_empty()) {
            text.push(' ');
        }
        if let Some(next) = after.get(1).filter(|line| !line.trim().is_empty()) {
            text.extend(["\n", &head(next, WIDTH)]);
        }
        Self {
            text,
            span: Span::new(start, end),
            first_line: position.line.saturating_sub(previous.is_some().into()),
            position,
        }
    }
}

/// At least the last three, which saves splitting the rest.
fn last_lines(text: &str) -> &str {
    let start = text.rmatch_indices('\n').nth(2).map_or(0, |(at, _)| at + 1);
    &text[start..]
}

/// At least the first two.
fn first_lines(text: &str) -> &str {
    let end = text
        .match_indices('\n')
        .nth(1)
        .map_or(text.len(), |(at, _)| at);
    &text[..end]
}

fn lines(text: &str) -> Vec<&str> {
    text.split('\n')
        .flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
        .collect()
}

/// miette draws tabs itself.
fn clean(line: &str) -> String {
    line.split('\t').map(visible).collect::<Vec<_>>().join("\t")
}

/// The first `most` characters.
fn head(line: &str, most: usize) -> String {
    match line.char_indices().nth(most) {
        Some((end, _)) => clean(&line[..end]) + "…",
        None => clean(line),
    }
}

/// A line of more than `most` characters is cut to about the last third of that.
fn tail(line: &str, most: usize) -> String {
    match line.char_indices().nth_back(most / 3) {
        Some((start, _)) if line.chars().count() > most => format!("…{}", clean(&line[start..])),
        _ => clean(line),
    }
}
