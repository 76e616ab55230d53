//! What traces ought to show of a policy, in the policy's own terms.

use super::coverage::{Coverage, Event};
use super::target::ReplayTarget;
use crate::analysis::{Slicer, Solver, Step, fitting_step, unlisted_name};
use crate::finding::{MISFIT_CALL, UNCOVERED};
use crate::load::Loaded;
use crate::model::{Catalog, ConditionId, Entry, EntryKind, Formula, Place, PlacedLimit, RuleId};
use crate::text::diagnostic::Diagnostic;
use crate::text::words::quote;
use crate::trace::{marked_lines, step_lines};

pub struct Goal {
    pub event: Event,
    pub place: Place,
    pub line: usize,
    pub tool: Option<String>,
    /// Completes "no checked call …".
    pub wanted: String,
    pub hits: u64,
    /// A call that may reach it, if it was missed or there is a catalog.
    pub example: Option<Step>,
}

impl Goal {
    pub fn kind(&self) -> &'static str {
        match self.event {
            Event::Allowed(_) => "tool",
            Event::Denied(RuleId::Hide(_)) => "hide",
            Event::Denied(RuleId::Limit { .. }) => "limit",
            Event::Denied(_) | Event::Passed(_) => "entry",
            Event::Condition { .. } => "condition",
            Event::DefaultUsed => "default",
        }
    }

    /// False if only a call outside the tool's schema was found to reach it.
    pub fn counts(&self) -> bool {
        self.hits > 0
            || self
                .example
                .as_ref()
                .is_none_or(|step| step.misfit.is_none())
    }

    pub fn diagnostic(&self, loaded: &Loaded) -> Diagnostic {
        let note = Diagnostic::new(UNCOVERED, format!("no checked call {}", self.wanted));
        Diagnostic {
            tool: self.tool.clone(),
            ..loaded.locate(note, self.place, "not covered")
        }
    }

    /// A note, if the only call that was found to reach it is one that the server would not take.
    fn misfit_note(&self, loaded: &Loaded) -> Option<Diagnostic> {
        let example = self.example.as_ref().filter(|_| !self.counts())?;
        let message = format!(
            "within the tool's schema, it seems that no call {}",
            self.wanted
        );
        let note = Diagnostic::new(MISFIT_CALL, message)
            .help("It does not count toward coverage. Check the rule against the schema.");
        Some(Diagnostic {
            tool: self.tool.clone(),
            witness: marked_lines(&step_lines([example])),
            ..loaded.locate(note, self.place, "may be dead")
        })
    }
}

/// A note for each entry, limit or tool with a goal that only a misfit was found to reach.
pub fn misfit_notes(goals: &[Goal], loaded: &Loaded) -> Vec<Diagnostic> {
    let mut seen = foldhash::HashSet::default();
    let mut notes = Vec::new();
    for goal in goals {
        let place = match goal.place {
            Place::Condition(id) => Place::Rule(id.entry),
            other => other,
        };
        if let Some(note) = goal.misfit_note(loaded)
            && seen.insert(loaded.span(place).start)
        {
            notes.push(note);
        }
    }
    notes
}

/// In the order of the file. What no call can show is left out, where that is proved.
pub fn goals(target: ReplayTarget, coverage: &Coverage) -> Vec<Goal> {
    let ReplayTarget { loaded, catalog } = target;
    let (policy, anything) = (&loaded.policy, Formula::always());
    let mut list = GoalList {
        loaded,
        catalog,
        coverage,
        slicer: Slicer::new(policy),
        unlisted: unlisted_name(&[policy]),
        solver: Solver::quick(),
        fitting: Solver::quick(),
        goals: Vec::new(),
    };
    for (index, name) in policy.hide.iter().enumerate() {
        // Only the first item that hides a name ever denies a call.
        if policy.standing(name).hidden != Some(index) {
            continue;
        }
        list.add(
            Event::Denied(RuleId::Hide(index)),
            format!("is denied because {} is hidden", quote(name)),
            &anything,
        );
    }
    if !policy.hides_all() {
        list.add(
            Event::DefaultUsed,
            "is decided by the default".to_owned(),
            &anything,
        );
        for PlacedLimit { rule, limit, .. } in policy.own_limits(None) {
            list.add(
                Event::Denied(rule),
                format!("runs into the limit of {limit} on all tools"),
                &anything,
            );
        }
    }
    for (index, tool) in policy.tools.iter().enumerate() {
        if policy.standing(&tool.name).hidden.is_some() {
            continue;
        }
        let (to, mut reached) = (format!("to {}", quote(&tool.name)), Formula::always());
        list.add(
            Event::Allowed(index),
            format!("{to} is allowed"),
            &Formula::first_call(policy, Some(index)),
        );
        for placed in tool.entries() {
            let rule = RuleId::Entry {
                tool: index,
                kind: placed.kind,
                index: placed.index,
            };
            reached = list.entry(rule, placed.kind, placed.entry, &to, reached);
        }
        for PlacedLimit { rule, limit, .. } in policy.own_limits(Some(index)) {
            list.add(
                Event::Denied(rule),
                format!("{to} runs into the limit of {limit}"),
                &Formula::passing(Some(tool)),
            );
        }
    }
    list.goals.sort_by_key(|goal| goal.line);
    list.goals
}

