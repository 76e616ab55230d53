//! The words for a change, which the terminal and Markdown share.

use crate::analysis::alarm_rank;
use crate::commands::diff::{Approval, Change, Edit, Group, RuleText, Section, clipped};
use crate::model::Keyword;
use crate::text::words::{count, grouped, quote};

const WHOLE: &str = "`--format json`";

/// `wider (execute)`, or `wider (execute), approved`.
pub fn label(change: &Change) -> String {
    let category = change
        .category
        .map(|category| format!(" ({})", category.name()));
    let approved = if change.approval.is_some() {
        ", approved"
    } else {
        ""
    };
    format!(
        "{}{}{approved}",
        change.direction.name(),
        category.unwrap_or_default()
    )
}

pub fn approved(Approval { file, reason }: &Approval) -> String {
    format!("Approved in {}: {reason}", quote(file))
}

/// The first `most` of `items`, a count of the rest, and where they are.
pub fn listed(mut items: Vec<String>, most: usize) -> String {
    if items.len() <= most {
        return items.join(", ");
    }
    let more = grouped(items.len() - most);
    items.truncate(most);
    format!(
        "{} and {more} more, left out here but in {WHOLE}",
        items.join(", ")
    )
}

/// Where some must go, the alarming ones stay.
pub fn alarming_first(values: &[String], most: usize) -> Vec<&String> {
    let mut values: Vec<&String> = values.iter().collect();
    if values.len() > most {
        values.sort_by_cached_key(|value| alarm_rank(value));
    }
    values
}

fn values(values: &[String], most: usize) -> String {
    const MOST_BYTES: usize = 300;
    let each = |value: &String| {
        if value.len() > MOST_BYTES {
            format!("`{}` (whole in {WHOLE})", clipped(value, MOST_BYTES))
        } else {
            format!("`{value}`")
        }
    };
    listed(
        alarming_first(values, most).into_iter().map(each).collect(),
        most,
    )
}

/// One edit, as a heading and the lines below it.
pub struct EditText {
    pub heading: String,
    pub lines: Vec<String>,
}

/// `most` is the longest list to show.
pub fn edit_text(edit: &Edit, most: usize) -> EditText {
    let mut heading = edit.section.name().to_owned();
    if !edit.tools.is_empty() {
        let tools = edit.tools.iter().map(|tool| quote(tool)).collect();
        heading += &format!(" of {}", listed(tools, most));
    }
    let rule = |rule: &Option<RuleText>| match rule {
        None => "none".to_owned(),
        Some(RuleText {
            told: Some(told), ..
        }) => told.clone(),
        Some(rule) if rule.is_cut() => format!("`{}` (whole in {WHOLE})", rule.brief),
        Some(rule) if is_prose(edit) => rule.brief.clone(),
        Some(rule) => format!("`{}`", rule.brief),
    };
    let mut lines = vec![
        format!(
            "before: {}",
            edit.closed.clone().unwrap_or_else(|| rule(&edit.before))
        ),
        format!("after:  {}", rule(&edit.after)),
    ];
    // A rule that came or went whole shows its own values.
    let is_cut = edit.before.iter().chain(&edit.after).any(RuleText::is_cut);
    if is_cut || (edit.before.is_some() && edit.after.is_some()) {
        for (word, list) in [("added: ", &edit.added), ("removed:", &edit.removed)] {
            if !list.is_empty() {
                lines.push(format!("{word} {}", values(list, most)));
            }
        }
    }
    for kept in edit.remaining.iter().take(most) {
        let text = rule(&Some(kept.text.clone()));
        lines.push(format!("still:  {} {text}", kept.section.name()));
    }
    if edit.remaining.len() > most {
        let more = count(edit.remaining.len() - most, "more rule");
        lines.push(format!("still:  {more}, left out here but in {WHOLE}"));
    }
    EditText { heading, lines }
}

pub fn is_prose(edit: &Edit) -> bool {
    !matches!(edit.section, Section::Require | Section::DenyIf)
}

/// What there is to say besides the summary and the rules.
pub fn remarks(group: &Group, most: usize) -> Vec<String> {
    let allowances = group.first.allowances.iter();
    let mut remarks: Vec<String> = allowances.map(|one| format!("{one}.")).collect();
    remarks.extend(group.first.approval.iter().map(approved));
    if !group.others.is_empty() {
        let name = |other: &&Change| match other.category {
            Some(own) if other.category != group.first.category => {
                format!("{} ({})", other.who(), own.name())
            }
            _ => other.who(),
        };
        remarks.push(format!(
            "The same change on {}: {}.",
            count(group.others.len(), "more tool"),
            listed(group.others.iter().map(name).collect(), most)
        ));
    }
    remarks
}

/// Where the witness comes from, if it is not made up.
pub fn origin(change: &Change) -> Option<String> {
    let call = change.recorded.as_ref()?;
    Some(format!(
        "The old policy denies the call recorded at line {} of {}:",
        call.line,
        quote(&call.file)
    ))
}

/// All but the witness, on one line.
pub fn sentence(group: &Group, most: usize) -> String {
    let mut parts = vec![group.first.summary.clone()];
    // The summary tells a change of access in full.
    let is_told = |edit: &Edit| edit.section == Section::Access && edit.tools.is_empty();
    for edit in group.first.edits.iter().filter(|edit| !is_told(edit)) {
        let EditText { heading, lines } = edit_text(edit, most);
        let lines: Vec<String> = lines
            .iter()
            .map(|line| line.replacen(":  ", ": ", 1))
            .collect();
        parts.push(format!("In {heading}, {}.", lines.join("; ")));
    }
    parts.extend(remarks(group, most));
    parts.join(" ")
}
