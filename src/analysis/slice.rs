//! A policy cut down to some tools, so that a question costs no more in a large policy than in a small one.
//!
//! Tools affect each other only through counters, and a call only raises a counter unless its amount is negative.
//! So take a sequence that the policy allows, and delete the calls to the tools that were cut. Each counter now reads no
//! higher, unless one of those tools could refill it, and the slice lifts the limits on such a counter.
//! **The slice therefore allows what is left of the sequence**, and a bound that is proved of the slice holds of the policy.
//!
//! A *group* is a set of tools that meet the others only on `all_tools`, which a negative amount cannot reach. Its slice
//! lifts nothing, so it also decides the group's calls exactly as the policy does. Two versions of a group put the same on
//! `all_tools` for as long as they agree, so **they differ in the policy exactly if they differ in the slice**.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::answer::Answer;
use super::compare::newly_allowed;
use super::solver::Solver;
use crate::engine::Draw;
use crate::model::{Counter, Formula, Policy, RuleId, Rules};

/// A policy, indexed by who shares each counter. Tools are named by their index.
pub struct Slicer<'a> {
    pub policy: &'a Policy,
    counters: HashMap<&'a Counter, Sharing>,
}

#[derive(Default)]
struct Sharing {
    users: Vec<usize>,
    refillers: OnceLock<Vec<usize>>,
}

impl<'a> Slicer<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut counters = HashMap::<_, Sharing>::default();
        for (index, tool) in policy.tools.iter().enumerate() {
            for limit in &tool.limits {
                let sharing = counters.entry(&limit.counter).or_default();
                sharing.users.push(index);
            }
        }
        Self { policy, counters }
    }

    /// The tools that name `counter` in their own limits.
    pub fn users(&self, counter: &Counter) -> &[usize] {
        self.counters.get(counter).map_or(&[], |own| &own.users)
    }

    /// The tools that may take `counter` down. Every other tool is proved not to.
    pub fn refillers(&self, counter: &Counter) -> &[usize] {
        let Some(Sharing { users, refillers }) = self.counters.get(counter) else {
            return &[];
        };
        let may_refill = |index: &usize| {
            let tool = &self.policy.tools[*index];
            let draws = Draw::all(self.policy, Some(*index));
            let refills = draws.iter().filter(|draw| draw.counter == counter);
            let refill = Formula::any(refills.map(Formula::refilling));
            let call = refill.and(Formula::passing(Some(tool)));
            self.policy.standing(&tool.name).hidden.is_none()
                && call.is_possible(&mut Solver::quick()) != Ok(false)
        };
        refillers.get_or_init(|| users.iter().copied().filter(may_refill).collect())
    }

    /// The smallest group that holds `tool`. None if some tool names a counter of `all_tools`, which joins them all.
    pub fn group(&self, tool: usize) -> Option<BTreeSet<usize>> {
        let mut shared = self.policy.all_tools.iter();
        if shared.any(|limit| self.counters.contains_key(&limit.counter)) {
            return None;
        }
        let (mut tools, mut seen) = (BTreeSet::from([tool]), BTreeSet::new());
        let mut queue = vec![tool];
        while let Some(next) = queue.pop() {
            for placed in self.policy.own_limits(Some(next)) {
                if seen.insert(placed.slot) {
                    let users = self.users(&placed.limit.counter).iter();
                    queue.extend(users.filter(|user| tools.insert(**user)));
                }
            }
        }
        Some(tools)
    }

    /// The slice for the tools with these names, which need not be listed.
    pub fn slice(&self, names: &[&str]) -> Rules {
        let listed = |name: &&str| self.policy.standing(name).listed;
        let mut slice = self.cut(self.policy, &names.iter().filter_map(listed).collect());
        let is_hidden = |name: &&&str| self.policy.standing(name).hidden.is_some();
        let hidden = names.iter().filter(is_hidden);
        slice.hide.extend(hidden.map(|name| (*name).to_owned()));
        slice
    }

    /// The slice of `rules` for `tools`, in their order. `rules` are the policy's, perhaps less some entries or limits.
    pub fn cut(&self, rules: &Rules, tools: &BTreeSet<usize>) -> Rules {
        let mut slice = Rules {
            default: rules.default,
            hide: Vec::from_iter(self.policy.hides_all().then(|| "*".to_owned())),
            all_tools: rules.all_tools.clone(),
            tools: Vec::new(),
        };
        for tool in tools.iter().map(|index| &rules.tools[*index]) {
            if self.policy.standing(&tool.name).hidden.is_some() {
                slice.hide.push(tool.name.clone());
            }
            slice.tools.push(tool.clone());
        }
        let any_cut = |others: &[usize]| others.iter().any(|other| !tools.contains(other));
        let mut is_lifted = HashMap::default();
        let own = slice.tools.iter_mut().flat_map(|tool| &mut tool.limits);
        for limit in own.chain(&mut slice.all_tools) {
            let counter = &limit.counter;
            if *is_lifted
                .entry(self.policy.slot(counter))
                .or_insert_with(|| any_cut(self.users(counter)) && any_cut(self.refillers(counter)))
            {
                limit.max = i64::MAX;
            }
        }
        slice
    }

    /// `Ok(true)` proves that `rules` allow the same sequences without `rule`. `Ok(false)` proves nothing.
    /// `rules` are as for `cut`.
    pub fn is_redundant(&self, rules: &Rules, rule: RuleId, solver: &mut Solver) -> Answer<bool> {
        solver.spend(1)?;
        let Some(tool) = rule.owner() else {
            return changes_nothing(rules.clone(), rule, solver);
        };
        let mut within = |tools: &BTreeSet<usize>| {
            let own = rule.renumbered(|tool| tools.range(..tool).count());
            changes_nothing(self.cut(rules, tools), own, solver)
        };
        // Most rules matter to their own tool alone, which is quick to see however many share its counters.
        if !within(&BTreeSet::from([tool]))? {
            return Ok(false);
        }
        match self.group(tool) {
            Some(group) if group.len() == 1 => Ok(true),
            Some(group) => within(&group),
            None => changes_nothing(rules.clone(), rule, solver),
        }
    }
}

/// `Ok(true)` proves that `rules` allow the same sequences without `rule`.
fn changes_nothing(rules: Rules, rule: RuleId, solver: &mut Solver) -> Answer<bool> {
    let sizes = rules
        .tools
        .iter()
        .map(|tool| 20 + 10 * (tool.conditions().count() + tool.limits.len()));
    solver.spend(sizes.sum())?;
    let with = Policy::new(rules);
    let without = with.with(|rules| rules.remove(rule));
    Ok(newly_allowed(&without, &with, &[], solver).proves_none()
        && newly_allowed(&with, &without, &[], solver).proves_none())
}
