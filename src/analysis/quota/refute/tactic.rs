//! One way to fill a strict counter: make every call that fits, then move to a new grant or window.

use foldhash::HashSet;

use super::refill::Deficits;
use super::schedule::Schedule;
use crate::analysis::answer::Answer;
use crate::analysis::quota::problem::{Amount, Contributor, Target};
use crate::analysis::range::Range;
use crate::analysis::solver::Solver;
use crate::analysis::witness::MOST_STEPS;
use crate::engine::Draw;
use crate::model::{ArgPath, Formula, Instant};
use crate::text::json::JsonBuf;

/// How weighted arguments are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AmountChoice {
    /// As much as fits where it counts, and 1 or more elsewhere.
    Plain,
    /// Zero or less where the amount only costs.
    Free,
    /// What is missing, in equal parts.
    Even,
}

#[derive(Clone)]
pub struct Tactic<'p, 'a> {
    pub target: &'p Target<'a>,
    pub order: Vec<&'p Contributor<'a>>,
    /// In each new window, the next contributor goes first.
    pub rotating: bool,
    pub amounts: AmountChoice,
    /// A last callee for whose last call room is kept.
    pub held: Option<&'p Contributor<'a>>,
    /// Lenient counters that are treated as endless, to learn how much refilling they need.
    pub endless: HashSet<usize>,
}

/// Where a tactic led.
pub struct Attempt<'a> {
    pub schedule: Schedule<'a>,
    pub overruns: bool,
    /// How far each endless counter went past its `max`.
    pub deficits: Deficits,
}

/// A call, and how often to make it.
struct RepeatedCall {
    args: JsonBuf,
    times: i128,
}

