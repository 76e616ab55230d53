//! Strict limits that a lenient one keeps within bounds by the letter of the two policies, as an unchanged limit does.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::quota::problem::{Problem, Target};
use crate::engine::Draw;

/// The strict limits that are left to be proved or overrun.
pub fn targets<'a>(problem: &Problem<'a>) -> Vec<Target<'a>> {
    let mut targets = Vec::new();
    for (slot, users) in &problem.strict_users {
        let mut is_higher_by_slot = HashMap::default();
        let mut by_max = BTreeMap::new();
        for index in users {
            let callee = &problem.callees[*index];
            let Some(strict) = callee.strict_on(*slot) else {
                continue;
            };
            let Some(max) = strict.room.most() else {
                continue;
            };
            let denies_first = |lenient: &Draw| {
                lenient.room <= strict.room
                    && *is_higher_by_slot
                        .entry(lenient.slot)
                        .or_insert_with(|| reads_as_high(problem, lenient, strict, users))
            };
            if callee.lenient.iter().any(denies_first) {
                continue;
            }
            let target = by_max.entry(max).or_insert_with(|| Target {
                rule: strict.rule,
                slot: *slot,
                counter: strict.counter,
                max,
                last_callees: Vec::new(),
            });
            target.last_callees.push(*index);
        }
        targets.extend(by_max.into_values());
    }
    targets
}

/// Whether the lenient counter always reads at least as high as the strict one.
fn reads_as_high(problem: &Problem, lenient: &Draw, strict: &Draw, strict_users: &[usize]) -> bool {
    if lenient.counter.window != strict.counter.window
        || lenient.counter.is_pooled() != strict.counter.is_pooled()
    {
        return false;
    }
    let mut users = strict_users
        .iter()
        .chain(problem.lenient_users(lenient.slot));
    users.all(|index| {
        let callee = &problem.callees[*index];
        match (
            callee.lenient_on(lenient.slot),
            callee.strict_on(strict.slot),
        ) {
            (Some(lenient), Some(strict)) => {
                lenient.path == strict.path && lenient.fixed >= strict.fixed
            }
            // A fixed cost can only raise the lenient counter, and an amount could lower it.
            (Some(lenient), None) => lenient.path.is_none(),
            (None, _) => false,
        }
    })
}
