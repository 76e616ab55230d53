//! The rules of a tool that differ between two policies, each before and after.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};

use crate::model::{
    ArgPath, Condition, Effect, EntryKind, Keyword, PlacedLimit, Policy, RuleId, Test, Value,
};
use crate::text::floor_boundary;
use crate::text::words::{count, grouped};

/// The list that a rule is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Section {
    /// Whether the tool can be called at all, which `hide`, `default` and `tools` decide together.
    Access,
    Require,
    DenyIf,
    Limits,
    AllTools,
}

impl Keyword for Section {
    const ALL: &[(&str, Self)] = &[
        ("access", Self::Access),
        ("require", Self::Require),
        ("deny_if", Self::DenyIf),
        ("limits", Self::Limits),
        ("all_tools", Self::AllTools),
    ];
}

/// A rule in words.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RuleText {
    pub whole: String,
    /// With long lists and patterns cut, and each cut counted.
    pub brief: String,
    /// By the name and the values of the guarantee that wrote it.
    pub told: Option<String>,
}

impl RuleText {
    fn plain(text: String) -> Self {
        Self {
            brief: text.clone(),
            whole: text,
            told: None,
        }
    }

    pub fn is_cut(&self) -> bool {
        self.whole != self.brief
    }
}

/// One rule that came, went or was rewritten.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub section: Section,
    pub before: Option<RuleText>,
    pub after: Option<RuleText>,
    /// How the tool was closed before, if it was. Its rules then had no say.
    pub closed: Option<String>,
    /// The values that the rule now names and did not, as JSON.
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Such as `args.env in`, where the values of that one list are all that changed.
    pub list: Option<String>,
    /// The unchanged rules that decide in place of one that went. They say what now gets in.
    pub remaining: Vec<Remaining>,
    /// The tools that have the rule, where it is not the changed tool's own.
    pub tools: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Remaining {
    pub section: Section,
    pub text: RuleText,
}

/// A limit, an entry of `deny_if`, or one condition under `require`.
#[derive(Clone)]
pub struct Rule<'a> {
    /// None for the access of a tool that can be called.
    pub id: Option<RuleId>,
    pub section: Section,
    pub conditions: &'a [Condition],
    text: RuleText,
    asks: bool,
}

/// The same rule in both policies. It has at least one side.
pub struct Rewrite<'a> {
    pub old: Option<Rule<'a>>,
    pub new: Option<Rule<'a>>,
    pub edit: Edit,
}

/// What differs in the rules of `tool`. Rules that cannot be reached do not count.
pub fn of_tool<'a>(old: &'a Policy, new: &'a Policy, tool: &str) -> Vec<Rewrite<'a>> {
    let (was, is) = (access(old, tool), access(new, tool));
    let (was_open, is_open) = (was.id.is_none(), is.id.is_none());
    let closed = (!was_open).then(|| was.text.whole.clone());
    let mut rewrites = paired(vec![was], vec![is]);
    if is_open {
        let before = if was_open {
            rules(old, tool)
        } else {
            Vec::new()
        };
        let after = rules(new, tool);
        let unchanged = lacking(&after, &lacking(&after, &before));
        rewrites.extend(paired(before, after));
        note_remaining(&mut rewrites, unchanged);
        for rewrite in &mut rewrites {
            rewrite.edit.closed.clone_from(&closed);
        }
    }
    rewrites
}

/// Gives each unchanged condition to the first removed rule that read its argument, or that denied every call.
fn note_remaining(rewrites: &mut [Rewrite], unchanged: Vec<Rule>) {
    let mut by_path = HashMap::default();
    let mut blanket = None;
    for (index, rewrite) in rewrites.iter().enumerate() {
        let (Some(gone), None) = (&rewrite.old, &rewrite.new) else {
            continue;
        };
        if gone.section == Section::DenyIf && gone.conditions.is_empty() {
            blanket = Some(index);
        }
        for condition in gone.conditions {
            by_path.entry(&condition.path).or_insert(index);
        }
    }
    for rule in unchanged {
        let place = |condition: &Condition| blanket.or(by_path.get(&condition.path).copied());
        if let Some(index) = rule.conditions.iter().find_map(place) {
            rewrites[index].edit.remaining.push(Remaining {
                section: rule.section,
                text: rule.text,
            });
        }
    }
}

