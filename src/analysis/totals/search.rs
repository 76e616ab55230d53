//! Proving that a total stays within a bound, or finding the calls that pass it.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::amounts::Amounts;
use super::measure::Measure;
use super::quoted::HUGE;
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::quota::{self, Gain, Overrun};
use crate::analysis::range::Range;
use crate::analysis::solver::Solver;
use crate::analysis::witness::{Step, is_allowed, push_calls};
use crate::model::{ArgPath, Formula, Policy, Value, Window};

/// Fractions are counted in millionths where they must be counted at all.
const PARTS: f64 = 1e6;

/// A cost that a counter can hold. One that is cut to this is still above any bound that is asked about.
fn whole(amount: f64) -> i128 {
    i128::from(amount as i64)
}

/// Rounded up, except that 9.99 is 9,990,000 although its double is a hair more.
fn millionths(amount: f64) -> i128 {
    let parts = amount * PARTS;
    let is_exact = parts.round() / PARTS == amount;
    whole(if is_exact {
        parts.round()
    } else {
        parts.ceil()
    })
}

fn fixed<'a>(tool: &'a str, calls: &Formula, fixed: i128) -> Gain<'a> {
    Gain {
        tool,
        calls: calls.clone(),
        fixed,
        path: None,
    }
}

impl<'a> Measure<'a> {
    /// Can one grant pass `max` in one window?
    ///
    /// `Ok(Some)` is a sequence that does: the evaluator allows it, and `total` has added it up.
    /// `Ok(None)` proves that no allowed sequence does. `Err` proves nothing.
    pub fn exceeding(
        &self,
        policy: &'a Policy,
        max: f64,
        solver: &mut Solver,
    ) -> Answer<Option<Vec<Step>>> {
        if matches!(self.most(policy, solver), Ok(Some(most)) if most <= max) {
            return Ok(None);
        }
        let Some(path) = self.of else {
            return match quota::passing_total(
                policy,
                self.counts(),
                self.window,
                whole(max),
                solver.next_question(),
            )? {
                Overrun::Impossible => Ok(None),
                Overrun::Shown(steps) => self
                    .checked(policy, steps, max)
                    .map(Some)
                    .ok_or(Unknown::Length),
            };
        };
        let sums = self.sums(policy, path, whole(max), solver)?;
        let rounded_up = sums.passing(sums.with_loose_plus(1), whole(max), solver);
        if matches!(rounded_up, Ok(Overrun::Impossible)) {
            return Ok(None);
        }
        if let Ok(Overrun::Shown(steps)) = sums.passing(sums.rounded_down(), whole(max), solver)
            && let Some(witness) = self.checked(policy, steps, max)
        {
            return Ok(Some(witness));
        }
        if let Ok(Overrun::Shown(steps)) = &rounded_up {
            for digits in [2, 3, 4, 6, 9] {
                if let Some(witness) =
                    self.checked(policy, sums.topped_up(steps, digits, solver)?, max)
                {
                    return Ok(Some(witness));
                }
            }
        }
        if let Overrun::Shown(steps) =
            sums.passing(sums.extreme_calls(solver)?, millionths(max), solver)?
            && let Some(witness) = self.checked(policy, steps, max)
        {
            return Ok(Some(witness));
        }
        Err(rounded_up.err().unwrap_or(Unknown::Limits))
    }

    /// How much can one grant reach in one window?
    ///
    /// `Ok(Some)` proves that no allowed sequence passes the figure, and not that one reaches it: see `is_reached`.
    /// `Ok(None)` says that no limit gives a figure. Like `Err`, it proves nothing.
    pub fn most(&self, policy: &'a Policy, solver: &mut Solver) -> Answer<Option<f64>> {
        let most = match self.of {
            Some(path) => self.sums(policy, path, 0, solver)?.ceiling(solver)?,
            None => quota::most_total(policy, self.counts(), self.window, solver.next_question())?
                .map(|calls| calls as f64),
        };
        // From here on, a whole number may have been rounded down on its way to a double.
        Ok(most.map(|most| {
            if most < HUGE as f64 {
                most
            } else {
                most.next_up()
            }
        }))
    }

    fn counts(&self) -> Vec<Gain<'a>> {
        self.tools
            .iter()
            .map(|tool| fixed(tool.name, &Formula::always(), 1))
            .collect()
    }

    fn sums(
        &self,
        policy: &'a Policy,
        path: &'a ArgPath,
        enough: i128,
        solver: &mut Solver,
    ) -> Answer<Sums<'a>> {
        let mut tools = Vec::new();
        for tool in &self.tools {
            let solver = solver.next_question();
            tools.extend(Amounts::of(policy, tool, path, enough, solver)?);
        }
        Ok(Sums {
            policy,
            window: self.window,
            path,
            tools,
        })
    }

    /// `steps` as lines that a trace can hold, if the evaluator allows them and they really add up to more than `max`.
    fn checked(&self, policy: &Policy, steps: Vec<Step>, max: f64) -> Option<Vec<Step>> {
        let mut lines: Vec<Step> = Vec::new();
        for step in steps {
            if push_calls(&mut lines, &step, step.repeat).is_none() {
                break;
            }
        }
        (is_allowed(policy, &lines) && self.total(&lines) > max).then_some(lines)
    }
}

