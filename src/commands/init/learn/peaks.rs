//! The most that one grant used in one fixed window.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashSet};

use crate::model::{Call, Instant, Window};

/// How many pairs of a tool and a grant are told apart in one day.
pub const MOST_CALLERS: usize = 20_000;
/// For each tool, how many counts the other grants share.
const SHARED_COUNTS: u64 = 64;
const WINDOWS: [Window; 3] = [Window::Minute, Window::Hour, Window::Day];

/// Numbers for the pairs of a tool and a grant in one trace.
/// Grants that share a number count together, which can only overstate what each used.
#[derive(Default)]
pub struct Callers {
    day_ends: Instant,
    known: HashSet<u64>,
    pub has_shared: bool,
}

impl Callers {
    /// Every window ends with the day, so nothing need be kept past it.
    pub fn is_new_day(&self, at: Instant) -> bool {
        at >= self.day_ends
    }

    pub fn number(&mut self, call: &Call) -> u64 {
        if self.is_new_day(call.at) {
            self.day_ends = Window::Day.end(call.at);
            self.known.clear();
        }
        let own = hash((call.tool, call.grant));
        if self.known.len() < MOST_CALLERS {
            self.known.insert(own);
        }
        if self.known.contains(&own) {
            return own;
        }
        self.has_shared = true;
        hash((call.tool, own % SHARED_COUNTS))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Clone, Copy, Default)]
struct Used {
    until: Instant,
    amount: i64,
}

#[derive(Clone, Default)]
pub struct Peaks {
    by_caller: HashMap<u64, [Used; 3]>,
    most: [i64; 3],
}

impl Peaks {
    pub fn add(&mut self, caller: u64, at: Instant, amount: i64) {
        let used = self.by_caller.entry(caller).or_default();
        for ((used, most), window) in used.iter_mut().zip(&mut self.most).zip(WINDOWS) {
            if at >= used.until {
                used.until = window.end(at);
                used.amount = 0;
            }
            used.amount = used.amount.saturating_add(amount);
            *most = used.amount.max(*most);
        }
    }

    /// Starts with empty counters, and keeps the peaks.
    pub fn restart(&mut self) {
        self.by_caller = HashMap::default();
    }

    pub fn most(&self, window: Window) -> i64 {
        let [minute, hour, day] = self.most;
        match window {
            Window::Minute => minute,
            Window::Hour => hour,
            Window::Day => day,
        }
    }
}
