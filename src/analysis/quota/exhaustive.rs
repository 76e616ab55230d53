//! Trying every sequence within one strict window, for limits small enough to allow it.

use std::collections::{BTreeMap, VecDeque};

use super::problem::{Amount, Contributor, Problem, Target};
use super::refute::Schedule;
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::range::Range;
use crate::analysis::solver::Solver;
use crate::analysis::witness::Step;
use crate::engine::Room;
use crate::model::{Formula, Instant, Window};
use crate::text::json::JsonBuf;

/// The most amounts of one argument that are tried one by one.
const MOST_AMOUNTS: usize = 64;

pub enum Exhaustive {
    Found(Vec<Step>),
    /// A proof that there is no witness.
    TriedAll,
    /// There were too many amounts, or negative ones.
    TriedSome,
}

/// One call with its arguments settled.
struct Move<'p, 'a> {
    contributor: &'p Contributor<'a>,
    args: JsonBuf,
    charges: Vec<Charge>,
    gain: i128,
    may_come_last: bool,
}

/// What a move puts on one tracked counter.
struct Charge {
    /// The counter's place in a state.
    place: usize,
    cost: i128,
    room: Room,
}

/// A move made at a time, after an earlier one.
#[derive(Clone, Copy)]
struct Node {
    parent: Option<usize>,
    made: usize,
    at: Instant,
}

/// The highest gain that goes with one state of the lenient counters, and the node that reached it.
#[derive(Clone, Copy)]
struct Best {
    gain: i128,
    node: Option<usize>,
}

type States = BTreeMap<Vec<i128>, Best>;

