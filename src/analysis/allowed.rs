//! The one question: is there an allowed call such that …?

use super::answer::{Answer, Unknown};
use super::quota::{self, Problem};
use super::rules::reachable;
use super::solver::Solver;
use super::witness::{Step, is_allowed};
use crate::model::{Formula, Policy};

/// Does `policy` ever allow a call to `tool` that meets `such_that`?
///
/// `Ok(Some)` is an allowed sequence that ends in such a call; the evaluator has replayed it. It is one call, unless a
/// negative amount must first make room. `Ok(None)` proves that no allowed sequence ends so. `Err` proves nothing.
pub fn allowed_call(
    policy: &Policy,
    tool: &str,
    such_that: &Formula,
    solver: &mut Solver,
) -> Answer<Option<Vec<Step>>> {
    let Some(reached) = reachable(policy, tool) else {
        return Ok(None);
    };
    let first_call = Formula::first_call(policy, reached.index).and(such_that.clone());
    let steps = match first_call.solve(solver)? {
        Some(args) => Some(vec![Step::new(tool, args)]),
        None => after_refill(
            policy,
            tool,
            &Formula::passing(reached.rules).and(such_that.clone()),
            solver,
        )?,
    };
    if !is_allowed(policy, steps.as_deref().unwrap_or_default()) {
        return Err(Unknown::Limits);
    }
    Ok(steps)
}

/// False proves that no call to `tool` is ever allowed. True proves nothing: the question may have been left open.
pub fn may_be_callable(policy: &Policy, tool: &str, solver: &mut Solver) -> bool {
    !matches!(
        allowed_call(policy, tool, &Formula::always(), solver),
        Ok(None)
    )
}

fn after_refill(
    policy: &Policy,
    tool: &str,
    formula: &Formula,
    solver: &mut Solver,
) -> Answer<Option<Vec<Step>>> {
    let is_limited = policy
        .limits_for(policy.standing(tool).listed)
        .next()
        .is_some();
    // Only a tool with an `increment_from` can take a counter down.
    let weighted: Vec<&str> = policy
        .tools
        .iter()
        .filter(|tool| tool.limits.iter().any(|limit| limit.cost.path().is_some()))
        .map(|tool| tool.name.as_str())
        .collect();
    if !is_limited || weighted.is_empty() {
        return Ok(None);
    }
    quota::sequence_to(
        &mut Problem::new(policy, policy, &weighted),
        tool,
        formula,
        solver,
    )
}
