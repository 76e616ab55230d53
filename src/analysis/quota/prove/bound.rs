//! An upper bound on what the lenient policy lets a strict counter reach in one of its windows.
//!
//! Each lenient counter caps the calls of some tools. Any set of caps that covers every tool bounds the total.

use std::collections::{BTreeMap, BTreeSet};

use super::cover::{self, Cap, Ratio, Share};
use crate::analysis::answer::Answer;
use crate::analysis::quota::problem::{Contributor, Problem, Target};
use crate::analysis::solver::Solver;
use crate::engine::{Draw, Room};

/// A contributor's draw on one lenient counter.
struct User<'p, 'a> {
    contributor: &'p Contributor<'a>,
    draw: &'p Draw<'a>,
}

/// No allowed sequence takes the target's counter above this. With a `last_callee`, none that ends in a call to it does.
pub fn most_gain<'a>(
    problem: &mut Problem<'a>,
    target: &Target,
    contributors: &[Contributor<'a>],
    last_callee: Option<&Contributor>,
    solver: &mut Solver,
) -> Answer<i128> {
    let mut users_by_slot = BTreeMap::<usize, Vec<User>>::new();
    let mut caps = Vec::new();
    for contributor in contributors {
        solver.spend(4 * contributor.draws.len())?;
        if contributor.costs(&contributor.gain).high <= 0 {
            caps.push(Cap::nothing(contributor.index));
        }
        for draw in &contributor.draws {
            if target.is_restrained_by(draw.counter) {
                users_by_slot
                    .entry(draw.slot)
                    .or_default()
                    .push(User { contributor, draw });
            }
        }
    }
    for (slot, users) in users_by_slot {
        let counter = users[0].draw.counter;
        let refillers = problem.refillers(slot, solver)?;
        let groups = if refillers.is_empty() {
            sharers_by_room(&users, solver)?
        } else if counter.window <= target.counter.window
            && counter.is_pooled() == target.counter.is_pooled()
        {
            Vec::from_iter(refilled_sharers(problem, slot, &users, &refillers))
        } else {
            // A refill does no harm only where the strict counter sees it too.
            Vec::new()
        };
        let windows = counter.window.count_in(target.counter.window);
        let final_draw = last_callee.and_then(|last_callee| last_callee.draw_on(slot));
        let final_max = final_draw.and_then(|draw| draw.room.most());
        for Sharers { shares, room } in groups {
            if let Some(max) = room.most() {
                caps.push(Cap {
                    shares,
                    windows,
                    max,
                    final_max: final_max.map_or(max, |own| own.min(max)),
                });
            }
        }
    }
    let indexes = contributors
        .iter()
        .map(|contributor| contributor.index)
        .collect();
    cover::cheapest(indexes, caps, solver)
}

/// Tools whose calls in one window fit `room` together.
struct Sharers {
    shares: Vec<Share>,
    room: Room,
}

/// Of the tools with at most some room, the one that is called last sees all of their calls on the counter.
fn sharers_by_room(users: &[User], solver: &mut Solver) -> Answer<Vec<Sharers>> {
    let rooms: BTreeSet<Room> = users.iter().map(|user| user.draw.room).collect();
    let mut groups = Vec::new();
    for room in rooms {
        solver.spend(4 * users.len())?;
        let within = users.iter().filter(|user| user.draw.room <= room);
        let shares = within.filter_map(User::share).collect();
        groups.push(Sharers { shares, room });
    }
    Ok(groups)
}

/// None unless every refill takes the strict counter down as far as the lenient one.
fn refilled_sharers(
    problem: &Problem,
    slot: usize,
    users: &[User],
    refillers: &[usize],
) -> Option<Sharers> {
    let shares: Vec<Share> = users
        .iter()
        .filter_map(|user| user.signed_share(refillers.contains(&user.contributor.index)))
        .collect();
    if shares.iter().filter(|share| share.signed).count() != refillers.len() {
        return None;
    }
    let callees = problem
        .lenient_users(slot)
        .iter()
        .map(|index| &problem.callees[*index]);
    let room = callees
        .filter_map(|callee| Some(callee.lenient_on(slot)?.room))
        .max()?;
    Some(Sharers { shares, room })
}

impl User<'_, '_> {
    /// Whether each call gains no more than it costs, by the letter.
    fn pays_for_its_gain(&self) -> bool {
        self.contributor.gain.path == self.draw.path
            && self.contributor.gain.fixed <= self.draw.fixed
    }

    fn share_at(&self, ratio: Ratio, signed: bool) -> Share {
        Share {
            contributor: self.contributor.index,
            ratio,
            cost: self.contributor.costs(self.draw),
            gain: self.contributor.costs(&self.contributor.gain),
            signed,
        }
    }

    /// None if the tool can gain without paying.
    fn share(&self) -> Option<Share> {
        let cost = self.contributor.costs(self.draw);
        let gain = self.contributor.costs(&self.contributor.gain);
        let mut ratios = Vec::new();
        if cost.low > 0 {
            // Where both read one amount, the ratio is worst at the least amount, or tends to one.
            let same_amount =
                self.draw.path.is_some() && self.contributor.gain.path == self.draw.path;
            let most_gain = if same_amount {
                gain.low.max(cost.low)
            } else {
                gain.high
            };
            ratios.push(Ratio::new(most_gain, cost.low));
        }
        if self.pays_for_its_gain() {
            ratios.push(Ratio::ONE);
        }
        Some(self.share_at(ratios.into_iter().reduce(Ratio::min)?, false))
    }

    fn signed_share(&self, refills: bool) -> Option<Share> {
        let share = self.share_at(Ratio::ONE, refills);
        let pays = self.pays_for_its_gain() || (!refills && share.gain.high <= share.cost.low);
        pays.then_some(share)
    }
}
