//! The limits that keep an `at_most`.

use super::claim::{Guarantee, Total};
use super::rules::Rule;
use crate::analysis::Budget;
use crate::model::{
    CatalogTool, Choices, Comparison, Condition, Cost, Counter, EntryKind, Limit, Number, Rules,
    Scope, Test, Value,
};
use crate::risk::split;
use crate::schema::Property;
use crate::text::json::Kind;
use crate::text::words::{count, grouped, quote};

/// Up to this total, whole amounts are listed. That keeps fractions out, so no cap on calls is needed, which would be very low.
const MOST_LISTED: f64 = 60.0;

impl Total {
    /// What the schema of `tool` says of the amount.
    fn amount<'a>(&self, tool: Option<&'a CatalogTool>) -> Option<Property<'a>> {
        tool?.property(self.of.as_ref()?.keys())
    }

    pub(super) fn is_whole_in(&self, tool: Option<&CatalogTool>) -> bool {
        self.amount(tool).is_some_and(|amount| amount.is_integer())
    }

    /// A budget counts only numbers.
    pub(super) fn is_countable_in(&self, tool: Option<&CatalogTool>) -> bool {
        self.amount(tool)
            .is_none_or(|amount| amount.may_be(Kind::Number))
    }
}

/// What each tool that counts must have.
#[derive(Default)]
pub struct Caps {
    pub rules: Vec<Rule>,
    pub limits: Vec<Limit>,
}

impl Guarantee {
    /// None if not even one call fits. The counters are new to `policy`. `is_whole` says that no tool takes fractions.
    pub(super) fn caps(&self, total: &Total, policy: &Rules, is_whole: bool) -> Option<Caps> {
        let each = total.window.each();
        let limit = |suffix: &str, max: i64, cost: Cost, what: String| Limit {
            counter: Counter {
                name: self.counter_name(suffix, policy),
                window: total.window,
                scope: if total.is_pooled {
                    Scope::Policy
                } else {
                    Scope::Grant
                },
            },
            max,
            cost,
            on_deny: Some(format!(
                "{}The limit of {what} {each} is reached.",
                self.mark()
            )),
        };
        let calls = |max: i64| limit("calls", max, Cost::Fixed(1), count(max, "call"));
        let Some(path) = &total.of else {
            let limits = vec![calls(total.max as i64)];
            return (total.max >= 1.0).then_some(Caps {
                rules: Vec::new(),
                limits,
            });
        };
        let name = quote(&path.keys().join("."));
        let bound = |comparison: Comparison, bound: f64| {
            let (path, bound) = (path.clone(), Number::new(bound));
            let condition = Condition {
                path,
                test: Test::Compare(comparison, bound),
            };
            self.rule(
                EntryKind::Require,
                vec![condition],
                &format!("{name} must be {} {bound}.", comparison.in_words()),
            )
        };
        let budget = |max: i64| {
            limit(
                "total",
                max,
                Cost::From(path.clone()),
                format!("{} of {name}", grouped(max)),
            )
        };
        if is_whole && (1.0..=MOST_LISTED).contains(&total.max) {
            let max = total.max as i64;
            let test = Test::In(Choices::new(
                (1..=max).map(|one| Value::number(one as f64)).collect(),
            ));
            let advice = format!("{name} must be a whole number from 1 to {max}.");
            let condition = Condition {
                path: path.clone(),
                test,
            };
            return Some(Caps {
                rules: vec![self.rule(EntryKind::Require, vec![condition], &advice)],
                limits: vec![budget(max)],
            });
        }
        let Some(within) = Budget::within(total.max as i64, None).filter(|budget| budget.calls > 1)
        else {
            // A total this small has no room for the fractions of a second call.
            return Some(Caps {
                rules: vec![bound(Comparison::Lte, total.max)],
                limits: vec![calls(1)],
            });
        };
        Some(Caps {
            // A negative amount would give quota back.
            rules: vec![bound(Comparison::Gte, 0.0)],
            limits: vec![budget(within.amount), calls(within.calls)],
        })
    }

    fn counter_name(&self, suffix: &str, policy: &Rules) -> String {
        let mut words = split(&self.name);
        words.retain(|word| word.is_ascii());
        words.truncate(6);
        words.push(suffix.to_owned());
        let limits = || {
            policy
                .tools
                .iter()
                .flat_map(|tool| &tool.limits)
                .chain(&policy.all_tools)
        };
        let (stem, mut number) = (words.join("_"), 1);
        let mut name = stem.clone();
        while limits().any(|limit| limit.counter.name == name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}
