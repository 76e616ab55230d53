//! What the rules know about one tool.

use std::cell::OnceCell;

use super::argument::{Argument, ConditionFacts};
use crate::model::{
    ArgPath, CatalogTool, ConditionId, Entry, EntryKind, LimitKey, Place, PlacedEntry, RuleId, Tool,
};
use crate::risk::{Classification, Described};
use crate::text::words::{json_string, shorten};

pub struct ToolFacts<'a> {
    pub name: &'a str,
    /// None for a tool that only the catalog names.
    pub index: Option<usize>,
    pub rules: Option<&'a Tool>,
    pub entry: Option<&'a CatalogTool>,
    pub class: Classification,
    pub hidden: bool,
    /// Not hidden, and not always denied.
    pub open: bool,
    /// The catalog's tool that this name is a misspelling of.
    pub meant: Option<&'a str>,
    /// Some entry can deny a call.
    pub has_argument_rule: bool,
    /// The `increment_from` arguments that may cost less than 1.
    pub free_amounts: Vec<&'a ArgPath>,
    /// Worked out by the first rule that asks.
    pub arguments: OnceCell<Vec<Argument<'a>>>,
}

pub struct EntryFacts<'a> {
    pub rule: RuleId,
    pub kind: EntryKind,
    pub entry: &'a Entry,
}

/// An argument's path, and where the policy names it.
pub struct PlacedPath<'a> {
    pub place: Place,
    pub path: &'a ArgPath,
}

impl<'a> ToolFacts<'a> {
    pub fn described(&self) -> Described<'a> {
        Described {
            name: self.name,
            entry: self.entry,
            category: self.class.category,
            is_on_windows: false,
        }
    }

    /// Whether a condition reads the argument at `path`, something in it, or something that holds it.
    pub fn reads(&self, path: &ArgPath) -> bool {
        let mut read = self
            .rules
            .iter()
            .flat_map(|rules| rules.conditions())
            .map(|condition| condition.path.keys());
        read.any(|keys| keys.starts_with(path.keys()) || path.keys().starts_with(keys))
    }

    pub fn asks(&self) -> bool {
        self.rules.is_some_and(Tool::asks)
    }

    /// For a tool that is not listed, the default that lets it through.
    pub fn place(&self) -> Place {
        self.index.map_or(Place::Rule(RuleId::Default), Place::Tool)
    }

    /// A line to add to a help text, if the category is a guess.
    pub fn caveat(&self) -> String {
        if !self.class.guessed {
            return String::new();
        }
        format!(
            "\nThe category is a guess: {}. To overrule it, {}.",
            self.class.reason,
            self.how_to_classify()
        )
    }

    pub fn how_to_classify(&self) -> String {
        format!(
            "put `categories = {{ {} = \"…\" }}` under `[[server]]` in .policy.toml",
            json_string(&shorten(self.name, 120))
        )
    }

    pub fn entries(&self) -> Vec<EntryFacts<'a>> {
        let (Some(tool), Some(rules)) = (self.index, self.rules) else {
            return Vec::new();
        };
        let mut entries = Vec::new();
        for PlacedEntry { kind, index, entry } in rules.entries() {
            let rule = RuleId::Entry { tool, kind, index };
            entries.push(EntryFacts { rule, kind, entry });
        }
        entries
    }

    pub fn conditions(&self) -> Vec<ConditionFacts<'a>> {
        let mut conditions = Vec::new();
        for EntryFacts { rule, kind, entry } in self.entries() {
            for (index, condition) in entry.conditions.iter().enumerate() {
                let id = ConditionId { entry: rule, index };
                conditions.push(ConditionFacts {
                    id,
                    kind,
                    condition,
                });
            }
        }
        conditions
    }

    /// The arguments that its conditions read, in the order of first mention.
    pub fn arguments(&self) -> &[Argument<'a>] {
        self.arguments.get_or_init(|| match self.rules {
            Some(rules) => Argument::all(rules, self.entry, self.conditions()),
            None => Vec::new(),
        })
    }

    /// The `increment_from` arguments of the tool's own limits.
    pub fn weights(&self) -> Vec<PlacedPath<'a>> {
        let Some(rules) = self.rules else {
            return Vec::new();
        };
        let mut weights = Vec::new();
        for (index, limit) in rules.limits.iter().enumerate() {
            if let Some(path) = limit.cost.path() {
                let limit = RuleId::Limit {
                    tool: self.index,
                    index,
                };
                let place = Place::LimitKey {
                    limit,
                    key: LimitKey::IncrementFrom,
                };
                weights.push(PlacedPath { place, path });
            }
        }
        weights
    }
}
