//! A sequence of calls being planned, and the counters that it leaves. Only a plan: the evaluator has the last word.

use foldhash::HashMap;

use crate::analysis::witness::Step;
use crate::engine::Draw;
use crate::model::{Call, Counter, Formula, Instant, Window};
use crate::text::json::JsonBuf;

#[derive(Clone, Copy)]
struct Count<'a> {
    counter: &'a Counter,
    used: i128,
}

/// By slot.
type Counts<'a> = HashMap<usize, Count<'a>>;

#[derive(Clone, Default)]
pub struct Schedule<'a> {
    pub steps: Vec<Step>,
    pub at: Instant,
    grant: usize,
    lenient: Counts<'a>,
    strict: Counts<'a>,
}

impl<'a> Schedule<'a> {
    /// On a lenient counter.
    pub fn used(&self, slot: usize) -> i128 {
        self.lenient.get(&slot).map_or(0, |count| count.used)
    }

    /// On a strict counter.
    pub fn gained(&self, slot: usize) -> i128 {
        self.strict.get(&slot).map_or(0, |count| count.used)
    }

    /// The next call fits these lenient draws.
    pub fn fitting(&self, draws: &[Draw]) -> Formula {
        Formula::fitting(draws, |slot| self.used(slot))
    }

    pub fn times_fitting(&self, draws: &[Draw], args: &JsonBuf) -> i128 {
        let times = draws.iter().map(|draw| {
            draw.room
                .after(self.used(draw.slot))
                .times(draw.cost(args.view()))
        });
        times.min().unwrap_or(i128::MAX)
    }

    pub fn push(
        &mut self,
        tool: &str,
        lenient: &[Draw<'a>],
        strict: &[Draw<'a>],
        args: JsonBuf,
        times: i128,
    ) {
        let times = times.min(i64::MAX.into());
        if times <= 0 {
            return;
        }
        for (counts, draws) in [(&mut self.lenient, lenient), (&mut self.strict, strict)] {
            for draw in draws {
                let empty = Count {
                    counter: draw.counter,
                    used: 0,
                };
                let used = &mut counts.entry(draw.slot).or_insert(empty).used;
                *used = used
                    .saturating_add(times.saturating_mul(draw.cost(args.view())))
                    .clamp(i64::MIN.into(), u64::MAX.into());
            }
        }
        let grant = if self.grant == 0 {
            Call::DEFAULT_GRANT.to_owned()
        } else {
            format!("caller{}", self.grant + 1)
        };
        self.steps.push(Step {
            misfit: None,
            tool: tool.to_owned(),
            args,
            grant,
            at: self.at,
            repeat: times as u64,
        });
    }

    /// Whether another grant would find more room.
    pub fn holds_grant_quota(&self) -> bool {
        self.lenient
            .values()
            .any(|count| !count.counter.is_pooled() && count.used > 0)
    }

    pub fn next_grant(&mut self) {
        self.grant += 1;
        self.retain(Counter::is_pooled);
    }

    /// The shortest window whose end would make room.
    pub fn shortest_used_window(&self) -> Option<Window> {
        self.lenient
            .values()
            .filter(|count| count.used > 0)
            .map(|count| count.counter.window)
            .min()
    }

    pub fn next_window(&mut self, window: Window) {
        let (before, now) = (self.at, window.end(self.at));
        self.at = now;
        self.retain(|counter| counter.window.end(before) > now);
    }

    fn retain(&mut self, keeps: impl Fn(&Counter) -> bool) {
        self.lenient.retain(|_, count| keeps(count.counter));
        self.strict.retain(|_, count| keeps(count.counter));
    }
}
