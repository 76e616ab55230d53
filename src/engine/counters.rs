//! How much of each counter is used in its present window.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::model::{Counter, Instant};

/// The two differ only after an undecidable call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub least: i64,
    pub most: i64,
}

impl Usage {
    pub fn plus(self, cost: i64) -> Self {
        Self {
            least: self.least.saturating_add(cost),
            most: self.most.saturating_add(cost),
        }
    }

    pub fn plus_wide(self, cost: i128) -> Self {
        self.moved(Leeway {
            least: cost,
            most: cost,
        })
    }

    pub fn moved(self, by: Leeway) -> Self {
        let add = |used: i64, change: i128| {
            (i128::from(used) + change).clamp(i64::MIN.into(), i64::MAX.into()) as i64
        };
        Self {
            least: add(self.least, by.least),
            most: add(self.most, by.most),
        }
    }
}

/// The least and the most that may yet be added to a counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leeway {
    pub least: i128,
    pub most: i128,
}

/// One cell, to be stored. It means something only under the same policy.
#[derive(Serialize, Deserialize)]
pub struct Count {
    slot: usize,
    ends: i64,
    grant: Box<str>,
    least: i64,
    most: i64,
}

#[derive(Clone, Default)]
struct Bucket {
    ends: Instant,
    /// The cell of each grant; a pooled counter has one, under the empty name.
    cells: HashMap<Box<str>, usize>,
}

#[derive(Clone, Default)]
pub struct Counters {
    /// By slot. Grown on demand, so that an engine for a huge policy costs nothing to start.
    buckets: HashMap<usize, Bucket>,
    cells: Vec<Usage>,
    free: Vec<usize>,
}

impl Counters {
    /// The cell that counts for `grant` at `at`. The cells of a window that has ended are dropped.
    pub fn cell(&mut self, slot: usize, counter: &Counter, grant: &str, at: Instant) -> usize {
        let bucket = self.buckets.entry(slot).or_default();
        if at >= bucket.ends {
            bucket.ends = counter.window.end(at);
            self.free.extend(bucket.cells.drain().map(|(_, cell)| cell));
        }
        let grant = if counter.is_pooled() { "" } else { grant };
        if let Some(cell) = bucket.cells.get(grant) {
            return *cell;
        }
        let cell = self.free.pop().unwrap_or_else(|| {
            self.cells.push(Usage::default());
            self.cells.len() - 1
        });
        self.cells[cell] = Usage::default();
        bucket.cells.insert(grant.into(), cell);
        cell
    }

    pub fn counts(&self) -> Vec<Count> {
        let mut all = Vec::new();
        for (&slot, bucket) in &self.buckets {
            for (grant, cell) in &bucket.cells {
                let Usage { least, most } = self.cells[*cell];
                all.push(Count {
                    slot,
                    ends: bucket.ends.0,
                    grant: grant.clone(),
                    least,
                    most,
                });
            }
        }
        all
    }

    pub fn from_counts(counts: Vec<Count>) -> Self {
        let mut counters = Self::default();
        for Count {
            slot,
            ends,
            grant,
            least,
            most,
        } in counts
        {
            let bucket = counters.buckets.entry(slot).or_default();
            bucket.ends = Instant(ends);
            bucket.cells.insert(grant, counters.cells.len());
            counters.cells.push(Usage { least, most });
        }
        counters
    }

    pub fn is_past(&self, slot: usize, counter: &Counter, at: Instant) -> bool {
        self.buckets
            .get(&slot)
            .is_some_and(|bucket| counter.window.end(at) < bucket.ends)
    }

    pub fn get(&self, cell: usize) -> Usage {
        self.cells[cell]
    }

    pub fn set(&mut self, cell: usize, usage: Usage) {
        self.cells[cell] = usage;
    }
}
