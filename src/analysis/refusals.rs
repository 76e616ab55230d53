//! The ways in which a policy denies a call to one tool, whatever came before it.

use super::rules::Reachable;
use crate::model::{ArgPath, Condition, Formula, Tool};

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal<'a> {
    /// The tool is hidden, or denied by default.
    Always,
    /// A condition under `require`.
    Failing(&'a Condition),
    /// The conditions of a `deny_if` entry.
    Holding(&'a [Condition]),
    /// The argument of an `increment_from`.
    NoAmount(&'a ArgPath),
}

impl Refusal<'_> {
    /// The calls that are refused in this way.
    pub fn formula(self) -> Formula {
        match self {
            Self::Always => Formula::always(),
            Self::Failing(condition) => !Formula::condition(condition),
            Self::Holding(conditions) => Formula::conditions(conditions),
            Self::NoAmount(path) => !Formula::number(path),
        }
    }
}

/// The refusals of `strict`, less those that `lenient` has word for word.
pub fn refusals<'a>(lenient: Reachable<'a>, strict: Option<Reachable<'a>>) -> Vec<Refusal<'a>> {
    let Some(strict) = strict else {
        return vec![Refusal::Always];
    };
    if strict.rules == lenient.rules {
        return Vec::new();
    }
    let mut only_strict = Vec::new();
    for (own, others) in by_kind(strict.rules)
        .into_iter()
        .zip(by_kind(lenient.rules))
    {
        for (place, refusal) in own.into_iter().enumerate() {
            if !has_twin(&others, place, refusal) {
                only_strict.push(refusal);
            }
        }
    }
    only_strict
}

fn by_kind(tool: Option<&Tool>) -> [Vec<Refusal<'_>>; 3] {
    let Some(tool) = tool else {
        return Default::default();
    };
    let required = tool.require.iter().flat_map(|entry| &entry.conditions);
    let denied = tool.deny_if.iter().map(|entry| entry.conditions.as_slice());
    let amounts = tool.limits.iter().filter_map(|limit| limit.cost.path());
    [
        required.map(Refusal::Failing).collect(),
        denied.map(Refusal::Holding).collect(),
        amounts.map(Refusal::NoAmount).collect(),
    ]
}

/// Looking for a rule's twin further off than this would make a huge tool quadratic. A missed twin only costs a question.
fn has_twin(others: &[Refusal], place: usize, refusal: Refusal) -> bool {
    const REACH: usize = 200;
    let around = |reach: usize| {
        let start = place.saturating_sub(reach).min(others.len());
        &others[start..others.len().min(start + 2 * reach)]
    };
    // An edit moves most rules by one place or none.
    around(2).contains(&refusal) || around(REACH).contains(&refusal)
}
