//! What one policy allows that another denies.
//!
//! A shortest witness is allowed by both policies up to its last call. That call is denied either whatever came before
//! it, which is settled here tool by tool, or for want of quota, which `quota` settles counter by counter.

use foldhash::HashSet;

use super::answer::{Answer, Unknown};
use super::quota::{self, Overrun, Problem};
use super::refusals::{Refusal, refusals};
use super::rules::{Reachable, reachable, unlisted_name};
use super::solver::Solver;
use super::witness::Witness;
use crate::model::{ArgPath, Formula, Policy, RuleId, Test, Tool};

/// What a difference is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Tool(String),
    /// Every tool that neither policy names.
    Unlisted,
    /// The limits of `all_tools`.
    AllTools,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub subject: Subject,
    pub witness: Witness,
}

/// A question that was left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub subject: Subject,
    pub why: Unknown,
}

/// The answer of `newly_allowed`.
#[derive(Debug, Default)]
pub struct Differences {
    pub differences: Vec<Difference>,
    pub gaps: Vec<Gap>,
}

impl Differences {
    /// Whether it is proved that there is no witness.
    pub fn proves_none(&self) -> bool {
        self.differences.is_empty() && self.gaps.is_empty()
    }
}

/// Does `allows` allow a sequence that `denies` does not? `known` names further tools to report on by name.
///
/// Each difference proves that it does, with a witness that the evaluator has replayed. There is one for each rule of
/// `denies` that was got past, so they do not show every such sequence. A gap proves nothing about its subject.
/// No differences and no gaps prove that there is no such sequence.
pub fn newly_allowed(
    allows: &Policy,
    denies: &Policy,
    known: &[&str],
    solver: &mut Solver,
) -> Differences {
    let unlisted = unlisted_name(&[allows, denies]);
    let names = tool_names([allows, denies], known, &unlisted);
    let mut found = Collector {
        denies,
        unlisted: &unlisted,
        all: Differences::default(),
        shown: HashSet::default(),
    };
    if has_too_many_limits([allows, denies], &names) {
        found.add(Subject::AllTools, Err(Unknown::Budget));
        return found.all;
    }
    let mut problem = Problem::new(allows, denies, &names);
    for name in &names {
        let Some(lenient) = reachable(allows, name) else {
            continue;
        };
        let strict = reachable(denies, name);
        let refusals = refusals(lenient, strict);
        if refusals.is_empty() {
            continue;
        }
        let passing = Formula::passing(lenient.rules);
        let changed = without_shared_patterns(&passing, lenient, strict);
        solver.next_question();
        for refusal in refusals {
            if let Some(changed) = &changed
                && changed.and(refusal.formula()).is_possible(solver) == Ok(false)
            {
                continue;
            }
            let answer = refused_call(&mut problem, name, &passing, refusal, solver);
            let is_spent = answer.is_err() && solver.spend(1).is_err();
            found.add(found.tool(name), answer);
            if is_spent {
                break;
            }
        }
    }
    // A bound seldom turns on a pattern, and a hard one could use up the budget.
    let has_patterns = allows
        .tools
        .iter()
        .chain(&denies.tools)
        .any(|tool| !patterns(Some(tool)).is_empty());
    let mut wider = None;
    for target in quota::targets(&problem) {
        let wider = wider.get_or_insert_with(|| problem.without_patterns());
        if has_patterns && quota::is_bounded(wider, &target, solver.next_question()) == Ok(true) {
            continue;
        }
        let subject = found.subject(target.rule, problem.name_of(&target));
        match quota::overrun(&mut problem, &target, solver.next_question()) {
            Ok(Overrun::Impossible) => {}
            Ok(Overrun::Shown(steps)) => found.add(
                subject,
                problem.confirm(steps).map(Some).ok_or(Unknown::Limits),
            ),
            Err(why) => found.add(subject, Err(why)),
        }
    }
    found.all
}

/// Every name once, with `unlisted` standing for all the rest.
fn tool_names<'a>(policies: [&'a Policy; 2], known: &[&'a str], unlisted: &'a str) -> Vec<&'a str> {
    let mut names = Vec::from_iter(policies.into_iter().flat_map(Policy::tool_names));
    names.extend(known);
    names.push(unlisted);
    let mut seen = HashSet::default();
    names.retain(|name| seen.insert(*name));
    names
}

