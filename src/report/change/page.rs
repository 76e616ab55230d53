//! The changes in Markdown: a short table, and the detail folded below it.

use super::wording::{
    EditText, alarming_first, edit_text, is_prose, label, origin, remarks, sentence,
};
use crate::commands::diff::{Change, Direction, Edit, Group, RuleText, Section};
use crate::model::Keyword;
use crate::report::escape::markdown;
use crate::report::markdown::witness;
use crate::text::floor_boundary;
use crate::text::words::{count, grouped, quote, shorten};

const LONGEST_LIST: usize = 100;

pub fn table(groups: &[Group], names_files: bool) -> String {
    const MOST_ROWS: usize = 12;
    let mut text = "| | Change | Tools | What changes |\n|--:|---|---|---|\n".to_owned();
    for (index, group) in groups.iter().take(MOST_ROWS).enumerate() {
        let mut tools = group.first.who();
        if !group.others.is_empty() {
            tools += &format!(" and {} more", grouped(group.others.len()));
        }
        if names_files {
            tools += &format!(" in {}", quote(group.file));
        }
        let label = match group.first.direction {
            Direction::Narrower => label(group.first),
            _ => format!("**{}**", label(group.first)),
        };
        let (tools, gist) = (markdown(&tools), markdown(&gist(group.first)));
        text += &format!("| {} | {label} | {tools} | {gist} |\n", index + 1);
    }
    if let Some(rest) = groups.get(MOST_ROWS..).filter(|rest| !rest.is_empty()) {
        let widens = |group: &&Group| group.first.direction == Direction::Wider;
        text += &format!(
            "\nBelow: {}, of which {} wider.\n",
            count(rest.len(), "more change"),
            grouped(rest.iter().filter(widens).count())
        );
    }
    text
}

/// A change in a few words.
fn gist(change: &Change) -> String {
    const MOST: usize = 2;
    let mut parts: Vec<String> = change.allowances.iter().map(ToString::to_string).collect();
    let is_measured = change.allowances.iter().any(|one| one.before != one.after);
    for edit in &change.edits {
        if !(is_measured && is_prose(edit)) {
            parts.push(edit_gist(edit, change.direction));
        }
    }
    if parts.is_empty() {
        return change.summary.clone();
    }
    if parts.len() > MOST {
        let more = parts.split_off(MOST).len();
        parts.push(format!("{} below", count(more, "more rule")));
    }
    parts.join("; ")
}

fn edit_gist(edit: &Edit, direction: Direction) -> String {
    const MOST_BYTES: usize = 60;
    const MOST_VALUES: usize = 5;
    let code = |text: &str| format!("`{}`", shorten(text, MOST_BYTES));
    let rule = |rule: &RuleText| {
        if let Some(told) = &rule.told {
            shorten(told, 2 * MOST_BYTES)
        } else if is_prose(edit) {
            shorten(&rule.brief, MOST_BYTES)
        } else {
            code(&rule.brief)
        }
    };
    let section = edit.section.name();
    let (before, after) = match (&edit.before, &edit.after) {
        (Some(before), Some(after)) => (before, after),
        (Some(before), None) => return format!("{section} loses {}", rule(before)),
        (None, Some(after)) => return format!("{section} gains {}", rule(after)),
        (None, None) => return String::new(),
    };
    let mut moves = Vec::new();
    for (verb, values) in [("gains", &edit.added), ("loses", &edit.removed)] {
        let first = alarming_first(values, MOST_VALUES)
            .into_iter()
            .take(MOST_VALUES);
        let shown = first
            .map(|value| code(value))
            .collect::<Vec<_>>()
            .join(", ");
        if values.len() > MOST_VALUES {
            let more = grouped(values.len() - MOST_VALUES);
            moves.push(format!("{verb} {shown} and {more} more below"));
        } else if !values.is_empty() {
            moves.push(format!("{verb} {shown}"));
        }
    }
    match &edit.list {
        Some(list) if !moves.is_empty() => {
            // The widening's row has told both moves.
            if direction == Direction::Narrower && moves.len() == 2 {
                let lists_allowed = list.ends_with(" in") == (edit.section == Section::Require);
                moves.remove(if lists_allowed { 0 } else { 1 });
            }
            format!("{section} {} {}", code(list), moves.join(" and "))
        }
        _ if is_prose(edit) || after.told.is_some() => {
            format!("{} → {}", rule(before), rule(after))
        }
        _ => {
            let [before, after] = around_difference([&before.whole, &after.whole], MOST_BYTES);
            let mut text = format!("{section} `{before}` → `{after}`");
            // The cut may have taken the values that matter.
            if after.ends_with('…') && !moves.is_empty() {
                text += &format!(", which {}", moves.join(" and "));
            }
            text
        }
    }
}

/// Two rules, cut so that the place where they first differ stays in view.
fn around_difference(rules: [&str; 2], most: usize) -> [String; 2] {
    const HEAD: usize = 24;
    const LEAD_UP: usize = 12;
    let pairs = rules[0].bytes().zip(rules[1].bytes());
    let shared = pairs.take_while(|(was, is)| was == is).count();
    let both_fit = rules.iter().all(|rule| rule.len() <= most);
    rules.map(|rule| {
        if both_fit || shared <= HEAD + LEAD_UP {
            return shorten(rule, most);
        }
        let rest = &rule[floor_boundary(rule, shared - LEAD_UP)..];
        shorten(rule, HEAD) + &shorten(rest, most)
    })
}

/// Blocks that each close what they open, so that a page can end after any. They are numbered as in the table.
pub fn folds(groups: &[Group], with_all_witnesses: bool) -> Vec<String> {
    const LINES_IN_A_FOLD: usize = 25;
    let mut folds = Vec::new();
    let mut narrowings = Vec::new();
    for (number, group) in (1..).zip(groups) {
        if group.first.direction == Direction::Narrower && !with_all_witnesses {
            let line = format!(
                "In {}: {}",
                quote(group.file),
                sentence(group, LONGEST_LIST)
            );
            narrowings.push(format!("{number}. {}\n", markdown(&line)));
        } else {
            let title = format!("{number}. {}: rules and calls", label(group.first));
            folds.push(fold(&title, &detail(group)));
        }
    }
    for lines in narrowings.chunks(LINES_IN_A_FOLD) {
        folds.push(fold(&count(lines.len(), "narrowing"), &lines.concat()));
    }
    folds
}

/// `title` is HTML, and so holds no user's text.
fn fold(title: &str, body: &str) -> String {
    let body = body.trim_end();
    format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>")
}

fn detail(group: &Group) -> String {
    const MOST_EDITS: usize = 50;
    let change = group.first;
    let mut sentences = vec![format!("In {}: {}", quote(group.file), change.summary)];
    sentences.extend(remarks(group, LONGEST_LIST));
    let mut text = String::new();
    for sentence in sentences {
        text += &format!("{}\n\n", markdown(&sentence));
    }
    for edit in change.edits.iter().take(MOST_EDITS) {
        let EditText { heading, lines } = edit_text(edit, LONGEST_LIST);
        text += &format!("- {}\n", markdown(&heading));
        for line in lines {
            text += &format!("  - {}\n", markdown(&line));
        }
    }
    if change.edits.len() > MOST_EDITS {
        let more = count(change.edits.len() - MOST_EDITS, "more rule");
        text += &format!("- {more}, left out here but in `--format json`\n");
    }
    if let Some(origin) = origin(change) {
        text += &format!("\n{}\n", markdown(&origin));
    }
    if !change.witness.is_empty() {
        text += &format!("\n{}", witness(&change.witness));
    }
    text
}
