//! A policy's rules as formulas.

use super::range::Range;
use crate::engine::Draw;
use crate::model::{Effect, Formula, Policy, Tool};

/// A tool that is neither hidden nor denied by default. Both fields are none if it is not listed.
#[derive(Clone, Copy)]
pub struct Reachable<'a> {
    pub index: Option<usize>,
    pub rules: Option<&'a Tool>,
}

/// None proves that every call to `name` is denied. Otherwise its entries and limits decide.
pub fn reachable<'a>(policy: &'a Policy, name: &str) -> Option<Reachable<'a>> {
    let standing = policy.standing(name);
    if standing.hidden.is_some() || (standing.listed.is_none() && policy.default == Effect::Deny) {
        return None;
    }
    Some(Reachable {
        index: standing.listed,
        rules: standing.listed.map(|index| &policy.tools[index]),
    })
}

/// A name for a tool that none of `policies` mentions.
pub fn unlisted_name(policies: &[&Policy]) -> String {
    let mut name = "any_other_tool".to_owned();
    let mut number = 1;
    while policies.iter().any(|policy| policy.mentions(&name)) {
        number += 1;
        name = format!("any_other_tool_{number}");
    }
    name
}

impl Formula {
    /// The call passes the entries of `tool`, and has the numbers that its limits read.
    pub fn passing(tool: Option<&Tool>) -> Self {
        let Some(tool) = tool else {
            return Self::always();
        };
        let required = tool
            .require
            .iter()
            .map(|entry| Self::conditions(&entry.conditions));
        let not_denied = tool
            .deny_if
            .iter()
            .map(|entry| !Self::conditions(&entry.conditions));
        let amounts = tool.limits.iter().filter_map(|limit| limit.cost.path());
        Self::all(required.chain(not_denied).chain(amounts.map(Self::number)))
    }

    /// As `passing`, and the call fits each limit when nothing has been used.
    pub fn first_call(policy: &Policy, tool: Option<usize>) -> Self {
        let passing = Self::passing(tool.map(|tool| &policy.tools[tool]));
        passing.and(Self::fitting(&Draw::all(policy, tool), |_| 0))
    }

    /// The call takes the counter of `draw` down.
    pub(super) fn refilling(draw: &Draw) -> Self {
        let negative = |path| Self::amount(path, Range::at_most(-1 - draw.fixed));
        draw.path.map_or_else(Self::never, negative)
    }

    /// The call fits each of `draws`, where `used` says what is on a counter's slot.
    pub(super) fn fitting(draws: &[Draw], used: impl Fn(usize) -> i128) -> Self {
        Self::all(draws.iter().map(|draw| {
            let room = draw.room.after(used(draw.slot));
            match draw.path {
                Some(path) => Self::amount(path, Range::fitting(room.after(draw.fixed))),
                None if room.fits(draw.fixed) => Self::always(),
                None => Self::never(),
            }
        }))
    }
}
