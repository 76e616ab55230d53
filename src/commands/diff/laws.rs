//! No change allows a call that its reviewer was not shown.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};

use super::alarming::Hints;
use super::change::{Direction, grouped};
use super::comparison::Comparison;
use super::edits::Edit;
use super::explain::explain;
use crate::engine::{Screen, screen};
use crate::load::from_value;
use crate::model::{Keyword, Policy};
use crate::risk::Classifier;
use crate::testing::check;
use crate::text::json::JsonBuf;

const TOOLS: [&str; 2] = ["s", "t"];
const WORDS: [&str; 5] = ["dev", "qa", "prod", "main", "dev-1"];

/// A rule as the report writes it.
#[derive(Clone, Debug, PartialEq)]
struct Written {
    section: &'static str,
    text: String,
}

fn condition() -> impl Strategy<Value = String> {
    let list = (
        select(vec!["in", "not_in"]),
        subsequence(WORDS.to_vec(), 1..5),
    );
    let bound = (select(vec!["lt", "lte", "gt", "gte"]), 0..4);
    let pattern = select(vec!["^dev", "^dev$", "^(dev|qa)$", "a", "^[a-z]+$", "d$"]);
    prop_oneof![
        list.prop_map(|(op, words)| format!("args.x {op} {}", json!(words))),
        bound.prop_map(|(op, bound)| format!("args.n {op} {bound}")),
        pattern.prop_map(|pattern| format!("args.x regex {}", json!(pattern))),
    ]
}

fn rule() -> impl Strategy<Value = Written> {
    let written = |section, text| Written { section, text };
    prop_oneof![
        condition().prop_map(move |text| written("require", text)),
        vec(condition(), 1..3).prop_map(move |all| written("deny_if", all.join(" and "))),
    ]
}

fn policy(tools: [&[Written]; 2]) -> Policy {
    let condition = |text: &str| {
        let parts: Vec<&str> = text.splitn(3, ' ').collect();
        let value: Value = serde_json::from_str(parts[2]).unwrap();
        json!({ "path": parts[0], "op": parts[1], "value": value })
    };
    let tool = |rules: &[Written]| {
        let mut tool = json!({ "require": [], "deny_if": [] });
        for Written { section, text } in rules {
            let conditions: Value = text.split(" and ").map(condition).collect();
            let entries = tool[section].as_array_mut().unwrap();
            entries.push(json!({ "conditions": conditions }));
        }
        tool
    };
    let tools = json!({ "s": tool(tools[0]), "t": tool(tools[1]) });
    from_value(&json!({ "version": "1", "default": "deny", "tools": tools }))
}

/// The rules as a reviewer who has read only `shown` believes them to be.
fn believed(old: &[Written], shown: &[&Edit]) -> Vec<Written> {
    let mut rules = old.to_vec();
    for edit in shown {
        let section = edit.section.name();
        if let Some(before) = &edit.before {
            rules.retain(|rule| (rule.section, &rule.text) != (section, &before.whole));
        }
    }
    for edit in shown {
        rules.extend(edit.after.iter().map(|after| Written {
            section: edit.section.name(),
            text: after.whole.clone(),
        }));
    }
    rules
}

fn calls() -> Vec<JsonBuf> {
    let mut calls = Vec::new();
    for x in WORDS
        .into_iter()
        .chain(["other"])
        .map(Value::from)
        .chain([Value::Null])
    {
        for n in (-1..5).map(Value::from).chain([Value::Null]) {
            let mut args = json!({ "x": x, "n": n });
            args.as_object_mut()
                .unwrap()
                .retain(|_, value| !value.is_null());
            calls.push(JsonBuf::from(&args));
        }
    }
    calls
}

#[test]
fn every_newly_allowed_call_belongs_to_a_change_whose_shown_rules_admit_it() {
    let edits = vec((any::<Index>(), proptest::option::of(rule())), 1..4);
    let calls = calls();
    check(
        300,
        (vec(rule(), 1..4), vec(rule(), 0..2), edits),
        |(shared, own, edits)| {
            // Both tools get the same edits, so that their changes are often told as one.
            let mut edited: Vec<Option<Written>> = shared.iter().cloned().map(Some).collect();
            edited.push(None);
            for (place, rule) in edits {
                *place.get_mut(&mut edited) = rule;
            }
            let edited: Vec<Written> = edited.into_iter().flatten().collect();
            let before = [shared.clone(), [shared, own.clone()].concat()];
            let old = policy([&before[0], &before[1]]);
            let new = policy([&edited, &[edited.clone(), own].concat()]);
            let mut changes =
                Comparison::of(&old, &new, Classifier::default(), Hints::default()).changes;
            explain(&mut changes, &old, &new, Classifier::default(), &[]);
            let groups = grouped(
                &changes
                    .iter()
                    .map(|change| ("", change))
                    .collect::<Vec<_>>(),
            );

            for (tool, before) in TOOLS.into_iter().zip(&before) {
                let mut shown = Vec::new();
                for group in &groups {
                    let mut members = group.others.iter().chain([&group.first]);
                    if group.first.direction == Direction::Wider
                        && members.any(|one| one.tool() == Some(tool))
                    {
                        shown.extend(&group.first.edits);
                    }
                }
                let rules = believed(before, &shown);
                let believed = policy([&rules, &rules]);
                for args in &calls {
                    let allows = |policy| {
                        matches!(screen(policy, tool, Some(args.view())), Screen::Passed(_))
                    };
                    if allows(&new) && !allows(&old) {
                        assert!(allows(&believed), "{tool} {}", args.view().raw());
                    }
                }
            }
        },
    );
}
