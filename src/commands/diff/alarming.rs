//! Trading the analysis's witness for the most alarming one that shows the same difference.

use super::impact::{DeniedCall, Impact, RecordedCall};
use crate::analysis::{Alarms, Solver, Step, Witness, alarm_rank, fitting_step};
use crate::engine::{Screen, screen};
use crate::model::{
    ArgPath, Catalog, Condition, Formula, Instant, Policy, RuleId, Test, Value, Window,
};
use crate::text::json::JsonBuf;
use crate::trace::redact::Redactor;

/// What is known besides the two policies.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    pub impact: Option<&'a Impact>,
    /// The values that guarantees forbid.
    pub forbidden: &'a [(ArgPath, Value)],
}

/// Chooses among the witnesses of widenings.
pub struct Chooser<'a> {
    old: &'a Policy,
    new: &'a Policy,
    catalog: Option<&'a Catalog>,
    impact: Option<&'a Impact>,
    alarms: Alarms<'a>,
}

impl<'a> Chooser<'a> {
    pub fn new(
        old: &'a Policy,
        new: &'a Policy,
        catalog: Option<&'a Catalog>,
        hints: Hints<'a>,
    ) -> Self {
        Self {
            old,
            new,
            catalog,
            impact: hints.impact,
            alarms: Alarms::new(old, new, hints.forbidden),
        }
    }

    /// A recorded call that shows what `found` does, and where it was recorded.
    pub fn recorded(&self, found: &Witness) -> Option<(Witness, RecordedCall)> {
        let calls = self.impact?.denied(&found.last.tool, found.denial.rule);
        let mut calls: Vec<&DeniedCall> = calls.iter().collect();
        calls.sort_by_cached_key(|call| alarm_rank(call.args.view().raw()));
        calls.into_iter().find_map(|call| {
            // The report may become a public comment.
            let args = Redactor::automatic(Vec::new()).apply(call.args.view()).json;
            let members = args.view().members().map(|member| {
                let path = ArgPath::of([member.name().into_owned()]);
                Formula::test(&path, Test::Eq(member.value.build()))
            });
            let witness = self.replayed(found, &args, Formula::all(members))?;
            Some((witness, call.place.clone()))
        })
    }

    /// `found`, with the most alarming value that gets through in one of its arguments.
    pub fn made_up(&self, found: &Witness) -> Option<Witness> {
        const MOST_REPLAYS: usize = 12;
        if found.denial.shortfall.is_some() {
            return None;
        }
        let tool = &found.last.tool;
        let entry = self.catalog.and_then(|catalog| catalog.get(tool));
        let plain: Value = found.last.args.view().build();
        for path in self.deciding_paths(found) {
            let values = self.alarms.values(tool, entry, &path).into_iter();
            let calls =
                values.map(|value| (path.set_in(plain.clone(), value.clone()).to_json(), value));
            let alike = calls.filter(|(args, _)| self.is_alike(found, args));
            for (args, value) in alike.take(MOST_REPLAYS) {
                let kept = Formula::test(&path, Test::Eq(value));
                if let Some(witness) = self.replayed(found, &args, kept) {
                    return Some(witness);
                }
            }
        }
        None
    }

    /// The arguments that the old policy denied the call for, or else all that are known.
    fn deciding_paths(&self, found: &Witness) -> Vec<ArgPath> {
        const MOST: usize = 16;
        if let Some(failing) = self.failing(found.denial.rule, &found.last.args) {
            return vec![failing.path.clone()];
        }
        let entry = self.old.entry(found.denial.rule);
        let mut conditions: Vec<&Condition> =
            entry.iter().flat_map(|one| &one.conditions).collect();
        let mut offered = Vec::new();
        if conditions.is_empty() {
            let tool = &found.last.tool;
            if let Some(index) = self.new.standing(tool).listed {
                conditions.extend(self.new.tools[index].conditions());
            }
            if let Some(entry) = self.catalog.and_then(|catalog| catalog.get(tool)) {
                for name in entry.root().keys() {
                    offered.push(ArgPath::of([name.to_string()]));
                }
            }
        }
        let ruled = conditions.into_iter().map(|one| one.path.clone());
        ruled.chain(offered).take(MOST).collect()
    }

    /// The first condition of an old entry that does not hold.
    fn failing(&self, rule: RuleId, args: &JsonBuf) -> Option<&'a Condition> {
        let conditions = &self.old.entry(rule)?.conditions;
        conditions.iter().find(|one| !one.holds(args.view()))
    }

    /// Whether a call with `args` passes the new entries, and the old ones deny it for the same reason as `found`.
    fn is_alike(&self, found: &Witness, args: &JsonBuf) -> bool {
        let rule = found.denial.rule;
        let under = |policy| screen(policy, &found.last.tool, Some(args.view()));
        matches!(under(self.new), Screen::Passed(_))
            && matches!(under(self.old), Screen::Denied(own) | Screen::Asked(own) if own == rule)
            && self.failing(rule, args) == self.failing(rule, &found.last.args)
    }

    /// One call with `args`, made to fit the schema while `kept` holds. None unless it can stand in for `found`.
    fn replayed(&self, found: &Witness, args: &JsonBuf, kept: Formula) -> Option<Witness> {
        let tool = &found.last.tool;
        let mut step = Step::new(tool, args.clone());
        if self.catalog.is_some() {
            let allowed = Formula::first_call(self.new, self.new.standing(tool).listed);
            step = fitting_step(
                &step,
                &allowed.and(kept),
                self.catalog,
                &mut Solver::quick(),
            );
        }
        if step.misfit.is_some() || !self.is_alike(found, &step.args) {
            return None;
        }
        Witness::confirm(self.new, self.old, [step])
    }
}

/// `found` as the work of one grant, which waits for a new window wherever another grant took over.
pub fn by_one_grant(found: &Witness, allows: &Policy, denies: &Policy) -> Option<Witness> {
    let first = found.steps().next()?;
    if found.steps().all(|step| step.grant == first.grant) {
        return None;
    }
    [Window::Minute, Window::Hour]
        .into_iter()
        .find_map(|window| {
            let mut steps = Vec::new();
            let (mut waited, mut grant) = (0_i64, &first.grant);
            for step in found.steps() {
                if step.grant != *grant {
                    waited += window.millis();
                    grant = &step.grant;
                }
                steps.push(Step {
                    at: Instant(step.at.0.saturating_add(waited)),
                    repeat: step.repeat,
                    ..Step::new(&step.tool, step.args.clone())
                });
            }
            let witness = Witness::confirm(allows, denies, steps)?;
            (witness.denial.rule == found.denial.rule).then_some(witness)
        })
}
