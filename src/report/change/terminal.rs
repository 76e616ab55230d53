//! A change as text for a terminal.

use super::wording::{EditText, edit_text, label, origin, remarks, sentence};
use crate::commands::diff::{Direction, Group};
use crate::report::paint::Paint;
use crate::report::plain::witness_lines;
use crate::text::words::visible;

const LONGEST_LIST: usize = 200;

fn opening(group: &Group, names_file: bool, paint: Paint) -> String {
    let label = label(group.first);
    let label = match group.first.direction {
        Direction::Wider if group.first.fails_gate() => paint.bad(&label),
        _ => paint.bold(&label),
    };
    if names_file {
        format!("{label} {}", visible(group.file))
    } else {
        label
    }
}

pub fn line(group: &Group, names_file: bool, paint: Paint) -> String {
    let opening = opening(group, names_file, paint);
    format!("{opening}: {}\n", visible(&sentence(group, LONGEST_LIST)))
}

pub fn block(group: &Group, names_file: bool, paint: Paint) -> String {
    let change = group.first;
    let mut lines = remarks(group, LONGEST_LIST);
    for edit in &change.edits {
        let EditText {
            heading,
            lines: own,
        } = edit_text(edit, LONGEST_LIST);
        lines.push(heading);
        lines.extend(own.iter().map(|line| format!("  {line}")));
    }
    lines.extend(origin(change));
    lines.extend(witness_lines(&change.witness));
    let opening = opening(group, names_file, paint);
    let mut text = format!("{opening}: {}\n", visible(&change.summary));
    for line in lines {
        text += &format!("    {}\n", visible(&line));
    }
    text
}