/// Matching up the limits of one call is quadratic.
fn has_too_many_limits(policies: [&Policy; 2], names: &[&str]) -> bool {
    const MOST_WORK: usize = 50_000_000;
    let mut work: usize = 0;
    for name in names {
        let limits = policies.map(|policy| {
            let own = policy
                .standing(name)
                .listed
                .map(|tool| &policy.tools[tool].limits);
            policy.all_tools.len() + own.map_or(0, Vec::len)
        });
        work = work.saturating_add(limits.iter().sum::<usize>().saturating_pow(2));
    }
    work > MOST_WORK
}

fn patterns(tool: Option<&Tool>) -> HashSet<(&ArgPath, &str)> {
    let mut patterns = HashSet::default();
    for condition in tool.into_iter().flat_map(Tool::conditions) {
        if let Test::Regex(pattern) = &condition.test {
            patterns.insert((&condition.path, pattern.source()));
        }
    }
    patterns
}

/// `passing` without the patterns that both sides have, if there are any. Most changes can be proved harmless without them.
fn without_shared_patterns(
    passing: &Formula,
    lenient: Reachable,
    strict: Option<Reachable>,
) -> Option<Formula> {
    let shared = &patterns(lenient.rules) & &patterns(strict?.rules);
    if shared.is_empty() {
        return None;
    }
    Some(passing.without(&|condition| match &condition.test {
        Test::Regex(pattern) => shared.contains(&(&condition.path, pattern.source())),
        _ => false,
    }))
}

/// A witness that ends in a call which meets `passing` and runs into `refusal`.
fn refused_call(
    problem: &mut Problem,
    name: &str,
    passing: &Formula,
    refusal: Refusal,
    solver: &mut Solver,
) -> Answer<Option<Witness>> {
    let mut witness = |formula: &Formula| {
        let Some(steps) = quota::sequence_to(problem, name, formula, solver)? else {
            return Ok(None);
        };
        problem.confirm(steps).map(Some).ok_or(Unknown::Limits)
    };
    let refused = passing.and(refusal.formula());
    // A value that gets through tells a reviewer more than a missing argument does.
    if let Refusal::Failing(condition) = refusal
        && let Ok(Some(found)) = witness(&refused.and(Formula::present(&condition.path)))
    {
        return Ok(Some(found));
    }
    witness(&refused)
}

/// What tells one difference from another.
#[derive(PartialEq, Eq, Hash)]
struct DifferenceKey {
    tool: String,
    rule: RuleId,
    /// The first condition of the rule that fails.
    failing: Option<usize>,
    lacks_quota: bool,
}

/// Gathers differences, one for each key.
struct Collector<'a> {
    denies: &'a Policy,
    unlisted: &'a str,
    all: Differences,
    shown: HashSet<DifferenceKey>,
}

impl Collector<'_> {
    fn tool(&self, name: &str) -> Subject {
        if name == self.unlisted {
            Subject::Unlisted
        } else {
            Subject::Tool(name.to_owned())
        }
    }

    fn subject(&self, rule: RuleId, tool: &str) -> Subject {
        match rule {
            RuleId::Limit { tool: None, .. } => Subject::AllTools,
            _ => self.tool(tool),
        }
    }

    /// `asked` is what the question was about. A witness may turn out to show something else.
    fn add(&mut self, asked: Subject, answer: Answer<Option<Witness>>) {
        match answer {
            Ok(None) => {}
            Ok(Some(witness)) => self.add_witness(witness),
            Err(why) => {
                let gap = Gap {
                    subject: asked,
                    why,
                };
                if self.all.gaps.last() != Some(&gap) {
                    self.all.gaps.push(gap);
                }
            }
        }
    }

    fn add_witness(&mut self, witness: Witness) {
        let rule = witness.denial.rule;
        let args = witness.last.args.view();
        let conditions = self
            .denies
            .entry(rule)
            .map_or(&[][..], |entry| &entry.conditions);
        let key = DifferenceKey {
            tool: witness.last.tool.clone(),
            rule,
            failing: conditions
                .iter()
                .position(|condition| !condition.holds(args)),
            lacks_quota: witness.denial.shortfall.is_some(),
        };
        if self.shown.insert(key) {
            let subject = self.subject(rule, &witness.last.tool);
            self.all.differences.push(Difference { subject, witness });
        }
    }
}