pub fn search<'a>(
    problem: &mut Problem<'a>,
    target: &Target<'a>,
    contributors: &[Contributor<'a>],
    last_callees: &[&Contributor<'a>],
    solver: &mut Solver,
) -> Answer<Exhaustive> {
    let mut tracked = BTreeMap::<usize, Window>::new();
    let mut is_complete = true;
    for draw in contributors
        .iter()
        .flat_map(|contributor| &contributor.draws)
    {
        is_complete &= problem.refillers(draw.slot, solver)?.is_empty();
        if target.is_restrained_by(draw.counter) && draw.room != Room::Unlimited {
            tracked.insert(draw.slot, draw.counter.window);
        }
    }
    let slots: Vec<usize> = tracked.keys().copied().collect();
    let mut moves = Vec::new();
    for contributor in contributors {
        let may_come_last = last_callees
            .iter()
            .any(|last_callee| last_callee.index == contributor.index);
        let candidates = candidates(contributor, target, solver)?;
        is_complete &= candidates.is_complete;
        for args in candidates.args {
            let charges = contributor.draws.iter().filter_map(|draw| {
                Some(Charge {
                    place: slots.binary_search(&draw.slot).ok()?,
                    cost: draw.cost(args.view()),
                    room: draw.room,
                })
            });
            moves.push(Move {
                contributor,
                charges: charges.collect(),
                gain: contributor.gain.cost(args.view()),
                may_come_last,
                args,
            });
        }
    }
    let windows: Vec<Window> = tracked.into_values().collect();
    let path = match explore(target, &moves, &windows, solver) {
        Ok(Some(path)) => path,
        Ok(None) if is_complete => return Ok(Exhaustive::TriedAll),
        Ok(None) | Err(_) => return Ok(Exhaustive::TriedSome),
    };
    let mut schedule = Schedule::default();
    for node in path {
        let Move {
            contributor, args, ..
        } = &moves[node.made];
        while schedule.at < node.at {
            schedule.next_window(Window::Minute);
        }
        if target.counter.is_pooled() && schedule.times_fitting(&contributor.draws, args) == 0 {
            schedule.next_grant();
        }
        schedule.push(contributor.name, &contributor.draws, &[], args.clone(), 1);
    }
    if !problem.is_witness(&schedule.steps) {
        return Err(Unknown::Limits);
    }
    Ok(Exhaustive::Found(schedule.steps))
}

/// Arguments for each combination of amounts, or for some where there are too many.
struct Candidates {
    args: Vec<JsonBuf>,
    is_complete: bool,
}

fn candidates(
    contributor: &Contributor,
    target: &Target,
    solver: &mut Solver,
) -> Answer<Candidates> {
    let mut is_complete = true;
    let mut formulas = vec![contributor.formula.clone()];
    for Amount { path, range } in &contributor.amounts {
        let mut narrowed = Vec::new();
        for formula in &formulas {
            // Below this an amount only refills, and the search is not complete then anyway.
            let mut floor = range.low.max(-target.max.min(4) - 1);
            is_complete &= floor == range.low;
            let mut amounts = Vec::new();
            while let Some(amount) = formula.smallest(path, Range::at_least(floor), solver)? {
                if amounts.len() == MOST_AMOUNTS {
                    is_complete = false;
                    amounts.truncate(MOST_AMOUNTS / 4);
                    amounts.push(range.high.min(target.max + 1));
                    break;
                }
                amounts.push(amount);
                floor = amount + 1;
            }
            for amount in amounts {
                narrowed.push(formula.and(Formula::amount(path, Range::exactly(amount))));
            }
        }
        formulas = narrowed;
    }
    let mut args = Vec::new();
    for formula in formulas {
        args.extend(formula.solve(solver)?);
    }
    Ok(Candidates { args, is_complete })
}

/// A sequence of these moves that ends by overrunning the target. `windows` are those of the tracked counters.
fn explore(
    target: &Target,
    moves: &[Move],
    windows: &[Window],
    solver: &mut Solver,
) -> Answer<Option<Vec<Node>>> {
    // More gain than any last callee needs is worth no more, which keeps the states finite.
    let last_moves = moves.iter().filter(|made| made.may_come_last);
    let enough = target.max + 1 - last_moves.map(|made| made.gain).min().unwrap_or(0);
    // So does a floor, which only refills reach.
    let floor = -2 * target.max - 8;
    let mut nodes = Vec::<Node>::new();
    let mut states = States::from([(
        vec![0; windows.len()],
        Best {
            gain: 0,
            node: None,
        },
    )]);
    let tick = windows.iter().copied().min().unwrap_or(Window::Day);
    let mut at = Instant(0);
    while at.0 < target.counter.window.millis() {
        let mut queue: VecDeque<Vec<i128>> = states.keys().cloned().collect();
        while let Some(used) = queue.pop_front() {
            let before = states[&used];
            for (index, made) in moves.iter().enumerate() {
                solver.spend(2 + windows.len())?;
                let Some(next) = made.applied_to(&used) else {
                    continue;
                };
                let node = Node {
                    parent: before.node,
                    made: index,
                    at,
                };
                if made.may_come_last && !target.room().after(before.gain).fits(made.gain) {
                    return Ok(Some(path_to(node, &nodes)));
                }
                let gain = (before.gain + made.gain).min(enough);
                let is_better = states.get(&next).is_none_or(|best| gain > best.gain);
                if is_better && next.iter().all(|used| *used >= floor) {
                    solver.spend(8)?;
                    states.insert(
                        next.clone(),
                        Best {
                            gain,
                            node: Some(nodes.len()),
                        },
                    );
                    nodes.push(node);
                    queue.push_back(next);
                }
            }
        }
        let now = tick.end(at);
        states = with_windows_ended(states, windows, at, now);
        at = now;
    }
    Ok(None)
}

impl Move<'_, '_> {
    /// The counts after this move, if it fits.
    fn applied_to(&self, used: &[i128]) -> Option<Vec<i128>> {
        let fits = |charge: &Charge| charge.room.after(used[charge.place]).fits(charge.cost);
        if !self.charges.iter().all(fits) {
            return None;
        }
        let mut next = used.to_vec();
        for charge in &self.charges {
            next[charge.place] += charge.cost;
        }
        Some(next)
    }
}

fn path_to(last: Node, nodes: &[Node]) -> Vec<Node> {
    let parent = |node: &Node| node.parent.map(|parent| nodes[parent]);
    let mut path: Vec<Node> = std::iter::successors(Some(last), parent).collect();
    path.reverse();
    path
}

/// The states at `now`, when each counter whose window ends then is empty again.
fn with_windows_ended(states: States, windows: &[Window], before: Instant, now: Instant) -> States {
    let mut merged = States::new();
    for (mut counts, reached) in states {
        for (used, window) in counts.iter_mut().zip(windows) {
            if window.end(before) == now {
                *used = 0;
            }
        }
        let best = merged.entry(counts).or_insert(reached);
        if reached.gain > best.gain {
            *best = reached;
        }
    }
    merged
}
