//! What the limits let one grant do, before and after, in one unit.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use crate::analysis::{Measure, Slicer, Solver, reachable};
use crate::model::{ArgPath, Catalog, Effect, Keyword, Limit, Policy, Window};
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
            Some(path) => write!(f, "One grant's total of {}", quote(&path.to_string()))?,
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

/// The two versions of a policy, ready to be measured.
pub struct Allowances<'a> {
    pub old: Slicer<'a>,
    pub new: Slicer<'a>,
    catalog: Option<&'a Catalog>,
    /// A budget of its own, so that no verdict depends on it.
    solver: Solver,
}

impl<'a> Allowances<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy, catalog: Option<&'a Catalog>) -> Self {
        Self {
            old: Slicer::new(old),
            new: Slicer::new(new),
            catalog,
            solver: Solver::quick(),
        }
    }

    /// The limits that a call to `tool` meets in either version.
    pub fn limits(&self, tool: &str) -> Vec<&'a Limit> {
        let of = |policy: &'a Policy| policy.limits_for(policy.standing(tool).listed);
        let placed = of(self.old.policy).chain(of(self.new.policy));
        placed.map(|placed| placed.limit).collect()
    }

    /// The calls and each budgeted amount of `tool`, in the longest window in which they move as `trend` says.
    pub fn of(&mut self, tool: &str, trend: Ordering) -> Vec<Allowance> {
        let moved = |all: &[Allowance]| all.iter().find(|one| one.trend() == trend).cloned();
        let own = self.by_window(&[tool], None, trend);
        let mut told = Vec::from_iter(moved(&own));
        let limits = self.limits(tool).into_iter();
        for path in BTreeSet::from_iter(limits.filter_map(|limit| limit.cost.path())) {
            told.extend(moved(&self.by_window(&[tool], Some(path), trend)));
        }
        if !told.is_empty() {
            return told;
        }
        // The change then lies in who shares a counter: other grants, or other tools.
        let sharers = self.sharers(tool);
        let calls = match sharers.len() {
            0 | 1 => own,
            2..=MOST_SHARERS => self.by_window(&sharers, None, trend),
            _ => Vec::new(),
        };
        let is_kept = |one: &Allowance| one.before.is_some() && one.before == one.after;
        Vec::from_iter(moved(&calls).or_else(|| calls.into_iter().find(is_kept)))
    }

    /// The tools that have a limit on a counter of `tool` in either policy, and that both let be called.
    fn sharers(&self, tool: &str) -> Vec<&'a str> {
        let mut names = BTreeSet::new();
        for slicer in [&self.old, &self.new] {
            let policy = slicer.policy;
            for placed in policy.limits_for(policy.standing(tool).listed) {
                let users = slicer
                    .users(&placed.limit.counter)
                    .iter()
                    .take(MOST_SHARERS + 1);
                names.extend(users.map(|user| policy.tools[*user].name.as_str()));
            }
        }
        let policies = [self.old.policy, self.new.policy];
        names.retain(|name| {
            policies
                .iter()
                .all(|policy| reachable(policy, name).is_some())
        });
        names.into_iter().collect()
    }

    /// What `tools` reach together, from the longest window to the first in which that moves as `trend` says.
    fn by_window(
        &mut self,
        tools: &[&str],
        of: Option<&ArgPath>,
        trend: Ordering,
    ) -> Vec<Allowance> {
        // The figures are about limits, so each tool counts as callable. An unlisted one then stands for `all_tools`.
        let slices = [&self.old, &self.new].map(|slicer| {
            let mut slice = slicer.slice(tools);
            slice.default = Effect::Allow;
            slice.hide.clear();
            Policy::new(slice)
        });
        let mut all = Vec::new();
        for &(_, window) in Window::ALL.iter().rev() {
            let measure = Measure::new(tools, window, of, |name| self.catalog?.get(name));
            let figures = slices
                .each_ref()
                .map(|slice| measure.most(slice, &mut self.solver));
            // A figure that is not known is not told.
            let [Ok(before), Ok(after)] = figures else {
                continue;
            };
            all.push(Allowance {
                of: of.cloned(),
                tools: tools.len(),
                window,
                before: before.map(|most| most.ceil() as u128),
                after: after.map(|most| most.ceil() as u128),
            });
            if all.last().is_some_and(|last| last.trend() == trend) {
                break;
            }
        }
        all
    }
}
