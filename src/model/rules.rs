//! What a valid policy file says, and the names of its rules.

use super::condition::{Condition, Test};
use super::keyword::Keyword;
use super::limit::{Cost, Limit};
use crate::text::json::{Json, Pointer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

impl Keyword for Effect {
    const ALL: &[(&str, Self)] = &[("allow", Self::Allow), ("deny", Self::Deny)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EntryKind {
    Require,
    DenyIf,
}

impl EntryKind {
    /// Whether the values that `test` names are the ones that such an entry denies.
    pub fn denies_named(self, test: &Test) -> bool {
        test.is_negative() == (self == Self::Require)
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Require => "require",
            Self::DenyIf => "deny_if",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub conditions: Vec<Condition>,
    pub on_deny: Option<String>,
    /// A person may let through a call that only such entries stop.
    pub asks: bool,
}

impl Entry {
    pub fn new(conditions: Vec<Condition>) -> Self {
        Self {
            conditions,
            on_deny: None,
            asks: false,
        }
    }

    pub fn holds(&self, args: Json) -> bool {
        self.conditions
            .iter()
            .all(|condition| condition.holds(args))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tool {
    pub name: String,
    pub require: Vec<Entry>,
    pub deny_if: Vec<Entry>,
    pub limits: Vec<Limit>,
}

impl Tool {
    /// In the order of evaluation.
    pub fn entries(&self) -> impl Iterator<Item = PlacedEntry<'_>> {
        let of = |kind| {
            self.list(kind)
                .iter()
                .enumerate()
                .map(move |(index, entry)| PlacedEntry { kind, index, entry })
        };
        of(EntryKind::Require).chain(of(EntryKind::DenyIf))
    }

    pub fn list(&self, kind: EntryKind) -> &Vec<Entry> {
        match kind {
            EntryKind::Require => &self.require,
            EntryKind::DenyIf => &self.deny_if,
        }
    }

    pub fn list_mut(&mut self, kind: EntryKind) -> &mut Vec<Entry> {
        match kind {
            EntryKind::Require => &mut self.require,
            EntryKind::DenyIf => &mut self.deny_if,
        }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.entries()
            .flat_map(|PlacedEntry { entry, .. }| &entry.conditions)
    }

    pub fn asks(&self) -> bool {
        self.entries().any(|placed| placed.entry.asks)
    }

    /// As it is if a person agrees to every question.
    pub fn drop_questions(&mut self) {
        self.require.retain(|entry| !entry.asks);
        self.deny_if.retain(|entry| !entry.asks);
    }

    pub fn reads_arguments(&self) -> bool {
        self.conditions().next().is_some()
            || self
                .limits
                .iter()
                .any(|limit| matches!(limit.cost, Cost::From(_)))
    }

    pub fn pointer(&self) -> Pointer {
        Pointer::root().key("tools").key(&self.name)
    }
}

/// What a policy file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    pub default: Effect,
    pub hide: Vec<String>,
    pub all_tools: Vec<Limit>,
    pub tools: Vec<Tool>,
}

impl Rules {
    /// What no policy at all amounts to.
    pub const DENY_ALL: Self = Self {
        default: Effect::Deny,
        hide: Vec::new(),
        all_tools: Vec::new(),
        tools: Vec::new(),
    };

    /// The limits of one tool, or with none those of `all_tools`.
    pub fn limits_mut(&mut self, owner: Option<usize>) -> &mut Vec<Limit> {
        owner.map_or(&mut self.all_tools, |tool| &mut self.tools[tool].limits)
    }

    /// Takes a rule out of its list. The default is in none.
    pub fn remove(&mut self, rule: RuleId) {
        match rule {
            RuleId::Hide(index) => drop(self.hide.remove(index)),
            RuleId::Entry { tool, kind, index } => {
                drop(self.tools[tool].list_mut(kind).remove(index))
            }
            RuleId::Limit { tool: owner, index } => drop(self.limits_mut(owner).remove(index)),
            RuleId::Default => {}
        }
    }
}

/// Something that can deny a call. Tools are named by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleId {
    Hide(usize),
    Default,
    Entry {
        tool: usize,
        kind: EntryKind,
        index: usize,
    },
    /// With no tool, a limit of `all_tools`.
    Limit {
        tool: Option<usize>,
        index: usize,
    },
}

impl RuleId {
    /// The tool whose own rule it is.
    pub fn owner(self) -> Option<usize> {
        match self {
            Self::Entry { tool, .. } => Some(tool),
            Self::Limit { tool, .. } => tool,
            Self::Hide(_) | Self::Default => None,
        }
    }

    /// The same rule in a policy that has each tool at the index that `place` gives.
    pub fn renumbered(mut self, place: impl Fn(usize) -> usize) -> Self {
        if let Self::Entry { tool, .. }
        | Self::Limit {
            tool: Some(tool), ..
        } = &mut self
        {
            *tool = place(*tool);
        }
        self
    }
}

/// An entry, with its place in its tool.
#[derive(Clone, Copy, Debug)]
pub struct PlacedEntry<'a> {
    pub kind: EntryKind,
    pub index: usize,
    pub entry: &'a Entry,
}
