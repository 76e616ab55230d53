use super::prelude::*;
use crate::model::{Cost, Limit, LimitKey, PlacedLimit, Window};
use crate::risk::recommend;
use foldhash::HashMap;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    if facts.damage.all_tools {
        return Vec::new();
    }
    let categories = [
        Category::Financial,
        Category::Destructive,
        Category::Execute,
        Category::Write,
    ];
    let mut findings: Vec<Diagnostic> = Vec::new();
    // One loose limit in `all_tools` is one mistake, however many tools rely on it.
    let mut reported = HashMap::<RuleId, usize>::default();
    for category in categories {
        let (Some(advised), Some(most_a_day)) =
            (recommend::rate(category), recommend::most_a_day(category))
        else {
            continue;
        };
        for tool in facts.callable(category) {
            let Some(PlacedLimit { rule, limit, .. }) = tightest_rate(facts, tool) else {
                continue;
            };
            if calls_a_day(limit).is_none_or(|calls| calls <= most_a_day.into()) {
                continue;
            }
            if let Some(earlier) = reported.get(&rule) {
                findings[*earlier].tool = None;
                continue;
            }
            let place = Place::LimitKey {
                limit: rule,
                key: LimitKey::Max,
            };
            let message = format!("the tightest limit on {} allows {limit}", quote(tool.name));
            let label = "over ten times the recommended rate";
            let help = format!(
                "The recommended rate is {advised} a minute. Give it a limit with `\"window\": \"minute\", \"max\": {advised}`.{}",
                tool.caveat()
            );
            reported.insert(rule, findings.len());
            findings.push(
                facts
                    .finding(place, Some(tool.name), message, label)
                    .help(help),
            );
        }
    }
    findings
}

fn tightest_rate<'a>(facts: &Facts<'a>, tool: &ToolFacts) -> Option<PlacedLimit<'a>> {
    let limits = facts.limits(tool).into_iter();
    let rates = limits.filter(|placed| calls_a_day(placed.limit).is_some());
    rates.min_by_key(|placed| calls_a_day(placed.limit))
}

/// None for a weighted limit.
fn calls_a_day(limit: &Limit) -> Option<i128> {
    let Cost::Fixed(cost) = limit.cost else {
        return None;
    };
    Some(
        i128::from(limit.max / cost)
            * i128::from(Window::Day.millis() / limit.counter.window.millis()),
    )
}
