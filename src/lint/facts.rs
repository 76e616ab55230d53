//! What the rules share, worked out once for a file.

use std::cell::{Cell, OnceCell, RefCell};

use foldhash::HashSet;

use super::tool_facts::ToolFacts;
use crate::analysis::{Answer, Budget, Range, Solver};
use crate::load::{Damage, Loaded};
use crate::model::{
    ArgPath, Effect, EntryKind, Formula, Place, PlacedEntry, PlacedLimit, Policy, RuleId,
};
use crate::risk::{Category, Classifier};
use crate::text::diagnostic::Diagnostic;
use crate::text::words::near_miss;

/// Past this a rule stops looking, since more findings would only cost time and memory.
pub const MOST_FINDINGS: usize = 20_000;

pub struct Facts<'a> {
    pub loaded: &'a Loaded,
    pub policy: &'a Policy,
    pub damage: &'a Damage,
    pub classifier: Classifier<'a>,
    /// The intact tools of the policy, then the catalog's others if the default lets them through.
    pub tools: Vec<ToolFacts<'a>>,
    counters: HashSet<&'a str>,
    solver: RefCell<Solver>,
    /// How many findings the present rule has made.
    findings_made: Cell<usize>,
}

/// A name under `hide` or `tools`.
pub struct PlacedName<'a> {
    pub name: &'a str,
    pub place: Place,
}

impl<'a> Facts<'a> {
    /// The tools in `skipped` are left out, but only after the first callable one: rules ask whether any call is allowed.
    pub fn gather(
        loaded: &'a Loaded,
        damage: &'a Damage,
        classifier: Classifier<'a>,
        skipped: &HashSet<&str>,
    ) -> Self {
        let policy = &loaded.policy;
        let counters = policy
            .all_limits()
            .map(|PlacedLimit { limit, .. }| &*limit.counter.name)
            .collect();
        let mut facts = Self {
            loaded,
            policy,
            damage,
            classifier,
            tools: Vec::new(),
            counters,
            solver: Solver::quick().into(),
            findings_made: Cell::new(0),
        };
        let mut tools = Vec::new();
        for (index, tool) in policy.tools.iter().enumerate() {
            if !damage.tools.contains(&tool.name) {
                tools.push((tool.name.as_str(), Some(index)));
            }
        }
        let lets_others_through = policy.default == Effect::Allow && !damage.table;
        if lets_others_through && let Some(catalog) = classifier.catalog {
            for tool in catalog.tools() {
                if !policy.mentions(&tool.name) {
                    tools.push((tool.name.as_str(), None));
                }
            }
        }
        let mut is_skipping = false;
        for (name, index) in tools {
            let is_skippable = skipped.contains(name);
            if is_skipping && is_skippable {
                continue;
            }
            let tool = facts.tool(name, index);
            is_skipping |= is_skippable && tool.open;
            facts.tools.push(tool);
        }
        facts
    }

    fn tool(&self, name: &'a str, index: Option<usize>) -> ToolFacts<'a> {
        let rules = index.map(|index| &self.policy.tools[index]);
        let hidden = self.policy.standing(name).hidden.is_some();
        let may_be = |formula: Formula| self.ask(|solver| formula.is_possible(solver));
        let can_deny = |PlacedEntry { kind, entry, .. }| {
            let fails = !Formula::conditions(&entry.conditions);
            may_be(if kind == EntryKind::DenyIf {
                Formula::conditions(&entry.conditions)
            } else {
                fails
            }) != Some(false)
        };
        let mut free_amounts: Vec<&ArgPath> = rules
            .into_iter()
            .flat_map(|tool| &tool.limits)
            .filter_map(|limit| limit.cost.path())
            .collect();
        free_amounts.sort();
        free_amounts.dedup();
        free_amounts.retain(|path| {
            // A limit on calls bounds what amounts below 1 get for free, but not what negative ones give back.
            let free = if rules.is_some_and(|tool| Budget::caps_fractions(&tool.limits, path)) {
                -1
            } else {
                0
            };
            may_be(Formula::passing(rules).and(Formula::amount(path, Range::at_most(free))))
                != Some(false)
        });
        ToolFacts {
            name,
            index,
            rules,
            entry: self.classifier.entry(name),
            class: self.classifier.classify(name),
            hidden,
            open: !hidden && may_be(Formula::first_call(self.policy, index)) != Some(false),
            meant: self.meant_by(name),
            has_argument_rule: rules.is_some_and(|tool| tool.entries().any(can_deny)),
            free_amounts,
            arguments: OnceCell::new(),
        }
    }

    /// For a name that the catalog lacks, its near miss among the tools that the policy does not name yet.
    pub fn meant_by(&self, name: &str) -> Option<&'a str> {
        let catalog = self.classifier.catalog?;
        if catalog.get(name).is_some() {
            return None;
        }
        self.ask(|solver| solver.spend(10 * catalog.tools().len()))?;
        let offered = catalog.tools().iter().map(|tool| tool.name.as_str());
        let unnamed = offered.filter(|other| !self.policy.mentions(other));
        near_miss(name, unnamed).map(|near| near.word)
    }

