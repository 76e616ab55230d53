//! A guarantee, as `policy test` gives it.

use serde::Serialize;
use serde_json::Value;

use super::finding::witness;
use crate::commands::test::Checked;
use crate::guarantee::{Gap, Status, Uncovered};
use crate::trace::misfit_of;

#[derive(Serialize)]
pub struct GuaranteeEntry<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    policy: &'a str,
    status: &'a str,
    tools: Vec<&'a str>,
    uncovered: Vec<UncoveredEntry<'a>>,
    witness: Vec<Value>,
    readings: &'a [String],
}

#[derive(Serialize)]
struct UncoveredEntry<'a> {
    kind: &'static str,
    tool: &'a str,
    argument: Option<String>,
}

impl<'a> UncoveredEntry<'a> {
    fn new(Uncovered { tool, gap }: &'a Uncovered) -> Self {
        let (kind, argument) = match gap {
            Gap::Tool { .. } => ("tool", None),
            Gap::Argument(path) | Gap::Rival(path) => ("argument", Some(path.to_string())),
            Gap::Category(_) => ("category", None),
        };
        Self {
            kind,
            tool,
            argument,
        }
    }
}

impl<'a> GuaranteeEntry<'a> {
    pub fn new(checked: &'a Checked) -> Self {
        let Checked { written, proof, .. } = checked;
        Self {
            name: &written.guarantee.name,
            file: &written.source.name,
            line: written.source.position(written.name.start).line,
            policy: &checked.policy,
            status: proof.status.name(),
            uncovered: proof.uncovered.iter().map(UncoveredEntry::new).collect(),
            readings: match &proof.status {
                Status::Broken(breach) => &breach.readings,
                _ => &[],
            },
            tools: proof.tools.iter().map(|tool| tool.name.as_str()).collect(),
            witness: checked
                .finding
                .as_ref()
                .map_or(Vec::new(), |finding| witness(&finding.witness)),
        }
    }
}

/// What the entry has no key for: why the status is unknown, or why the witness does not fit.
pub fn note(checked: &Checked) -> Option<String> {
    let finding = checked.finding.as_ref()?;
    if matches!(
        checked.proof.status,
        Status::Uncovered | Status::Unknown { .. }
    ) {
        return Some(finding.message.clone());
    }
    let why = misfit_of(&finding.witness)?;
    Some(format!(
        "{}, by a call that does not fit the tool's schema: {why}",
        finding.message
    ))
}
