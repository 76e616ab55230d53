//! What a change allows and denies, in each of its formats.

use super::format::Format;
use super::json::{self, DiffOutput};
use super::markdown::{self, COMMENT_LIMIT, Page};
use super::paint::Paint;
use super::render::Render;
use super::{change, checks, drawing, escape, plain};
use crate::commands::diff::{
    self, Against, Change, Compared, Comparison, Direction, Shift, Verdict,
};
use crate::model::Keyword;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{count, grouped, quote, visible};

impl Render for Compared {
    fn render(&self, format: Format, paint: Paint) -> String {
        let all = &self.comparisons;
        match format {
            Format::Json => json::text(&DiffOutput::new(self, &changes(all), notes(all))),
            Format::Markdown => page(self),
            _ => text(self, paint, format == Format::Short),
        }
    }
}

/// The verdict, unless that would hide a loosened check.
fn heading(compared: &Compared) -> String {
    let verdict = compared.verdict.name();
    let heading = match compared.verdict {
        _ if compared.checks.is_empty() => verdict,
        Verdict::Equivalent => "looser checks",
        Verdict::Narrower => "narrower, with looser checks",
        _ => verdict,
    };
    let is_approved = compared.has_approval() && !compared.needs_approval();
    format!("{heading}{}", if is_approved { ", approved" } else { "" })
}

fn next_step(compared: &Compared) -> Option<(&'static str, &str)> {
    let sentence = "If all this is intended, say why, and commit the file that this writes:";
    Some((sentence, compared.approve_with.as_ref()?))
}

fn meaning(compared: &Compared) -> String {
    let policies = compared.comparisons.len();
    let shows_narrowing = compared
        .comparisons
        .iter()
        .any(|file| file.shows(Direction::Narrower));
    let meaning = match compared.verdict {
        Verdict::Equivalent if !compared.checks.is_empty() => {
            "the rules allow what they did, and less is checked"
        }
        Verdict::Wider
            if !changes(&compared.comparisons)
                .iter()
                .any(|(_, one)| one.is_of_rules()) =>
        {
            "the server's tools now let the agent do more"
        }
        Verdict::Equivalent if policies > 1 => &format!(
            "all {} allow exactly what they did",
            count(policies, "policy")
        ),
        Verdict::Equivalent => "the new policy allows exactly what the old one did",
        Verdict::Wider => "the change allows calls that were denied",
        Verdict::Narrower if !shows_narrowing => {
            "nothing is newly allowed; whether anything is newly denied could not be settled"
        }
        Verdict::Narrower => "the change only denies calls that were allowed",
        Verdict::Mixed => {
            "the change allows some calls that were denied, and denies some that were allowed"
        }
        Verdict::Unknown => "what the change allows could not be settled; review it by hand",
    };
    meaning.to_owned()
}

/// Which files the verdict is about.
fn scope(compared: &Compared) -> String {
    let files = compared.comparisons.iter();
    let names: Vec<String> = files.map(|file| format!("`{}`", file.file)).collect();
    let names = names.join(", ");
    match &compared.against {
        Against::File(old) => format!("Compared {names} with `{old}`."),
        Against::MergeBaseOf(revision) => {
            format!("Compared with the merge base of `{revision}`: {names}.")
        }
    }
}

/// The sentences on one policy's recorded calls.
struct Traffic {
    total: String,
    tools: Vec<String>,
}

impl Traffic {
    fn of(comparison: &Comparison) -> Option<Self> {
        let impact = comparison.impact.as_ref()?;
        let tools = impact.by_tool.iter();
        Some(Self {
            total: format!(
                "The decision changes for {} of {}.",
                grouped(impact.changed()),
                count(impact.calls, "recorded call")
            ),
            tools: tools
                .map(|(tool, shift)| tool_traffic(tool, shift))
                .collect(),
        })
    }
}

fn tool_traffic(tool: &str, shift: &Shift) -> String {
    let mut parts = Vec::new();
    for (calls, what) in [
        (shift.allowed, "newly allowed"),
        (shift.denied, "newly denied"),
        (shift.undecidable, "undecidable"),
    ] {
        if calls > 0 {
            parts.push(format!("{} {what}", grouped(calls)));
        }
    }
    format!("{}: {}", quote(tool), parts.join(", "))
}

/// Every change with its file's name, the riskiest widening first.
fn changes(all: &[Comparison]) -> Vec<(&str, &Change)> {
    let mut changes = Vec::new();
    for comparison in all {
        for change in &comparison.changes {
            changes.push((comparison.file.as_str(), change));
        }
    }
    changes.sort_by_key(|(_, change)| change.rank());
    changes
}