    /// The analysis's answer, or none if it is unsure.
    pub fn ask<T>(&self, question: impl FnOnce(&mut Solver) -> Answer<T>) -> Option<T> {
        question(self.solver.borrow_mut().next_question()).ok()
    }

    pub fn start_rule(&self) {
        self.findings_made.set(0);
    }

    /// Whether the present rule has made more than [`MOST_FINDINGS`].
    pub fn has_too_many_findings(&self) -> bool {
        self.findings_made.get() > MOST_FINDINGS
    }

    /// The tools, for as long as the present rule has room for findings.
    fn each_tool(&self) -> impl Iterator<Item = &ToolFacts<'a>> {
        self.tools
            .iter()
            .take_while(|_| !self.has_too_many_findings())
    }

    /// The tools of one category that an agent can really call.
    pub fn callable(&self, category: Category) -> impl Iterator<Item = &ToolFacts<'a>> {
        let is_real = |tool: &ToolFacts| {
            tool.entry.is_some() || (!tool.name.contains('*') && tool.meant.is_none())
        };
        self.each_tool().filter(move |tool| {
            tool.class.category == category && tool.open && is_real(tool) && !self.damage.hide
        })
    }

    /// The tools whose rules run: those that are listed and not hidden.
    pub fn ruled(&self) -> impl Iterator<Item = &ToolFacts<'a>> {
        self.each_tool()
            .filter(|tool| tool.rules.is_some() && !tool.hidden)
    }

    /// Each name under `hide` or `tools`, for as long as the present rule has room for findings.
    pub fn names(&self) -> impl Iterator<Item = PlacedName<'a>> {
        let mut names = Vec::new();
        for (index, name) in self.policy.hide.iter().enumerate() {
            if name != "*" {
                let place = Place::Rule(RuleId::Hide(index));
                names.push(PlacedName { name, place });
            }
        }
        for (index, tool) in self.policy.tools.iter().enumerate() {
            if self.policy.standing(&tool.name).hidden.is_none() {
                names.push(PlacedName {
                    name: &tool.name,
                    place: Place::Tool(index),
                });
            }
        }
        names
            .into_iter()
            .take_while(|_| !self.has_too_many_findings())
    }

    /// The limits that count as a guard on a tool. One that a call can pass for free does not.
    pub fn limits(&self, tool: &ToolFacts) -> Vec<PlacedLimit<'a>> {
        let mut limits = Vec::new();
        if tool.index.is_some() {
            limits.extend(self.policy.own_limits(tool.index));
        }
        if can_rely_on_all_tools(tool) {
            limits.extend(self.policy.own_limits(None));
        }
        limits.retain(|placed| {
            let weight = placed.limit.cost.path();
            weight.is_none_or(|path| !tool.free_amounts.contains(&path))
        });
        limits
    }

    /// Also true if the tool's limit may be in an `all_tools` that could not be read.
    pub fn is_limited(&self, tool: &ToolFacts) -> bool {
        (self.damage.all_tools && can_rely_on_all_tools(tool)) || !self.limits(tool).is_empty()
    }

    /// A counter name for a new limit that shares nothing with the present ones.
    pub fn new_counter(&self, tool: &str) -> String {
        let mut name = format!("{tool}_rate");
        let mut number = 1;
        while self.counters.contains(name.as_str()) {
            number += 1;
            name = format!("{tool}_rate_{number}");
        }
        name
    }

    /// A finding of the present rule. Its rule name and severity are filled in later.
    pub fn finding(
        &self,
        place: Place,
        tool: Option<&str>,
        message: String,
        label: &str,
    ) -> Diagnostic {
        self.findings_made.set(self.findings_made.get() + 1);
        Diagnostic {
            tool: tool.map(str::to_owned),
            ..self
                .loaded
                .locate(Diagnostic::error(message, ""), place, label)
        }
    }
}

/// Tools of the other categories need a limit of their own.
fn can_rely_on_all_tools(tool: &ToolFacts) -> bool {
    matches!(tool.class.category, Category::Execute | Category::Write)
}
