//! The largest number in quotes that some rules let through.

use crate::analysis::answer::Answer;
use crate::analysis::solver::Solver;
use crate::domain::scalar;
use crate::model::{ArgPath, Comparison, Formula};

/// Above this, an amount is as good as unbounded.
pub const HUGE: i128 = 1 << 53;

/// The argument is a text that a server may read as a number.
pub fn any(path: &ArgPath) -> Answer<Formula> {
    Ok(Formula::any([
        scalar::decimal(path)?,
        scalar::odd_number(path)?,
    ]))
}

/// It is a text in decimal digits that compares so with `bound`.
pub fn compared(path: &ArgPath, comparison: Comparison, bound: i128) -> Answer<Formula> {
    Ok(scalar::decimal(path)?.and(scalar::decimal_compared(path, comparison, bound as f64)?))
}

/// The least whole number that no quoted amount in `calls` is above; `HUGE` if there is none below that.
pub fn ceiling(calls: &Formula, path: &ArgPath, solver: &mut Solver) -> Answer<i128> {
    let quoted = calls.and(any(path)?);
    if !quoted.is_possible(solver)? {
        return Ok(0);
    }
    let mut is_passed = |bound| {
        quoted
            .and(!compared(path, Comparison::Lte, bound)?)
            .is_possible(solver)
    };
    if is_passed(HUGE)? {
        return Ok(HUGE);
    }
    let (mut low, mut high) = (0, 1);
    while is_passed(high)? {
        (low, high) = (high + 1, (high * 16).min(HUGE));
    }
    while low < high {
        let middle = (low + high) / 2;
        if is_passed(middle)? {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(high)
}