pub fn of_all_tools<'a>(old: &'a Policy, new: &'a Policy) -> Vec<Rewrite<'a>> {
    paired(limits(old, None), limits(new, None))
}

fn access(policy: &Policy, tool: &str) -> Rule<'static> {
    let standing = policy.standing(tool);
    let (id, text) = match (standing.hidden, standing.listed, policy.default) {
        (Some(index), ..) => (Some(RuleId::Hide(index)), "hidden"),
        (None, Some(_), _) => (None, "listed"),
        (None, None, Effect::Allow) => (None, "allowed by default"),
        (None, None, Effect::Deny) => (Some(RuleId::Default), "denied by default"),
    };
    Rule {
        id,
        section: Section::Access,
        conditions: &[],
        text: RuleText::plain(text.to_owned()),
        asks: false,
    }
}

fn rules<'a>(policy: &'a Policy, name: &str) -> Vec<Rule<'a>> {
    let Some(tool) = policy.standing(name).listed else {
        return Vec::new();
    };
    let mut rules = Vec::new();
    for placed in policy.tools[tool].entries() {
        let (kind, index) = (placed.kind, placed.index);
        let rule = |section, conditions| Rule {
            id: Some(RuleId::Entry { tool, kind, index }),
            section,
            conditions,
            text: conditions_text(conditions, placed.entry.asks),
            asks: placed.entry.asks,
        };
        let conditions = &placed.entry.conditions;
        match kind {
            EntryKind::Require => {
                rules.extend(conditions.chunks(1).map(|one| rule(Section::Require, one)));
            }
            EntryKind::DenyIf => rules.push(rule(Section::DenyIf, conditions)),
        }
    }
    rules.extend(limits(policy, Some(tool)));
    rules
}

fn limits(policy: &Policy, owner: Option<usize>) -> Vec<Rule<'static>> {
    let rule = |PlacedLimit { rule, limit, slot }| {
        let counter = &limit.counter;
        let mut text = limit.to_string().replace('`', "");
        // The name of a counter matters only where others can count on it.
        if counter.is_pooled() {
            text += &format!(", on the {} counter {}", counter.scope.name(), counter.name);
        } else if policy.is_unconfirmed(slot) {
            text += &format!(", on the shared counter {}", counter.name);
        }
        Rule {
            id: Some(rule),
            section: owner.map_or(Section::AllTools, |_| Section::Limits),
            conditions: &[],
            text: RuleText::plain(text),
            asks: false,
        }
    };
    policy.own_limits(owner).map(rule).collect()
}

/// What follows the text of an entry.
pub fn asking(asks: bool) -> &'static str {
    if asks { " (asks)" } else { "" }
}

fn conditions_text(conditions: &[Condition], asks: bool) -> RuleText {
    let asks = asking(asks);
    if conditions.is_empty() {
        return RuleText::plain(format!("every call{asks}"));
    }
    let join = |value: fn(&Test) -> String| {
        let each = |Condition { path, test }: &Condition| {
            format!("{path} {} {}", test.operator(), value(test))
        };
        let parts: Vec<String> = conditions.iter().map(each).collect();
        parts.join(" and ") + asks
    };
    RuleText {
        whole: join(|test| test.value().to_string()),
        brief: join(brief_value),
        told: None,
    }
}

fn brief_value(test: &Test) -> String {
    const MOST_VALUES: usize = 20;
    const MOST_BYTES: usize = 2000;
    let values = test.constants();
    if values.len() <= MOST_VALUES {
        return clipped(&test.value().to_string(), MOST_BYTES);
    }
    let first: Vec<String> = values[..MOST_VALUES].iter().map(Value::to_string).collect();
    let more = grouped(values.len() - MOST_VALUES);
    format!("[{}, … {more} more]", clipped(&first.join(","), MOST_BYTES))
}

/// `text` cut to about `most` bytes, with a count of the rest.
pub fn clipped(text: &str, most: usize) -> String {
    let (kept, rest) = text.split_at(floor_boundary(text, most));
    if rest.is_empty() {
        return text.to_owned();
    }
    format!(
        "{kept}… ({})",
        count(rest.chars().count(), "more character")
    )
}