fn findings(all: &[Comparison]) -> Vec<&Diagnostic> {
    all.iter().flat_map(|file| &file.findings).collect()
}

fn notes(all: &[Comparison]) -> Vec<String> {
    let mut notes = Vec::new();
    for comparison in all {
        if let Some(history) = &comparison.history {
            notes.push(format!("{} {history}.", quote(&comparison.file)));
        }
        notes.extend(comparison.note.clone());
    }
    for comparison in all {
        if !comparison.unconfirmed.is_empty() {
            notes.push(plain::unconfirmed(
                &comparison.file,
                &comparison.unconfirmed,
            ));
        }
    }
    notes
}

/// With `short`, a line for each change and finding.
fn text(compared: &Compared, paint: Paint, short: bool) -> String {
    let all = &compared.comparisons;
    let gap = if short { "" } else { "\n" };
    let names_files = all.len() > 1;
    let verdict = match compared.verdict {
        _ if !compared.needs_approval() => paint.good(&heading(compared)),
        Verdict::Unknown => paint.doubtful(&heading(compared)),
        _ => paint.bad(&heading(compared)),
    };
    let mut text = format!("{verdict}: {}\n", meaning(compared));
    for note in [scope(compared)].into_iter().chain(notes(all)) {
        text += &format!("{}\n", visible(&note));
    }
    text += &checks::text(&compared.checks, paint, short);
    let mut follows_line = false;
    for group in diff::grouped(&changes(all)) {
        let is_narrowing = group.first.direction == Direction::Narrower;
        let is_line = short || (is_narrowing && !compared.all_witnesses);
        if !follows_line {
            text += gap;
        }
        text += &if is_line {
            change::line(&group, names_files, paint)
        } else {
            change::block(&group, names_files, paint)
        };
        follows_line = is_line;
    }
    for comparison in all {
        if let Some(Traffic { total, tools }) = Traffic::of(comparison) {
            text += gap;
            if names_files {
                text += &format!("{}: ", visible(&comparison.file));
            }
            text += &format!("{total}\n{}", indented(&tools));
        }
    }
    let findings = findings(all);
    if !findings.is_empty() {
        let number = count(findings.len(), "lint finding");
        text += &format!("{gap}The change brings in {number}:\n");
    }
    // Findings come escaped already.
    let mut text = escape::text(&text);
    for finding in findings {
        text += gap;
        text += &if short {
            plain::line(finding)
        } else {
            drawing::draw(finding, paint)
        };
    }
    if let Some((sentence, command)) = next_step(compared) {
        text += &escape::text(&format!("{gap}{sentence}\n  {}\n", visible(command)));
    }
    text
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

fn page(compared: &Compared) -> String {
    let all = &compared.comparisons;
    let mut page = Page::new(COMMENT_LIMIT);
    page.add(&format!(
        "## policy diff: {}\n\nVerdict: {}.",
        heading(compared),
        meaning(compared)
    ));
    if let Some((sentence, command)) = next_step(compared) {
        page.add(&format!(
            "{sentence}\n\n{}",
            escape::fenced(&[command.to_owned()])
        ));
    }
    let groups = diff::grouped(&changes(all));
    if !groups.is_empty() {
        page.add(&change::table(&groups, all.len() > 1));
    }
    for block in checks::blocks(&compared.checks) {
        page.add(&block);
    }
    if !compared.checks.is_empty() && !groups.is_empty() {
        page.add("### The changes in detail");
    }
    for fold in change::folds(&groups, compared.all_witnesses) {
        page.add(&fold);
    }
    page.add(&escape::markdown(&scope(compared)));
    for note in notes(all) {
        page.add(&format!("Note: {}", escape::markdown(&note)));
    }
    for comparison in all {
        if let Some(Traffic { total, tools }) = Traffic::of(comparison) {
            let file = escape::markdown(&quote(&comparison.file));
            page.add(&format!("### Recorded calls under {file}\n\n{total}"));
            for line in tools {
                page.add(&format!("- Tool {}", escape::markdown(&line)));
            }
        }
    }
    for (index, finding) in findings(all).into_iter().enumerate() {
        // The heading shares a block with the first finding, so that it never ends the page.
        let heading = if index == 0 {
            "### New lint findings\n\n"
        } else {
            ""
        };
        let item = markdown::item(finding, finding.file.as_deref());
        page.add(&format!("{heading}{item}"));
    }
    page.finish()
}