impl<'a> Tactic<'_, 'a> {
    pub fn run(&self, start: Schedule<'a>, solver: &mut Solver) -> Answer<Attempt<'a>> {
        let end = self.target.counter.window.end(start.at);
        let mut attempt = Attempt {
            schedule: start,
            overruns: false,
            deficits: Deficits::new(),
        };
        let mut order = self.order.clone();
        while attempt.schedule.at < end && attempt.schedule.steps.len() < MOST_STEPS {
            let before = attempt.schedule.steps.len();
            for contributor in &order {
                self.take_turn(contributor, &mut attempt, end, solver)?;
                if attempt.overruns {
                    return Ok(attempt);
                }
            }
            let schedule = &mut attempt.schedule;
            let progressed = schedule.steps.len() > before;
            if self.target.counter.is_pooled() && progressed && schedule.holds_grant_quota() {
                schedule.next_grant();
                continue;
            }
            let Some(window) = schedule.shortest_used_window() else {
                break;
            };
            schedule.next_window(window);
            if self.rotating {
                order.rotate_left(1);
            }
        }
        Ok(attempt)
    }

    /// Calls `contributor` until the target is overrun or nothing more fits.
    fn take_turn(
        &self,
        contributor: &Contributor<'a>,
        attempt: &mut Attempt<'a>,
        end: Instant,
        solver: &mut Solver,
    ) -> Answer<()> {
        let mut last_callees = Vec::from_iter(self.held);
        if contributor.gain.room == self.target.room() {
            last_callees.push(contributor);
        }
        loop {
            solver.spend(10)?;
            for last_callee in &last_callees {
                if let Some(args) = self.last_call(last_callee, &attempt.schedule, solver)? {
                    self.push(attempt, last_callee, RepeatedCall { args, times: 1 });
                    attempt.overruns = true;
                    return Ok(());
                }
            }
            match self.filling_calls(contributor, &attempt.schedule, end, solver)? {
                Some(repeated) if attempt.schedule.steps.len() < MOST_STEPS => {
                    self.push(attempt, contributor, repeated)
                }
                _ => return Ok(()),
            }
        }
    }

    fn push(
        &self,
        attempt: &mut Attempt<'a>,
        contributor: &Contributor<'a>,
        repeated: RepeatedCall,
    ) {
        let schedule = &mut attempt.schedule;
        schedule.push(
            contributor.name,
            &contributor.draws,
            &[contributor.gain],
            repeated.args,
            repeated.times,
        );
        for draw in &contributor.draws {
            if self.endless.contains(&draw.slot) {
                let deficit = attempt.deficits.entry(draw.slot).or_default();
                *deficit = (*deficit).max(draw.room.excess(schedule.used(draw.slot)));
            }
        }
    }

    fn finite_draws(&self, contributor: &Contributor<'a>) -> Vec<Draw<'a>> {
        let mut draws = contributor.draws.clone();
        draws.retain(|draw| !self.endless.contains(&draw.slot));
        draws
    }

    /// What the strict counter must still gain to pass its `max`.
    fn missing(&self, schedule: &Schedule) -> i128 {
        self.target.max + 1 - schedule.gained(self.target.slot)
    }

    fn last_call(
        &self,
        contributor: &Contributor<'a>,
        schedule: &Schedule<'a>,
        solver: &mut Solver,
    ) -> Answer<Option<JsonBuf>> {
        let missing = self.missing(schedule);
        if contributor.costs(&contributor.gain).high < missing {
            return Ok(None);
        }
        let enough = missing - contributor.gain.fixed;
        let just_enough = |formula: &Formula, path: &ArgPath, solver: &mut Solver| match formula
            .smallest(path, Range::at_least(enough.max(1)), solver)?
        {
            None if enough < 1 => formula.largest(path, Range::new(enough, 0), solver),
            found => Ok(found),
        };
        self.call(
            contributor,
            schedule.fitting(&self.finite_draws(contributor)),
            solver,
            just_enough,
        )
    }

    /// Calls that gain, and stop short of passing the strict `max`.
    fn filling_calls(
        &self,
        contributor: &Contributor<'a>,
        schedule: &Schedule<'a>,
        end: Instant,
        solver: &mut Solver,
    ) -> Answer<Option<RepeatedCall>> {
        let last_gain = self
            .held
            .map_or(1, |held| held.costs(&held.gain).low.max(1));
        let missing = self.missing(schedule);
        let wanted = missing - last_gain;
        if wanted <= 0 {
            return Ok(None);
        }
        let mut draws = self.finite_draws(contributor);
        for draw in &mut draws {
            self.leave_room(draw, schedule.at, end);
        }
        let each = if self.amounts == AmountChoice::Even {
            let most = contributor.costs(&contributor.gain).high.max(1);
            ceiling(missing, ceiling(missing, most))
        } else {
            wanted
        };
        let fixed = contributor.gain.fixed;
        let nearest = |formula: &Formula, path: &ArgPath, solver: &mut Solver| match formula
            .largest(path, Range::new(1 - fixed, each - fixed), solver)?
        {
            None => formula.smallest(path, Range::at_least(each - fixed), solver),
            found => Ok(found),
        };
        let Some(args) = self.call(contributor, schedule.fitting(&draws), solver, nearest)? else {
            return Ok(None);
        };
        let needed = (wanted / contributor.gain.cost(args.view()).max(1)).max(1);
        let times = needed.min(schedule.times_fitting(&draws, &args));
        Ok((times > 0).then_some(RepeatedCall { args, times }))
    }

    /// Takes room from `draw`, if the held last callee needs its counter before that starts afresh.
    fn leave_room(&self, draw: &mut Draw<'a>, now: Instant, end: Instant) {
        let renews =
            draw.counter.window.end(now) < end || !self.target.is_restrained_by(draw.counter);
        if !renews
            && let Some(held) = self.held
            && let Some(own) = held.draw_on(draw.slot)
        {
            draw.room = draw.room.min(own.room.after(held.costs(own).low.max(0)));
        }
    }

    /// Arguments that meet `fitting`, with the amount that `gaining` picks and the others as cheap as the tactic has them.
    fn call(
        &self,
        contributor: &Contributor<'a>,
        fitting: Formula,
        solver: &mut Solver,
        gaining: impl Fn(&Formula, &ArgPath, &mut Solver) -> Answer<Option<i128>>,
    ) -> Answer<Option<JsonBuf>> {
        let mut formula = contributor.formula.and(fitting);
        for Amount { path, .. } in &contributor.amounts {
            let amount = if contributor.gain.path == Some(*path) {
                gaining(&formula, path, solver)?
            } else {
                let positive = formula.smallest(path, Range::at_least(1), solver)?;
                match self.amounts {
                    AmountChoice::Plain => positive,
                    _ => formula
                        .largest(path, Range::at_most(0), solver)?
                        .or(positive),
                }
            };
            let Some(amount) = amount else {
                return Ok(None);
            };
            formula = formula.and(Formula::amount(path, Range::exactly(amount)));
        }
        formula.solve(solver)
    }
}

fn ceiling(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor - 1) / divisor.max(1)
}
