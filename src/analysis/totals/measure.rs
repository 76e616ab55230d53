//! What is added up, and what a given sequence adds up to.

use std::collections::BTreeMap;

use crate::analysis::witness::Step;
use crate::model::{ArgPath, CatalogTool, Window};
use crate::text::json::{Json, JsonBuf};

pub struct Measure<'a> {
    pub tools: Vec<Counted<'a>>,
    pub window: Window,
    /// With none, calls are counted.
    pub of: Option<&'a ArgPath>,
}

pub struct Counted<'a> {
    pub name: &'a str,
    /// The amount of a call that leaves the argument out.
    pub default: Option<f64>,
}

impl<'a> Measure<'a> {
    /// `tools` together, each with the default that `entry_of` finds in its schema.
    pub fn new<'c>(
        tools: &[&'a str],
        window: Window,
        of: Option<&'a ArgPath>,
        entry_of: impl Fn(&str) -> Option<&'c CatalogTool>,
    ) -> Self {
        let counted = |name: &&'a str| Counted {
            name,
            default: of.and_then(|path| highest_default(entry_of(name)?, path)),
        };
        let tools = tools.iter().map(counted).collect();
        Self { tools, window, of }
    }

    /// A number, or a number in quotes.
    pub fn amount(value: Json) -> Option<f64> {
        let Some(text) = value.as_str() else {
            return value.as_f64();
        };
        let digits = text.trim_matches([' ', '\t', '\n', '\r', '\x0c']);
        let is_numeric = digits
            .chars()
            .all(|c| c.is_ascii_digit() || "+-.eE".contains(c));
        let number: f64 = digits.parse().ok().filter(|_| is_numeric)?;
        Some(number.min(f64::MAX))
    }

    /// What one call adds.
    pub(super) fn of_call(&self, step: &Step) -> f64 {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == step.tool) else {
            return 0.0;
        };
        let Some(path) = self.of else { return 1.0 };
        let amount = path
            .find(step.args.view())
            .map_or(tool.default, Self::amount);
        amount.unwrap_or(0.0).max(0.0)
    }

    /// The most that one grant's calls among `steps` add up to in one window.
    pub fn total(&self, steps: &[Step]) -> f64 {
        let mut totals = BTreeMap::<_, f64>::new();
        for step in steps {
            let total = totals
                .entry((&step.grant, self.window.end(step.at)))
                .or_default();
            *total += self.of_call(step) * step.repeat as f64;
        }
        // Thirty times 0.1 is 3, and not a hair more.
        let highest = totals.into_values().fold(0.0, f64::max).min(f64::MAX);
        format!("{highest:.14e}")
            .parse()
            .ok()
            .filter(|_| highest < 1e14)
            .unwrap_or(highest)
    }
}

/// Each branch of a schema may have a default of its own, and so may an object around the amount.
fn highest_default(entry: &CatalogTool, path: &ArgPath) -> Option<f64> {
    let defaults = entry.defaults(path.keys()).into_iter().map(JsonBuf::from);
    let amounts = defaults.filter_map(|default| Measure::amount(default.view()));
    amounts.reduce(f64::max)
}
