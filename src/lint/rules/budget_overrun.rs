use super::prelude::*;
use crate::analysis::Step;
use crate::engine::Engine;
use crate::lint::holes::Hole;
use crate::model::{
    ArgPath, Call, Instant, Keyword, Limit, LimitKey, Outcome, PlacedLimit, Policy, Value,
};
use crate::risk::Wording;
use crate::schema::Property;
use crate::text::json::Kind;
use crate::text::words::{count, grouped};

pub const RULE: Rule = Rule {
    name: "budget-overrun",
    group: Group::Holes,
    level: Severity::Warning,
    finds: "Amounts with fractions can exceed an `increment_from` budget by more than a tenth.",
    why: "The gateway cuts the fraction off each amount, so 1.99 counts as 1, and a budget of 1,000 lets 1,990 through. \
          Each call gains less than 1, so a limit on the number of calls bounds the excess. An amount that the catalog \
          or its name shows to be whole, such as `amount_cents`, is not reported.",
    bad: r#""create_refund": {
  "require": [{"conditions": [{"path": "args.amount", "op": "gte", "value": 1}]}],
  "limits": [{"counter": "refunded_usd", "window": "day", "max": 1000, "increment_from": "args.amount"}]
}"#,
    good: r#""create_refund": {
  "require": [{"conditions": [{"path": "args.amount", "op": "gte", "value": 1}]}],
  "limits": [
    {"counter": "refunded_usd", "window": "day", "max": 1000, "increment_from": "args.amount"},
    {"counter": "refunds", "window": "day", "max": 100}
  ]
}"#,
    yields_to: &["increment-unguarded"],
    check: Some(check),
    ..Rule::PLAIN
};

/// A budget may be exceeded by one part in this many. So an amount of this size or more does no harm.
const PARTS: i64 = 10;
/// A line for each minute of a day.
const MOST_LINES: usize = 1440;

fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // A limit that could not be read may be the one that holds.
    if facts.damage.hide || facts.damage.all_tools {
        return findings;
    }
    for tool in facts.ruled().filter(|tool| tool.open) {
        let mut limits = facts.policy.own_limits(tool.index);
        let hole = limits.find_map(|placed| overrun(facts, tool, &placed));
        findings.extend(hole.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn overrun(facts: &Facts, tool: &ToolFacts, placed: &PlacedLimit) -> Option<Hole> {
    let limit = placed.limit;
    let path = limit.cost.path()?;
    let property = tool.entry.and_then(|entry| entry.property(path.keys()));
    if !has_fractions(tool, path, property.as_ref(), limit) || has_few_calls(facts, tool, limit) {
        return None;
    }
    for amount in amounts(tool, path, property.as_ref()) {
        let is_amount =
            Formula::number(path).and(Formula::test(path, Test::Eq(Value::number(amount))));
        let allowed = facts.allowed(tool, &is_amount).unwrap_or_default();
        let [call] = allowed.as_slice() else { continue };
        let witness = repeated(facts.policy, call, limit.counter.window.end(Instant(0)));
        let calls: u64 = witness.iter().map(|step| step.repeat).sum();
        let total = (calls as f64 * amount).floor() as i64;
        if total.saturating_sub(limit.max) <= limit.max / PARTS {
            continue;
        }
        return Some(Hole {
            place: Place::LimitKey {
                limit: placed.rule,
                key: LimitKey::IncrementFrom,
            },
            message: format!(
                "fractions of {} let {} exceed its budget",
                quote(&path.to_string()),
                quote(tool.name)
            ),
            label: format!("{amount} counts as {}", amount.trunc()),
            help: format!(
                "So {} of {amount} pass, and spend {} where {} is allowed. {}",
                count(calls, "call"),
                grouped(total),
                grouped(limit.max),
                advice(limit)
            ),
            mistake: format!("{:?}", limit.counter),
            witness,
            fix: None,
        });
    }
    None
}

fn has_fractions(
    tool: &ToolFacts,
    path: &ArgPath,
    property: Option<&Property>,
    limit: &Limit,
) -> bool {
    let worded =
        Wording::new(tool.name, tool.entry, path.keys()).has_fractions(&limit.counter.name);
    let Some(property) = property else {
        return worded == Some(true);
    };
    if !property.may_be(Kind::Number) || property.is_integer() {
        return false;
    }
    // Many servers write `number` for a count, so the words can overrule it.
    match property.number("multipleOf") {
        Some(step) => step.fract() != 0.0,
        None => worded != Some(false),
    }
}

/// Whether one limit on the number of calls plainly holds the excess down.
fn has_few_calls(facts: &Facts, tool: &ToolFacts, budget: &Limit) -> bool {
    facts
        .policy
        .limits_for(tool.index)
        .any(|PlacedLimit { limit, .. }| {
            let windows = (budget.counter.window.millis() / limit.counter.window.millis()).max(1);
            limit.cost.path().is_none() && limit.max.saturating_mul(windows) <= budget.max / PARTS
        })
}

/// Amounts that fit the schema and lose much to the cut, the smallest cost first.
fn amounts(tool: &ToolFacts, path: &ArgPath, property: Option<&Property>) -> Vec<f64> {
    const MOST_NAMED: usize = 16;
    let keyword = |name| property.and_then(|property| property.number(name));
    let choices = property.and_then(Property::choices);
    let mut named: Vec<f64> = keyword("maximum").into_iter().collect();
    named.extend(
        choices
            .iter()
            .flatten()
            .filter_map(|choice| choice.as_f64()),
    );
    for ConditionFacts { condition, .. } in tool.conditions() {
        if condition.path == *path {
            let bound = condition.test.value();
            for value in condition.test.constants().iter().chain([&bound]) {
                if let Value::Number(number) = value {
                    named.push(number.get());
                }
            }
        }
    }
    named.retain(|amount| amount.fract() != 0.0);
    named.truncate(MOST_NAMED);

    let step = keyword("multipleOf").unwrap_or(0.01);
    let below = |whole: i64| {
        let amount = ((whole as f64 / step - 1e-9).ceil() - 1.0) * step;
        (amount * 1e6).round() / 1e6
    };
    let mut amounts: Vec<f64> = (2..=PARTS).map(below).chain(named).collect();
    amounts.retain(|amount| {
        (1.0..PARTS as f64).contains(amount)
            && keyword("minimum").is_none_or(|least| *amount >= least)
            && keyword("exclusiveMinimum").is_none_or(|bound| *amount > bound)
            && keyword("maximum").is_none_or(|most| *amount <= most)
            && keyword("exclusiveMaximum").is_none_or(|bound| *amount < bound)
            && choices.as_ref().is_none_or(|choices| {
                choices
                    .iter()
                    .any(|choice| choice.as_f64() == Some(*amount))
            })
    });
    amounts.sort_by(|a, b| a.trunc().total_cmp(&b.trunc()).then(b.total_cmp(a)));
    amounts.dedup();
    amounts
}

/// As many copies of `call` as the evaluator allows before `end`, waiting whenever a limit is full.
fn repeated(policy: &Policy, call: &Step, end: Instant) -> Vec<Step> {
    let mut engine = Engine::new(policy);
    let mut steps = Vec::new();
    let mut at = Instant(0);
    while at < end && steps.len() < MOST_LINES {
        let mut step = Step {
            at,
            repeat: 0,
            ..call.clone()
        };
        let (mut allowed, mut denial) = (0, None);
        engine.play(
            &step.call(),
            Call::MAX_REPEAT,
            Outcome::Ok,
            |decision, calls| match decision.denial() {
                None => allowed += calls,
                denied => denial = denied,
            },
        );
        if allowed > 0 {
            step.repeat = allowed;
            steps.push(step);
        }
        if let Some(denial) = denial {
            let full = policy.limit(denial.rule);
            at = full.map_or(end, |full| full.counter.window.end(at));
        }
    }
    steps
}

/// Not a fix, since only the author knows how many calls are needed.
fn advice(budget: &Limit) -> String {
    let most_calls = budget.max / PARTS;
    if most_calls == 0 {
        return "Allow only whole amounts, with `in`.".to_owned();
    }
    let mut limit = json!({
        "counter": format!("{}_calls", budget.counter.name),
        "window": budget.counter.window.name(),
        "max": most_calls,
    });
    if budget.counter.is_pooled() {
        limit["scope"] = json!(budget.counter.scope.name());
    }
    format!(
        "To hold the excess to a tenth, add `{}` to each tool that draws on the budget, or require an amount of {PARTS} or more.",
        snippet("limits", &json!([limit]))
    )
}
