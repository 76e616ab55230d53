//! Two policies as plain numbers: who draws on which counter, and by how much.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use crate::analysis::answer::Answer;
use crate::analysis::range::Range;
use crate::analysis::rules::reachable;
use crate::analysis::solver::Solver;
use crate::analysis::witness::{Step, Witness, is_allowed};
use crate::engine::{Draw, Room};
use crate::model::{ArgPath, Counter, Formula, Policy, RuleId, Test};

/// A tool that neither policy hides or denies by default.
#[derive(Clone)]
pub struct Callee<'a> {
    pub name: &'a str,
    /// The call passes the entries of both policies.
    pub formula: Formula,
    pub lenient: Vec<Draw<'a>>,
    pub strict: Vec<Draw<'a>>,
}

impl<'a> Callee<'a> {
    pub fn lenient_on(&self, slot: usize) -> Option<&Draw<'a>> {
        self.lenient.iter().find(|draw| draw.slot == slot)
    }

    pub fn strict_on(&self, slot: usize) -> Option<&Draw<'a>> {
        self.strict.iter().find(|draw| draw.slot == slot)
    }
}

/// What some of a tool's calls add to a total: `fixed`, and the whole part of the amount at `path`.
pub struct Gain<'a> {
    pub tool: &'a str,
    pub calls: Formula,
    pub fixed: i128,
    pub path: Option<&'a ArgPath>,
}

/// The costs that a weighted argument can have.
pub struct Amount<'a> {
    pub path: &'a ArgPath,
    pub range: Range,
}

/// A callee that can be called, seen from one strict counter.
pub struct Contributor<'a> {
    /// Its place among the callees.
    pub index: usize,
    pub name: &'a str,
    /// Passes both policies' entries, and fits the lenient counters that nothing refills.
    pub formula: Formula,
    /// Its draws on lenient counters.
    pub draws: Vec<Draw<'a>>,
    /// Its draw on the strict counter.
    pub gain: Draw<'a>,
    /// The one that `gain` reads comes first.
    pub amounts: Vec<Amount<'a>>,
}

impl<'a> Contributor<'a> {
    pub fn costs(&self, draw: &Draw) -> Range {
        let amount = self
            .amounts
            .iter()
            .find(|amount| Some(amount.path) == draw.path);
        let range = amount.map_or(Range::exactly(0), |amount| amount.range);
        Range {
            low: range.low + draw.fixed,
            high: range.high + draw.fixed,
        }
    }

    pub fn draw_on(&self, slot: usize) -> Option<&Draw<'a>> {
        self.draws.iter().find(|draw| draw.slot == slot)
    }
}

/// The strict limits with one `max` on one counter.
pub struct Target<'a> {
    pub rule: RuleId,
    pub slot: usize,
    pub counter: &'a Counter,
    pub max: i128,
    /// The callees that are held to this `max`, in order; one of them must make the last call.
    pub last_callees: Vec<usize>,
}

impl<'a> Target<'a> {
    /// The one counter of a problem that measures.
    pub fn of_all(problem: &Problem, counter: &'a Counter, max: i128) -> Self {
        let last_callees = problem.strict_users.get(&0).cloned().unwrap_or_default();
        Self {
            rule: RuleId::Default,
            slot: 0,
            counter,
            max,
            last_callees,
        }
    }

    pub fn room(&self) -> Room {
        Room::UpTo(self.max)
    }

    pub fn may_come_last(&self, contributor: &Contributor) -> bool {
        self.last_callees.binary_search(&contributor.index).is_ok()
    }

    /// Whether a lenient counter holds back the calls that count here. Under a pooled target each can come from a new grant.
    pub fn is_restrained_by(&self, counter: &Counter) -> bool {
        counter.is_pooled() || !self.counter.is_pooled()
    }
}

#[derive(Clone)]
pub struct Problem<'a> {
    pub lenient: &'a Policy,
    strict: Option<&'a Policy>,
    pub callees: Vec<Callee<'a>>,
    /// The callees that draw on each slot.
    lenient_users: HashMap<usize, Vec<usize>>,
    pub strict_users: BTreeMap<usize, Vec<usize>>,
    refillers: HashMap<usize, Rc<[usize]>>,
}

impl<'a> Problem<'a> {
    fn empty(lenient: &'a Policy, strict: Option<&'a Policy>) -> Self {
        Self {
            lenient,
            strict,
            callees: Vec::new(),
            lenient_users: HashMap::default(),
            strict_users: BTreeMap::new(),
            refillers: HashMap::default(),
        }
    }

