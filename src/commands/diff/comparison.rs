//! One policy compared with its old version, and the verdict on all.

use std::collections::BTreeSet;

use super::alarming::{Chooser, Hints, by_one_grant};
use super::caveat::Question;
use super::change::{Change, Direction};
use super::impact::Impact;
use super::summary;
use crate::analysis::{
    Difference, Differences, Gap, Solver, Step, Subject, Witness, newly_allowed,
};
use crate::domain;
use crate::model::{Decision, Keyword, LimitName, Policy, RuleId};
use crate::risk::{Category, Classifier};
use crate::schema::ItemPath;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::Member;
use crate::trace::{Judge, marked_lines, witness_lines};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Equivalent,
    Wider,
    Narrower,
    Mixed,
    Unknown,
}

impl Keyword for Verdict {
    const ALL: &[(&str, Self)] = &[
        ("equivalent", Self::Equivalent),
        ("wider", Self::Wider),
        ("narrower", Self::Narrower),
        ("mixed", Self::Mixed),
        ("unknown", Self::Unknown),
    ];
}

impl Verdict {
    pub fn of(all: &[Comparison]) -> Self {
        let changes = || all.iter().flat_map(|file| &file.changes);
        let has = |direction| changes().any(|change| change.direction == direction);
        match (has(Direction::Wider), has(Direction::Narrower)) {
            (true, true) => Self::Mixed,
            (true, false) => Self::Wider,
            _ if changes().any(|change| change.may_widen) => Self::Unknown,
            // No widening is possible, so a narrowing passes the gate whether it is shown or only not ruled out.
            _ if changes().next().is_some() => Self::Narrower,
            _ => Self::Equivalent,
        }
    }
}

/// One policy, before and after.
#[derive(Default)]
pub struct Comparison {
    pub file: String,
    /// Completes the file's name: "is new".
    pub history: Option<String>,
    pub changes: Vec<Change>,
    /// What changed, and neither allows nor denies.
    pub note: Option<String>,
    /// The lint findings that the old policy did not have.
    pub findings: Vec<Diagnostic>,
    pub impact: Option<Impact>,
    /// The shared or pooled limits on whose reading the result turns.
    pub unconfirmed: BTreeSet<LimitName>,
}

impl Comparison {
    pub fn of(old: &Policy, new: &Policy, classifier: Classifier, hints: Hints) -> Self {
        let agreed = [old, new].map(Policy::without_questions);
        let mut comparison = Self::of_views(agreed, [old, new], classifier, hints);
        if old.asks() || new.asks() {
            // What else differs where questions are denials has been found already.
            let is_new = |change: &Change| match &change.calls {
                Some(calls) => calls.denial.asks,
                None => comparison
                    .changes
                    .iter()
                    .all(|other| other.summary != change.summary),
            };
            let mut more = Self::of_views([old, new], [old, new], classifier, hints);
            more.changes.retain(is_new);
            comparison.changes.extend(more.changes);
            comparison.unconfirmed.extend(more.unconfirmed);
        }
        comparison
    }

    /// The analysis takes `old` and `new`, which are the `real` policies with or without their questions.
    fn of_views(
        [old, new]: [&Policy; 2],
        real: [&Policy; 2],
        classifier: Classifier,
        hints: Hints,
    ) -> Self {
        if **old == **new {
            return Self::default();
        }
        let known: Vec<&str> = classifier
            .catalog
            .iter()
            .flat_map(|catalog| catalog.tools())
            .map(|tool| &*tool.name)
            .collect();
        let search =
            |allows, denies| newly_allowed(allows, denies, &known, &mut Solver::thorough());
        let (wider, narrower) = rayon::join(|| search(new, old), || search(old, new));
        let describe = |direction, findings| {
            describe(direction, findings, [old, new], real, classifier, hints)
        };
        let mut changes = describe(Direction::Wider, &wider);
        changes.extend(describe(Direction::Narrower, &narrower));
        let turns_on = |allows, denies, findings| Question { allows, denies }.turns_on(findings);
        let (mut unconfirmed, more) = rayon::join(
            || turns_on(new, old, &wider),
            || turns_on(old, new, &narrower),
        );
        unconfirmed.extend(more);
        Self {
            changes,
            unconfirmed,
            ..Self::default()
        }
    }

    pub fn shows(&self, direction: Direction) -> bool {
        self.changes
            .iter()
            .any(|change| change.direction == direction)
    }

    /// What recorded calls show outranks what the analysis found.
    pub fn check_against(&mut self, impact: &Impact) {
        let mut contradicts = false;
        for (direction, call) in [
            (Direction::Wider, &impact.widening),
            (Direction::Narrower, &impact.narrowing),
        ] {
            if let Some(call) = call
                && !self.shows(direction)
            {
                let change = Change::of_recorded(direction, call);
                let was_open = self
                    .changes
                    .iter()
                    .any(|other| other.may_widen == change.may_widen);
                contradicts |= !was_open;
                self.changes.push(change);
            }
        }
        if contradicts {
            // One proof was wrong, so the other cannot pass a gate either.
            self.changes
                .push(Change::unknown(summary::CONTRADICTION.to_owned()));
        }
    }
}

