//! Checking the expectations of a trace.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use foldhash::HashMap;

use super::caveat::SeparateReplay;
use super::coverage::Coverage;
use super::failure::Failure;
use super::failure_kind::FailureKind;
use super::target::ReplayTarget;
use crate::analysis::Schemas;
use crate::engine::{Engine, screen};
use crate::load::Loaded;
use crate::model::{Decision, LimitName};
use crate::trace::{Batch, Judge, Line};

/// Counts of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCounts {
    pub passed: u64,
    pub failed: u64,
    pub unchecked: u64,
    /// Among the failed and the unchecked.
    pub undecidable: u64,
}

impl CallCounts {
    pub fn checked(&self) -> u64 {
        self.passed + self.failed
    }
}

impl AddAssign for CallCounts {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.unchecked += other.unchecked;
        self.undecidable += other.undecidable;
    }
}

/// The replay of one trace file, which starts with empty counters.
pub struct Replay<'a> {
    loaded: &'a Loaded,
    engine: Engine<'a>,
    judge: Judge<'a>,
    /// A call that the server would refuse shows nothing of a rule.
    schemas: Schemas<'a>,
    separate: Option<SeparateReplay<'a>>,
    most_failures: usize,
    pub tally: CallCounts,
    /// The first ones, and the first of each cause.
    pub failures: Vec<Failure>,
    /// How many lines fail for each cause.
    pub causes: HashMap<FailureKind, u64>,
}

impl<'a> Replay<'a> {
    /// Keeps up to `most_failures` failures, and as many again that have a new cause. The rest are only counted.
    pub fn new(ReplayTarget { loaded, catalog }: ReplayTarget<'a>, most_failures: usize) -> Self {
        Self {
            loaded,
            engine: Engine::new(&loaded.policy),
            judge: Judge::new(&loaded.policy, catalog),
            schemas: Schemas::new(catalog),
            separate: SeparateReplay::of(&loaded.policy),
            most_failures,
            tally: CallCounts::default(),
            failures: Vec::new(),
            causes: HashMap::default(),
        }
    }

    pub fn feed(&mut self, batch: &Batch, mut coverage: Option<&mut Coverage>) {
        for line in batch.lines() {
            self.check(&line, coverage.as_deref_mut());
        }
    }

    /// The shared or pooled limits whose unconfirmed behaviour decides some expectation.
    pub fn unconfirmed(&self) -> BTreeSet<LimitName> {
        self.separate
            .as_ref()
            .map(SeparateReplay::limits)
            .unwrap_or_default()
    }

    #[inline]
    fn check(&mut self, line: &Line, mut coverage: Option<&mut Coverage>) {
        let policy = &self.loaded.policy;
        let call = line.call();
        let screened = screen(policy, call.tool, call.args);
        let mut done = 0;
        let count = |decision, calls| {
            if matches!(decision, Decision::Undecidable(_)) {
                self.tally.undecidable += calls;
            }
            match self.judge.mismatch(line, decision) {
                None if line.expect().is_none() => self.tally.unchecked += calls,
                None => {
                    self.tally.passed += calls;
                    if let Some(coverage) = &mut coverage
                        && self.schemas.fit(&call)
                    {
                        coverage.note(policy, &call, decision, calls);
                    }
                }
                Some(mismatch) => {
                    self.tally.failed += calls;
                    let cause = FailureKind::of(policy, line, decision, &mismatch);
                    let lines = self.causes.entry(cause).or_default();
                    *lines += 1;
                    let room = if *lines == 1 {
                        2 * self.most_failures
                    } else {
                        self.most_failures
                    };
                    if self.failures.len() < room {
                        let failed = done..done + calls;
                        let failure = Failure::new(self.loaded, line, decision, &mismatch, failed);
                        self.failures.push(failure);
                    }
                }
            }
            if let Some(other) = &mut self.separate {
                other.note(decision, calls);
            }
            done += calls;
        };
        self.engine
            .play_screened(screened, &call, line.repeat(), line.outcome(), count);
        if let Some(other) = &mut self.separate {
            other.compare(line, screened, &mut self.judge);
        }
    }
}
