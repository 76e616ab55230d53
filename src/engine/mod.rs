//! The one evaluator. It does no I/O and reads no clock: time comes with the call.

mod counters;
#[cfg(test)]
mod laws;
mod room;
mod runs;
mod screen;

pub use counters::{Count, Leeway};
use counters::{Counters, Usage};
pub use room::{Draw, Room};
pub use runs::{Run, pair_runs};
pub use screen::{Screen, screen};

use crate::model::{
    Call, Cost, Counter, Decision, Denial, Doubt, Expectation, Instant, Outcome, PlacedLimit,
    Policy, Shortfall,
};
use crate::text::json::Json;

/// What an allowed call put on one counter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    pub counter: Counter,
    pub amount: i64,
}

/// One limit's share of the call being decided.
#[derive(Clone, Copy)]
struct Reservation {
    cell: usize,
    before: Usage,
    cost: i64,
    max: i64,
}

impl Reservation {
    /// Whether the call fits only if earlier undecidable calls used less than they might have.
    fn is_in_doubt(&self) -> bool {
        !Room::under(self.max)
            .after(self.before.most)
            .fits(self.cost)
    }
}

/// A policy and its counters. Calls must come in order of time.
#[derive(Clone)]
pub struct Engine<'p> {
    policy: &'p Policy,
    counters: Counters,
    reserved: Vec<Reservation>,
}

