//! Deciding live calls, and which of those decisions a replay of the log is sure to repeat.
//!
//! The two can differ. The log has redacted arguments, and a replay gives quota back at once,
//! where the gateway must wait for the server's error. So a second engine follows the log as
//! `policy test` will read it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::charges;
use super::flights::{Flight, Flights};
use crate::engine::{Charge, Engine};
use crate::model::{Call, Decision, Effect, Instant, Outcome, Policy, Window};
use crate::text::json::Json;
use crate::trace::{Expect, Line};

pub struct Gateway<'p> {
    pub policy: &'p Policy,
    live: Engine<'p>,
    replay: Engine<'p>,
    in_flight: Flights,
    /// By a counter's name, the time of the last restored call whose amount is not in the log.
    unweighed: BTreeMap<String, Instant>,
}

pub struct Ruling {
    pub decision: Decision,
    /// What the line may expect, or why it may not.
    pub expect: Result<Expect, &'static str>,
    /// The line's `meta`, from which a later run restores the counters.
    pub meta: Value,
    replayed: Decision,
}

impl Ruling {
    /// The outcome that the call is logged with, before the server has answered.
    pub fn first_outcome(&self) -> Option<Outcome> {
        if self.decision.denial().is_none() {
            Some(Outcome::Pending)
        } else if self.expect.is_err() {
            // A replay may allow this call, and must not use quota that the real one never did.
            Some(Outcome::RpcError)
        } else {
            None
        }
    }
}

impl<'p> Gateway<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        Self {
            policy,
            live: Engine::new(policy),
            replay: Engine::new(policy),
            in_flight: Flights::default(),
            unweighed: BTreeMap::new(),
        }
    }

    /// Counts a line from an earlier run.
    pub fn restore(&mut self, line: &Line) {
        let call = line.call();
        self.replay
            .play(&call, line.repeat(), line.outcome(), |_, _| {});
        let (mut recorded, mut was_denied) = (None, false);
        for member in line.meta().members() {
            match &*member.name() {
                "charges" => recorded = Some(member.value),
                "denied" => was_denied = true,
                _ => {}
            }
        }
        let Some(recorded) = recorded else {
            if line.expect() != Some(Effect::Deny) && call.args.is_some() {
                self.live
                    .play(&call, line.repeat(), line.outcome(), |_, _| {});
            }
            return;
        };
        if line.outcome() == Outcome::RpcError || was_denied {
            return;
        }
        let recount = charges::recount(self.policy, &call, recorded);
        charge(&mut self.live, &recount.charges, &call);
        for counter in recount.unweighed {
            self.unweighed.insert(counter, call.at);
        }
    }

    /// The counters that lack the amount of an earlier call made on the day of `now`.
    pub fn unweighed(&self, now: Instant) -> impl Iterator<Item = &str> {
        self.unweighed
            .iter()
            .filter(move |(_, at)| Window::Day.end(**at) > now)
            .map(|(counter, _)| counter.as_str())
    }

    /// Decides without counting. `written` is the call as the log will have it.
    pub fn decide(&mut self, call: &Call, written: &Call) -> Ruling {
        // With this outcome an engine gives back all that it charged.
        let decision = self.live.decide(call, Outcome::RpcError);
        self.in_flight.expire(call.at);
        let leeway = |counter: &_| self.in_flight.leeway(counter, call.grant, call.at);
        let replayed = self.replay.preview(written, leeway);
        let expect = match (
            Expect::of(self.policy, decision),
            Expect::of(self.policy, replayed),
        ) {
            (Some(live), Some(replay)) if live == replay => Ok(live),
            (Some(Expect::Deny(_)), Some(Expect::Deny(_))) => Ok(Expect::Deny(None)),
            (_, None) => Err("its decision turned on a call that was still in flight"),
            _ if (call.tool != written.tool
                || call.args.map(Json::raw) != written.args.map(Json::raw))
                && self.live.decide(written, Outcome::RpcError) != decision =>
            {
                Err("redaction would change its decision")
            }
            _ => Err("an earlier redaction or policy would change its decision in a replay"),
        };
        let meta = if let Some(denial) = decision.denial() {
            let rule = self.policy.list_pointer(denial.rule);
            json!({ "charges": [], "denied": rule.as_str() })
        } else {
            json!({ "charges": charges::write(self.policy, call) })
        };
        Ruling {
            decision,
            expect,
            meta,
            replayed,
        }
    }

    /// Counts an allowed call once it is in the log.
    pub fn count(&mut self, number: u64, call: &Call, written: &Call, ruling: &Ruling) {
        let live = self.live.charges(call);
        charge(&mut self.live, &live, call);
        let mut replay = Vec::new();
        match ruling.replayed {
            Decision::Allow => {
                replay = self.replay.charges(written);
                charge(&mut self.replay, &replay, call);
            }
            Decision::Undecidable(_) => {
                for Charge { counter, amount } in self.replay.charges(written) {
                    self.replay.doubt(&counter, call.grant, call.at, amount);
                }
            }
            Decision::Deny(_) => {}
        }
        if !live.is_empty() {
            let flight = Flight {
                grant: call.grant.to_owned(),
                at: call.at,
                live,
                replay,
            };
            self.in_flight.insert(number, flight);
        }
    }

    /// Gives a call's quota back if the server answered it with a JSON-RPC error.
    pub fn settle(&mut self, number: u64, outcome: Outcome) {
        let Some(flight) = self.in_flight.remove(number) else {
            return;
        };
        if outcome != Outcome::RpcError {
            return;
        }
        let refund = |engine: &mut Engine, charges: &[Charge]| {
            for Charge { counter, amount } in charges {
                engine.adjust(counter, &flight.grant, flight.at, amount.saturating_neg());
            }
        };
        refund(&mut self.live, &flight.live);
        refund(&mut self.replay, &flight.replay);
    }
}

fn charge(engine: &mut Engine, charges: &[Charge], call: &Call) {
    for Charge { counter, amount } in charges {
        engine.adjust(counter, call.grant, call.at, *amount);
    }
}
