//! What the limits let one grant do, before and after, in one unit.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use foldhash::HashMap;

use crate::analysis::{Counted, Measure, Solver};
use crate::model::{ArgPath, Counter, Effect, Keyword, Limit, Policy, Rules, Tool, Window};
use crate::text::words::{grouped, quote};

/// More tools than this on a counter get no joint figure.
const MOST_SHARERS: usize = 100;

/// Figures that one grant cannot pass in a window. None where no limit gives one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Allowance {
    /// The argument that a budget adds up. With none, calls are counted.
    pub of: Option<ArgPath>,
    /// How many tools are counted together.
    pub tools: usize,
    pub window: Window,
    pub before: Option<u128>,
    pub after: Option<u128>,
}

impl Allowance {
    /// `Greater` if it went up.
    fn trend(&self) -> Ordering {
        let size = |figure: Option<u128>| figure.unwrap_or(u128::MAX);
        size(self.after).cmp(&size(self.before))
    }
}

/// `One grant's calls: 10 a day becomes 240 a day`.
impl Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figure = |figure: Option<u128>| match figure {
            Some(most) => format!("{} {}", grouped(most), self.window.each()),
            None => "no limit".to_owned(),
        };
        match &self.of {
            Some(path) => write!(f, "One grant's budget of {}", quote(&path.to_string()))?,
            None if self.tools > 1 => {
                write!(f, "One grant's calls to {} tools together", self.tools)?;
            }
            None => f.write_str("One grant's calls")?,
        }
        if self.before == self.after {
            return write!(f, ": still {}", figure(self.after));
        }
        write!(
            f,
            ": {} becomes {}",
            figure(self.before),
            figure(self.after)
        )
    }
}

/// A policy, and which of its tools count on each counter.
pub struct Counters<'a> {
    pub policy: &'a Policy,
    users: OnceCell<HashMap<&'a Counter, Vec<&'a Tool>>>,
}

impl<'a> Counters<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            users: OnceCell::new(),
        }
    }

    /// The counters that a call to `tool` draws on.
    pub fn of(&self, tool: &str) -> BTreeSet<&'a Counter> {
        self.limits(tool).map(|limit| &limit.counter).collect()
    }

    /// The tools that have a limit on `counter`.
    pub fn users(&self, counter: &'a Counter) -> &[&'a Tool] {
        let users = self.users.get_or_init(|| {
            let mut users = HashMap::<_, Vec<_>>::default();
            for tool in &self.policy.tools {
                for limit in &tool.limits {
                    users.entry(&limit.counter).or_default().push(tool);
                }
            }
            users
        });
        users.get(counter).map_or(&[], Vec::as_slice)
    }

    fn limits(&self, tool: &str) -> impl Iterator<Item = &'a Limit> + use<'a> {
        let placed = self.policy.limits_for(self.policy.standing(tool).listed);
        placed.map(|placed| placed.limit)
    }

    /// The part of the policy that bears on how often `names` can be called, so that the size of the rest costs nothing.
    fn around(&self, names: &[&str]) -> Policy {
        let mut tools = Vec::new();
        let counters: BTreeSet<_> = names.iter().flat_map(|name| self.of(name)).collect();
        for counter in counters {
            tools.extend_from_slice(self.users(counter));
        }
        // Another tool can only take room away, unless a negative amount gives some back.
        tools.retain(|other| other.limits.iter().any(|limit| limit.cost.path().is_some()));
        for name in names {
            let own = self.policy.standing(name).listed;
            tools.extend(own.map(|index| &self.policy.tools[index]));
        }
        tools.sort_by_key(|tool| &tool.name);
        tools.dedup_by_key(|tool| &tool.name);
        Policy::new(Rules {
            default: Effect::Allow,
            hide: Vec::new(),
            all_tools: self.policy.all_tools.clone(),
            tools: tools.into_iter().cloned().collect(),
        })
    }

    fn is_open(&self, tool: &str) -> bool {
        let standing = self.policy.standing(tool);
        standing.hidden.is_none()
            && (standing.listed.is_some() || self.policy.default == Effect::Allow)
    }

    /// What the limits on `path` let their counters reach in `window`.
    fn budget(&self, tool: &str, path: &ArgPath, window: Window) -> Option<u128> {
        let on_path = |limit: &&Limit| limit.cost.path() == Some(path);
        let reach = |limit: &Limit| {
            let windows = (window.millis() / limit.counter.window.millis()).max(1);
            u128::from(limit.max.max(0).unsigned_abs()) * u128::from(windows.unsigned_abs())
        };
        self.limits(tool).filter(on_path).map(reach).min()
    }
}

