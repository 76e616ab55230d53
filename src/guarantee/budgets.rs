//! The limits that keep an `at_most`.

use super::claim::{Guarantee, Total};
use super::rules::Rule;
use crate::analysis::Budget;
use crate::model::{
    Comparison, Condition, Cost, Counter, EntryKind, Limit, Number, Rules, Scope, Test,
};
use crate::risk::split;
use crate::text::words::{count, grouped, quote};

/// What each tool that counts must have.
#[derive(Default)]
pub struct Caps {
    pub rules: Vec<Rule>,
    pub limits: Vec<Limit>,
}

impl Guarantee {
    /// None if not even one call fits. The counters are new to `policy`.
    pub(super) fn caps(&self, total: &Total, policy: &Rules) -> Option<Caps> {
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
        let Some(budget) = Budget::within(total.max as i64, None).filter(|budget| budget.calls > 1)
        else {
            // A total this small has no room for the fractions of a second call.
            return Some(Caps {
                rules: vec![bound(Comparison::Lte, total.max)],
                limits: vec![calls(1)],
            });
        };
        let amount = format!("{} of {name}", grouped(budget.amount));
        Some(Caps {
            // A negative amount would give quota back.
            rules: vec![bound(Comparison::Gte, 0.0)],
            limits: vec![
                limit("total", budget.amount, Cost::From(path.clone()), amount),
                calls(budget.calls),
            ],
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
