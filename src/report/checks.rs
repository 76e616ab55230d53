//! The checks that a change loosens, for a terminal and as Markdown.

use super::change::approved;
use super::paint::Paint;
use super::{escape, markdown, plain};
use crate::commands::diff::Loosened;
use crate::model::Keyword;
use crate::text::words::{count, grouped, visible};

/// Of each kind. JSON has them all.
const MOST_SHOWN: usize = 20;

fn heading(all: &[Loosened]) -> String {
    let loosens = format!("The change loosens {}", count(all.len(), "check"));
    match all.iter().filter(|one| one.approval.is_some()).count() {
        0 => loosens,
        approved => format!("{loosens}, with {} approved", grouped(approved)),
    }
}

fn place(one: &Loosened) -> String {
    match one.line {
        Some(line) => format!("{}:{line}", one.file),
        None => one.file.clone(),
    }
}

fn versions(one: &Loosened) -> Vec<String> {
    let before = one.before.iter().map(|text| format!("- {}", visible(text)));
    let after = one.after.iter().map(|text| format!("+ {}", visible(text)));
    before.chain(after).collect()
}

/// Those to show, and a sentence for each cut.
fn cut(all: &[Loosened]) -> (Vec<&Loosened>, Vec<String>) {
    let (mut shown, mut cuts) = (Vec::new(), Vec::new());
    for group in all.chunk_by(|a, b| a.kind == b.kind) {
        let mut group = Vec::from_iter(group);
        group.sort_by_key(|one| one.approval.is_some());
        shown.extend(group.iter().take(MOST_SHOWN));
        if let Some(first) = group.get(MOST_SHOWN) {
            cuts.push(format!(
                "And {} more of the kind `{}`; `--format json` lists all.",
                grouped(group.len() - MOST_SHOWN),
                first.kind.name()
            ));
        }
    }
    (shown, cuts)
}

/// Empty if there are none. With `short`, a line for each.
pub fn text(all: &[Loosened], paint: Paint, short: bool) -> String {
    if all.is_empty() {
        return String::new();
    }
    let gap = if short { "" } else { "\n" };
    let mut text = format!("{gap}{}:\n", paint.bold(&heading(all)));
    let (shown, cuts) = cut(all);
    for one in shown {
        let label = if one.approval.is_none() {
            paint.bad(one.kind.name())
        } else {
            paint.doubtful(one.kind.name())
        };
        let (place, summary) = (place(one), visible(&one.summary));
        let approval = one
            .approval
            .iter()
            .map(|one| format!(" {}", visible(&approved(one))));
        text += &format!(
            "  {label} {}: {summary}{}\n",
            visible(&place),
            String::from_iter(approval)
        );
        if !short {
            for line in [versions(one), plain::witness_lines(&one.witness)].concat() {
                text += &format!("      {line}\n");
            }
        }
    }
    for cut in cuts {
        text += &format!("  {cut}\n");
    }
    text
}

/// The blocks of a page, the most important first.
pub fn blocks(all: &[Loosened]) -> Vec<String> {
    let (shown, cuts) = cut(all);
    let mut blocks = Vec::new();
    for one in shown {
        let mut block = format!(
            "**{}** in {}: {}\n\n",
            one.kind.name(),
            escape::markdown(&format!("`{}`", place(one))),
            escape::markdown(&one.summary)
        );
        block.extend(
            one.approval
                .iter()
                .map(|one| format!("{}\n\n", escape::markdown(&approved(one)))),
        );
        if blocks.is_empty() {
            block.insert_str(0, &format!("### {}\n\n", heading(all)));
        }
        if !one.witness.is_empty() {
            block += &markdown::witness(&one.witness);
        } else if one.before.is_some() || one.after.is_some() {
            block += &escape::fenced(&versions(one));
        }
        blocks.push(block);
    }
    blocks.extend(cuts);
    blocks
}