/// The calls and each budget of `tool`, in the longest window in which they move as `trend` says.
pub fn allowances<'a>(
    old: &Counters<'a>,
    new: &Counters<'a>,
    tool: &str,
    trend: Ordering,
    solver: &mut Solver,
) -> Vec<Allowance> {
    let own = calls(old, new, &[tool], trend, solver);
    let mut told = Vec::from_iter(own.iter().find(|one| one.trend() == trend).cloned());
    let limits = old.limits(tool).chain(new.limits(tool));
    let paths: BTreeSet<&ArgPath> = limits.filter_map(|limit| limit.cost.path()).collect();
    for path in paths {
        let mut budgets = longest_first().map(|window| Allowance {
            of: Some(path.clone()),
            tools: 1,
            window,
            before: old.budget(tool, path, window),
            after: new.budget(tool, path, window),
        });
        told.extend(budgets.find(|one| one.trend() == trend));
    }
    if !told.is_empty() {
        return told;
    }
    // The change then lies in who shares a counter: other grants, or other tools.
    let sharers = sharers(old, new, tool);
    let is_kept = |one: &Allowance| one.before.is_some() && one.before == one.after;
    if sharers.len() <= 1 {
        told.extend(own.into_iter().find(is_kept));
    } else if sharers.len() <= MOST_SHARERS {
        let together = calls(old, new, &sharers, trend, solver);
        let moved = together.iter().find(|one| one.trend() == trend).cloned();
        told.extend(moved.or_else(|| together.into_iter().find(is_kept)));
    }
    told
}

fn longest_first() -> impl Iterator<Item = Window> {
    Window::ALL.iter().rev().map(|(_, window)| *window)
}

/// The tools that have a limit on a counter of `tool` in either policy, and that both let be called.
fn sharers<'a>(old: &Counters<'a>, new: &Counters<'a>, tool: &str) -> Vec<&'a str> {
    let mut names = BTreeSet::new();
    for side in [old, new] {
        for counter in side.of(tool) {
            let users = side.users(counter).iter().take(MOST_SHARERS + 1);
            names.extend(users.map(|user| user.name.as_str()));
        }
    }
    names.retain(|name| old.is_open(name) && new.is_open(name));
    names.into_iter().collect()
}

/// The calls to `tools` together, by window, up to the first in which they move as `trend` says.
fn calls(
    old: &Counters,
    new: &Counters,
    tools: &[&str],
    trend: Ordering,
    solver: &mut Solver,
) -> Vec<Allowance> {
    let (before, after) = (old.around(tools), new.around(tools));
    let mut calls = Vec::new();
    for window in longest_first() {
        let counted = tools.iter().map(|name| Counted {
            name,
            default: None,
        });
        let measure = Measure {
            tools: counted.collect(),
            window,
            of: None,
        };
        // A figure that is not known is not told.
        if let (Ok(before), Ok(after)) =
            (measure.most(&before, solver), measure.most(&after, solver))
        {
            calls.push(Allowance {
                of: None,
                tools: tools.len(),
                window,
                before: before.map(|most| most as u128),
                after: after.map(|most| most as u128),
            });
            if calls.last().is_some_and(|last| last.trend() == trend) {
                break;
            }
        }
    }
    calls
}
