//! Markdown for a job summary or a pull request comment.

use super::escape::{self, markdown};
use super::findings::Report;
use super::plain::witness_lines;
use super::root::Root;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::count;

/// GitHub refuses a comment of more than 65,536 characters.
pub const COMMENT_LIMIT: usize = 60_000;
/// GitHub drops a step's summary of more than 1 MiB, and lint and test may share a step.
pub const SUMMARY_LIMIT: usize = 300_000;

/// Blocks of Markdown, up to a size.
pub struct Page {
    text: String,
    limit: usize,
    left_out: usize,
}

impl Page {
    pub fn new(limit: usize) -> Self {
        Self {
            text: String::new(),
            limit,
            left_out: 0,
        }
    }

    /// Blocks come most important first, so after one that does not fit, none is taken.
    pub fn add(&mut self, block: &str) {
        if self.left_out > 0 || self.text.len() + block.len() > self.limit {
            self.left_out += 1;
        } else {
            self.text.extend([block.trim_end(), "\n\n"]);
        }
    }

    pub fn finish(mut self) -> String {
        if self.left_out > 0 {
            self.text.push_str(&format!(
                "**{} left out to fit.** Run the command to see all.\n",
                count(self.left_out, "more item")
            ));
        }
        escape::text(&self.text)
    }
}

pub fn render(report: &Report, limit: usize) -> String {
    let root = Root::find();
    let mut page = Page::new(limit);
    let result = match report.exit_code() {
        0 => "passed",
        1 => "failed",
        _ => "could not be done",
    };
    page.add(&format!(
        "## policy {} {result}\n\n{}",
        report.command,
        markdown(&report.summary)
    ));
    for finding in report.most_severe_first() {
        let file = finding.file.as_deref().map(|file| root.path_to(file));
        page.add(&item(finding, file.as_deref()));
    }
    for note in &report.all_notes() {
        page.add(&format!("Note: {}", markdown(note.trim())));
    }
    page.finish()
}

pub fn item(finding: &Diagnostic, file: Option<&str>) -> String {
    let mut text = format!("- **{}**", finding.severity.name());
    if let Some(rule) = finding.rule {
        text += &format!(" `{}`", rule.name);
    }
    if let Some(file) = file {
        let place = format!("`{file}:{}`", finding.start().line);
        text += &format!(" in {}", markdown(&place));
    }
    let help: Vec<String> = finding.help.lines().map(markdown).collect();
    text += &format!(": {}. {}", markdown(&finding.message), help.join(" "));
    if !finding.witness.is_empty() {
        text += &format!("\n\n{}", witness(&finding.witness));
    }
    text
}

pub fn witness(lines: &[String]) -> String {
    const MOST_BYTES: usize = 8000;
    let lines = witness_lines(lines);
    if lines.iter().map(String::len).sum::<usize>() > MOST_BYTES {
        return "The calls are too long to show here; `--format json` gives them.".to_owned();
    }
    escape::fenced(&lines)
}
