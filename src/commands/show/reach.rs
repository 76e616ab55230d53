//! How far one grant can go with one tool in a day.

use std::collections::BTreeSet;

use crate::analysis::{Measure, Slicer, Solver, may_be_callable, reachable};
use crate::engine::Draw;
use crate::model::{ArgPath, CatalogTool, Policy, Test, Tool, Window};
use crate::risk::is_amount;
use crate::text::json::Kind;

/// In order of risk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Denied,
    Conditional,
    Open,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::Denied => "denied",
            Self::Conditional => "conditional",
            Self::Open => "open",
        }
    }

    pub fn is_callable(self) -> bool {
        self >= Self::Conditional
    }
}

/// No grant passes the figure in a day.
#[derive(Clone, Copy, PartialEq)]
pub enum Most {
    Reached(f64),
    /// No calls were found that reach it.
    UpTo(f64),
    Unbounded,
    /// The analysis gave up.
    Unknown,
}

impl Most {
    pub fn figure(self) -> Option<f64> {
        match self {
            Self::Reached(figure) | Self::UpTo(figure) => Some(figure),
            Self::Unbounded | Self::Unknown => None,
        }
    }
}

/// The sum of one argument's positive amounts.
pub struct Total {
    pub path: ArgPath,
    pub most: Most,
    /// Why it may pass a budget on that argument.
    pub leak: Option<&'static str>,
}

pub struct Reach {
    pub access: Access,
    pub calls: Most,
    pub totals: Vec<Total>,
}

impl Reach {
    /// `entry` is the tool's in the catalog.
    pub fn of(slicer: &Slicer, name: &str, entry: Option<&CatalogTool>) -> Self {
        let closed = |access| Self {
            access,
            calls: Most::Reached(0.0),
            totals: Vec::new(),
        };
        let policy = slicer.policy;
        if policy.standing(name).hidden.is_some() {
            return closed(Access::Hidden);
        }
        let Some(tool) = reachable(policy, name) else {
            return closed(Access::Denied);
        };
        let slice = Policy::new(slicer.slice(&[name]));
        if !may_be_callable(&slice, name, &mut Solver::quick()) {
            return closed(Access::Denied);
        }
        let most_of = |path: Option<&ArgPath>| {
            let measure = Measure::new(&[name], Window::Day, path, |_| entry);
            match measure.most(&slice, &mut Solver::quick()) {
                Ok(Some(most)) if measure.is_reached(policy, most) => Most::Reached(most),
                Ok(Some(most)) => Most::UpTo(most),
                Ok(None) => Most::Unbounded,
                Err(_) => Most::Unknown,
            }
        };
        let draws = Draw::all(policy, tool.index);
        let total = |path: ArgPath| {
            let most = most_of(Some(&path));
            let leak = leak(slicer, &draws, &path, most);
            Total { path, most, leak }
        };
        let has_conditions = tool.rules.is_some_and(Tool::reads_arguments);
        Self {
            access: if has_conditions || !draws.is_empty() {
                Access::Conditional
            } else {
                Access::Open
            },
            calls: most_of(None),
            totals: amounts(tool.rules, entry).into_iter().map(total).collect(),
        }
    }
}

fn leak(slicer: &Slicer, draws: &[Draw], path: &ArgPath, most: Most) -> Option<&'static str> {
    let daily = |draw: &Draw| Some(draw.room.most()? * draw.counter.window.count_in(Window::Day));
    let budgets = draws.iter().filter(|draw| draw.path == Some(path));
    let (daily, tightest) = budgets
        .filter_map(|draw| Some((daily(draw)?, draw)))
        .min_by_key(|(daily, draw)| (*daily, draw.slot))?;
    if most == Most::Unknown || most.figure().is_some_and(|most| most <= daily as f64) {
        None
    } else if slicer.refillers(tightest.counter).is_empty() {
        Some("a limit does not count fractions")
    } else {
        Some("a negative amount gives quota back")
    }
}

/// The arguments that a limit adds up, and those of the rules and the catalog that are named like money.
fn amounts(rules: Option<&Tool>, entry: Option<&CatalogTool>) -> BTreeSet<ArgPath> {
    let limits = rules.iter().flat_map(|rules| &rules.limits);
    let mut paths = BTreeSet::from_iter(limits.filter_map(|limit| limit.cost.path().cloned()));
    for condition in rules.iter().flat_map(|rules| rules.conditions()) {
        let key = condition.path.keys().last();
        if key.is_some_and(|key| is_amount(key)) && matches!(condition.test, Test::Compare(..)) {
            paths.insert(condition.path.clone());
        }
    }
    if let Some(entry) = entry {
        for (key, property) in entry.root().members() {
            let path = ArgPath::of([key.to_owned()]);
            if is_amount(key) && property.may_be(Kind::Number) {
                paths.insert(path);
            }
        }
    }
    paths
}
