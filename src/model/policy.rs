//! A policy: its rules, indexed for deciding calls and for naming the rule that decided.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::decision::Denial;
use super::limit::{Counter, Limit, LimitName, Scope};
use super::rules::{Entry, EntryKind, RuleId, Rules, Tool};
use crate::text::json::Pointer;
use crate::text::words::{quote, shorten};

/// A limit, with its place in its policy.
#[derive(Clone, Copy, Debug)]
pub struct PlacedLimit<'a> {
    pub rule: RuleId,
    pub limit: &'a Limit,
    /// The number that stands for its counter within the policy.
    pub slot: usize,
}

/// Where a tool's name occurs in a policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// The first item of `hide` that covers it.
    pub hidden: Option<usize>,
    /// Its index in `tools`.
    pub listed: Option<usize>,
}

/// Rules, indexed for deciding calls.
#[derive(Clone, Debug)]
pub struct Policy {
    rules: Rules,
    names: HashMap<String, Standing>,
    hides_all: Option<usize>,
    slots: HashMap<Counter, usize>,
    /// The slot of each limit: a list for each tool, then one for `all_tools`.
    limit_slots: Vec<Vec<usize>>,
    /// By slot. See `is_unconfirmed`.
    unconfirmed: Vec<bool>,
    /// See `counted_apart`.
    apart: OnceLock<Option<Box<Self>>>,
    /// See `without_questions`.
    agreed: OnceLock<Option<Box<Self>>>,
}

impl Deref for Policy {
    type Target = Rules;

    fn deref(&self) -> &Rules {
        &self.rules
    }
}

impl Policy {
    pub fn new(rules: Rules) -> Self {
        let mut names = HashMap::<String, Standing>::default();
        for (index, name) in rules.hide.iter().enumerate() {
            names
                .entry(name.clone())
                .or_default()
                .hidden
                .get_or_insert(index);
        }
        for (index, tool) in rules.tools.iter().enumerate() {
            names.entry(tool.name.clone()).or_default().listed = Some(index);
        }
        let mut slots = HashMap::default();
        let mut unconfirmed = Vec::new();
        let mut limit_slots = Vec::new();
        let own_lists = rules.tools.iter().map(|tool| &tool.limits);
        for limits in own_lists.chain([&rules.all_tools]) {
            let mut list = Vec::with_capacity(limits.len());
            for Limit { counter, .. } in limits {
                let slot = *slots.entry(counter.clone()).or_insert(unconfirmed.len());
                let is_shared = slot < unconfirmed.len();
                if is_shared {
                    unconfirmed[slot] = true;
                } else {
                    unconfirmed.push(counter.is_pooled());
                }
                list.push(slot);
            }
            limit_slots.push(list);
        }
        Self {
            hides_all: rules.hide.iter().position(|name| name == "*"),
            rules,
            names,
            slots,
            limit_slots,
            unconfirmed,
            apart: OnceLock::new(),
            agreed: OnceLock::new(),
        }
    }

    /// This policy after a change to its rules.
    pub fn with(&self, change: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = self.rules.clone();
        change(&mut rules);
        Self::new(rules)
    }

    #[inline]
    pub fn standing(&self, tool: &str) -> Standing {
        let named = self.names.get(tool).copied().unwrap_or_default();
        match self.hides_all {
            Some(all) => Standing {
                hidden: Some(named.hidden.map_or(all, |own| own.min(all))),
                ..named
            },
            None => named,
        }
    }

    pub fn hides_all(&self) -> bool {
        self.hides_all.is_some()
    }

    /// Whether `tool` is under `tools` or `hide`.
    pub fn mentions(&self, tool: &str) -> bool {
        self.names.contains_key(tool)
    }

