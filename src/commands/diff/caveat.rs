//! Which unconfirmed limits a comparison turns on: those at which it comes out otherwise if counters are read otherwise.

use std::collections::BTreeSet;

use crate::analysis::{Difference, Differences, Solver, Witness, newly_allowed};
use crate::engine::Engine;
use crate::model::{Cost, Counter, LimitName, Outcome, PlacedLimit, Policy, RuleId, Scope};

/// One direction of a comparison: what does `allows` allow that `denies` does not?
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub allows: &'a Policy,
    pub denies: &'a Policy,
}

impl Question<'_> {
    /// The limits on whose reading `findings`, the answer to this question, rests.
    pub fn turns_on(self, findings: &Differences) -> BTreeSet<LimitName> {
        let mut limits = BTreeSet::new();
        let Self { allows, denies } = self;
        if allows.counted_apart().is_none() && denies.counted_apart().is_none() {
            return limits;
        }
        let apart = Question {
            allows: allows.counted_apart().unwrap_or(allows),
            denies: denies.counted_apart().unwrap_or(denies),
        };
        limits.extend(self.against(apart, findings));

        // We pool all wider scopes alike, but in the gateway one may reach further than another.
        let scopes = self.pooled_scopes();
        if scopes.len() > 1 {
            for scope in scopes {
                let other = Question {
                    allows: &allows.with_scope_by_grant(scope),
                    denies: &denies.with_scope_by_grant(scope),
                };
                limits.extend(self.against(other, findings));
            }
        }
        limits
    }

    /// The limits at which a witness or a proof fails under `other`, the same question in another reading.
    fn against(self, other: Question, findings: &Differences) -> Vec<LimitName> {
        let mut limits = Vec::new();
        for Difference { witness, .. } in &findings.differences {
            limits.extend(self.spoiler(witness, other));
        }
        if !findings.proves_none() {
            return limits;
        }
        let changed = self.changed_limits();
        // With the same limits on both sides, another reading alters both alike.
        if changed.is_empty() {
            return limits;
        }
        let otherwise = newly_allowed(other.allows, other.denies, &[], &mut Solver::thorough());
        for Difference { witness, .. } in &otherwise.differences {
            limits.extend(self.spoiler(witness, self));
        }
        if !otherwise.gaps.is_empty() {
            let unconfirmed = changed.into_iter().filter(|terms| terms.is_unconfirmed);
            limits.extend(unconfirmed.map(|terms| terms.name));
        }
        limits
    }

    /// The limit that keeps `witness` from being one under `reading`.
    fn spoiler(self, witness: &Witness, reading: Question) -> Option<LimitName> {
        if Witness::confirm(reading.allows, reading.denies, witness.steps().cloned()).is_some() {
            return None;
        }
        match first_denial(reading.allows, witness) {
            Some(rule) => self.allows.limit_name(rule),
            None => self.denies.limit_name(witness.denial.rule),
        }
    }

    fn pooled_scopes(self) -> BTreeSet<Scope> {
        let limits = self.allows.all_limits().chain(self.denies.all_limits());
        limits
            .map(|placed| placed.limit.counter.scope)
            .filter(|scope| *scope != Scope::Grant)
            .collect()
    }

    /// The limits that only one of the policies has.
    fn changed_limits(self) -> Vec<Terms> {
        let (one, other) = (terms(self.allows), terms(self.denies));
        one.symmetric_difference(&other).cloned().collect()
    }
}

fn first_denial(policy: &Policy, witness: &Witness) -> Option<RuleId> {
    let mut engine = Engine::new(policy);
    let mut first = None;
    for step in witness.steps() {
        engine.play(&step.call(), step.repeat, Outcome::Ok, |decision, _| {
            first = first.or(decision.denial());
        });
    }
    first.map(|denial| denial.rule)
}

/// What a limit says, apart from its place in its list and its message.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Terms {
    name: LimitName,
    counter: Counter,
    max: i64,
    cost: String,
    is_unconfirmed: bool,
}

fn terms(policy: &Policy) -> BTreeSet<Terms> {
    let of = |PlacedLimit { rule, limit, slot }| {
        Some(Terms {
            name: policy.limit_name(rule)?,
            counter: limit.counter.clone(),
            max: limit.max,
            cost: match &limit.cost {
                Cost::Fixed(cost) => cost.to_string(),
                Cost::From(path) => path.to_string(),
            },
            is_unconfirmed: policy.is_unconfirmed(slot),
        })
    };
    policy.all_limits().filter_map(of).collect()
}
