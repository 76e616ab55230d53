//! What a policy lets a grant do, as a table.

use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

use super::escape::{self, markdown};
use super::format::Format;
use super::json::{self, ShowOutput};
use super::paint::Paint;
use super::render::Render;
use crate::commands::show::{
    Access, Most, Peak, Shown, ShownGuarantee, ShownPolicy, ShownRule, ShownTool, Total,
    UnusedValues,
};
use crate::model::Keyword;
use crate::text::words::{count, grouped, visible};

const WIDTH: usize = 100;
/// A longer name gets a line of its own.
const MAX_NAME_WIDTH: usize = 32;
const HEADINGS: [&str; 7] = [
    "Tool",
    "Category",
    "Access",
    "Calls a day",
    "Made",
    "Ran",
    "Would deny",
];

impl Render for Shown {
    fn render(&self, format: Format, paint: Paint) -> String {
        let policies = self.policies.iter();
        let parts: Vec<String> = match format {
            Format::Json => return json::text(&ShowOutput::new(self)),
            Format::Markdown => policies.map(markdown_table).collect(),
            _ => policies.map(|policy| human_table(policy, paint)).collect(),
        };
        escape::text(&parts.join("\n"))
    }
}

struct Row {
    /// None for the row of any other tool.
    name: Option<String>,
    /// One for each heading after the first.
    cells: Vec<String>,
    details: Vec<String>,
}

const ANY_OTHER: &str = "(any other tool)";

fn headings(policy: &ShownPolicy) -> &'static [&'static str] {
    if policy.has_traces {
        &HEADINGS
    } else {
        &HEADINGS[..4]
    }
}

/// An unknown tool may do anything, so where one is allowed, it leads.
fn rows(policy: &ShownPolicy) -> Vec<Row> {
    let mut rows: Vec<Row> = policy.tools.iter().map(row).collect();
    let mut other = Row {
        name: None,
        ..row(&policy.other)
    };
    other.cells[0] = "-".to_owned();
    other
        .cells
        .resize(headings(policy).len() - 1, "-".to_owned());
    let place = if policy.other.access.is_callable() {
        0
    } else {
        rows.len()
    };
    rows.insert(place, other);
    rows
}

fn row(tool: &ShownTool) -> Row {
    let mut cells = vec![
        tool.category.name().to_owned(),
        tool.access.name().to_owned(),
        figure(tool.per_day),
    ];
    let mut details: Vec<String> = tool.rules.iter().map(rule).collect();
    if tool.access == Access::Denied && !details.is_empty() {
        details.push("no call can pass these rules".to_owned());
    }
    details.extend(tool.totals.iter().map(total));
    if let Some(calls) = tool.calls {
        cells.extend([calls.made, calls.ran, calls.denied].map(grouped));
        if calls.ran_and_denied > 0 {
            details.push(format!(
                "{} ran that the policy would now deny",
                count(calls.ran_and_denied, "call")
            ));
        }
        if calls.asked > 0 {
            details.push(format!(
                "the policy asks about {}",
                count(calls.asked, "call")
            ));
        }
        if calls.undecidable > 0 {
            let calls = count(calls.undecidable, "call");
            details.push(format!(
                "{calls} cannot be decided, as arguments were not recorded"
            ));
        }
    }
    details.extend(tool.unused_values.iter().map(unused));
    Row {
        name: Some(visible(&tool.name).into_owned()),
        cells,
        details,
    }
}

fn rule(rule: &ShownRule) -> String {
    match rule.peak {
        Some(peak) => format!("{}  {} peak {}", rule.text, bar(peak), grouped(peak.used)),
        None => rule.text.clone(),
    }
}

/// Empty only if nothing was used, and full only if all was.
fn bar(Peak { used, max }: Peak) -> String {
    const CELLS: usize = 10;
    let filled = match used {
        ..=0 => 0,
        _ if used >= max => CELLS,
        _ => ((used as f64 / max as f64 * CELLS as f64) as usize).clamp(1, CELLS - 1),
    };
    "█".repeat(filled) + &"░".repeat(CELLS - filled)
}

fn total(Total { path, most, leak }: &Total) -> String {
    let text = format!("total of `{path}` a day: {}", figure(*most));
    match leak {
        Some(leak) => format!("{text}, as {leak}"),
        None => text,
    }
}

fn unused(UnusedValues { path, values }: &UnusedValues) -> String {
    let values: Vec<String> = values.iter().map(ToString::to_string).collect();
    format!("never used for `{path}`: {}", values.join(", "))
}

fn figure(most: Most) -> String {
    let number = |figure: f64| match figure.to_string().split_once('.') {
        Some((whole, fraction)) => format!("{}.{fraction}", grouped(whole)),
        None => grouped(figure),
    };
    match most {
        Most::Reached(figure) => number(figure),
        Most::UpTo(figure) => format!("at most {}", number(figure)),
        Most::Unbounded => "no bound".to_owned(),
        Most::Unknown => "unknown".to_owned(),
    }
}

