//! One thing that a change to a policy newly allows or denies, and the same thing on many tools.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::allowance::Allowance;
use super::approval::Approval;
use super::edits::Edit;
use super::impact::RecordedCall;
use super::summary;
use crate::analysis::{Subject, Witness};
use crate::model::Keyword;
use crate::risk::Category;

/// In the order in which a reviewer should read them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    Wider,
    Unknown,
    Narrower,
}

impl Keyword for Direction {
    const ALL: &[(&str, Self)] = &[
        ("wider", Self::Wider),
        ("unknown", Self::Unknown),
        ("narrower", Self::Narrower),
    ];
}

pub struct Change {
    /// None where it is about the policy as a whole.
    pub subject: Option<Subject>,
    pub category: Option<Category>,
    pub direction: Direction,
    /// It is a widening, or a widening could not be ruled out.
    pub(super) may_widen: bool,
    pub summary: String,
    /// Trace lines that pass under the new policy and fail under the old one.
    pub witness: Vec<String>,
    /// The calls of `witness`.
    pub(super) calls: Option<Witness>,
    /// The recorded call that the witness takes its values from.
    pub recorded: Option<RecordedCall>,
    pub edits: Vec<Edit>,
    pub allowances: Vec<Allowance>,
    /// If the catalog makes it and no rule, all that tells it from another such change.
    pub(super) in_catalog: Option<Vec<String>>,
    pub approval: Option<Approval>,
}

impl Change {
    pub fn unknown(summary: String) -> Self {
        Self {
            subject: None,
            category: None,
            direction: Direction::Unknown,
            may_widen: true,
            summary,
            witness: Vec::new(),
            calls: None,
            recorded: None,
            edits: Vec::new(),
            allowances: Vec::new(),
            in_catalog: None,
            approval: None,
        }
    }

    pub(super) fn of_recorded(direction: Direction, call: &RecordedCall) -> Self {
        let may_widen = direction == Direction::Wider;
        Self {
            subject: Some(Subject::Tool(call.tool.clone())),
            direction,
            may_widen,
            ..Self::unknown(summary::recorded(call, may_widen))
        }
    }

    /// None for a change to many tools at once.
    pub fn tool(&self) -> Option<&str> {
        match &self.subject {
            Some(Subject::Tool(name)) => Some(name),
            _ => None,
        }
    }

    /// Whom the summary speaks of.
    pub fn who(&self) -> String {
        let whole = || "The whole policy".to_owned();
        self.subject.as_ref().map_or_else(whole, summary::name)
    }

    /// What reaches many tools may reach the riskiest.
    pub fn rank(&self) -> impl Ord + use<> {
        (
            self.direction,
            self.approval.is_some(),
            self.category.map(Reverse),
        )
    }

    pub fn fails_gate(&self) -> bool {
        self.may_widen && self.approval.is_none()
    }

    pub fn is_of_rules(&self) -> bool {
        self.in_catalog.is_none()
    }

    pub(super) fn lacks_quota(&self) -> bool {
        let denial = self.calls.as_ref().map(|calls| calls.denial);
        denial.is_some_and(|denial| denial.shortfall.is_some())
    }
}

/// The same change on one or more tools of a file.
pub struct Group<'a> {
    pub file: &'a str,
    /// The one that is told.
    pub first: &'a Change,
    pub others: Vec<&'a Change>,
}

impl<'a> Group<'a> {
    /// Among the riskiest, one with a recorded call is told.
    fn add(&mut self, mut change: &'a Change) {
        let is_more_real = change.recorded.is_some() && self.first.recorded.is_none();
        if is_more_real && change.category == self.first.category {
            std::mem::swap(&mut self.first, &mut change);
        }
        self.others.push(change);
    }
}

/// What two changes must share to be told as one.
#[derive(PartialEq, Eq, Hash)]
struct Sameness<'a> {
    file: &'a str,
    direction: Direction,
    edits: &'a [Edit],
    allowances: &'a [Allowance],
    lacks_quota: bool,
    approval: Option<&'a str>,
    /// Where the edits do not say it all.
    summary: Option<&'a str>,
}

/// `changes` come each with its file's name. Their order is kept.
pub fn grouped<'a>(changes: &[(&'a str, &'a Change)]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut places = HashMap::default();
    for &(file, change) in changes {
        let summary = if change.tool().is_none() {
            Some(change.summary.as_str())
        } else if change.edits.is_empty() || change.calls.is_none() {
            change
                .summary
                .split_once(&change.who())
                .map(|(_, rest)| rest)
        } else {
            None
        };
        let sameness = Sameness {
            file,
            direction: change.direction,
            edits: &change.edits,
            allowances: &change.allowances,
            lacks_quota: change.lacks_quota(),
            approval: change.approval.as_ref().map(|one| one.file.as_str()),
            summary,
        };
        let place = *places.entry(sameness).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) if group.first.subject != change.subject => group.add(change),
            _ => groups.push(Group {
                file,
                first: change,
                others: Vec::new(),
            }),
        }
    }
    groups
}
