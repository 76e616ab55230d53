//! What is added up, and what a given sequence adds up to.

use std::collections::BTreeMap;

use super::quoted;
use crate::analysis::answer::Answer;
use crate::analysis::witness::Step;
use crate::domain::{embedded, scalar};
use crate::model::{ArgPath, CatalogTool, Formula, Window};
use crate::schema::{Declared, ItemPath};
use crate::text::json::{Json, JsonBuf};

/// The amount of a call for which only the server knows it.
pub const UNBOUNDED: f64 = f64::MAX;

pub struct Measure<'a> {
    pub tools: Vec<Counted<'a>>,
    pub window: Window,
    /// With none, calls are counted.
    pub of: Option<&'a ArgPath>,
}

pub struct Counted<'a> {
    pub name: &'a str,
    /// The amount of a call that leaves the argument out. It is 0 if the server refuses such a call.
    pub left_out: f64,
    takes_null: bool,
    takes_containers: bool,
}

impl<'a> Counted<'a> {
    fn new(name: &'a str, of: Option<&ArgPath>, entry: Option<&CatalogTool>) -> Self {
        let keys = of.map_or(&[][..], ArgPath::keys);
        let declared = Declared::of(&ItemPath::of(keys), entry);
        let defaults = entry.iter().flat_map(|entry| entry.defaults(keys));
        let amounts = defaults.map(|default| Measure::amount(JsonBuf::from(default).view()));
        let is_required = declared.levels.iter().all(|level| level.is_required);
        let unstated = if is_required { 0.0 } else { UNBOUNDED };
        Self {
            name,
            left_out: amounts
                .map(|one| one.unwrap_or(UNBOUNDED))
                .reduce(f64::max)
                .unwrap_or(unstated),
            takes_null: declared
                .levels
                .last()
                .is_some_and(|level| level.takes_null != Some(false)),
            takes_containers: declared.takes_containers(),
        }
    }

    /// The calls whose amount is no number, in quotes or not, each with the amount that it counts as.
    pub(super) fn unread(&self, path: &ArgPath) -> Answer<Vec<(Formula, f64)>> {
        let mut unbounded = vec![Formula::text(path).and(!quoted::any(path)?)];
        unbounded.extend(self.takes_containers.then(|| Formula::container(path)));
        for length in 1..path.keys().len() {
            unbounded.push(Formula::matching(
                &path.prefix(length),
                embedded::CONTAINER,
            )?);
        }
        let left_out = if self.takes_null {
            !Formula::present(path)
        } else {
            Formula::absent(path)
        };
        Ok(vec![
            (left_out, self.left_out),
            (scalar::is_flag(path, true), 1.0),
            (Formula::any(unbounded), UNBOUNDED),
        ])
    }
}

impl<'a> Measure<'a> {
    /// `tools` together, each with what `entry_of` finds in its schema.
    pub fn new<'c>(
        tools: &[&'a str],
        window: Window,
        of: Option<&'a ArgPath>,
        entry_of: impl Fn(&str) -> Option<&'c CatalogTool>,
    ) -> Self {
        let counted = |name: &&'a str| Counted::new(name, of, entry_of(name));
        let tools = tools.iter().map(counted).collect();
        Self { tools, window, of }
    }

    /// The number that a server may read `value` as.
    pub fn amount(value: Json) -> Option<f64> {
        scalar::as_number(&value.build_to(0))
    }

    /// What one call adds.
    pub fn of_call(&self, step: &Step) -> f64 {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == step.tool) else {
            return 0.0;
        };
        let Some(path) = self.of else { return 1.0 };
        let args = step.args.view();
        let unread = || {
            let kinds = tool.unread(path).unwrap_or_default().into_iter();
            kinds
                .filter(|(calls, _)| calls.holds(args))
                .map(|(_, amount)| amount)
                .reduce(f64::max)
        };
        path.find(args)
            .and_then(Self::amount)
            .or_else(unread)
            .unwrap_or(0.0)
            .max(0.0)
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
