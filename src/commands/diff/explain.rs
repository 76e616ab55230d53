//! Giving each change the rules that made it.
//!
//! A rule goes with the change whose witness it denies. The tool's other edited rules go with its first widening: the
//! analysis finds one witness for each old rule, and any of them may let in more than that witness shows.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::allowance::Allowances;
use super::change::{Change, Direction};
use super::edits::{self, Edit, Rewrite, Rule, Section};
use crate::analysis::{Subject, unlisted_name};
use crate::guarantee::{self, Guarantee};
use crate::model::{Counter, Policy, RuleId};
use crate::risk::Classifier;

pub fn explain(
    changes: &mut [Change],
    old: &Policy,
    new: &Policy,
    classifier: Classifier,
    guarantees: &[&Guarantee],
) {
    if changes.is_empty() {
        return;
    }
    let unlisted = unlisted_name(&[old, new]);
    let mut by_subject = BTreeMap::<Subject, Vec<&mut Change>>::new();
    let mut told = BTreeSet::new();
    for change in changes {
        if let Some(tool) = change.tool() {
            told.insert((change.direction, tool.to_owned()));
        }
        if let Some(subject) = change.subject.clone() {
            by_subject.entry(subject).or_default().push(change);
        }
    }
    let mut limits = LimitTeller {
        allowances: Allowances::new(
            old.without_questions(),
            new.without_questions(),
            classifier.catalog,
        ),
        told,
        seen: BTreeSet::new(),
    };
    for (subject, mut changes) in by_subject {
        let (tool, mut rewrites) = match &subject {
            Subject::Tool(name) => (name, edits::of_tool(old, new, name)),
            Subject::Unlisted => (&unlisted, edits::of_tool(old, new, &unlisted)),
            Subject::AllTools => (&unlisted, edits::of_all_tools(old, new)),
        };
        let told = |policy: &Policy, rule: &Option<Rule>| {
            let id @ RuleId::Entry { kind, .. } = rule.as_ref()?.id? else {
                return None;
            };
            let entry = policy.entry(id)?;
            let message = guarantee::told(guarantees, classifier, tool, kind, entry)?;
            Some(message.to_owned() + edits::asking(entry.asks))
        };
        for rewrite in &mut rewrites {
            if let Some(text) = &mut rewrite.edit.before {
                text.told = told(old, &rewrite.old);
            }
            if let Some(text) = &mut rewrite.edit.after {
                text.told = told(new, &rewrite.new);
            }
        }
        changes.sort_by_key(|change| (!change.may_widen, change.direction));
        share_out(&rewrites, &mut changes);
        for change in changes {
            limits.tell(change, tool);
        }
    }
}

/// `changes` are those of one subject, widenings first.
fn share_out(rewrites: &[Rewrite], changes: &mut [&mut Change]) {
    let leads_wider = changes.first().is_some_and(|first| first.may_widen);
    let mut is_shown = vec![false; rewrites.len()];
    for change in changes.iter_mut() {
        for (rewrite, is_shown) in rewrites.iter().zip(&mut is_shown) {
            if denies_witness(rewrite, change) {
                change.edits.push(rewrite.edit.clone());
                *is_shown |= change.may_widen == leads_wider;
            }
        }
    }
    if let Some(first) = changes.first_mut() {
        let rest = rewrites.iter().zip(is_shown).filter(|(_, shown)| !shown);
        first.edits.extend(rest.map(|(one, _)| one.edit.clone()));
    }
}

fn denies_witness(rewrite: &Rewrite, change: &Change) -> bool {
    let stricter = if change.may_widen {
        &rewrite.old
    } else {
        &rewrite.new
    };
    let (Some(rule), Some(calls)) = (stricter, &change.calls) else {
        return false;
    };
    let args = calls.last.args.view();
    rule.id == Some(calls.denial.rule)
        && (rule.section != Section::Require || !rule.conditions.iter().all(|one| one.holds(args)))
}

fn is_untouched(old: &Policy, new: &Policy, tool: &str) -> bool {
    let [before, after] = [old, new].map(|policy| {
        let standing = policy.standing(tool);
        let rules = standing.listed.map(|index| &policy.tools[index]);
        (standing.hidden.is_some(), rules.ok_or(policy.default))
    });
    before == after
}

struct LimitTeller<'a> {
    allowances: Allowances<'a>,
    /// The tools whose edits a change in that direction shows already.
    told: BTreeSet<(Direction, String)>,
    /// The counters whose tools have all been looked at.
    seen: BTreeSet<(Direction, &'a Counter)>,
}

impl LimitTeller<'_> {
    /// Adds to a change of limits what one grant can do, and the edits of the tools that count with `tool`.
    fn tell(&mut self, change: &mut Change, tool: &str) {
        let has = |section| change.edits.iter().any(|edit| edit.section == section);
        let has_new_limits = has(Section::Limits) && !has(Section::Access);
        let is_open_question = change.calls.is_none();
        if change.lacks_quota() || has_new_limits {
            let trend = if change.may_widen {
                Ordering::Greater
            } else {
                Ordering::Less
            };
            change.allowances = self.allowances.of(tool, trend);
        }
        if change.lacks_quota() || is_open_question {
            let others = self.edits_of_others(change, tool);
            change.edits.extend(others);
        }
    }

    /// A shared counter has one witness, whichever of its tools were edited.
    fn edits_of_others(&mut self, change: &Change, tool: &str) -> Vec<Edit> {
        let slicers = [&self.allowances.old, &self.allowances.new];
        let [old, new] = slicers.map(|slicer| slicer.policy);
        let mut names = BTreeSet::new();
        for limit in self.allowances.limits(tool) {
            if self.seen.insert((change.direction, &limit.counter)) {
                for slicer in slicers {
                    let users = slicer.users(&limit.counter).iter();
                    names.extend(users.map(|user| slicer.policy.tools[*user].name.as_str()));
                }
            }
        }
        // An old limit on all tools may stop every sequence before it reaches a tool's own, which then has no witness.
        if change.subject == Some(Subject::AllTools) && change.may_widen {
            for before in &old.tools {
                let after = new.standing(&before.name).listed;
                if after.map(|index| &new.tools[index].limits) != Some(&before.limits) {
                    names.insert(&before.name);
                }
            }
        }
        if let Some(calls) = &change.calls {
            names.extend(calls.steps().map(|step| step.tool.as_str()));
        }
        let mut all: Vec<Edit> = Vec::new();
        if change.subject != Some(Subject::AllTools) && change.lacks_quota() {
            all.extend(
                edits::of_all_tools(old, new)
                    .into_iter()
                    .map(|one| one.edit),
            );
        }
        let mut places = HashMap::default();
        for name in names {
            if is_untouched(old, new, name)
                || !self.told.insert((change.direction, name.to_owned()))
            {
                continue;
            }
            for Rewrite { edit, .. } in edits::of_tool(old, new, name) {
                let place = *places.entry(edit.clone()).or_insert(all.len());
                if place == all.len() {
                    all.push(edit);
                }
                all[place].tools.push(name.to_owned());
            }
        }
        all
    }
}