    /// `policy`, with `counter` as the only strict one. Each gain is a callee of its own.
    pub fn measuring(
        policy: &'a Policy,
        gains: Vec<Gain<'a>>,
        counter: &'a Counter,
        max: i128,
    ) -> Self {
        let mut problem = Self::empty(policy, None);
        let mut add = |name: &'a str, calls: Formula, strict| {
            if let Some(reached) = reachable(policy, name) {
                let formula = Formula::passing(reached.rules).and(calls);
                problem.add(Callee {
                    name,
                    formula,
                    lenient: Draw::all(policy, reached.index),
                    strict,
                });
            }
        };
        for Gain {
            tool,
            calls,
            fixed,
            path,
        } in gains
        {
            let draw = Draw {
                rule: RuleId::Default,
                slot: 0,
                counter,
                fixed,
                path,
                room: Room::UpTo(max),
            };
            add(tool, calls, vec![draw]);
        }
        // A call that gains nothing matters only if it can give quota back.
        for tool in &policy.tools {
            if tool.limits.iter().any(|limit| limit.cost.path().is_some()) {
                add(&tool.name, Formula::always(), Vec::new());
            }
        }
        problem
    }

    pub fn new(lenient: &'a Policy, strict: &'a Policy, names: &[&'a str]) -> Self {
        let mut problem = Self::empty(lenient, Some(strict));
        for name in names {
            if let (Some(in_lenient), Some(in_strict)) =
                (reachable(lenient, name), reachable(strict, name))
            {
                let mut formula = Formula::passing(in_lenient.rules);
                if in_lenient.rules != in_strict.rules {
                    formula = formula.and(Formula::passing(in_strict.rules));
                }
                problem.add(Callee {
                    name,
                    formula,
                    lenient: Draw::all(lenient, in_lenient.index),
                    strict: Draw::all(strict, in_strict.index),
                });
            }
        }
        problem
    }

    /// The problem as if every pattern let every call through. That adds sequences and takes none away, so a bound on it holds here too.
    pub fn without_patterns(&self) -> Self {
        let mut wider = self.clone();
        wider.refillers.clear();
        for callee in &mut wider.callees {
            callee.formula = callee
                .formula
                .without(&|condition| matches!(condition.test, Test::Regex(_)));
        }
        wider
    }

    fn add(&mut self, callee: Callee<'a>) {
        let index = self.callees.len();
        for draw in &callee.lenient {
            self.lenient_users.entry(draw.slot).or_default().push(index);
        }
        for draw in &callee.strict {
            self.strict_users.entry(draw.slot).or_default().push(index);
        }
        self.callees.push(callee);
    }

    pub fn lenient_users(&self, slot: usize) -> &[usize] {
        self.lenient_users.get(&slot).map_or(&[], Vec::as_slice)
    }

    pub fn name_of(&self, target: &Target) -> &'a str {
        target
            .last_callees
            .first()
            .map_or("", |index| self.callees[*index].name)
    }

    /// `steps` as a witness, if the evaluator agrees that they are one.
    pub fn confirm(&self, steps: Vec<Step>) -> Option<Witness> {
        Witness::confirm(self.lenient, self.strict?, steps)
    }

    /// With no strict policy, the evaluator can only say that the calls are allowed.
    pub fn is_witness(&self, steps: &[Step]) -> bool {
        match self.strict {
            Some(_) => self.confirm(steps.to_vec()).is_some(),
            None => is_allowed(self.lenient, steps),
        }
    }

    /// The callees that can take a lenient counter down, with a negative amount.
    pub fn refillers(&mut self, slot: usize, solver: &mut Solver) -> Answer<Rc<[usize]>> {
        if let Some(known) = self.refillers.get(&slot) {
            return Ok(Rc::clone(known));
        }
        let mut found = Vec::new();
        for index in self.lenient_users(slot) {
            let callee = &self.callees[*index];
            if let Some(draw) = callee.lenient_on(slot).filter(|draw| draw.path.is_some())
                && callee
                    .formula
                    .and(Formula::refilling(draw))
                    .is_possible(solver)?
            {
                found.push(*index);
            }
        }
        Ok(Rc::clone(
            self.refillers.entry(slot).or_insert(found.into()),
        ))
    }

    /// Those of `draws` whose counter is never below zero.
    pub fn unrefillable(
        &mut self,
        draws: &[Draw<'a>],
        solver: &mut Solver,
    ) -> Answer<Vec<Draw<'a>>> {
        let mut kept = Vec::new();
        for draw in draws {
            if self.refillers(draw.slot, solver)?.is_empty() {
                kept.push(*draw);
            }
        }
        Ok(kept)
    }

    /// The callees that draw on the target's counter and can be called at all.
    pub fn contributors(
        &mut self,
        target: &Target,
        solver: &mut Solver,
    ) -> Answer<Vec<Contributor<'a>>> {
        let mut contributors = Vec::new();
        for index in self
            .strict_users
            .get(&target.slot)
            .cloned()
            .unwrap_or_default()
        {
            contributors.extend(self.contributor(index, target.slot, solver)?);
        }
        Ok(contributors)
    }

    fn contributor(
        &mut self,
        index: usize,
        slot: usize,
        solver: &mut Solver,
    ) -> Answer<Option<Contributor<'a>>> {
        let Some(gain) = self.callees[index].strict_on(slot).copied() else {
            return Ok(None);
        };
        let draws = self.callees[index].lenient.clone();
        let fitting = Formula::fitting(&self.unrefillable(&draws, solver)?, |_| 0);
        let formula = self.callees[index].formula.and(fitting);
        if !formula.is_possible(solver)? {
            return Ok(None);
        }
        let mut amounts: Vec<Amount> = Vec::new();
        for path in [&gain]
            .into_iter()
            .chain(&draws)
            .filter_map(|draw| draw.path)
        {
            if amounts.iter().all(|known| known.path != path) {
                let low = formula.smallest(path, Range::ANY, solver)?;
                let high = formula.largest(path, Range::ANY, solver)?;
                let range = Range {
                    low: low.unwrap_or(Range::ANY.low),
                    high: high.unwrap_or(Range::ANY.high),
                };
                amounts.push(Amount { path, range });
            }
        }
        Ok(Some(Contributor {
            index,
            name: self.callees[index].name,
            formula,
            draws,
            gain,
            amounts,
        }))
    }
}
