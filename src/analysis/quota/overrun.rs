//! Taking one strict limit through the provers and the searches in turn.

use super::exhaustive::{self, Exhaustive};
use super::problem::{Contributor, Problem, Target};
use super::prove::most_gain;
use super::refute::{self, Schedule, Search};
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::solver::Solver;
use crate::analysis::witness::Step;
use crate::engine::Draw;
use crate::model::Formula;

pub enum Overrun {
    /// Calls that do it. The evaluator has replayed them.
    Shown(Vec<Step>),
    /// It is proved that no sequence does.
    Impossible,
}

/// `Ok(true)` proves that the target is never overrun, by a bound alone. `Ok(false)` proves nothing.
pub fn is_bounded(problem: &mut Problem, target: &Target, solver: &mut Solver) -> Answer<bool> {
    let contributors = problem.contributors(target, solver)?;
    Ok(target
        .room()
        .fits(most_gain(problem, target, &contributors, None, solver)?))
}

/// Can a sequence that the lenient policy allows overrun `target`? `Err` proves nothing.
pub fn overrun<'a>(
    problem: &mut Problem<'a>,
    target: &Target<'a>,
    solver: &mut Solver,
) -> Answer<Overrun> {
    let contributors = problem.contributors(target, solver)?;
    let mut last_callees: Vec<&Contributor> = contributors
        .iter()
        .filter(|contributor| target.may_come_last(contributor))
        .collect();
    if last_callees.is_empty()
        || target
            .room()
            .fits(most_gain(problem, target, &contributors, None, solver)?)
    {
        return Ok(Overrun::Impossible);
    }
    // Bounding each last callee is quadratic, so among many a witness is looked for first.
    const FEW: usize = 32;
    if last_callees.len() > FEW
        && let Search::Found(witness) =
            refute::greedy(problem, target, &contributors, &last_callees, solver)?
    {
        return Ok(Overrun::Shown(witness));
    }
    for at in (0..last_callees.len()).rev() {
        if target.room().fits(most_gain(
            problem,
            target,
            &contributors,
            Some(last_callees[at]),
            solver,
        )?) {
            last_callees.remove(at);
        }
    }
    if last_callees.is_empty() {
        return Ok(Overrun::Impossible);
    }
    if let Search::Found(witness) =
        refute::greedy(problem, target, &contributors, &last_callees, solver)?
    {
        return Ok(Overrun::Shown(witness));
    }
    match exhaustive::search(problem, target, &contributors, &last_callees, solver)? {
        Exhaustive::Found(witness) => Ok(Overrun::Shown(witness)),
        Exhaustive::TriedAll => Ok(Overrun::Impossible),
        Exhaustive::TriedSome => Err(Unknown::Limits),
    }
}

/// Calls that end in one to `name` which meets `formula` and fits the lenient limits. They are a plan, and must be replayed.
///
/// `Ok(None)` proves that no such call ever fits.
pub fn sequence_to(
    problem: &mut Problem,
    name: &str,
    formula: &Formula,
    solver: &mut Solver,
) -> Answer<Option<Vec<Step>>> {
    let draws = Draw::all(problem.lenient, problem.lenient.standing(name).listed);
    if let Some(args) = formula.and(Formula::fitting(&draws, |_| 0)).solve(solver)? {
        return Ok(Some(vec![Step::new(name, args)]));
    }
    // Too costly for an empty counter, a call still fits one that a negative amount has taken below zero.
    let unrefillable = problem.unrefillable(&draws, solver)?;
    if unrefillable.len() == draws.len() {
        return Ok(None);
    }
    let Some(args) = formula
        .and(Formula::fitting(&unrefillable, |_| 0))
        .solve(solver)?
    else {
        return Ok(None);
    };
    let deficits = draws
        .iter()
        .map(|draw| (draw.slot, draw.room.excess(draw.cost(args.view()))))
        .collect();
    let Schedule { mut steps, .. } = refute::refill(problem, &deficits, solver)?;
    steps.push(Step::new(name, args));
    Ok(Some(steps))
}
