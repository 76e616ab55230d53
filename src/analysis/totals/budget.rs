//! The limits that keep a true total within a bound.
//!
//! A counter drops the fraction of each amount, so each call can hide almost 1 from a budget. A second limit, on the number
//! of calls, bounds what is hidden.

use crate::model::{ArgPath, CatalogTool, Cost, Limit};
use crate::risk::Wording;
use crate::text::json::Kind;

/// The `max` of two limits with one window and scope, which each tool that counts must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Of the limit with `increment_from`.
    pub amount: i64,
    /// Of the limit on calls.
    pub calls: i64,
}

impl Budget {
    /// Fractions may add one part in this many to a budget. So an amount of this size or more does no harm.
    pub const PARTS: i64 = 10;

    /// Limits under which amounts that are not negative add up to at most `total`, with no more calls than `most_calls`.
    /// Large enough amounts can spend nine tenths of it. None below 2, since a `max` is at least 1.
    pub fn within(total: i64, most_calls: Option<i64>) -> Option<Self> {
        let affordable = total / (Self::PARTS + 1);
        let calls = affordable.min(most_calls.unwrap_or(affordable)).max(1);
        let amount = total.saturating_sub(calls);
        (amount >= 1).then_some(Self { amount, calls })
    }

    /// Whether each budget on `path` among `limits` has such a limit on calls beside it.
    pub fn caps_fractions(limits: &[Limit], path: &ArgPath) -> bool {
        let mut budgets = limits
            .iter()
            .filter(|limit| limit.cost.path() == Some(path));
        budgets.all(|Limit { counter, max, .. }| {
            limits.iter().any(|calls| {
                let is_alike =
                    (calls.counter.window, calls.counter.scope) == (counter.window, counter.scope);
                is_alike && calls.cost == Cost::Fixed(1) && calls.max <= max / Self::PARTS
            })
        })
    }

    /// The tightest such limits that have room for `amount` and for `calls`.
    pub fn with_room_for(amount: i64, calls: i64) -> Option<Self> {
        let amount = amount.max(calls.checked_mul(Self::PARTS)?);
        Self::within(amount.checked_add(calls)?, Some(calls))
    }
}

/// Whether a tool's amount is known to take fractions, from its schema and from the words around it.
pub fn has_fractions(
    tool: &str,
    entry: Option<&CatalogTool>,
    path: &ArgPath,
    counter: &str,
) -> bool {
    let worded = Wording::new(tool, entry, path.keys()).has_fractions(counter);
    let Some(property) = entry.and_then(|entry| entry.property(path.keys())) else {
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
