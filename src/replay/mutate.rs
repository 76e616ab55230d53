//! Would the traces notice a change? Each mutant is replayed, and each survivor gets the calls that would catch it.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::items::Items;
use super::mutations::{self, Mutation, Mutations};
use super::parts::{Part, PartReplay, Parts};
use super::recorded::Recording;
use super::target::ReplayTarget;
use crate::analysis::{Solver, Unknown, Witness, newly_allowed};
use crate::engine::{Engine, Screen, screen};
use crate::finding::{SURVIVING_MUTANT, UNDECIDED_MUTANT};
use crate::load::Loaded;
use crate::model::{ArgPath, Decision, Expectation, Policy, RuleId, Value};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::trace::{Batch, Draft, Judge, Mismatch, marked_lines, witness_lines};

pub enum Fate {
    /// Proved to change no decision.
    Equivalent,
    Killed,
    Survived {
        /// The mutant allows more than the policy.
        wider: bool,
        /// A sequence that tells the two apart.
        witness: Box<Witness>,
    },
    /// Not killed, and not known to differ.
    Undecided(Unknown),
}

pub struct Mutant {
    pub mutation: Mutation,
    pub fate: Fate,
}

/// A mutant, built only if it is asked for.
pub struct Changed<'a> {
    /// The only tool that it changes, if there is just one.
    pub tool: Option<&'a str>,
    /// The unchanged part of the policy that `tool` is in. Calls to the tools outside it gain nothing from the change.
    pub around: Option<&'a Policy>,
    pub whole: &'a dyn Fn() -> &'a Policy,
    /// Enough of it to say which calls to `tool` can be allowed.
    pub part: &'a dyn Fn() -> &'a Policy,
}

type BreaksGuarantee<'a> = &'a (dyn Fn(Changed) -> bool + Sync);

pub struct MutationTester<'a> {
    target: ReplayTarget<'a>,
    recording: Recording<'a>,
    parts: Parts,
    items: Items,
}

