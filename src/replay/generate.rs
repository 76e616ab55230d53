//! Traces that catch the surviving mutants, and how to know them again.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::mutate::Mutant;
use crate::model::{Instant, Policy, Window};
use crate::source::words::{stable_hash, visible};
use crate::trace::{Draft, Time};

const MARK: &str = "# Written by `policy test --generate` for ";
const CAVEAT: &str = "# These calls pin today's behaviour, right or wrong: read them. Once edited, this file is yours and is left alone.";
/// Any midnight would do; the scenarios of a file take a day each from here.
const FIRST_DAY: Instant = Instant(1_767_225_600_000);

/// For each tool with survivors, a stem for a file name and the file's text. `owner` names the policy.
pub fn files(policy: &Policy, owner: &str, mutants: &[Mutant]) -> Vec<(String, String)> {
    let (mut by_tool, mut seen) = (BTreeMap::<_, (i64, String)>::new(), HashSet::default());
    for mutant in mutants {
        let lines = mutant.catching_lines(policy);
        // One sequence often catches several mutants.
        if lines.is_empty() || !seen.insert(lines.iter().map(Draft::to_string).collect::<Vec<_>>()) {
            continue;
        }
        let (days, text) = by_tool.entry(mutant.mutation.tool.as_deref()).or_default();
        let (name, last) = (format!("fails if {}", mutant.mutation.description.replace('`', "")), lines.len() - 1);
        let mut clock = FIRST_DAY.0 + *days * Window::Day.millis();
        text.push('\n');
        for (index, line) in lines.into_iter().enumerate() {
            clock += if let Some(Time::Step(step)) = line.at { step } else { 0 };
            let at = if index == 0 { Some(Time::At(Instant(clock))) } else { line.at };
            let line =
                Draft { name: Some(if index == last { &name } else { "leads up to the next check" }), at, ..line };
            text.push_str(&format!("{line}\n"));
        }
        *days = (clock - FIRST_DAY.0) / Window::Day.millis() + 1;
    }
    let file = |(tool, (_, calls)): (Option<&str>, (i64, String))| {
        let body = format!("{CAVEAT}\n{calls}");
        (stem(tool.unwrap_or("all-tools")), format!("{MARK}{} ({})\n{body}", visible(owner), checksum(&body)))
    };
    by_tool.into_iter().map(file).collect()
}

/// A name that every file system takes, and that no other file differs from by case alone.
fn stem(tool: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
    let stem: String = tool.chars().take(80).map(safe).collect();
    let is_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" | ""
    );
    if is_device || stem.starts_with('-') { format!("tool-{stem}") } else { stem }
}

/// Line ends do not count, since git may change them.
fn checksum(body: &str) -> String {
    stable_hash(&body.lines().collect::<Vec<_>>().join("\n"))
}

/// The policy that `text` was generated for, if it was and nobody has edited it since.
pub fn owner(text: &str) -> Option<&str> {
    let (first, body) = text.split_once('\n')?;
    let (owner, sum) = first.trim_end().strip_prefix(MARK)?.strip_suffix(')')?.rsplit_once(" (")?;
    (checksum(body) == sum).then_some(owner)
}
