//! Which unconfirmed limits the result of a trace turns on.

use std::collections::BTreeSet;

use crate::engine::{Engine, Run, Screen, pair_runs};
use crate::model::{Decision, Doubt, LimitName, Policy, RuleId};
use crate::trace::{Judge, Line};

/// A second replay, in which no counter is shared or pooled.
pub struct SeparateReplay<'a> {
    policy: &'a Policy,
    engine: Engine<'a>,
    ours: Vec<Run>,
    theirs: Vec<Run>,
    /// The limits at which the two replays have parted. An unchecked call can show in a later result.
    parted_at: BTreeSet<RuleId>,
    turned_on: BTreeSet<RuleId>,
}

impl<'a> SeparateReplay<'a> {
    /// None if the policy has no unconfirmed counter.
    pub fn of(policy: &'a Policy) -> Option<Self> {
        Some(Self {
            policy,
            engine: Engine::new(policy.counted_apart()?),
            ours: Vec::new(),
            theirs: Vec::new(),
            parted_at: BTreeSet::new(),
            turned_on: BTreeSet::new(),
        })
    }

    /// Notes what the real replay decided about some repeats of the present line.
    pub fn note(&mut self, decision: Decision, calls: u64) {
        self.ours.push(Run { decision, calls });
    }

    /// Plays the line whose decisions were noted.
    pub fn compare(&mut self, line: &Line, screened: Screen, judge: &mut Judge) {
        self.engine.play_screened(
            screened,
            &line.call(),
            line.repeat(),
            line.outcome(),
            |decision, calls| self.theirs.push(Run { decision, calls }),
        );
        pair_runs(&mut self.ours, &mut self.theirs, |ours, theirs, _| {
            if ours.name() == theirs.name() && first_objector(ours) == first_objector(theirs) {
                return;
            }
            for rule in [ours, theirs].into_iter().filter_map(first_objector) {
                if self.policy.is_unconfirmed_limit(rule) {
                    self.parted_at.insert(rule);
                }
            }
            if judge.mismatch(line, ours) != judge.mismatch(line, theirs) {
                // `append` would copy the whole set each time.
                self.turned_on.extend(std::mem::take(&mut self.parted_at));
            }
        });
    }

    pub fn limits(&self) -> BTreeSet<LimitName> {
        let rules = self.turned_on.iter();
        rules
            .filter_map(|rule| self.policy.limit_name(*rule))
            .collect()
    }
}

/// The first rule that denied the call, or may have.
fn first_objector(decision: Decision) -> Option<RuleId> {
    match decision {
        Decision::Deny(denial) => Some(denial.rival.unwrap_or(denial.rule)),
        Decision::Undecidable(Doubt::Quota(rule)) => Some(rule),
        Decision::Allow | Decision::Undecidable(Doubt::Arguments(_)) => None,
    }
}