fn summary(policy: &ShownPolicy) -> String {
    let callable = policy.tools.iter().filter(|tool| tool.access.is_callable());
    let all = count(policy.tools.len(), "tool");
    let mut text = format!("{} of {all} can be called", grouped(callable.count()));
    if policy.other.access.is_callable() {
        text += ", and so can any other";
    }
    text + ". Figures for a day are the most that one grant can reach."
}

fn never_called(policy: &ShownPolicy) -> Option<String> {
    let tools = policy.tools.iter().filter(|tool| tool.is_unused());
    let names: Vec<String> = tools.map(|tool| format!("`{}`", tool.name)).collect();
    (!names.is_empty()).then(|| format!("Allowed and never used: {}.", names.join(", ")))
}

/// A heading, and then its details.
fn guarantee(one: &ShownGuarantee) -> (String, Vec<String>) {
    let mut details = vec![format!("`{}`", one.claim)];
    for (verb, names) in [
        ("covers", &one.covers),
        ("excepts", &one.excepts),
        ("says nothing of", &one.uncovered),
    ] {
        let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
        details.extend((!names.is_empty()).then(|| format!("{verb} {}", names.join(", "))));
    }
    (
        format!("The guarantee `{}` is {}.", one.name, one.status),
        details,
    )
}

fn human_table(policy: &ShownPolicy, paint: Paint) -> String {
    let headings = headings(policy);
    let mut table = vec![Row {
        name: Some(headings[0].to_uppercase()),
        cells: headings[1..]
            .iter()
            .map(|text| text.to_uppercase())
            .collect(),
        details: Vec::new(),
    }];
    table.extend(rows(policy));
    let names = table
        .iter()
        .map(|row| display_width(row.name.as_deref().unwrap_or(ANY_OTHER)));
    let name_width = names
        .filter(|width| *width <= MAX_NAME_WIDTH)
        .max()
        .unwrap_or(0);
    let mut widths = vec![0; headings.len() - 1];
    for row in &table {
        for (width, cell) in widths.iter_mut().zip(&row.cells) {
            *width = cell.len().max(*width);
        }
    }

    let mut text = format!(
        "{}\n{}\n",
        paint.bold(&visible(&policy.file)),
        wrapped(&summary(policy), "", "")
    );
    for row in &table {
        let name = row.name.as_deref().unwrap_or(ANY_OTHER);
        text += &paint.bold(name);
        text += &match name_width.checked_sub(display_width(name)) {
            Some(gap) => " ".repeat(gap),
            None => format!("\n{:name_width$}", ""),
        };
        for (column, (cell, width)) in row.cells.iter().zip(&widths).enumerate() {
            text += &match column {
                0 | 1 => format!("  {cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            };
        }
        text.push('\n');
        for detail in &row.details {
            text += &wrapped(detail, "    ", "      ");
        }
    }
    if let Some(sentence) = never_called(policy) {
        text += &format!("\n{}", wrapped(&sentence, "", "  "));
    }
    for (heading, details) in policy.guarantees.iter().map(guarantee) {
        text += &format!("\n{}", wrapped(&heading, "", "  "));
        text.extend(
            details
                .iter()
                .map(|detail| wrapped(detail, "    ", "      ")),
        );
    }
    text
}

/// Breaks only at spaces, so that a name or a pattern can be searched for.
fn wrapped(sentence: &str, first_indent: &str, later_indent: &str) -> String {
    let options = Options::new(WIDTH)
        .initial_indent(first_indent)
        .subsequent_indent(later_indent)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit);
    textwrap::fill(&visible(sentence), options) + "\n"
}

fn markdown_table(policy: &ShownPolicy) -> String {
    let code = |text: &str| markdown(&format!("`{text}`"));
    let headings = headings(policy);
    let mut text = format!("## {}\n\n{}\n\n", code(&policy.file), summary(policy));
    text += &format!("| {} | Rules |\n", headings.join(" | "));
    text += &format!("|---|---|---|{}---|\n", "--:|".repeat(headings.len() - 3));
    for row in rows(policy) {
        let name = row.name.as_deref().map_or(ANY_OTHER.to_owned(), code);
        let details: Vec<String> = row.details.iter().map(|detail| markdown(detail)).collect();
        text += &format!(
            "| {name} | {} | {} |\n",
            row.cells.join(" | "),
            details.join("<br>")
        );
    }
    if let Some(sentence) = never_called(policy) {
        text += &format!("\n{}\n", markdown(&sentence));
    }
    for (heading, details) in policy.guarantees.iter().map(guarantee) {
        text += &format!("\n{}\n\n", markdown(&heading));
        text.extend(
            details
                .iter()
                .map(|detail| format!("- {}\n", markdown(detail))),
        );
    }
    text
}
