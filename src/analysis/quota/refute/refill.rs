//! Negative amounts, which give quota back.

use std::collections::BTreeMap;

use super::schedule::Schedule;
use crate::analysis::answer::Answer;
use crate::analysis::quota::problem::{Callee, Problem};
use crate::analysis::range::Range;
use crate::analysis::solver::Solver;
use crate::engine::Draw;
use crate::model::Formula;

/// By slot, how far below zero a lenient counter must start.
pub type Deficits = BTreeMap<usize, i128>;

/// Calls that take each lenient counter down by its deficit, as far as that can be done.
pub fn refill<'a>(
    problem: &mut Problem<'a>,
    deficits: &Deficits,
    solver: &mut Solver,
) -> Answer<Schedule<'a>> {
    let mut schedule = Schedule::default();
    for (slot, deficit) in deficits {
        if *deficit <= 0 {
            continue;
        }
        for index in problem.refillers(*slot, solver)?.iter() {
            let missing = deficit + schedule.used(*slot);
            if missing <= 0 {
                break;
            }
            give_back(
                &mut schedule,
                &problem.callees[*index],
                *slot,
                missing,
                solver,
            )?;
        }
    }
    Ok(schedule)
}

/// Adds calls by `callee` that take `missing` off the counter, in as few as it can.
fn give_back<'a>(
    schedule: &mut Schedule<'a>,
    callee: &Callee<'a>,
    slot: usize,
    missing: i128,
    solver: &mut Solver,
) -> Answer<()> {
    let Some(
        draw @ Draw {
            path: Some(path),
            fixed,
            ..
        },
    ) = callee.lenient_on(slot)
    else {
        return Ok(());
    };
    let formula = callee.formula.and(schedule.fitting(&callee.lenient));
    let amount = match formula.largest(path, Range::at_most(-missing - fixed), solver)? {
        Some(enough) => Some(enough),
        None => formula.smallest(path, Range::at_most(-1 - fixed), solver)?,
    };
    let Some(amount) = amount else {
        return Ok(());
    };
    let exact = formula.and(Formula::amount(path, Range::exactly(amount)));
    if let Some(args) = exact.solve(solver)? {
        let each = (-draw.cost(args.view())).max(1);
        let times =
            ((missing + each - 1) / each).min(schedule.times_fitting(&callee.lenient, &args));
        schedule.push(callee.name, &callee.lenient, &callee.strict, args, times);
    }
    Ok(())
}
