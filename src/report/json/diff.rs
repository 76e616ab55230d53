//! `policy diff --format json`.

use serde::Serialize;
use serde_json::Value;

use super::finding::{FindingEntry, witness};
use super::loosened::{ApprovalEntry, LoosenedEntry};
use crate::commands::diff::{
    self, Allowance, Change, Compared, Comparison, Edit, Group, Remaining, Verdict,
};
use crate::model::Keyword;
use crate::risk::Category;
use crate::trace::misfit_of;

#[derive(Serialize)]
pub struct DiffOutput<'a> {
    verdict: &'a str,
    changes: Vec<ChangeEntry<'a>>,
    groups: Vec<GroupEntry<'a>>,
    findings: Vec<FindingEntry<'a>>,
    files: Vec<FileEntry<'a>>,
    notes: Vec<String>,
    checks: Vec<LoosenedEntry<'a>>,
    needs_approval: bool,
    approve_with: Option<&'a str>,
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    file: &'a str,
    tool: Option<&'a str>,
    category: Option<Category>,
    direction: &'a str,
    summary: &'a str,
    witness: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    misfit: Option<&'a str>,
    rules: Vec<RuleEntry<'a>>,
    limits: Vec<LimitEntry>,
    recorded: Option<RecordedEntry<'a>>,
    approved: Option<ApprovalEntry<'a>>,
}

#[derive(Serialize)]
struct RuleEntry<'a> {
    section: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
    added: Vec<Value>,
    removed: Vec<Value>,
    still: Vec<RemainingEntry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tools: &'a [String],
}

#[derive(Serialize)]
struct RemainingEntry<'a> {
    section: &'static str,
    rule: &'a str,
}

#[derive(Serialize)]
struct LimitEntry {
    of: Option<String>,
    tools: usize,
    window: &'static str,
    before: Option<u128>,
    after: Option<u128>,
    summary: String,
}

#[derive(Serialize)]
struct RecordedEntry<'a> {
    file: &'a str,
    line: usize,
}

#[derive(Serialize)]
struct GroupEntry<'a> {
    file: &'a str,
    direction: &'a str,
    tools: Vec<&'a str>,
    summary: &'a str,
}

#[derive(Serialize)]
struct FileEntry<'a> {
    file: &'a str,
    verdict: &'a str,
    traces: Option<TracesEntry<'a>>,
}

#[derive(Serialize)]
struct TracesEntry<'a> {
    calls: u64,
    changed: u64,
    tools: Vec<ShiftEntry<'a>>,
}

#[derive(Serialize)]
struct ShiftEntry<'a> {
    tool: &'a str,
    newly_allowed: u64,
    newly_denied: u64,
    undecidable: u64,
}

impl<'a> DiffOutput<'a> {
    /// `changes` come each with its file's name, in the order in which to list them.
    pub fn new(
        compared: &'a Compared,
        changes: &[(&'a str, &'a Change)],
        notes: Vec<String>,
    ) -> Self {
        let files = &compared.comparisons;
        let groups = diff::grouped(changes);
        let changes = changes
            .iter()
            .map(|(file, change)| ChangeEntry::new(file, change));
        let findings = files.iter().flat_map(|file| &file.findings);
        Self {
            verdict: compared.verdict.name(),
            changes: changes.collect(),
            groups: groups.iter().map(GroupEntry::new).collect(),
            findings: findings.map(FindingEntry::new).collect(),
            files: files.iter().map(FileEntry::new).collect(),
            notes,
            checks: compared.checks.iter().map(LoosenedEntry::new).collect(),
            needs_approval: compared.needs_approval(),
            approve_with: compared.approve_with.as_deref(),
        }
    }
}

impl<'a> ChangeEntry<'a> {
    fn new(file: &'a str, change: &'a Change) -> Self {
        Self {
            file,
            tool: change.tool(),
            category: change.category,
            direction: change.direction.name(),
            summary: &change.summary,
            witness: witness(&change.witness),
            misfit: misfit_of(&change.witness),
            rules: change.edits.iter().map(RuleEntry::new).collect(),
            limits: change.allowances.iter().map(LimitEntry::new).collect(),
            approved: change.approval.as_ref().map(ApprovalEntry::new),
            recorded: change.recorded.as_ref().map(|call| RecordedEntry {
                file: &call.file,
                line: call.line,
            }),
        }
    }
}

impl<'a> RuleEntry<'a> {
    fn new(edit: &'a Edit) -> Self {
        let values = |list: &[String]| {
            // One that is nested too deeply to read back stays text.
            let read =
                |text: &String| serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into());
            list.iter().map(read).collect()
        };
        Self {
            section: edit.section.name(),
            before: edit.before.as_ref().map(|rule| rule.whole.as_str()),
            after: edit.after.as_ref().map(|rule| rule.whole.as_str()),
            added: values(&edit.added),
            removed: values(&edit.removed),
            still: edit.remaining.iter().map(remaining).collect(),
            tools: &edit.tools,
        }
    }
}

fn remaining(kept: &Remaining) -> RemainingEntry<'_> {
    RemainingEntry {
        section: kept.section.name(),
        rule: &kept.text.whole,
    }
}

impl LimitEntry {
    fn new(allowance: &Allowance) -> Self {
        Self {
            of: allowance.of.as_ref().map(ToString::to_string),
            tools: allowance.tools,
            window: allowance.window.name(),
            before: allowance.before,
            after: allowance.after,
            summary: allowance.to_string(),
        }
    }
}

impl<'a> GroupEntry<'a> {
    fn new(group: &Group<'a>) -> Self {
        let changes = [group.first]
            .into_iter()
            .chain(group.others.iter().copied());
        Self {
            file: group.file,
            direction: group.first.direction.name(),
            tools: changes.filter_map(Change::tool).collect(),
            summary: &group.first.summary,
        }
    }
}

impl<'a> FileEntry<'a> {
    fn new(comparison: &'a Comparison) -> Self {
        Self {
            file: &comparison.file,
            verdict: Verdict::of(std::slice::from_ref(comparison)).name(),
            traces: TracesEntry::new(comparison),
        }
    }
}

impl<'a> TracesEntry<'a> {
    fn new(comparison: &'a Comparison) -> Option<Self> {
        let impact = comparison.impact.as_ref()?;
        let tools = impact.by_tool.iter().map(|(tool, shift)| ShiftEntry {
            tool,
            newly_allowed: shift.allowed,
            newly_denied: shift.denied,
            undecidable: shift.undecidable,
        });
        Some(Self {
            calls: impact.calls,
            changed: impact.changed(),
            tools: tools.collect(),
        })
    }
}
