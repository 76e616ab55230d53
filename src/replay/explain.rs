//! A decision in words: the rule that made it, and each step that led there.

use crate::model::{
    Call, Condition, ConditionId, Decision, Denial, Doubt, Entry, EntryKind, Expectation, Keyword,
    Limit, Place, PlacedEntry, PlacedLimit, Policy, RuleId, Shortfall, Standing, Test,
};
use crate::text::json::{Json, Kind, Pointer};
use crate::text::words::{grouped, quote};

const HIDDEN: &str = "the tool is hidden";
const UNLISTED: &str = "the tool is not listed, so this decides";
const ALWAYS_DENIES: &str = "no conditions, so this always denies";

/// The place in the policy that decided a call, and what it saw.
pub struct DecidedBy {
    pub place: Place,
    pub reason: String,
}

impl DecidedBy {
    fn new(place: Place, reason: impl Into<String>) -> Self {
        Self {
            place,
            reason: reason.into(),
        }
    }
}

pub fn decided_by(policy: &Policy, call: &Call, decision: Decision) -> DecidedBy {
    match decision {
        Decision::Deny(denial) => denied(policy, call, denial),
        Decision::Allow => match policy.standing(call.tool).listed {
            Some(tool) => DecidedBy::new(Place::Tool(tool), "no rule of this tool denies the call"),
            None => DecidedBy::new(Place::Rule(RuleId::Default), UNLISTED),
        },
        Decision::Undecidable(Doubt::Arguments(tool)) => DecidedBy::new(
            Place::Tool(tool),
            "these rules read arguments, and none were recorded",
        ),
        Decision::Undecidable(Doubt::Quota(rule)) => DecidedBy::new(
            Place::Rule(rule),
            "an earlier call without arguments may have used this up",
        ),
    }
}

fn denied(policy: &Policy, call: &Call, denial: Denial) -> DecidedBy {
    let rule = denial.rule;
    let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
    if let Some(entry) = policy.entry(rule) {
        return denied_by_entry(rule, entry, args);
    }
    let reason = match (policy.limit(rule), denial.shortfall) {
        (Some(limit), Some(shortfall)) => used_up(limit, call, shortfall),
        (Some(limit), None) => no_amount(limit, args),
        (None, _) if rule == RuleId::Default => UNLISTED.to_owned(),
        (None, _) => HIDDEN.to_owned(),
    };
    DecidedBy::new(Place::Rule(rule), reason)
}

fn denied_by_entry(rule: RuleId, entry: &Entry, args: Json) -> DecidedBy {
    if entry.conditions.is_empty() {
        return DecidedBy::new(Place::Rule(rule), ALWAYS_DENIES);
    }
    for (index, condition) in entry.conditions.iter().enumerate() {
        if !condition.holds(args) {
            let place = Place::Condition(ConditionId { entry: rule, index });
            return DecidedBy::new(
                place,
                format!("fails: {}", condition.path.describe_in(args)),
            );
        }
    }
    let reason = format!("holds: {}", values(&entry.conditions, args));
    DecidedBy::new(Place::Rule(rule), reason)
}

fn used_up(limit: &Limit, call: &Call, Shortfall { used, cost }: Shortfall) -> String {
    let whose = if limit.counter.is_pooled() {
        "all grants".to_owned()
    } else {
        format!("grant {}", quote(call.grant))
    };
    let cost = if cost == 1 {
        String::new()
    } else {
        format!(", and this call costs {}", grouped(cost))
    };
    let resets = limit.counter.window.end(call.at);
    format!(
        "{} of {} used by {whose}{cost}; resets at {resets}",
        grouped(used),
        grouped(limit.max)
    )
}

fn no_amount(limit: &Limit, args: Json) -> String {
    match limit.cost.path() {
        Some(path) => format!("needs a number, and {}", path.describe_in(args)),
        None => String::new(),
    }
}

/// Where a denial was expected and none came: the tool's rules, and what they saw.
pub fn arguments_seen(policy: &Policy, call: &Call) -> Option<String> {
    let tool = &policy.tools[policy.standing(call.tool).listed?];
    let text = values(tool.conditions().take(64), call.args?);
    (!text.is_empty()).then_some(text)
}

