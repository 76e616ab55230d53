use super::prelude::*;
use crate::risk::{is_amount, may_be_amount};

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let guarded = facts
        .callable(Category::Financial)
        .filter(|tool| tool.has_argument_rule || facts.is_limited(tool));
    let finding = |tool: &ToolFacts| {
        let known = amount_in_catalog(tool);
        let path = format!("args.{}", known.unwrap_or("amount"));
        let cap = snippet(
            "require",
            &json!([{ "conditions": [{ "path": path, "op": "lte", "value": 100 }] }]),
        );
        let help = match known {
            None if tool.entry.is_some_and(|entry| !entry.root().keys().is_empty()) => {
                "Its catalog entry shows no amount. Bound the argument that decides the sum; if none does, accept this with an `[[ignore]]`.".to_owned()
            }
            _ => format!("Bound each call with `{cap}`, or each day with `increment_from`."),
        };
        facts.risk(tool, "with no cap on the amount", &help)
    };
    guarded
        .filter(|tool| tool.weights().is_empty() && !is_capped(facts, tool))
        .map(finding)
        .collect()
}

fn amount_in_catalog<'a>(tool: &ToolFacts<'a>) -> Option<&'a str> {
    let mut names = tool.entry?.root().keys().into_iter();
    names.find(|name| is_amount(name))
}

fn is_capped(facts: &Facts, tool: &ToolFacts) -> bool {
    tool.conditions().iter().any(|placed| {
        let Condition { path, test } = placed.condition;
        let named = path
            .keys()
            .iter()
            .any(|key| is_amount(key) || is_amount(key.trim_end_matches('s')));
        let compared = matches!(test, Test::Compare(..))
            && amount_in_catalog(tool).is_none()
            && path.keys().last().is_some_and(|key| may_be_amount(key));
        let huge = Formula::passing(tool.rules)
            .and(Formula::amount(path, Range::at_least(i64::MAX.into())));
        (named || compared) && facts.ask(|solver| huge.is_possible(solver)) != Some(true)
    })
}