    /// The names under `tools`, then those under `hide` other than `*`. A name may come twice.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.tools.iter().map(|tool| &tool.name);
        let hidden = self.hide.iter().filter(|name| *name != "*");
        listed.chain(hidden).map(String::as_str)
    }

    /// A small number that stands for `counter` within this policy.
    pub fn slot(&self, counter: &Counter) -> Option<usize> {
        self.slots.get(counter).copied()
    }

    /// The limits of one tool, or with none those of `all_tools`, each with its counter's slot.
    pub fn own_limits(&self, owner: Option<usize>) -> impl Iterator<Item = PlacedLimit<'_>> {
        let limits = owner.map_or(&self.all_tools, |tool| &self.tools[tool].limits);
        let slots = &self.limit_slots[owner.unwrap_or(self.tools.len())];
        limits
            .iter()
            .zip(slots)
            .enumerate()
            .map(move |(index, (limit, slot))| PlacedLimit {
                rule: RuleId::Limit { tool: owner, index },
                limit,
                slot: *slot,
            })
    }

    /// Every limit that a call to `tool` reserves on, in order.
    pub fn limits_for(&self, tool: Option<usize>) -> impl Iterator<Item = PlacedLimit<'_>> {
        tool.into_iter()
            .flat_map(|tool| self.own_limits(Some(tool)))
            .chain(self.own_limits(None))
    }

    pub fn all_limits(&self) -> impl Iterator<Item = PlacedLimit<'_>> {
        (0..self.tools.len())
            .map(Some)
            .chain([None])
            .flat_map(|owner| self.own_limits(owner))
    }

    pub fn limit(&self, rule: RuleId) -> Option<&Limit> {
        match rule {
            RuleId::Limit {
                tool: Some(tool),
                index,
            } => self.tools.get(tool)?.limits.get(index),
            RuleId::Limit { tool: None, index } => self.all_tools.get(index),
            _ => None,
        }
    }

    pub fn entry(&self, rule: RuleId) -> Option<&Entry> {
        match rule {
            RuleId::Entry { tool, kind, index } => self.tools.get(tool)?.list(kind).get(index),
            _ => None,
        }
    }

    /// The tool that a rule belongs to, or hides.
    pub fn tool_of(&self, rule: RuleId) -> Option<&str> {
        match rule {
            RuleId::Hide(index) => Some(&self.hide[index]),
            RuleId::Entry { tool, .. }
            | RuleId::Limit {
                tool: Some(tool), ..
            } => Some(&self.tools[tool].name),
            RuleId::Default | RuleId::Limit { tool: None, .. } => None,
        }
    }

    /// The list that holds a rule. Written traces name this, so that a reordering breaks nothing.
    pub fn list_pointer(&self, rule: RuleId) -> Pointer {
        match rule {
            RuleId::Hide(_) => Pointer::root().key("hide"),
            RuleId::Default => Pointer::root().key("default"),
            RuleId::Entry { tool, kind, .. } => self.tools[tool].pointer().key(kind.key()),
            RuleId::Limit {
                tool: Some(tool), ..
            } => self.tools[tool].pointer().key("limits"),
            RuleId::Limit { tool: None, .. } => Pointer::root().key("all_tools").key("limits"),
        }
    }

    pub fn pointer(&self, rule: RuleId) -> Pointer {
        match rule {
            RuleId::Default => self.list_pointer(rule),
            RuleId::Hide(index) | RuleId::Entry { index, .. } | RuleId::Limit { index, .. } => {
                self.list_pointer(rule).item(index)
            }
        }
    }

    /// What the agent is told.
    pub fn message(&self, denial: Denial) -> Cow<'_, str> {
        if let Some(limit) = self.limit(denial.rule) {
            return limit_message(limit, denial);
        }
        let (RuleId::Entry { kind, .. }, Some(entry)) = (denial.rule, self.entry(denial.rule))
        else {
            return Cow::Borrowed(match denial.rule {
                RuleId::Hide(_) => "The policy hides this tool.",
                _ => "The policy does not list this tool.",
            });
        };
        if let Some(own) = &entry.on_deny {
            return Cow::Borrowed(own);
        }
        let rule = shorten(&entry.in_words(), 500);
        Cow::Owned(match kind {
            EntryKind::Require if entry.asks => {
                format!("A person must agree to this call, unless {rule}.")
            }
            EntryKind::DenyIf if entry.asks && rule.is_empty() => {
                "A person must agree to this call.".to_owned()
            }
            EntryKind::DenyIf if entry.asks => {
                format!("A person must agree to this call, since {rule}.")
            }
            EntryKind::Require => format!(
                "The arguments do not meet a requirement of the policy. It allows a call only if {rule}."
            ),
            EntryKind::DenyIf if rule.is_empty() => "The policy denies this call.".to_owned(),
            EntryKind::DenyIf => {
                format!("The policy denies this call. It does so whenever {rule}.")
            }
        })
    }

    /// Whether a counter's behaviour rests on our reading of the format: it is shared, or not by grant.
    pub fn is_unconfirmed(&self, slot: usize) -> bool {
        self.unconfirmed[slot]
    }

    pub fn is_unconfirmed_limit(&self, rule: RuleId) -> bool {
        let slot = self.limit(rule).and_then(|limit| self.slot(&limit.counter));
        slot.is_some_and(|slot| self.is_unconfirmed(slot))
    }

    pub fn limit_name(&self, rule: RuleId) -> Option<LimitName> {
        Some(LimitName {
            counter: self.limit(rule)?.counter.name.clone(),
            tool: self.tool_of(rule).map(str::to_owned),
        })
    }

    /// This policy if each limit counted alone and by grant. None where that is so already.
    pub fn counted_apart(&self) -> Option<&Self> {
        let build = || {
            let mut number = 0;
            Box::new(self.with_counters(|counter| {
                number += 1;
                counter.name = number.to_string();
                counter.scope = Scope::Grant;
            }))
        };
        self.apart
            .get_or_init(|| self.unconfirmed.contains(&true).then(build))
            .as_deref()
    }

    pub fn asks(&self) -> bool {
        !std::ptr::eq(self, self.without_questions())
    }

    /// What can happen if a person agrees to every question. To the analysis of `self`, a question is a denial.
    pub fn without_questions(&self) -> &Self {
        let build =
            || Box::new(self.with(|rules| rules.tools.iter_mut().for_each(Tool::drop_questions)));
        let agreed = self
            .agreed
            .get_or_init(|| self.tools.iter().any(Tool::asks).then(build));
        agreed.as_deref().unwrap_or(self)
    }

    /// This policy if `scope` did not pool grants.
    pub fn with_scope_by_grant(&self, scope: Scope) -> Self {
        self.with_counters(|counter| {
            // Keeps the counter apart from one of the same name that is by grant already.
            counter.name = format!("{:?} {}", counter.scope, counter.name);
            if counter.scope == scope {
                counter.scope = Scope::Grant;
            }
        })
    }

    /// This policy after a change to the counter of each limit.
    pub fn with_counters(&self, mut change: impl FnMut(&mut Counter)) -> Self {
        self.with(|rules| {
            let own = rules.tools.iter_mut().flat_map(|tool| &mut tool.limits);
            for limit in own.chain(&mut rules.all_tools) {
                change(&mut limit.counter);
            }
        })
    }
}

fn limit_message(limit: &Limit, denial: Denial) -> Cow<'_, str> {
    if let Some(own) = &limit.on_deny {
        return Cow::Borrowed(own);
    }
    Cow::Owned(match (denial.shortfall, limit.cost.path()) {
        (None, Some(path)) => format!("{} must be a number.", quote(&path.to_string())),
        _ => format!("The limit of {limit} is reached."),
    })
}
