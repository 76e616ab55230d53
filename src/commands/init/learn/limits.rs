//! The limits that the peaks of one tool justify.

use serde_json::{Value, json};

use super::tally::ENOUGH_CALLS;
use super::traffic::ToolUse;
use crate::analysis::{Budget, has_fractions};
use crate::model::{ArgPath, CatalogTool, Keyword, Window};
use crate::risk::{Category, recommend};
use crate::text::words::{count, grouped, quote};

/// A limit or a bound is this many times the most that was seen.
pub const HEADROOM: i64 = 2;
const MOST_DAILY_HEADROOM: i64 = 10;

pub struct LearntLimit {
    pub json: Value,
    pub note: String,
}

/// The longest window that a trace covers, since a budget for a longer one would run out too soon.
/// Traces that show no pace at all get the day, which is the most cautious.
fn budget_window(longest_trace: i64) -> Window {
    let mut windows = [Window::Day, Window::Hour, Window::Minute].into_iter();
    let covered = windows.find(|window| window.millis() <= longest_trace);
    covered.unwrap_or(Window::Day)
}

/// For traces shorter than a day: twice their pace kept up all day, but not far past what was seen.
fn daily_headroom(longest_trace: i64) -> i64 {
    let at_that_pace = HEADROOM * Window::Day.millis() / longest_trace.max(1);
    at_that_pace.clamp(HEADROOM, MOST_DAILY_HEADROOM)
}

/// `budgeted` are the keys of the amounts that are held to 1 or more.
pub fn of_tool(
    name: &str,
    entry: Option<&CatalogTool>,
    category: Category,
    tool: &ToolUse,
    budgeted: &[&Vec<String>],
    longest_trace: i64,
) -> Vec<LearntLimit> {
    let calls = |window: Window, max: i64, basis: &str| LearntLimit {
        json: json!({ "counter": format!("{name}_per_{}", window.name()), "window": window.name(), "max": max }),
        note: format!("{} {}, {basis}", count(max, "call"), window.each()),
    };
    let above_peak = |window: Window| {
        let peak = tool.peaks.most(window);
        let basis = format!("where the peak was {}", grouped(peak));
        calls(window, peak.saturating_mul(HEADROOM), &basis)
    };
    let rate = tool.peaks.most(Window::Minute).saturating_mul(HEADROOM);
    if tool.calls < ENOUGH_CALLS {
        let limit = match recommend::rate(category) {
            Some(advised) if advised < rate => above_peak(Window::Minute),
            Some(advised) => calls(
                Window::Minute,
                advised,
                "as recommended: too few calls to learn a rate",
            ),
            None => return Vec::new(),
        };
        return vec![limit];
    }
    let mut limits = vec![above_peak(Window::Minute)];
    let window = budget_window(longest_trace);
    let mut budgets = vec![(window, HEADROOM)];
    if window != Window::Day {
        budgets.push((Window::Day, daily_headroom(longest_trace)));
    }
    let mut has_daily_calls = false;
    for (each, headroom) in budgets {
        let basis = |peak: i64| {
            if each == window {
                format!("where the peak was {}", grouped(peak))
            } else {
                format!(
                    "{headroom} times the {} seen in less than a day; check it",
                    grouped(peak)
                )
            }
        };
        let peak_calls = tool.peaks.most(each);
        let most_calls = peak_calls.saturating_mul(headroom);
        for keys in budgeted {
            let Some(totals) = tool.amounts.get(*keys) else {
                continue;
            };
            let path = ArgPath::of(keys.to_vec());
            let suffix = if each == window { "" } else { "_per_day" };
            let counter = format!("{name}:{path}{suffix}");
            let peak = totals.most(each);
            let (mut max, mut basis) = (peak.saturating_mul(headroom), basis(peak));
            if has_fractions(name, entry, &path, &counter)
                && let Some(budget) = Budget::with_room_for(max, most_calls)
                && budget.amount > max
            {
                max = budget.amount;
                basis += &format!(
                    "; raised to {} a call, so that fractions add at most a tenth",
                    Budget::PARTS
                );
            }
            let path = path.to_string();
            limits.push(LearntLimit {
                note: format!("{} of {} {}, {basis}", grouped(max), quote(&path), each.each()),
                json: json!({ "counter": counter, "window": each.name(), "max": max, "increment_from": path }),
            });
        }
        // A budget drops fractions, so only a limit on calls bounds what they add up to.
        if !budgeted.is_empty() && each != Window::Minute {
            let is_loose = recommend::most_a_day(category)
                .is_some_and(|most| (peak_calls..most_calls).contains(&most));
            if each != Window::Day || !is_loose {
                limits.push(calls(each, most_calls, &basis(peak_calls)));
                has_daily_calls |= each == Window::Day;
            }
        }
    }
    // Room for a high burst should not be room to keep it up all day.
    if let Some(most) = recommend::most_a_day(category)
        && !has_daily_calls
        && rate.saturating_mul(1440) > most
        && tool.peaks.most(Window::Day) <= most
    {
        limits.push(calls(Window::Day, most, "the most that lint accepts"));
    }
    limits
}
