//! One policy against a counter that is not in it: how much can one grant add up in one window?

use super::overrun::{Overrun, overrun};
use super::problem::{Gain, Problem, Target};
use super::prove;
use crate::analysis::answer::Answer;
use crate::analysis::solver::Solver;
use crate::model::{Counter, Policy, Scope, Window};

fn own_counter(window: Window) -> Counter {
    Counter {
        name: String::new(),
        window,
        scope: Scope::Grant,
    }
}

/// Can the gains of calls that `policy` allows add up to more than `max`? The answers are those of `overrun`.
pub fn passing_total(
    policy: &Policy,
    gains: Vec<Gain>,
    window: Window,
    max: i128,
    solver: &mut Solver,
) -> Answer<Overrun> {
    let counter = own_counter(window);
    let mut problem = Problem::measuring(policy, gains, &counter, max);
    let target = Target::of_all(&problem, &counter, max);
    overrun(&mut problem, &target, solver)
}

/// `Ok(Some)` proves that the gains never add up to more. `Ok(None)` says that no limit gives a figure.
pub fn most_total(
    policy: &Policy,
    gains: Vec<Gain>,
    window: Window,
    solver: &mut Solver,
) -> Answer<Option<i128>> {
    let counter = own_counter(window);
    let mut problem = Problem::measuring(policy, gains, &counter, 0);
    let target = Target::of_all(&problem, &counter, 0);
    let contributors = problem.contributors(&target, solver)?;
    let most = prove::most_gain(&mut problem, &target, &contributors, None, solver)?;
    // Costs saturate, so from here on a sum may be too low.
    Ok(Some(most).filter(|most| *most < i64::MAX.into()))
}
