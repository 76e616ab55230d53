//! What all callers reach together. There may be any number of grants, so a limit for each grant bounds only a single call.

use super::measure::Measure;
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::slice::Slicer;
use crate::analysis::solver::Solver;
use crate::analysis::witness::{Step, push_calls};
use crate::engine::Engine;
use crate::model::{Comparison, Condition, Cost, Entry, Limit, Number, Policy, Test};

impl Measure<'_> {
    /// As `exceeding`, for all grants together. Beside the calls, it gives their total.
    pub fn exceeding_together(
        &self,
        policy: &Policy,
        max: f64,
        solver: &mut Solver,
    ) -> Answer<Option<(Vec<Step>, f64)>> {
        let pooled = as_one_grant(policy);
        let Some(steps) = self.exceeding(&pooled, max, solver)? else {
            return Ok(None);
        };
        let spread = spread_over_grants(policy, &steps).ok_or(Unknown::Length)?;
        Ok(Some((spread, self.total(&steps))))
    }
}

/// A policy that lets one grant make whatever calls `policy` lets all grants make.
fn as_one_grant(policy: &Policy) -> Policy {
    let slicer = Slicer::new(policy);
    // One that no call fits stops every grant.
    let stays = |limit: &Limit| {
        limit.counter.is_pooled() || matches!(limit.cost, Cost::Fixed(cost) if cost > limit.max)
    };
    policy.with(|rules| {
        rules.all_tools.retain(stays);
        for tool in &mut rules.tools {
            for limit in tool.limits.extract_if(.., |limit| !stays(limit)) {
                let Cost::From(path) = limit.cost else {
                    continue;
                };
                let test = match slicer.refillers(&limit.counter) {
                    [] => Test::Compare(
                        Comparison::Lt,
                        Number::new((limit.max as f64 + 1.0).max((limit.max as f64).next_up())),
                    ),
                    _ => Test::Compare(Comparison::Lte, Number::new(f64::MAX)),
                };
                tool.require
                    .push(Entry::new(vec![Condition { path, test }]));
            }
        }
    })
}

/// `steps`, with a new grant whenever one is at its limit. None if that does not get them all through.
fn spread_over_grants(policy: &Policy, steps: &[Step]) -> Option<Vec<Step>> {
    let mut engine = Engine::new(policy);
    let (mut lines, mut grants) = (Vec::new(), 1);
    for step in steps {
        let (mut left, mut is_new) = (step.repeat, false);
        while left > 0 {
            let own = Step {
                grant: format!("grant-{grants}"),
                ..step.clone()
            };
            let allowed = own.play(&mut engine, left).allowed;
            if allowed == 0 && is_new {
                return None;
            }
            push_calls(&mut lines, &own, allowed)?;
            left -= allowed;
            is_new = left > 0;
            grants += usize::from(is_new);
        }
    }
    Some(lines)
}
