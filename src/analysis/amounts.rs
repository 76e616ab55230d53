//! The least and the most that an argument can cost.

use super::answer::Answer;
use super::range::Range;
use super::solver::Solver;
use crate::model::{ArgPath, Cost, Formula};

impl Formula {
    /// `Ok(Some)` is exactly the least cost in `range` that the number at `path` has in any arguments that meet the formula.
    /// `Ok(None)` proves that none has a cost in `range`. A cost is a number with its fraction cut.
    pub fn smallest(
        &self,
        path: &ArgPath,
        range: Range,
        solver: &mut Solver,
    ) -> Answer<Option<i128>> {
        let negated = |from: i128, to: i128| {
            let cost = self.some_cost(path, Range::new(-to, -from), solver)?;
            Ok(cost.map(|cost| -cost))
        };
        Ok(highest(-range.high, -range.low, negated)?.map(|cost| -cost))
    }

    /// As `smallest`, for the greatest cost.
    pub fn largest(
        &self,
        path: &ArgPath,
        range: Range,
        solver: &mut Solver,
    ) -> Answer<Option<i128>> {
        highest(range.low, range.high, |from, to| {
            self.some_cost(path, Range::new(from, to), solver)
        })
    }

    fn some_cost(&self, path: &ArgPath, range: Range, solver: &mut Solver) -> Answer<Option<i128>> {
        let Some(args) = self.and(Self::amount(path, range)).solve(solver)? else {
            return Ok(None);
        };
        Ok(Cost::From(path.clone()).of(args.view()).map(i128::from))
    }
}

/// The highest number from `low` to `high` that `find` can give, by bisection. `find` gives any one within its bounds.
fn highest(
    low: i128,
    mut high: i128,
    mut find: impl FnMut(i128, i128) -> Answer<Option<i128>>,
) -> Answer<Option<i128>> {
    if low > high {
        return Ok(None);
    }
    if let Some(top) = find(high, high)? {
        return Ok(Some(top));
    }
    let Some(mut best) = find(low, high)? else {
        return Ok(None);
    };
    // The first find is often the answer, so ask for anything beyond it before halving.
    let mut probe = best + 1;
    while best < high {
        match find(probe, high)? {
            Some(found) => best = found,
            None => high = probe - 1,
        }
        probe = best + (high - best + 1) / 2;
    }
    Ok(Some(best))
}
