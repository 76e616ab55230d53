//! The cheapest set of caps that covers a set of tools.

use foldhash::{HashMap, HashSet};

use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::range::Range;
use crate::analysis::solver::Solver;

const UNBOUNDED: i128 = i128::MAX;

/// The most that the strict counter gains for each unit of cost on a lenient one.
#[derive(Clone, Copy)]
pub struct Ratio {
    gain: i128,
    cost: i128,
}

impl Ratio {
    pub const ONE: Self = Self { gain: 1, cost: 1 };

    pub fn new(gain: i128, cost: i128) -> Self {
        Self {
            gain: gain.max(0),
            cost: cost.max(1),
        }
    }

    /// Either ratio is a valid bound, so a rounding error here costs only precision.
    pub fn min(self, other: Self) -> Self {
        if self.gain as f64 / self.cost as f64 <= other.gain as f64 / other.cost as f64 {
            self
        } else {
            other
        }
    }

    fn times(self, cost: i128) -> i128 {
        cost.checked_mul(self.gain)
            .map_or(UNBOUNDED, |product| product / self.cost)
    }
}

/// One tool's part in a cap.
#[derive(Clone, Copy)]
pub struct Share {
    pub contributor: usize,
    pub ratio: Ratio,
    pub cost: Range,
    pub gain: Range,
    /// Its cost can be negative, so the cap holds only while the tool is counted under this cap and no other.
    pub signed: bool,
}

/// The tools of `shares` together cost at most `max` in each of `windows` windows, and `final_max` in the last.
#[derive(Clone)]
pub struct Cap {
    pub shares: Vec<Share>,
    pub windows: i128,
    pub max: i128,
    pub final_max: i128,
}

impl Cap {
    /// For a tool that never adds to the strict counter.
    pub fn nothing(contributor: usize) -> Self {
        let zero = Range::exactly(0);
        let share = Share {
            contributor,
            ratio: Ratio::new(0, 1),
            cost: zero,
            gain: zero,
            signed: false,
        };
        Self {
            shares: vec![share],
            windows: 1,
            max: 0,
            final_max: 0,
        }
    }

    fn gain(&self) -> i128 {
        self.gain_in_window(self.max)
            .saturating_mul(self.windows - 1)
            .saturating_add(self.gain_in_window(self.final_max))
    }

    fn gain_in_window(&self, max: i128) -> i128 {
        let spendable = in_whole_steps(max, self.shares.iter().map(|share| share.cost));
        let by_ratio = self
            .shares
            .iter()
            .map(|share| share.ratio.times(spendable))
            .max()
            .unwrap_or(0);
        let cheapest = self
            .shares
            .iter()
            .map(|share| share.cost.low)
            .min()
            .unwrap_or(0);
        let richest = self
            .shares
            .iter()
            .map(|share| share.gain.high.max(0))
            .max()
            .unwrap_or(0);
        let by_count = if cheapest > 0 {
            (max / cheapest).saturating_mul(richest)
        } else {
            UNBOUNDED
        };
        match by_ratio.min(by_count) {
            UNBOUNDED => UNBOUNDED,
            total => in_whole_steps(total, self.shares.iter().map(|share| share.gain)),
        }
    }

    fn without(&self, covered: &HashSet<usize>) -> Option<Self> {
        let (gone, shares): (Vec<Share>, Vec<Share>) = self
            .shares
            .iter()
            .partition(|share| covered.contains(&share.contributor));
        (!shares.is_empty() && !gone.iter().any(|share| share.signed))
            .then_some(Self { shares, ..*self })
    }
}

/// `total`, rounded down to what these amounts can add up to. Only fixed amounts come in steps of more than one.
fn in_whole_steps(total: i128, amounts: impl Iterator<Item = Range>) -> i128 {
    let mut step = 0;
    for range in amounts {
        let is_fixed = range.low == range.high;
        step = gcd(step, if is_fixed { range.low.abs() } else { 1 });
    }
    total - total % step.max(1)
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn cheapest(contributors: Vec<usize>, mut caps: Vec<Cap>, solver: &mut Solver) -> Answer<i128> {
    caps.retain(|cap| !cap.shares.is_empty());
    search(contributors, caps, 0, solver)
}

/// Takes the widest cap or leaves it. Caps mostly nest, and then either choice splits the problem into small ones.
fn search(
    contributors: Vec<usize>,
    mut caps: Vec<Cap>,
    depth: usize,
    solver: &mut Solver,
) -> Answer<i128> {
    const DEEPEST: usize = 200;
    if depth > DEEPEST {
        return Err(Unknown::Limits);
    }
    let mut best = if contributors.is_empty() {
        0
    } else {
        UNBOUNDED
    };
    caps.sort_by_key(|cap| cap.shares.len());
    while !caps.is_empty() {
        solver.spend(8 * caps.iter().map(|cap| cap.shares.len()).sum::<usize>())?;
        let mut parts = components(&contributors, caps);
        if parts.len() > 1 {
            let mut total: i128 = 0;
            for part in parts {
                total =
                    total.saturating_add(search(part.contributors, part.caps, depth + 1, solver)?);
            }
            return Ok(best.min(total));
        }
        caps = parts.pop().unwrap_or_default().caps;
        let Some(widest) = caps.pop() else { break };
        if widest.gain() < best {
            let covered: HashSet<usize> = widest
                .shares
                .iter()
                .map(|share| share.contributor)
                .collect();
            let rest = contributors
                .iter()
                .copied()
                .filter(|contributor| !covered.contains(contributor))
                .collect();
            let others = caps
                .iter()
                .filter_map(|cap| cap.without(&covered))
                .collect();
            best = best.min(
                widest
                    .gain()
                    .saturating_add(search(rest, others, depth + 1, solver)?),
            );
        }
    }
    Ok(best)
}

/// Tools that no cap joins to others, with their caps in order.
#[derive(Default)]
struct Component {
    contributors: Vec<usize>,
    caps: Vec<Cap>,
}

fn components(contributors: &[usize], caps: Vec<Cap>) -> Vec<Component> {
    fn root(parents: &mut HashMap<usize, usize>, mut contributor: usize) -> usize {
        while let Some(parent) = parents.get(&contributor).copied() {
            let grandparent = parents.get(&parent).copied().unwrap_or(parent);
            parents.insert(contributor, grandparent);
            contributor = grandparent;
        }
        contributor
    }
    let mut parents = HashMap::default();
    for pair in caps.iter().flat_map(|cap| cap.shares.windows(2)) {
        let (first, second) = (
            root(&mut parents, pair[0].contributor),
            root(&mut parents, pair[1].contributor),
        );
        if first != second {
            parents.insert(second, first);
        }
    }
    let mut groups = std::collections::BTreeMap::<usize, Component>::new();
    for contributor in contributors {
        let group = groups.entry(root(&mut parents, *contributor)).or_default();
        group.contributors.push(*contributor);
    }
    for cap in caps {
        let group = groups
            .entry(root(&mut parents, cap.shares[0].contributor))
            .or_default();
        group.caps.push(cap);
    }
    groups.into_values().collect()
}
