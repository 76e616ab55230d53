//! Which added policy is a deleted one under a new name.
//!
//! Paths come first: by content alone, two policies that move and swap their rules would look unchanged.

use std::collections::BTreeSet;

use super::alarming::Hints;
use super::comparison::{Comparison, Verdict};
use super::likeness::{Spelling, Words};
use super::pair::{Old, Pair};
use crate::files;
use crate::model::Policy;
use crate::risk::Classifier;
use crate::text::words::{list, quote};

/// The share of their tools that two policies must have in common.
const LEAST_PERCENT: usize = 50;

/// A policy that is on one side only.
struct Single<'a> {
    /// Its place among the pairs.
    index: usize,
    words: Words,
    policy: &'a Policy,
    tools: BTreeSet<&'a String>,
}

/// Both are places among the pairs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rename {
    from: usize,
    to: usize,
}

/// An added policy that may be any of several deleted ones, and is wider than one of them.
struct Doubt {
    to: usize,
    from: Vec<usize>,
    stricter: usize,
}

/// The policies that have no partner yet.
struct Singles<'a> {
    deleted: Vec<Single<'a>>,
    added: Vec<Single<'a>>,
}

/// Makes one pair of each deleted policy and the added one that it has become.
pub fn join(mut pairs: Vec<Pair>) -> Vec<Pair> {
    let mut singles = Singles::of(&pairs);
    let mut renames = Vec::new();
    for spelling in [Spelling::Exact, Spelling::Shortened] {
        while let Some(rename) = singles.next_by_path(spelling) {
            singles.remove(rename);
            renames.push(rename);
        }
    }
    let doubts: Vec<Doubt> = singles
        .added
        .iter()
        .filter_map(|new| singles.doubt(new))
        .collect();
    singles
        .added
        .retain(|new| doubts.iter().all(|doubt| doubt.to != new.index));
    renames.extend(singles.by_content());

    let name = |pair: &Pair| quote(&files::name_of(&pair.path));
    for Rename { from, to } in renames {
        pairs[to].old = std::mem::replace(&mut pairs[from].old, Old::Absent);
        pairs[to].history = Some(format!("is taken to be {}, renamed", name(&pairs[from])));
        pairs[to].sources = vec![pairs[from].path.clone()];
    }
    for Doubt { to, from, stricter } in doubts {
        let names = list(
            from.iter().map(|index| files::name_of(&pairs[*index].path)),
            "or",
        );
        pairs[to].old = Old::Unreadable(format!(
            "it may have been {names}, and the new one may allow more than {} did. Move them in separate changes, or keep their names",
            name(&pairs[stricter])
        ));
        pairs[to].history = Some(format!("may be {names}, renamed"));
        pairs[to].sources = from
            .iter()
            .map(|index| pairs[*index].path.clone())
            .collect();
    }
    pairs.retain(|pair| pair.new.is_some() || !matches!(pair.old, Old::Absent));
    pairs
}

impl<'a> Singles<'a> {
    fn of(pairs: &'a [Pair]) -> Self {
        let mut deleted = Vec::new();
        let mut added = Vec::new();
        for (index, pair) in pairs.iter().enumerate() {
            match (&pair.old, &pair.new) {
                (Old::Present(old), None) => deleted.push(Single::new(index, pair, &old.policy)),
                (Old::Absent, Some(new)) => added.push(Single::new(index, pair, &new.policy)),
                _ => {}
            }
        }
        Self { deleted, added }
    }

    fn remove(&mut self, rename: Rename) {
        self.deleted.retain(|old| old.index != rename.from);
        self.added.retain(|new| new.index != rename.to);
    }

    /// Two whose paths are alike, and closer to each other than to any other.
    fn next_by_path(&self, spelling: Spelling) -> Option<Rename> {
        for new in &self.added {
            for old in &self.deleted {
                if new.words.is_like(&old.words, spelling)
                    && new.is_closest_to(old, &self.deleted, spelling)
                    && old.is_closest_to(new, &self.added, spelling)
                {
                    return Some(Rename {
                        from: old.index,
                        to: new.index,
                    });
                }
            }
        }
        None
    }

    fn doubt(&self, new: &Single) -> Option<Doubt> {
        let rivals: Vec<&Single> = self.deleted.iter().filter(|old| old.may_be(new)).collect();
        if rivals.len() < 2 {
            return None;
        }
        let stricter = rivals
            .iter()
            .find(|old| may_widen(old.policy, new.policy))?;
        Some(Doubt {
            to: new.index,
            from: rivals.iter().map(|old| old.index).collect(),
            stricter: stricter.index,
        })
    }

    /// The same rules first, and then the most tools in common.
    fn by_content(&self) -> Vec<Rename> {
        let mut candidates = Vec::new();
        for old in &self.deleted {
            for new in &self.added {
                let shared = old.tools.intersection(&new.tools).count();
                let all = old.tools.len() + new.tools.len() - shared;
                let percent = 100 * shared / all.max(1);
                let is_edited = **old.policy != **new.policy;
                if !is_edited || percent >= LEAST_PERCENT {
                    let rename = Rename {
                        from: old.index,
                        to: new.index,
                    };
                    candidates.push((is_edited, 100 - percent, rename));
                }
            }
        }
        candidates.sort_unstable();
        let mut taken = BTreeSet::new();
        let mut renames = Vec::new();
        for (_, _, rename) in candidates {
            if !taken.contains(&rename.from) && !taken.contains(&rename.to) {
                taken.extend([rename.from, rename.to]);
                renames.push(rename);
            }
        }
        renames
    }
}

impl<'a> Single<'a> {
    fn new(index: usize, pair: &Pair, policy: &'a Policy) -> Self {
        let listed = policy.tools.iter().map(|tool| &tool.name);
        Self {
            index,
            words: Words::of(&pair.path),
            policy,
            tools: listed.chain(&policy.hide).collect(),
        }
    }

    /// Whether its path shares with `best` every word that it shares with any other of `all`, and more.
    fn is_closest_to(&self, best: &Self, all: &[Self], spelling: Spelling) -> bool {
        let most = self.words.shared(&best.words, spelling);
        all.iter()
            .filter(|other| other.index != best.index)
            .all(|other| {
                let shared = self.words.shared(&other.words, spelling);
                shared.is_subset(&most) && shared != most
            })
    }

    /// Whether the two could be for one server. A policy that names no tool could be for any.
    fn may_be(&self, other: &Self) -> bool {
        let shared = self.tools.intersection(&other.tools).count();
        let fewest = self.tools.len().min(other.tools.len());
        100 * shared >= LEAST_PERCENT * fewest
    }
}

fn may_widen(old: &Policy, new: &Policy) -> bool {
    let comparison = Comparison::of(old, new, Classifier::default(), Hints::default());
    !matches!(
        Verdict::of(&[comparison]),
        Verdict::Equivalent | Verdict::Narrower
    )
}