/// The sum of one argument, put as questions about whole numbers.
struct Sums<'a> {
    window: Window,
    policy: &'a Policy,
    path: &'a ArgPath,
    tools: Vec<Amounts<'a>>,
}

impl<'a> Sums<'a> {
    fn passing(&self, gains: Vec<Gain<'a>>, max: i128, solver: &mut Solver) -> Answer<Overrun> {
        quota::passing_total(self.policy, gains, self.window, max, solver.next_question())
    }

    /// A call that gains the whole part of its amount, and `extra`.
    fn weighted(&self, tool: &'a str, calls: &Formula, extra: i128) -> Gain<'a> {
        Gain {
            path: Some(self.path),
            ..fixed(tool, calls, extra)
        }
    }

    /// A call that may have a fraction gains `extra`. With 1, each call gains at least its amount.
    fn with_loose_plus(&self, extra: i128) -> Vec<Gain<'a>> {
        let mut gains = Vec::new();
        for amounts in &self.tools {
            let tool = amounts.tool;
            gains.push(self.weighted(tool, &amounts.loose, extra));
            gains.push(self.weighted(tool, &amounts.whole, 0));
            for other in &amounts.others {
                gains.push(fixed(tool, &other.calls, whole(other.highest.ceil())));
            }
        }
        gains
    }

    /// Each call gains at most its amount.
    fn rounded_down(&self) -> Vec<Gain<'a>> {
        let mut gains = Vec::new();
        for Amounts { tool, others, .. } in &self.tools {
            gains.push(self.weighted(tool, &Formula::amount(self.path, Range::at_least(1)), 0));
            let examples = others.iter().filter_map(|other| other.example.as_ref());
            gains
                .extend(examples.map(|example| fixed(tool, &example.calls, whole(example.amount))));
        }
        gains.retain(|gain| gain.fixed > 0 || gain.path.is_some());
        gains
    }

    /// In millionths. Each tool is called with its largest amount, or with its cheapest.
    fn extreme_calls(&self, solver: &mut Solver) -> Answer<Vec<Gain<'a>>> {
        let mut gains = Vec::new();
        for amounts in &self.tools {
            let numbers = amounts.extremes(self.policy, self.path, solver.next_question())?;
            let mut add = |calls: &Formula, amount| {
                gains.push(fixed(amounts.tool, calls, millionths(amount)))
            };
            for number in numbers {
                add(&Amounts::exactly(self.path, number), number);
            }
            for example in amounts.others.iter().flat_map(|other| &other.example) {
                add(&example.calls, example.amount);
            }
        }
        gains.retain(|gain| gain.fixed > 0);
        Ok(gains)
    }

    /// The lower of two bounds: the whole parts, plus one for each call that may have a fraction; or every call at its highest.
    fn ceiling(&self, solver: &mut Solver) -> Answer<Option<f64>> {
        let mut most =
            |gains| quota::most_total(self.policy, gains, self.window, solver.next_question());
        let wholes = most(self.with_loose_plus(0))?;
        let fractions = most(
            self.tools
                .iter()
                .map(|amounts| fixed(amounts.tool, &amounts.loose, 1))
                .collect(),
        )?;
        let by_parts = wholes
            .zip(fractions)
            .map(|(wholes, fractions)| wholes as f64 + fractions as f64);

        let mut highest = Vec::new();
        for amounts in &self.tools {
            let numbers = Formula::any([amounts.whole.clone(), amounts.loose.clone()]);
            highest.push(fixed(amounts.tool, &numbers, millionths(amounts.highest)));
            for other in &amounts.others {
                highest.push(fixed(amounts.tool, &other.calls, millionths(other.highest)));
            }
        }
        let by_calls = most(highest)?.map(|parts| parts as f64 / PARTS);
        Ok([by_parts, by_calls].into_iter().flatten().reduce(f64::min))
    }

    /// `steps`, with as large a fraction on each amount as the rules allow. That costs nothing on any counter.
    fn topped_up(&self, steps: &[Step], digits: usize, solver: &mut Solver) -> Answer<Vec<Step>> {
        let mut known = HashMap::default();
        let mut topped = steps.to_vec();
        for step in &mut topped {
            let amounts = self.tools.iter().find(|amounts| amounts.tool == step.tool);
            let amount = self
                .path
                .find(step.args.view())
                .and_then(|amount| amount.as_f64());
            let (Some(amounts), Some(amount @ 0.0..)) = (amounts, amount) else {
                continue;
            };
            let key = (amounts.tool, whole(amount));
            if let Entry::Vacant(slot) = known.entry(key) {
                slot.insert(amounts.topped_up(
                    self.path,
                    amount.trunc(),
                    digits,
                    solver.next_question(),
                )?);
            }
            if let Some(Some(larger)) = known.get(&key) {
                let args = self
                    .path
                    .set_in(step.args.view().build(), Value::number(*larger))
                    .to_json();
                if amounts.passing.holds(args.view()) {
                    step.args = args;
                }
            }
        }
        Ok(topped)
    }
}
