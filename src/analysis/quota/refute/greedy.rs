//! Trying tactic after tactic, until one overruns a strict counter.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::refill::refill;
use super::schedule::Schedule;
use super::tactic::{AmountChoice, Attempt, Tactic};
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::quota::problem::{Contributor, Problem, Target};
use crate::analysis::solver::Solver;
use crate::analysis::witness::{MOST_STEPS, Step};
use crate::model::Call;

pub enum Search {
    Found(Vec<Step>),
    /// There may still be a witness.
    GaveUp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    LastCalleesFirst,
    /// A tool with a low `max` on a shared counter must come before the others fill it.
    TightestFirst,
    /// A tool that takes little of what the others need.
    ThriftiestFirst,
    Rotating,
}

/// Where the negative amounts go, so that the strict counter does not see them.
#[derive(Clone, Copy)]
enum Hiding {
    Nowhere,
    EarlierWindow,
    OtherGrant,
}

pub fn greedy<'a>(
    problem: &mut Problem<'a>,
    target: &Target<'a>,
    contributors: &[Contributor<'a>],
    last_callees: &[&Contributor<'a>],
    solver: &mut Solver,
) -> Answer<Search> {
    let mut refillable = HashSet::default();
    for draw in contributors
        .iter()
        .flat_map(|contributor| &contributor.draws)
    {
        if !problem.refillers(draw.slot, solver)?.is_empty() {
            refillable.insert(draw.slot);
        }
    }
    let tactics = tactics(target, contributors, last_callees);
    for tactic in &tactics {
        if let Search::Found(witness) = attempt(problem, tactic, Schedule::default(), solver)? {
            return Ok(Search::Found(witness));
        }
    }
    if refillable.is_empty() {
        return Ok(Search::GaveUp);
    }
    for tactic in &tactics {
        let unchecked = Tactic {
            endless: refillable.clone(),
            ..tactic.clone()
        };
        let trial = unchecked.run(Schedule::default(), solver)?;
        if !trial.overruns {
            continue;
        }
        for hiding in [Hiding::Nowhere, Hiding::EarlierWindow, Hiding::OtherGrant] {
            let mut schedule = refill(problem, &trial.deficits, solver)?;
            match hiding {
                Hiding::Nowhere => {}
                Hiding::EarlierWindow => schedule.next_window(target.counter.window),
                Hiding::OtherGrant => schedule.next_grant(),
            }
            if let Search::Found(witness) = attempt(problem, tactic, schedule, solver)? {
                return Ok(Search::Found(witness));
            }
        }
    }
    Ok(Search::GaveUp)
}

/// Follows `tactic` on from `start`, and has the evaluator check the result.
fn attempt<'a>(
    problem: &Problem<'a>,
    tactic: &Tactic<'_, 'a>,
    start: Schedule<'a>,
    solver: &mut Solver,
) -> Answer<Search> {
    let Attempt {
        schedule, overruns, ..
    } = tactic.run(start, solver)?;
    let calls = schedule
        .steps
        .iter()
        .map(|step| step.repeat)
        .fold(0, u64::saturating_add);
    let is_too_long =
        schedule.steps.len() >= MOST_STEPS || calls / Call::MAX_REPEAT >= MOST_STEPS as u64;
    if overruns && problem.is_witness(&schedule.steps) {
        Ok(Search::Found(schedule.steps))
    } else if is_too_long {
        Err(Unknown::Length)
    } else {
        Ok(Search::GaveUp)
    }
}

/// The tactics that differ for these contributors, the one with the plainest witness first.
fn tactics<'p, 'a>(
    target: &'p Target<'a>,
    contributors: &'p [Contributor<'a>],
    last_callees: &[&'p Contributor<'a>],
) -> Vec<Tactic<'p, 'a>> {
    let mut ways = vec![AmountChoice::Plain];
    if contributors
        .iter()
        .any(|contributor| !contributor.amounts.is_empty())
    {
        ways.extend([AmountChoice::Free, AmountChoice::Even]);
    }
    let mut orders = vec![Order::LastCalleesFirst];
    let mut holds = vec![None];
    if contributors.len() > 1 {
        orders.extend([
            Order::TightestFirst,
            Order::ThriftiestFirst,
            Order::Rotating,
        ]);
        holds.extend(last_callees.iter().take(3).copied().map(Some));
    }
    let mut tactics = Vec::new();
    for amounts in ways {
        for order in &orders {
            let arranged = arrange(contributors, target, *order);
            tactics.extend(holds.iter().map(|held| Tactic {
                target,
                order: arranged.clone(),
                rotating: *order == Order::Rotating,
                amounts,
                held: *held,
                endless: HashSet::default(),
            }));
        }
    }
    tactics
}

fn arrange<'p, 'a>(
    contributors: &'p [Contributor<'a>],
    target: &Target,
    order: Order,
) -> Vec<&'p Contributor<'a>> {
    let mut users = HashMap::<usize, usize>::default();
    for draw in contributors
        .iter()
        .flat_map(|contributor| &contributor.draws)
    {
        *users.entry(draw.slot).or_default() += 1;
    }
    let shared = |contributor: &'p Contributor<'a>| {
        contributor
            .draws
            .iter()
            .filter(|draw| users[&draw.slot] > 1)
            .collect::<Vec<_>>()
    };
    let mut arranged: Vec<&Contributor> = contributors.iter().collect();
    match order {
        Order::LastCalleesFirst | Order::Rotating => arranged.sort_by_key(|contributor| {
            (
                contributor.gain.room != target.room(),
                !contributor.draws.is_empty(),
            )
        }),
        Order::TightestFirst => arranged.sort_by_cached_key(|contributor| {
            let mut rooms: Vec<_> = shared(contributor)
                .iter()
                .map(|draw| (Reverse(users[&draw.slot]), draw.slot, draw.room))
                .collect();
            rooms.sort_unstable();
            rooms
        }),
        Order::ThriftiestFirst => arranged.sort_by_cached_key(|contributor| {
            let taken = shared(contributor)
                .iter()
                .map(|draw| contributor.costs(draw).low.max(0))
                .sum::<i128>();
            // Quota in a short window is lost if it is not used now.
            let soonest = contributor
                .draws
                .iter()
                .filter(|draw| users[&draw.slot] == 1)
                .map(|draw| draw.counter.window)
                .max();
            (
                taken.saturating_mul(1000) / contributor.costs(&contributor.gain).high.max(1),
                soonest,
            )
        }),
    }
    arranged
}