impl<'a> MutationTester<'a> {
    /// The traces must pass.
    pub fn new(target: ReplayTarget<'a>, files: &[&'a [Batch]]) -> Self {
        let policy = &target.loaded.policy;
        let recording = Recording::new(policy, files);
        Self {
            target,
            parts: Parts::new(policy, &recording),
            items: Items::new(policy, &recording),
            recording,
        }
    }

    /// The most tools that a mutant of one of them is judged with.
    pub fn most_tools_together(&self) -> usize {
        let all = self.target.loaded.policy.tools.len();
        self.parts.largest().map_or(all, |part| part.tools.len())
    }

    pub fn mutations(&self) -> Mutations {
        mutations::all(&self.target.loaded.policy, &|tool, path| {
            self.seen(tool, path)
        })
    }

    /// `tick` is called once for each mutant.
    pub fn run(
        &self,
        mutations: Vec<Mutation>,
        breaks_guarantee: BreaksGuarantee,
        tick: impl Fn() + Sync,
    ) -> Vec<Mutant> {
        let judge = |mutation: Mutation| {
            let fate = self.fate(&mutation, breaks_guarantee);
            tick();
            Mutant { mutation, fate }
        };
        mutations.into_par_iter().map(judge).collect()
    }

    /// Some of the values that checked calls to `tool` had at `path`.
    fn seen(&self, tool: &str, path: &ArgPath) -> Vec<Value> {
        const MOST_VALUES: usize = 256;
        const MOST_BYTES: usize = 1023;
        let mut values = BTreeSet::new();
        for index in self.recording.calls_to(tool) {
            let line = &self.recording.calls[*index].line;
            if values.len() == MOST_VALUES {
                break;
            }
            if line.expect().is_some()
                && let Some(value) = line.args().and_then(|args| path.find(args))
                && value.raw().len() <= MOST_BYTES
            {
                values.insert(value.build());
            }
        }
        values.into_iter().collect()
    }

    fn fate(&self, mutation: &Mutation, breaks_guarantee: BreaksGuarantee) -> Fate {
        let policy = &self.target.loaded.policy;
        let whole = LazyCell::new(|| policy.with(|rules| mutation.apply(rules, |tool| tool)));
        let part = match (mutation.owner(), &mutation.tool) {
            (Some(tool), _) => self.parts.of(tool),
            (None, Some(hidden)) => self.parts.of_hidden(hidden),
            (None, None) => None,
        };
        let in_part = part.map(|part| {
            LazyCell::new(|| {
                part.policy.with(|rules| match mutation.owner() {
                    Some(_) => mutation.apply(rules, |tool| part.place_of(tool)),
                    None => rules.hide.clear(),
                })
            })
        });
        let breaks = LazyCell::new(|| {
            breaks_guarantee(Changed {
                tool: mutation.tool.as_deref(),
                around: mutation.owner().and(part).map(|part| &part.policy),
                whole: &|| &whole,
                part: &|| in_part.as_deref().unwrap_or_else(|| &whole),
            })
        });
        let breaks = || *breaks;

        let (Some(part), Some(mutant)) = (part, &in_part) else {
            let noticed = self.first_mismatch(mutation, &whole);
            return self.compare(policy, &whole, noticed, &breaks);
        };
        if let Some(fate) = self.fate_of_item(mutation, part, &breaks) {
            return in_whole(fate, part, policy);
        }
        let compare = |noticed, breaks: &dyn Fn() -> bool| {
            self.compare(&part.policy, mutant, noticed, breaks)
        };
        let fate = match self
            .parts
            .replay(part, mutant, &self.recording, self.target.catalog)
        {
            PartReplay::Passes => compare(None, &breaks),
            PartReplay::Fails(mismatch) => compare(Some(mismatch), &breaks),
            // The whole policy is replayed only for a mutant that may differ.
            PartReplay::Unsure => compare(None, &|| {
                self.first_mismatch(mutation, &whole).is_some() || breaks()
            }),
        };
        in_whole(fate, part, policy)
    }

    /// The fate of a mutation that drops an item from a list, if the rest of the list has no say in it.
    ///
    /// A call that names the item is screened by the policy as if the list held nothing else, and by the mutant as if it
    /// were empty. Every other call is screened alike by the two.
    fn fate_of_item(
        &self,
        mutation: &Mutation,
        part: &Part,
        breaks: &dyn Fn() -> bool,
    ) -> Option<Fate> {
        let item = mutation.dropped_item(&self.target.loaded.policy)?;
        let naming = self.items.calls_naming(item.list(), item.value)?;
        let with_list = |items| {
            part.policy
                .with(|rules| item.set_list(rules, |tool| part.place_of(tool), items))
        };
        let without = with_list(Vec::new());
        let mut judge = Judge::new(&without, self.target.catalog);
        let mut is_noticed = false;
        for index in naming {
            let line = &self.recording.calls[*index].line;
            let effect = match screen(&without, &line.tool, line.args()) {
                Screen::Denied(_) => Expectation::Deny,
                Screen::Passed(tool) if without.limits_for(tool).next().is_none() => {
                    Expectation::Allow
                }
                Screen::Passed(tool) => {
                    // A line that names another rule fails whether or not a limit denies the call.
                    is_noticed |= without.limits_for(tool).all(|placed| {
                        let denial = Decision::Deny(placed.rule.into());
                        judge.mismatch(line, denial) == Some(Mismatch::Rule)
                    });
                    continue;
                }
                Screen::Asked(_) => return None,
                Screen::Unread(_) => continue,
            };
            if line.expect().is_some_and(|expected| expected != effect) {
                return Some(Fate::Killed);
            }
        }
        if !naming.is_empty() && !is_noticed {
            return None;
        }
        let with = with_list(vec![item.value.clone()]);
        match self.compare(&with, &without, None, &|| false) {
            // Calls that lead up to the last may name other items.
            Fate::Survived { wider, witness } if witness.lead_up.is_empty() => {
                Some(if is_noticed || breaks() {
                    Fate::Killed
                } else {
                    Fate::Survived { wider, witness }
                })
            }
            _ => None,
        }
    }

    /// `noticed` is how the traces fail under the mutant, and `breaks` says whether a guarantee does.
    fn compare(
        &self,
        policy: &Policy,
        mutant: &Policy,
        noticed: Option<Mismatch>,
        breaks: &dyn Fn() -> bool,
    ) -> Fate {
        // A changed decision needs no analysis. A changed rule or message may come from an equivalent mutant.
        if noticed == Some(Mismatch::Effect) {
            return Fate::Killed;
        }
        let mut fate = Fate::Equivalent;
        let mut questions = vec![(true, mutant, policy), (false, policy, mutant)];
        if policy.asks() {
            let (policy, mutant) = (policy.without_questions(), mutant.without_questions());
            questions.extend([(true, mutant, policy), (false, policy, mutant)]);
        }
        for (wider, allows, denies) in questions {
            let found = newly_allowed(allows, denies, &[], &mut Solver::thorough());
            let is_first_doubt = matches!(fate, Fate::Equivalent) && !found.proves_none();
            if is_first_doubt && (noticed.is_some() || breaks()) {
                return Fate::Killed;
            }
            let witnesses = found.differences.iter().map(|difference| {
                difference
                    .witness
                    .fitted(allows, denies, self.target.catalog)
            });
            let best = witnesses.min_by_key(|witness| (!witness.fits(), witness.lead_up.len()));
            if let Some(witness) = best {
                let witness = Box::new(witness);
                return Fate::Survived { wider, witness };
            }
            if let Some(gap) = found.gaps.first() {
                fate = Fate::Undecided(gap.why);
            }
        }
        fate
    }

    /// How the first expectation that fails under the mutant does so.
    fn first_mismatch(&self, mutation: &Mutation, mutant: &Policy) -> Option<Mismatch> {
        let same_tools = mutant.tools.len() == self.target.loaded.policy.tools.len();
        let mut judge = Judge::new(mutant, self.target.catalog);
        let affected = self.affected_calls(mutation);
        for file in self.recording.by_file(&affected) {
            let mut engine = Engine::new(mutant);
            for index in file {
                let recorded = &self.recording.calls[*index];
                let line = &recorded.line;
                let call = line.call();
                let is_other_tool = mutation.tool.as_ref().is_some_and(|tool| tool != call.tool);
                // A screening names tools and rules by index, so it is reused only where no index can have moved.
                let is_reusable =
                    same_tools && is_other_tool && !matches!(recorded.screen, Screen::Denied(_));
                let screened = if is_reusable {
                    recorded.screen
                } else {
                    screen(mutant, call.tool, call.args)
                };
                let mut mismatch = None;
                let check = |decision, _| {
                    if mismatch.is_none() {
                        mismatch = judge.mismatch(line, decision);
                    }
                };
                engine.play_screened(screened, &call, line.repeat(), line.outcome(), check);
                if mismatch.is_some() {
                    return mismatch;
                }
            }
        }
        None
    }

    /// The calls that the mutant may decide differently, with those that share their counters, in order.
    fn affected_calls(&self, mutation: &Mutation) -> Vec<usize> {
        let policy = &self.target.loaded.policy;
        let Some(tool) = &mutation.tool else {
            return (0..self.recording.calls.len()).collect();
        };
        let mut calls = self.recording.calls_to(tool).to_vec();
        if calls.is_empty() {
            return calls;
        }
        let part = policy.standing(tool).listed.map(|tool| self.parts.of(tool));
        match (part, policy.all_tools.is_empty()) {
            // An unlisted tool then draws on no counter.
            (None, true) => {}
            (Some(Some(part)), true) => calls.extend(&part.calls),
            _ => calls.extend(&self.recording.screened),
        }
        calls.sort();
        calls.dedup();
        calls
    }
}

