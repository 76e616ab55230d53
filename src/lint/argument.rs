//! One argument of a tool, with the conditions that read it and the role that it plays.

use std::collections::BTreeMap;

use crate::model::pattern::Outline;
use crate::model::{
    ArgPath, CatalogTool, Condition, ConditionId, EntryKind, Formula, RuleId, Test, Tool, Value,
};
use crate::risk::{Clues, Role};
use crate::text::json::{JsonBuf, Kind};

/// An argument with more conditions than this is a generated list, and is not searched for holes.
const MOST_CONDITIONS: usize = 64;

#[derive(Clone, Copy)]
pub struct ConditionFacts<'a> {
    pub id: ConditionId,
    /// Of the entry that holds it.
    pub kind: EntryKind,
    pub condition: &'a Condition,
}

pub struct Argument<'a> {
    pub path: &'a ArgPath,
    pub conditions: Vec<ConditionFacts<'a>>,
    /// None unless it takes a text, and the clues are clear.
    pub role: Option<Role>,
    /// What the tool's rules ask of this argument, whatever the others are.
    pub passing: Formula,
}

/// A `require` condition that lets in an open set of texts: a pattern, or a substring.
pub struct Allowlist<'a> {
    pub id: ConditionId,
    pub test: &'a Test,
    pub outlines: Vec<Outline>,
}

impl<'a> Argument<'a> {
    pub fn all(
        tool: &'a Tool,
        entry: Option<&CatalogTool>,
        conditions: Vec<ConditionFacts<'a>>,
    ) -> Vec<Self> {
        let mut by_path = BTreeMap::<&ArgPath, Vec<ConditionFacts>>::new();
        for placed in conditions {
            by_path
                .entry(&placed.condition.path)
                .or_default()
                .push(placed);
        }
        let mut arguments = Vec::new();
        for (path, conditions) in by_path {
            if conditions.len() <= MOST_CONDITIONS {
                arguments.push(Self {
                    path,
                    role: role(tool, entry, path, &conditions),
                    passing: passing(tool, &conditions),
                    conditions,
                });
            }
        }
        arguments.sort_by_key(|argument| {
            (
                argument.conditions[0].id.entry,
                argument.conditions[0].id.index,
            )
        });
        arguments
    }

    pub fn allowlists(&self) -> Vec<Allowlist<'a>> {
        let mut allowlists = Vec::new();
        for ConditionFacts {
            id,
            kind,
            condition,
        } in self.conditions.iter().copied()
        {
            let test = &condition.test;
            if kind == EntryKind::Require
                && matches!(test, Test::Regex(_) | Test::Contains(Value::Text(_)))
            {
                let outlines = test.outlines();
                allowlists.push(Allowlist { id, test, outlines });
            }
        }
        allowlists
    }

    /// Arguments in which this one is `text`, and there is no other.
    pub fn alone(&self, text: &str) -> JsonBuf {
        self.with_value(Value::Text(text.to_owned()))
    }

    /// As `alone`, for a value of any kind.
    pub fn with_value(&self, value: Value) -> JsonBuf {
        self.path.set_in(Value::Null, value).to_json()
    }

    /// As `passes`, for a value of any kind.
    pub fn takes(&self, value: &Value) -> bool {
        self.passing.holds(self.with_value(value.clone()).view())
    }

    /// Whether `text` passes the rules that read only this argument.
    pub fn passes(&self, text: &str) -> bool {
        self.passing.holds(self.alone(text).view())
    }
}

fn role(
    tool: &Tool,
    entry: Option<&CatalogTool>,
    path: &ArgPath,
    conditions: &[ConditionFacts],
) -> Option<Role> {
    let property = entry.and_then(|entry| entry.property(path.keys()));
    if property.is_some_and(|property| !property.may_be(Kind::String)) {
        return None;
    }
    let outlines = conditions
        .iter()
        .flat_map(|placed| placed.condition.test.outlines());
    let values: Vec<String> = outlines.map(|outline| outline.example()).collect();
    if values.is_empty() {
        return None;
    }
    let is_required = |placed: &ConditionFacts| placed.kind == EntryKind::Require;
    Clues::new(&tool.name, entry, path.keys(), &values)
        .required_to_match(conditions.iter().any(is_required))
        .role()
}

fn passing(tool: &Tool, conditions: &[ConditionFacts]) -> Formula {
    let mut parts = Vec::new();
    for ConditionFacts {
        id,
        kind,
        condition,
    } in conditions
    {
        if *kind == EntryKind::Require {
            parts.push(Formula::condition(condition));
        } else if let RuleId::Entry { index, .. } = id.entry {
            let together = &tool.deny_if[index].conditions;
            if id.index == 0 && together.iter().all(|other| other.path == condition.path) {
                parts.push(!Formula::conditions(together));
            }
        }
    }
    Formula::all(parts)
}
