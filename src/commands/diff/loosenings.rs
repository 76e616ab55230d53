//! What the gate stops, each with a digest of what it is.
//!
//! A digest is of the difference that the change makes, and not of the files. So it outlives reformatting and other people's edits.

use std::collections::{BTreeMap, BTreeSet};

use super::approval::{Approval, Loosening};
use super::change::Change;
use super::checks::Loosened;
use super::comparison::Comparison;
use super::edits::{self, Rewrite};
use super::pair::Pair;
use crate::analysis::{Slicer, Subject, unlisted_name};
use crate::files;
use crate::model::{Keyword, Policy};
use crate::text::words::quote;

/// A loosening, and the places in the report that say whether it is approved.
pub struct Stopped<'a> {
    pub loosening: Loosening,
    marks: Vec<&'a mut Option<Approval>>,
}

impl Stopped<'_> {
    /// Whether there is an approval.
    pub fn mark(&mut self, approval: Option<Approval>) -> bool {
        for mark in &mut self.marks {
            (*mark).clone_from(&approval);
        }
        approval.is_some()
    }
}

/// `comparisons` has one for each of `pairs`.
pub fn all<'a>(
    pairs: &[Pair],
    comparisons: &'a mut [Comparison],
    checks: &'a mut [Loosened],
) -> Vec<Stopped<'a>> {
    let mut all = Vec::new();
    for (pair, comparison) in pairs.iter().zip(comparisons) {
        // One edit may have several witnesses, and which are found may change with a release.
        let mut by_cause = BTreeMap::<_, Vec<&mut Change>>::new();
        for change in comparison
            .changes
            .iter_mut()
            .filter(|change| change.may_widen)
        {
            by_cause
                .entry((change.subject.clone(), change.in_catalog.clone()))
                .or_default()
                .push(change);
        }
        if by_cause.is_empty() {
            continue;
        }
        let (old, new) = pair.policies();
        let slicers = [Slicer::new(old), Slicer::new(new)];
        for ((subject, in_catalog), changes) in by_cause {
            let mut parts = Vec::from_iter(
                [&pair.path]
                    .into_iter()
                    .chain(&pair.sources)
                    .map(|path| files::name_of(path)),
            );
            parts.extend(in_catalog.unwrap_or_else(|| edits_behind(subject.as_ref(), &slicers)));
            let summaries = Vec::from_iter(changes.iter().map(|change| change.summary.as_str()));
            let what = format!("In {}: {}", quote(&parts[0]), summaries.join(" "));
            all.push(Stopped {
                loosening: Loosening::new(&what, &parts),
                marks: changes
                    .into_iter()
                    .map(|change| &mut change.approval)
                    .collect(),
            });
        }
    }
    all.extend(checks.iter_mut().map(|check| Stopped {
        loosening: check.loosening(),
        marks: vec![&mut check.approval],
    }));
    all
}

/// Each edit that bears on what `subject` may do, in no order that a file has.
fn edits_behind(subject: Option<&Subject>, slicers: &[Slicer; 2]) -> Vec<String> {
    let [old, new] = slicers.each_ref().map(|slicer| slicer.policy);
    let unlisted = unlisted_name(&[old, new]);
    let mut tools = BTreeSet::new();
    match subject {
        Some(Subject::Tool(name)) => {
            tools.insert(name.as_str());
            tools.extend(slicers.iter().flat_map(|slicer| counted_with(slicer, name)));
        }
        Some(Subject::Unlisted) => drop(tools.insert(&unlisted)),
        Some(Subject::AllTools) | None => {
            tools.extend(old.tool_names().chain(new.tool_names()).chain([&*unlisted]))
        }
    }
    let mut lines = Vec::from_iter(edits::of_all_tools(old, new).iter().flat_map(difference));
    for tool in tools {
        let name = if tool == unlisted { "" } else { tool };
        let rewrites = edits::of_tool(old, new, tool);
        lines.extend(
            rewrites
                .iter()
                .flat_map(difference)
                .map(|line| format!("{name:?} {line}")),
        );
    }
    lines.sort();
    lines.insert(
        0,
        match subject {
            Some(Subject::Tool(name)) => format!("tool {name}"),
            Some(Subject::Unlisted) => "unlisted tools".to_owned(),
            Some(Subject::AllTools) | None => "all tools".to_owned(),
        },
    );
    lines
}

/// The tools that share a counter with `tool`.
fn counted_with<'a>(slicer: &Slicer<'a>, tool: &str) -> Vec<&'a str> {
    let policy: &Policy = slicer.policy;
    let limits = policy
        .standing(tool)
        .listed
        .into_iter()
        .flat_map(|index| &policy.tools[index].limits);
    let users = limits.flat_map(|limit| slicer.users(&limit.counter));
    users
        .map(|user| policy.tools[*user].name.as_str())
        .collect()
}

/// Of a list, only the values that came and went.
fn difference(Rewrite { edit, .. }: &Rewrite) -> Vec<String> {
    let section = edit.section.name();
    let mut lines = Vec::new();
    for (sign, rule, values) in [
        ('-', &edit.before, &edit.removed),
        ('+', &edit.after, &edit.added),
    ] {
        match &edit.list {
            Some(list) => lines.extend(
                values
                    .iter()
                    .map(|value| format!("{sign} {section} {list} {value}")),
            ),
            None => lines.extend(
                rule.iter()
                    .map(|rule| format!("{sign} {section} {}", rule.whole)),
            ),
        }
    }
    lines
}
