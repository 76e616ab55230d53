//! Counting values for as long as they are few.

use std::collections::BTreeMap;

/// Fewer calls than this teach nothing.
pub const ENOUGH_CALLS: u64 = 10;
const MOST_VALUES: usize = 16;
pub const LONGEST_VALUE: usize = 300;

#[derive(Clone, Default)]
pub struct Tally {
    calls: BTreeMap<String, u64>,
    overflowed: bool,
}

impl Tally {
    pub fn add(&mut self, value: &str, calls: u64) {
        if self.overflowed {
            return;
        }
        if let Some(known) = self.calls.get_mut(value) {
            *known += calls;
        } else if self.calls.len() < MOST_VALUES && value.len() <= LONGEST_VALUE {
            self.calls.insert(value.to_owned(), calls);
        } else {
            self.overflowed = true;
            self.calls.clear();
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.calls.contains_key(value)
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Sorted, and empty after an overflow.
    pub fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.calls.iter().map(|(value, calls)| (&**value, *calls))
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.calls.keys().map(String::as_str)
    }

    /// How many values came only once.
    pub fn lone_values(&self) -> u64 {
        self.calls.values().filter(|calls| **calls == 1).count() as u64
    }

    /// Whether new values have stopped coming.
    /// The share of calls whose value came only once estimates the chance that the next value is new.
    pub fn is_settled(&self) -> bool {
        let total: u64 = self.calls.values().sum();
        total > 0
            && total >= 4 * self.calls.len() as u64
            && self.lone_values() <= (total / 100).max(1)
    }
}