struct GoalList<'a> {
    loaded: &'a Loaded,
    catalog: Option<&'a Catalog>,
    coverage: &'a Coverage,
    slicer: Slicer<'a>,
    unlisted: String,
    solver: Solver,
    /// A budget of its own, so that the catalog does not change which goals there are.
    fitting: Solver,
    goals: Vec<Goal>,
}

impl<'a> GoalList<'a> {
    /// `reached` is what it takes to get to the entry. Returns what it takes to get past it.
    fn entry(
        &mut self,
        rule: RuleId,
        kind: EntryKind,
        entry: &'a Entry,
        to: &str,
        reached: Formula,
    ) -> Formula {
        let (holds, fails) = (
            reached.and(Formula::conditions(&entry.conditions)),
            reached.and(!Formula::conditions(&entry.conditions)),
        );
        let (passes, denies) = if kind == EntryKind::Require {
            (holds, fails)
        } else {
            (fails, holds)
        };
        self.add(
            Event::Denied(rule),
            format!("{to} is denied by this `{}` entry", kind.key()),
            &denies,
        );
        self.add(
            Event::Passed(rule),
            format!("{to} gets past this `{}` entry", kind.key()),
            &passes,
        );
        for (index, condition) in entry.conditions.iter().enumerate() {
            let id = ConditionId { entry: rule, index };
            let text = quote(&condition.to_string());
            self.add(
                Event::Condition { id, holds: true },
                format!("{to} makes {text} true"),
                &reached.and(Formula::condition(condition)),
            );
            self.add(
                Event::Condition { id, holds: false },
                format!("{to} makes {text} false"),
                &reached.and(!Formula::condition(condition)),
            );
        }
        passes
    }

    /// `formula` is what the event asks of a call's arguments.
    fn add(&mut self, event: Event, wanted: String, formula: &Formula) {
        let policy = &self.loaded.policy;
        let (place, tool) = match event {
            Event::Allowed(tool) => (Place::Tool(tool), Some(&*policy.tools[tool].name)),
            Event::Denied(rule) | Event::Passed(rule) => (Place::Rule(rule), policy.tool_of(rule)),
            Event::Condition { id, .. } => (Place::Condition(id), policy.tool_of(id.entry)),
            Event::DefaultUsed => (Place::Rule(RuleId::Default), None),
        };
        let hits = self.coverage.hits(event);
        let solver = self.solver.next_question();
        let name = match tool {
            None | Some("*") => &self.unlisted,
            Some(name) => name,
        };
        let mut example = None;
        if hits == 0 {
            let solution = formula.solve(solver);
            // A redundant limit is no goal, since the other limits may always deny first.
            if let Event::Denied(rule @ RuleId::Limit { .. }) = event
                && self.slicer.is_redundant(policy, rule, solver) == Ok(true)
            {
                return;
            }
            match solution {
                Ok(Some(args)) => example = Some(Step::new(name, args)),
                Ok(None) => return,
                // The goal stays without an example, since some call may reach it.
                Err(_) => {}
            }
        } else if self.catalog.is_some()
            && let Ok(Some(args)) = formula.solve(self.fitting.next_question())
        {
            example = Some(Step::new(name, args));
        }
        let example =
            example.map(|step| fitting_step(&step, formula, self.catalog, &mut self.fitting));
        let start = self.loaded.span(place).start;
        self.goals.push(Goal {
            event,
            place,
            line: self.loaded.document.source.position(start).line,
            tool: tool.map(str::to_owned),
            wanted,
            hits,
            example,
        });
    }
}
