use super::prelude::*;
use crate::analysis::{Budget, has_fractions, most_repeats, repeated};
use crate::lint::holes::Hole;
use crate::model::{ArgPath, Keyword, Limit, LimitKey, PlacedLimit, Value};
use crate::schema::Property;
use crate::text::json::Build;
use crate::text::words::{count, grouped};

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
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
    if !has_fractions(tool.name, tool.entry, path, &limit.counter.name) {
        return None;
    }
    let window = limit.counter.window;
    let spent = |calls: f64, amount: f64| (calls * amount).floor() as i64;
    let is_tolerable = |total: i64| total.saturating_sub(limit.max) <= limit.max / Budget::PARTS;
    for amount in amounts(tool, path, property.as_ref()) {
        // With no other amount, a call costs least. If even that stays within bounds, the solver need not be asked.
        let bare = path.set_in(Value::object(Vec::new()), Value::number(amount));
        let most = most_repeats(facts.policy, tool.name, bare.to_json().view(), window);
        if most.is_some_and(|calls| is_tolerable(spent(calls as f64, amount))) {
            continue;
        }
        let is_amount =
            Formula::number(path).and(Formula::test(path, Test::Eq(Value::number(amount))));
        let allowed = facts.allowed(tool, &is_amount).unwrap_or_default();
        let [call] = allowed.as_slice() else { continue };
        let witness = repeated(facts.policy, call, window);
        let calls: u64 = witness.iter().map(|step| step.repeat).sum();
        let total = spent(calls as f64, amount);
        if is_tolerable(total) {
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
    let mut amounts: Vec<f64> = (2..=Budget::PARTS).map(below).chain(named).collect();
    amounts.retain(|amount| {
        (1.0..Budget::PARTS as f64).contains(amount)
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

/// Not a fix, since only the author knows how many calls are needed.
fn advice(budget: &Limit) -> String {
    let most_calls = budget.max / Budget::PARTS;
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
        "To hold the excess to a tenth, add `{}` to each tool that draws on the budget, or require an amount of {} or more.",
        snippet("limits", &json!([limit])),
        Budget::PARTS
    )
}