impl<'p> Engine<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        Self {
            policy,
            counters: Counters::default(),
            reserved: Vec::new(),
        }
    }

    pub fn counts(&self) -> Vec<Count> {
        self.counters.counts()
    }

    pub fn set_counts(&mut self, counts: Vec<Count>) {
        self.counters = Counters::from_counts(counts);
    }

    pub fn decide(&mut self, call: &Call, outcome: Outcome) -> Decision {
        self.step(screen(self.policy, call.tool, call.args), call, outcome)
    }

    /// Decides a call without counting it, given that each counter may yet move by its `leeway`.
    pub fn preview(&mut self, call: &Call, leeway: impl Fn(&Counter) -> Leeway) -> Decision {
        // Only the cells of this call are copied, since there may be one for each of many grants.
        let mut trial = Self::new(self.policy);
        let tool = self.policy.standing(call.tool).listed;
        for PlacedLimit { limit, slot, .. } in self.policy.limits_for(tool) {
            let counter = &limit.counter;
            let cell = self.counters.cell(slot, counter, call.grant, call.at);
            let used = self.counters.get(cell).moved(leeway(counter));
            let copy = trial.counters.cell(slot, counter, call.grant, call.at);
            trial.counters.set(copy, used);
        }
        trial.decide(call, Outcome::Ok)
    }

    /// Decides `repeat` copies of a call, and tells `report` each decision with the number of calls in a row that got it.
    pub fn play(
        &mut self,
        call: &Call,
        repeat: u64,
        outcome: Outcome,
        report: impl FnMut(Decision, u64),
    ) {
        self.play_screened(
            screen(self.policy, call.tool, call.args),
            call,
            repeat,
            outcome,
            report,
        );
    }

    pub fn play_screened(
        &mut self,
        screen: Screen,
        call: &Call,
        repeat: u64,
        outcome: Outcome,
        mut report: impl FnMut(Decision, u64),
    ) {
        let mut decision = self.step(screen, call, outcome);
        let mut in_a_row = 1;
        let mut left = repeat.saturating_sub(1);
        while left > 0 {
            let alike = if self.left_counters_unchanged() {
                left
            } else if matches!(decision.kind(), Some(Expectation::Allow | Expectation::Ask)) {
                self.fast_forward(left)
            } else {
                0
            };
            in_a_row += alike;
            left -= alike;
            if left > 0 {
                let next = self.step(screen, call, outcome);
                if next != decision {
                    report(decision, in_a_row);
                    decision = next;
                    in_a_row = 0;
                }
                in_a_row += 1;
                left -= 1;
            }
        }
        report(decision, in_a_row);
    }

    /// If the last call changed nothing, each copy of it is decided alike.
    fn left_counters_unchanged(&self) -> bool {
        self.reserved
            .iter()
            .all(|held| self.counters.get(held.cell) == held.before)
    }

    /// What is surely on the counter of `limit`, for the grant and the time of `call`.
    pub fn used(&mut self, limit: PlacedLimit, call: &Call) -> i64 {
        let cell = self
            .counters
            .cell(limit.slot, &limit.limit.counter, call.grant, call.at);
        self.counters.get(cell).least
    }

    /// What `call` puts on the counters if it is allowed.
    pub fn charges(&self, call: &Call) -> Vec<Charge> {
        let tool = self.policy.standing(call.tool).listed;
        let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
        let limits = self.policy.limits_for(tool);
        limits
            .filter_map(|PlacedLimit { limit, .. }| {
                Some(Charge {
                    counter: limit.counter.clone(),
                    amount: limit.cost.of(args)?,
                })
            })
            .collect()
    }

    /// Adds to a counter without a decision: to restore a charge, or to release one. A past window is left alone.
    pub fn adjust(&mut self, counter: &Counter, grant: &str, at: Instant, amount: i64) {
        self.shift(
            counter,
            grant,
            at,
            Usage {
                least: amount,
                most: amount,
            },
        );
    }

    /// As `adjust`, for a charge that may or may not have been made.
    pub fn doubt(&mut self, counter: &Counter, grant: &str, at: Instant, amount: i64) {
        self.shift(
            counter,
            grant,
            at,
            Usage {
                least: amount.min(0),
                most: amount.max(0),
            },
        );
    }

    fn shift(&mut self, counter: &Counter, grant: &str, at: Instant, by: Usage) {
        let Some(slot) = self.policy.slot(counter) else {
            return;
        };
        if self.counters.is_past(slot, counter, at) {
            return;
        }
        let cell = self.counters.cell(slot, counter, grant, at);
        let used = self.counters.get(cell);
        let shifted = Usage {
            least: used.least.saturating_add(by.least),
            most: used.most.saturating_add(by.most),
        };
        self.counters.set(cell, shifted);
    }

    fn step(&mut self, screen: Screen, call: &Call, outcome: Outcome) -> Decision {
        self.reserved.clear();
        let decision = match screen {
            Screen::Denied(rule) => return Decision::Deny(rule.into()),
            Screen::Passed(tool) => self.reserve(tool, call),
            Screen::Asked(rule) => match self.reserve(rule.owner(), call) {
                Decision::Allow => Decision::Deny(Denial {
                    asks: true,
                    ..rule.into()
                }),
                other => other,
            },
            Screen::Unread(tool) => self.reserve_blind(tool, call),
        };
        if outcome == Outcome::RpcError || decision.kind() == Some(Expectation::Deny) {
            self.release();
        }
        decision
    }

    /// Puts the call on each of its counters, in order, up to the first that has no room.
    fn reserve(&mut self, tool: Option<usize>, call: &Call) -> Decision {
        let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
        let mut rival = None;
        for PlacedLimit { rule, limit, slot } in self.policy.limits_for(tool) {
            let Some(cost) = limit.cost.of(args) else {
                return Decision::Deny(Denial {
                    rival,
                    ..rule.into()
                });
            };
            let cell = self
                .counters
                .cell(slot, &limit.counter, call.grant, call.at);
            let before = self.counters.get(cell);
            if !Room::under(limit.max).after(before.least).fits(cost) {
                return Decision::Deny(Denial {
                    rule,
                    shortfall: Some(Shortfall {
                        used: before.least,
                        cost,
                    }),
                    rival,
                    asks: false,
                });
            }
            let held = Reservation {
                cell,
                before,
                cost,
                max: limit.max,
            };
            if held.is_in_doubt() {
                rival.get_or_insert(rule);
            }
            self.counters.set(cell, before.plus(cost));
            self.reserved.push(held);
        }
        let Some(rule) = rival else {
            return Decision::Allow;
        };
        self.widen_for_doubt();
        Decision::Undecidable(Doubt::Quota(rule))
    }

    /// Widens the counters of an undecidable call to cover both of its fates.
    fn widen_for_doubt(&mut self) {
        let sole_doubt = self
            .reserved
            .iter()
            .filter(|held| held.is_in_doubt())
            .count()
            == 1;
        for held in self.reserved.iter().rev() {
            let (before, after) = (held.before, self.counters.get(held.cell));
            let once = self
                .reserved
                .iter()
                .filter(|other| other.cell == held.cell)
                .count()
                == 1;
            // If only this limit can have denied the call, then it was either charged or already full.
            let denied_from = if once && sole_doubt && held.is_in_doubt() {
                held.max.saturating_sub(held.cost).saturating_add(1)
            } else {
                before.least
            };
            let allowed_to = if once {
                after.most.min(held.max)
            } else {
                after.most
            };
            self.counters.set(
                held.cell,
                Usage {
                    least: after.least.min(denied_from),
                    most: before.most.max(allowed_to),
                },
            );
        }
    }

    /// A call without arguments may have used quota or not, and a weighted limit by any amount.
    fn reserve_blind(&mut self, tool: usize, call: &Call) -> Decision {
        let undecidable = Decision::Undecidable(Doubt::Arguments(tool));
        let deny_if = &self.policy.tools[tool].deny_if;
        if deny_if
            .iter()
            .any(|entry| entry.conditions.is_empty() && !entry.asks)
        {
            // Whichever rule denied it, the call was denied and used nothing.
            return undecidable;
        }
        for PlacedLimit { limit, slot, .. } in self.policy.limits_for(Some(tool)) {
            let cell = self
                .counters
                .cell(slot, &limit.counter, call.grant, call.at);
            let before = self.counters.get(cell);
            let (least, most) = match limit.cost {
                Cost::Fixed(cost) => (before.least, before.plus(cost).most),
                Cost::From(_) => (i64::MIN, i64::MAX),
            };
            self.counters.set(
                cell,
                Usage {
                    least,
                    most: before.most.max(most.min(limit.max)),
                },
            );
            self.reserved.push(Reservation {
                cell,
                before,
                cost: 0,
                max: limit.max,
            });
        }
        undecidable
    }

    fn release(&mut self) {
        while let Some(held) = self.reserved.pop() {
            self.counters.set(held.cell, held.before);
        }
    }

    /// Repeats the call that was just allowed for as long as it fits, up to `most` times, without stepping through them.
    fn fast_forward(&mut self, most: u64) -> u64 {
        let mut times = i128::from(most);
        for held in &self.reserved {
            // Two limits may name one counter, and then each call moves it by both costs.
            let on_its_cell = self.reserved.iter().filter(|other| other.cell == held.cell);
            let stride = on_its_cell.map(|other| i128::from(other.cost)).sum();
            let room = Room::under(held.max).after(held.before.plus(held.cost).most);
            times = times.min(room.times(stride));
        }
        for held in &self.reserved {
            let used = self.counters.get(held.cell);
            self.counters
                .set(held.cell, used.plus_wide(times * i128::from(held.cost)));
        }
        times as u64
    }
}