/// What `args` has at the first few paths that `conditions` read.
fn values<'a>(conditions: impl IntoIterator<Item = &'a Condition>, args: Json) -> String {
    let mut paths = Vec::new();
    for condition in conditions {
        if paths.len() < 4 && !paths.contains(&&condition.path) {
            paths.push(&condition.path);
        }
    }
    paths
        .iter()
        .map(|path| path.describe_in(args))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A rule that a call met.
pub struct RuleStep {
    pub rule: String,
    pub passed: bool,
    pub detail: String,
}

/// The rules that a first call met on its way to `decision`, in order.
pub fn steps(policy: &Policy, call: &Call, decision: Decision) -> Vec<RuleStep> {
    let Standing { hidden, listed } = policy.standing(call.tool);
    let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
    let denied_by = decision.denial().map(|denial| denial.rule);
    let step = |rule: RuleId, detail: String| RuleStep {
        rule: policy.pointer(rule).to_string(),
        passed: denied_by != Some(rule),
        detail,
    };
    let passed = |place: Pointer, detail: &str| RuleStep {
        rule: place.to_string(),
        passed: true,
        detail: detail.to_owned(),
    };

    if let Some(index) = hidden {
        return vec![step(RuleId::Hide(index), HIDDEN.to_owned())];
    }
    let hide = policy.list_pointer(RuleId::Hide(0));
    let mut steps = vec![passed(hide, "the tool is not hidden")];
    if let Some(tool) = listed {
        steps.push(passed(policy.tools[tool].pointer(), "the tool is listed"));
        for PlacedEntry { kind, index, entry } in policy.tools[tool].entries() {
            let rule = RuleId::Entry { tool, kind, index };
            let detail = entry_detail(kind, entry, args);
            steps.push(step(
                rule,
                if entry.asks {
                    detail.replace("denies", "asks")
                } else {
                    detail
                },
            ));
        }
    } else {
        let default = policy.default.name();
        let detail = format!("the tool is not listed, and the default is {default}");
        steps.push(step(RuleId::Default, detail));
    }
    for PlacedLimit { rule, limit, .. } in policy.limits_for(listed) {
        let detail = match limit.cost.of(args) {
            Some(cost) => format!("costs {} against {limit}", grouped(cost)),
            None => no_amount(limit, args),
        };
        steps.push(step(rule, detail));
    }
    if decision.kind() == Some(Expectation::Deny)
        && let Some(denying) = steps.iter().position(|step| !step.passed)
    {
        steps.truncate(denying + 1);
    }
    steps
}

/// "Holds" goes only with a pass and "fails" only with a denial, so `deny_if` has words of its own.
fn entry_detail(kind: EntryKind, entry: &Entry, args: Json) -> String {
    let all = &entry.conditions;
    let unmet: Vec<&Condition> = all
        .iter()
        .filter(|condition| !condition.holds(args))
        .collect();
    let text = |condition: &Condition| quote(&condition.to_string());
    let rule = || all.iter().map(text).collect::<Vec<_>>().join(" and ");
    let told = |condition: &Condition, result: &str| {
        format!(
            "{} {result} ({})",
            text(condition),
            seen_by(condition, args)
        )
    };
    match (kind, unmet.first()) {
        (EntryKind::Require, _) if all.is_empty() => {
            "no conditions, so this always holds".to_owned()
        }
        (EntryKind::DenyIf, _) if all.is_empty() => ALWAYS_DENIES.to_owned(),
        (EntryKind::Require, None) => all
            .iter()
            .map(|condition| told(condition, "holds"))
            .collect::<Vec<_>>()
            .join("; "),
        (EntryKind::Require, Some(_)) => unmet
            .iter()
            .map(|condition| told(condition, "fails"))
            .collect::<Vec<_>>()
            .join("; "),
        (EntryKind::DenyIf, None) => format!("denies when {}, and {}", rule(), values(all, args)),
        (EntryKind::DenyIf, Some(first)) => {
            format!("applies only when {}, but {}", rule(), seen_by(first, args))
        }
    }
}

/// The argument, and why it cannot meet a condition that it may seem to meet.
fn seen_by(condition: &Condition, args: Json) -> String {
    let reason = match (&condition.test, condition.path.find(args)) {
        (Test::Neq(_) | Test::NotIn(_), None) => ", and only a given argument is compared",
        (Test::Compare(..), Some(value)) if value.kind() != Kind::Number => {
            ", which is not a number"
        }
        (Test::Regex(_), Some(value)) if value.kind() != Kind::String => ", which is not a string",
        _ => "",
    };
    condition.path.describe_in(args) + reason
}
