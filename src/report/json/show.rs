//! `policy show --format json`.

use serde::Serialize;
use serde_json::{Number, Value};

use crate::commands::show::{Most, Shown, ShownPolicy, ShownTool};
use crate::risk::Category;

#[derive(Serialize)]
pub struct ShowOutput<'a> {
    policies: Vec<PolicyEntry<'a>>,
}

#[derive(Serialize)]
struct PolicyEntry<'a> {
    file: &'a str,
    tools: Vec<ToolEntry<'a>>,
    other_tools: Allowance<'a>,
    guarantees: Vec<GuaranteeEntry<'a>>,
}

#[derive(Serialize)]
struct GuaranteeEntry<'a> {
    name: &'a str,
    claim: &'a str,
    status: &'a str,
    covers: &'a [String],
    excepts: &'a [String],
    uncovered: &'a [String],
}

#[derive(Serialize)]
struct Allowance<'a> {
    access: &'static str,
    rules: Vec<&'a str>,
    #[serde(flatten)]
    calls: Figure,
}

#[derive(Serialize)]
struct Figure {
    per_day: Option<Number>,
    bound: &'static str,
}

#[derive(Serialize)]
struct ToolEntry<'a> {
    name: &'a str,
    category: Category,
    #[serde(flatten)]
    allowance: Allowance<'a>,
    totals: Vec<TotalEntry>,
    calls: Option<u64>,
    ran: Option<u64>,
    asked: Option<u64>,
    ran_and_denied: Option<u64>,
    denied: Option<u64>,
    undecidable: Option<u64>,
    peaks: Vec<PeakEntry<'a>>,
    unused_values: Vec<UnusedEntry>,
}

#[derive(Serialize)]
struct TotalEntry {
    path: String,
    #[serde(flatten)]
    total: Figure,
}

#[derive(Serialize)]
struct PeakEntry<'a> {
    limit: &'a str,
    used: i64,
    max: i64,
}

#[derive(Serialize)]
struct UnusedEntry {
    path: String,
    values: Vec<Value>,
}

impl<'a> ShowOutput<'a> {
    pub fn new(shown: &'a Shown) -> Self {
        let entry = |policy: &'a ShownPolicy| PolicyEntry {
            file: &policy.file,
            tools: policy.tools.iter().map(ToolEntry::new).collect(),
            other_tools: Allowance::new(&policy.other),
            guarantees: Vec::from_iter(policy.guarantees.iter().map(|one| GuaranteeEntry {
                name: &one.name,
                claim: &one.claim,
                status: one.status,
                covers: &one.covers,
                excepts: &one.excepts,
                uncovered: &one.uncovered,
            })),
        };
        Self {
            policies: shown.policies.iter().map(entry).collect(),
        }
    }
}

impl<'a> Allowance<'a> {
    fn new(tool: &'a ShownTool) -> Self {
        Self {
            access: tool.access.name(),
            rules: tool.rules.iter().map(|rule| rule.text.as_str()).collect(),
            calls: Figure::new(tool.per_day),
        }
    }
}

impl Figure {
    fn new(most: Most) -> Self {
        Self {
            // By way of its text, a whole number gets no `.0`.
            per_day: most
                .figure()
                .and_then(|figure| figure.to_string().parse().ok()),
            bound: match most {
                Most::Reached(_) => "reached",
                Most::UpTo(_) => "at_most",
                Most::Unbounded => "none",
                Most::Unknown => "unknown",
            },
        }
    }
}

impl<'a> ToolEntry<'a> {
    fn new(tool: &'a ShownTool) -> Self {
        let totals = tool.totals.iter().map(|total| TotalEntry {
            path: total.path.to_string(),
            total: Figure::new(total.most),
        });
        let peaks = tool.rules.iter().filter_map(|rule| {
            rule.peak.map(|peak| PeakEntry {
                limit: &rule.text,
                used: peak.used,
                max: peak.max,
            })
        });
        let unused = tool.unused_values.iter().map(|list| UnusedEntry {
            path: list.path.to_string(),
            values: list.values.iter().map(Value::from).collect(),
        });
        Self {
            name: &tool.name,
            category: tool.category,
            allowance: Allowance::new(tool),
            totals: totals.collect(),
            calls: tool.calls.map(|calls| calls.made),
            ran: tool.calls.map(|calls| calls.ran),
            ran_and_denied: tool.calls.map(|calls| calls.ran_and_denied),
            asked: tool.calls.map(|calls| calls.asked),
            denied: tool.calls.map(|calls| calls.denied),
            undecidable: tool.calls.map(|calls| calls.undecidable),
            peaks: peaks.collect(),
            unused_values: unused.collect(),
        }
    }
}
