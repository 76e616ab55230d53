//! The calls that the server may yet answer with an error, and how much quota they could give back.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::engine::{Charge, Leeway};
use crate::model::{Counter, Instant, Window};

#[derive(Clone)]
pub struct Flight {
    pub grant: String,
    pub at: Instant,
    pub live: Vec<Charge>,
    /// Empty unless a replay is sure to allow the call.
    pub replay: Vec<Charge>,
}

/// One counter, for one grant, in one window.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Cell {
    counter: Counter,
    /// None for a pooled counter.
    grant: Option<String>,
    ends: i64,
}

impl Cell {
    fn new(counter: &Counter, grant: &str, at: Instant) -> Self {
        Self {
            counter: counter.clone(),
            grant: (!counter.is_pooled()).then(|| grant.to_owned()),
            ends: counter.window.end(at).0,
        }
    }
}

#[derive(Clone, Default)]
pub struct Flights {
    /// By the call's number, and so in order of time.
    calls: BTreeMap<u64, Flight>,
    /// The refunds of their `replay` charges. The sums are kept, so that a decision need not visit each call.
    refunds: HashMap<Cell, Leeway>,
}

impl Flights {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn insert(&mut self, number: u64, flight: Flight) {
        self.add_refunds(&flight, 1);
        self.calls.insert(number, flight);
    }

    pub fn remove(&mut self, number: u64) -> Option<Flight> {
        let flight = self.calls.remove(&number)?;
        self.add_refunds(&flight, -1);
        Some(flight)
    }

    /// No window is longer than a day, so an older call has nothing left to give back.
    pub fn expire(&mut self, now: Instant) {
        while let Some((number, oldest)) = self.calls.first_key_value()
            && Window::Day.end(oldest.at) <= now
        {
            self.remove(*number);
        }
    }

    /// How far a replay's counter may yet move, as calls in flight fail and get their quota back.
    pub fn leeway(&self, counter: &Counter, grant: &str, at: Instant) -> Leeway {
        let cell = Cell::new(counter, grant, at);
        self.refunds.get(&cell).copied().unwrap_or_default()
    }

    fn add_refunds(&mut self, flight: &Flight, sign: i128) {
        for Charge { counter, amount } in &flight.replay {
            let cell = Cell::new(counter, &flight.grant, flight.at);
            let refund = i128::from(amount.saturating_neg());
            let mut sum = self.refunds.remove(&cell).unwrap_or_default();
            sum.least += sign * refund.min(0);
            sum.most += sign * refund.max(0);
            if sum != Leeway::default() {
                self.refunds.insert(cell, sum);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Scope;

    #[test]
    fn refunds_add_up_within_one_grant_and_window() {
        let counter = Counter {
            name: "spent".to_owned(),
            window: Window::Minute,
            scope: Scope::Grant,
        };
        let mut flights = Flights::default();
        let calls = [
            ("a", 0, 5),
            ("a", 1, -2),
            ("a", 2, 7),
            ("b", 3, 100),
            ("a", 60_000, 30),
        ];
        for (number, (grant, at, amount)) in (0..).zip(calls) {
            let counter = counter.clone();
            let flight = Flight {
                grant: grant.to_owned(),
                at: Instant(at),
                live: Vec::new(),
                replay: vec![Charge { counter, amount }],
            };
            flights.insert(number, flight);
        }
        let leeway = |flights: &Flights, at| {
            let Leeway { least, most } = flights.leeway(&counter, "a", Instant(at));
            (least, most)
        };
        assert_eq!(leeway(&flights, 9), (-12, 2));
        assert_eq!(leeway(&flights, 60_009), (-30, 0));
        flights.remove(0);
        flights.expire(Instant(Window::Day.millis() - 1));
        assert_eq!(leeway(&flights, 9), (-7, 2));
        flights.expire(Instant(Window::Day.millis()));
        assert!(flights.calls.is_empty() && flights.refunds.is_empty());
    }
}