/// A fate that was found within `part`, with the rule that denies a wider mutant's witness named as in the whole policy.
fn in_whole(mut fate: Fate, part: &Part, policy: &Policy) -> Fate {
    if let Fate::Survived {
        wider: true,
        witness,
    } = &mut fate
    {
        witness.denial.rule = match policy.standing(&witness.last.tool).hidden {
            Some(index) => RuleId::Hide(index),
            None => witness.denial.rule.renumbered(|tool| part.tools[tool]),
        };
    }
    fate
}

impl Mutant {
    /// For a survivor, the lines that would catch it, with the unchanged policy's decisions.
    pub fn catching_lines(&self, policy: &Policy) -> Vec<Draft<'_>> {
        let Fate::Survived { wider, witness } = &self.fate else {
            return Vec::new();
        };
        let rule = wider.then(|| policy.list_pointer(witness.denial.rule).to_string());
        witness_lines(witness, policy, rule)
    }

    /// With `strict`, an undecided mutant fails the run.
    pub fn diagnostic(&self, loaded: &Loaded, strict: bool) -> Option<Diagnostic> {
        const CATCH: &str = "A trace with these lines would catch it.";
        let lines = self.catching_lines(&loaded.policy);
        let finding = |rule, severity, label| {
            let message = format!("no trace fails if {}", self.mutation.description);
            Diagnostic {
                severity,
                tool: self.mutation.tool.clone(),
                witness: marked_lines(&lines),
                ..loaded.locate(Diagnostic::new(rule, message), self.mutation.place, label)
            }
        };
        let finding = match &self.fate {
            Fate::Equivalent | Fate::Killed => return None,
            Fate::Survived { wider: true, .. } => finding(
                SURVIVING_MUTANT,
                Severity::Error,
                "this could be weakened unnoticed",
            )
            .help(CATCH),
            Fate::Survived { wider: false, .. } => finding(
                SURVIVING_MUTANT,
                Severity::Warning,
                "this could be tightened unnoticed",
            )
            .help(CATCH),
            Fate::Undecided(why) if strict => finding(UNDECIDED_MUTANT, Severity::Error, "may change a decision")
                .help(format!(
                    "It fails the run under `--strict`: {}.\nAdd a call that this change would decide differently, or simplify the rule.",
                    why.reason()
                )),
            Fate::Undecided(why) => finding(UNDECIDED_MUTANT, Severity::Note, "may change no decision")
                .help(format!("It fails the run only under `--strict`: {}.", why.reason())),
        };
        Some(finding)
    }
}