/// Drops the rules that both sides have, and matches up the rest by the arguments that they read.
fn paired<'a>(old: Vec<Rule<'a>>, new: Vec<Rule<'a>>) -> Vec<Rewrite<'a>> {
    let (gone, come) = (lacking(&old, &new), lacking(&new, &old));
    let mut come: Vec<Option<Rule>> = come.into_iter().map(Some).collect();
    let mut partners: Vec<Option<Rule>> = vec![None; gone.len()];
    for with_operators in [true, false] {
        let mut free = HashMap::<_, VecDeque<usize>>::default();
        for (index, rule) in come.iter().enumerate() {
            if let Some(rule) = rule {
                let shape = rule.shape(with_operators);
                free.entry(shape).or_default().push_back(index);
            }
        }
        for (rule, partner) in gone.iter().zip(&mut partners) {
            if partner.is_none()
                && let Some(alike) = free.get_mut(&rule.shape(with_operators))
                && let Some(index) = alike.pop_front()
            {
                *partner = come[index].take();
            }
        }
    }
    let mut rewrites = Vec::new();
    for (old, new) in gone.into_iter().zip(partners) {
        rewrites.push(Rewrite::new(old.section, Some(old), new));
    }
    for new in come.into_iter().flatten() {
        rewrites.push(Rewrite::new(new.section, None, Some(new)));
    }
    rewrites
}

/// The rules of `own` that `others` does not have word for word.
fn lacking<'a>(own: &[Rule<'a>], others: &[Rule]) -> Vec<Rule<'a>> {
    // Twice the same limit on one counter charges it twice, so copies count.
    let mut copies = HashMap::<_, usize>::default();
    for rule in others {
        *copies.entry((rule.section, &rule.text)).or_default() += 1;
    }
    let mut lacking = Vec::new();
    for rule in own {
        match copies.get_mut(&(rule.section, &rule.text)) {
            Some(left) if *left > 0 => *left -= 1,
            _ => lacking.push(rule.clone()),
        }
    }
    lacking
}

impl<'a> Rule<'a> {
    fn shape(&self, with_operators: bool) -> (Section, BTreeSet<(&'a ArgPath, &'static str)>) {
        let mut parts = BTreeSet::new();
        for Condition { path, test } in self.conditions {
            parts.insert((path, if with_operators { test.operator() } else { "" }));
        }
        (self.section, parts)
    }
}

impl<'a> Rewrite<'a> {
    fn new(section: Section, old: Option<Rule<'a>>, new: Option<Rule<'a>>) -> Self {
        let edit = Edit {
            section,
            before: old.as_ref().map(|rule| rule.text.clone()),
            after: new.as_ref().map(|rule| rule.text.clone()),
            closed: None,
            added: only_in(new.as_ref(), old.as_ref()),
            removed: only_in(old.as_ref(), new.as_ref()),
            list: edited_list(old.as_ref(), new.as_ref()),
            remaining: Vec::new(),
            tools: Vec::new(),
        };
        Self { old, new, edit }
    }
}

fn edited_list(old: Option<&Rule>, new: Option<&Rule>) -> Option<String> {
    let (before, after) = (old?.conditions, new?.conditions);
    let mut changed = before.iter().zip(after).filter(|(was, is)| was != is);
    let (was, is) = changed.next()?;
    let is_same_list = was.path == is.path
        && matches!(
            (&was.test, &is.test),
            (Test::In(_), Test::In(_)) | (Test::NotIn(_), Test::NotIn(_))
        );
    let is_all = old?.asks == new?.asks && before.len() == after.len() && changed.next().is_none();
    (is_same_list && is_all).then(|| format!("{} {}", is.path, is.test.operator()))
}

fn only_in(own: Option<&Rule>, other: Option<&Rule>) -> Vec<String> {
    let mut seen: HashSet<_> = values(other).into_iter().collect();
    let mut values = values(own);
    values.retain(|value| seen.insert(value.clone()));
    values.into_iter().map(|(_, value)| value).collect()
}

fn values<'a>(rule: Option<&Rule<'a>>) -> Vec<(&'a ArgPath, String)> {
    let mut values = Vec::new();
    for Condition { path, test } in rule.map_or(&[][..], |rule| rule.conditions) {
        let constants = test.constants().iter();
        values.extend(constants.map(|value| (path, value.to_string())));
    }
    values
}
