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
use crate::model::{Call, Decision, Expectation, Instant, Outcome, Policy, Window};
use crate::text::json::Json;
use crate::trace::{Expect, Line};

#[derive(Clone)]
pub struct Gateway<'p> {
    pub policy: &'p Policy,
    pub live: Engine<'p>,
    pub replay: Engine<'p>,
    in_flight: Flights,
    /// By a counter's name, the time of the last restored call whose amount is not in the log.
    unweighed: BTreeMap<String, Instant>,
}

pub struct Ruling {
    pub decision: Decision,
    /// It is allowed, or a person will be asked.
    pub runs: bool,
    /// What the line may expect, or why it may not.
    pub expect: Result<Expect, &'static str>,
    /// The line's `meta`, from which a later run restores the counters.
    pub meta: Value,
    replayed: Decision,
}

impl Ruling {
    /// What the agent is told, if the call does not run.
    pub fn refusal(&self, policy: &Policy) -> Option<String> {
        let denial = self.decision.denial().filter(|_| !self.runs)?;
        let why = if denial.asks {
            " No person can be asked here, so it is denied."
        } else {
            ""
        };
        Some(format!("{}{why}", policy.message(denial)))
    }

    /// A replay may let this call through, and must not use quota that the real one never did.
    pub(super) fn outcome_if_stopped(&self) -> Option<Outcome> {
        (!matches!(self.expect, Ok(Expect::Deny(_)))).then_some(Outcome::RpcError)
    }

    pub(super) fn uses_quota(&self) -> bool {
        !self.meta["charges"][0].is_null()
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

    pub fn forget_lines(&mut self) {
        self.replay = Engine::new(self.policy);
        self.in_flight = Flights::default();
    }

    /// Whether no call can get its quota back.
    pub fn is_settled(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Counts a line of another process, on the live counters too if it `is_new` to them. Says whether it is now in flight as `number`.
    pub fn restore(&mut self, line: &Line, is_new: bool, number: Option<u64>) -> bool {
        let call = line.call();
        let (mut recorded, mut was_denied) = (None, false);
        for member in line.meta().members() {
            match &*member.name() {
                "charges" => recorded = Some(member.value),
                "denied" => was_denied = true,
                _ => {}
            }
        }
        // Only a tool with a limit is worth deciding again.
        let is_limited = self
            .policy
            .limits_for(self.policy.standing(call.tool).listed)
            .next()
            .is_some();
        let mut replayed = None;
        if is_limited {
            self.replay
                .play(&call, line.repeat(), line.outcome(), |decision, _| {
                    replayed = decision.kind()
                });
        }
        let Some(recorded) = recorded.filter(|_| is_new) else {
            if is_new
                && is_limited
                && line.expect() != Some(Expectation::Deny)
                && call.args.is_some()
            {
                self.live
                    .play(&call, line.repeat(), line.outcome(), |_, _| {});
            }
            return false;
        };
        if line.outcome() == Outcome::RpcError || was_denied {
            return false;
        }
        let recount = charges::recount(self.policy, &call, recorded);
        charge(&mut self.live, &recount.charges, &call);
        for counter in recount.unweighed {
            self.unweighed.insert(counter, call.at);
        }
        let is_charged =
            number.is_some() && matches!(replayed, Some(Expectation::Allow | Expectation::Ask));
        let replay = if is_charged {
            self.replay.charges(&call)
        } else {
            Vec::new()
        };
        self.take_off(number, &call, recount.charges, replay)
    }

    fn take_off(
        &mut self,
        number: Option<u64>,
        call: &Call,
        live: Vec<Charge>,
        replay: Vec<Charge>,
    ) -> bool {
        let Some(number) = number.filter(|_| !live.is_empty()) else {
            return false;
        };
        let flight = Flight {
            grant: call.grant.to_owned(),
            at: call.at,
            live,
            replay,
        };
        self.in_flight.insert(number, flight);
        true
    }

    /// The counters that lack the amount of an earlier call made on the day of `now`.
    pub fn unweighed(&self, now: Instant) -> impl Iterator<Item = &str> {
        self.unweighed
            .iter()
            .filter(move |(_, at)| Window::Day.end(**at) > now)
            .map(|(counter, _)| counter.as_str())
    }

    /// Decides without counting. `written` is the call as the log will have it.
    pub fn decide(&mut self, call: &Call, written: &Call, can_ask: bool) -> Ruling {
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
        let stop = decision.denial().filter(|denial| !(denial.asks && can_ask));
        let meta = if let Some(denial) = stop {
            let rule = self.policy.list_pointer(denial.rule);
            json!({ "charges": [], "denied": rule.as_str() })
        } else {
            json!({ "charges": charges::write(self.policy, call) })
        };
        Ruling {
            decision,
            runs: stop.is_none(),
            expect,
            meta,
            replayed,
        }
    }

    /// Counts a call that runs. With a `number`, it is in flight until that is settled.
    pub fn count(&mut self, number: Option<u64>, call: &Call, written: &Call, ruling: &Ruling) {
        let live = self.live.charges(call);
        charge(&mut self.live, &live, call);
        let mut replay = Vec::new();
        match ruling.replayed.kind() {
            Some(Expectation::Allow | Expectation::Ask) => {
                replay = self.replay.charges(written);
                charge(&mut self.replay, &replay, call);
            }
            None => {
                for Charge { counter, amount } in self.replay.charges(written) {
                    self.replay.doubt(&counter, call.grant, call.at, amount);
                }
            }
            Some(Expectation::Deny) => {}
        }
        self.take_off(number, call, live, replay);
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