fn describe(
    direction: Direction,
    findings: &Differences,
    [old, new]: [&Policy; 2],
    [real_old, real_new]: [&Policy; 2],
    classifier: Classifier,
    hints: Hints,
) -> Vec<Change> {
    let may_widen = direction == Direction::Wider;
    let change = |subject: &Subject, direction, summary| Change {
        subject: Some(subject.clone()),
        category: match subject {
            Subject::Tool(name) => Some(classifier.classify(name).category),
            _ => None,
        },
        direction,
        may_widen,
        ..Change::unknown(summary)
    };
    let chooser = Chooser::new(old, new, classifier.catalog, hints);
    let mut judge = Judge::new(new, classifier.catalog);
    let mut changes = Vec::new();
    let (allows, denies) = if may_widen { (new, old) } else { (old, new) };
    for Difference { subject, witness } in &findings.differences {
        let alone = by_one_grant(witness, allows, denies);
        let witness = alone.as_ref().unwrap_or(witness);
        let mut witness = witness.fitted(allows, denies, classifier.catalog);
        let mut recorded = None;
        if may_widen {
            if let Some((real, place)) = chooser.recorded(&witness) {
                (witness, recorded) = (real, Some(place));
            } else if let Some(worse) = chooser.made_up(&witness) {
                witness = worse;
            }
        }
        let difference = Difference {
            subject: subject.clone(),
            witness,
        };
        let witness = &difference.witness;
        let [before, after] = [real_old, real_new]
            .map(|policy| witness.decisions(policy).pop().and_then(Decision::denial));
        let mut summary = if may_widen {
            summary::widening(&difference, old, new)
        } else {
            summary::narrowing(&difference, old, new)
        };
        if may_widen && after.is_some() {
            summary += " A person is asked first.";
        }
        // Without a `rule`, the line holds under whichever policy denies it. But a name that looks like a typo
        // passes only if the default is named.
        let names_default = witness.denial.rule == RuleId::Default
            && judge.mistaken_name(&witness.last.tool).is_some();
        let rule = names_default.then(|| "/default".to_owned());
        let category = change(subject, direction, String::new()).category;
        changes.push(Change {
            category: category.map(|own| own.max(harm(&witness.last, allows, classifier))),
            witness: marked_lines(&witness_lines(witness, real_new, rule)),
            calls: Some(Witness {
                denial: if may_widen { before } else { after }.unwrap_or(witness.denial),
                ..witness.clone()
            }),
            recorded,
            ..change(subject, direction, summary)
        });
    }
    for Gap { subject, why } in &findings.gaps {
        let summary = summary::gap(subject, may_widen, *why);
        changes.push(change(subject, Direction::Unknown, summary));
    }
    changes
}

/// The most that the values of a call show it to do, whatever its tool is usually for.
fn harm(call: &Step, policy: &Policy, classifier: Classifier) -> Category {
    let tool = classifier.described(&call.tool);
    let rules = policy
        .standing(&call.tool)
        .listed
        .map(|index| &policy.tools[index]);
    let of_member = |member: Member| {
        let (path, text) = (
            ItemPath::of(&[member.name().into_owned()]),
            member.value.as_str()?,
        );
        let conditions = rules
            .iter()
            .flat_map(|rules| rules.conditions())
            .filter(|one| one.path == path.outer());
        let mut named = Vec::from_iter(
            conditions
                .flat_map(|one| one.test.outlines())
                .map(|one| one.example()),
        );
        named.push(text.to_string());
        domain::of(tool.role(&path, &named)?).category(&text)
    };
    call.args
        .view()
        .members()
        .filter_map(of_member)
        .max()
        .unwrap_or(Category::Read)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Effect, Rules};
    use crate::trace::TraceReader;

    /// The verdict once a recorded call is added to a wrong proof of equivalence, which no input is known to produce.
    fn overridden(old: Effect, new: Effect) -> &'static str {
        let policy = |default| {
            Policy::new(Rules {
                default,
                ..Rules::DENY_ALL
            })
        };
        let mut impact = Impact::default();
        let trace = TraceReader::new("t.jsonl", &br#"{"tool":"t"}"#[..]);
        assert!(impact.add(&policy(old), &policy(new), trace).is_ok());
        let mut comparison = Comparison::default();
        comparison.check_against(&impact);
        Verdict::of(&[comparison]).name()
    }

    #[test]
    fn a_recorded_call_overrides_a_proof_that_it_contradicts() {
        assert_eq!(overridden(Effect::Deny, Effect::Allow), "wider");
        assert_eq!(overridden(Effect::Allow, Effect::Deny), "unknown");
        assert_eq!(overridden(Effect::Allow, Effect::Allow), "equivalent");
    }
}
