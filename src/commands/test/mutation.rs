//! Which small changes to each policy its traces and guarantees would miss.

use super::proofs::Checked;
use super::replays::PolicyReplays;
use crate::guarantee::{self, Claim, Status, Subject};
use crate::load::Loaded;
use crate::model::Policy;
use crate::replay::mutate::{Changed, Fate, Mutant, MutationTester};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::{grouped, quote};
use crate::work;

/// Each mutant is judged with all the rules that bear on it, so the time grows with the square of their number.
const MOST_TOGETHER: usize = 500;

#[derive(Default)]
pub struct MutationScore {
    pub killed: usize,
    /// Proved to change no decision, so not counted as tried.
    pub equivalent: usize,
    /// Those that allow more come first.
    pub survivors: Vec<MissedMutant>,
    pub undecided: Vec<MissedMutant>,
    /// The changes to long patterns that were not tried.
    pub left_out: usize,
}

/// A change that no trace noticed.
pub struct MissedMutant {
    pub finding: Diagnostic,
    pub kind: &'static str,
    pub effect: MutantEffect,
}

/// What a mutant does to the calls that are allowed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MutantEffect {
    Wider,
    Narrower,
    Unknown,
}

impl MutantEffect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wider => "wider",
            Self::Narrower => "narrower",
            Self::Unknown => "unknown",
        }
    }
}

impl MutationScore {
    pub(super) fn measure(
        policies: &[PolicyReplays],
        guarantees: &[Checked],
        strict: bool,
    ) -> Result<Self> {
        let mut score = Self::default();
        for replays in policies {
            let mutants = mutants(replays, guarantees)?;
            score.left_out += mutants.left_out;
            for mutant in mutants.tried {
                let missed = |effect| {
                    Some(MissedMutant {
                        finding: mutant.diagnostic(&replays.policy.loaded, strict)?,
                        kind: mutant.mutation.kind,
                        effect,
                    })
                };
                match mutant.fate {
                    Fate::Killed => score.killed += 1,
                    Fate::Equivalent => score.equivalent += 1,
                    Fate::Survived { wider: true, .. } => {
                        score.survivors.extend(missed(MutantEffect::Wider))
                    }
                    Fate::Survived { wider: false, .. } => {
                        score.survivors.extend(missed(MutantEffect::Narrower))
                    }
                    Fate::Undecided(_) => score.undecided.extend(missed(MutantEffect::Unknown)),
                }
            }
        }
        score.survivors.sort_by_key(|mutant| mutant.effect);
        Ok(score)
    }

    pub fn tried(&self) -> usize {
        self.killed + self.survivors.len() + self.undecided.len()
    }
}

pub struct Mutants {
    pub tried: Vec<Mutant>,
    pub left_out: usize,
}

/// The mutants of one policy, each with its fate under that policy's traces and its share of `guarantees`.
pub fn mutants(replays: &PolicyReplays, guarantees: &[Checked]) -> Result<Mutants> {
    // One that is not proved of the policy fails with or without the change.
    let proved = Vec::from_iter(guarantees.iter().filter(|checked| {
        checked.policy == replays.policy.loaded.document.source.name
            && matches!(checked.proof.status, Status::Proved)
    }));
    let classifier = replays.policy.subject().classifier;
    let breaks_guarantee = |changed: Changed| {
        proved.iter().any(|checked| {
            let guarantee = &checked.written.guarantee;
            if !may_turn_on(checked, &changed) {
                return false;
            }
            let is_total = matches!(guarantee.claim, Claim::AtMost(_));
            let mutant = if is_total {
                changed.whole
            } else {
                changed.part
            };
            let policy = mutant();
            guarantee::is_broken(Subject { policy, classifier }, guarantee, changed.tool)
        })
    };

    let traces: Vec<_> = replays.traces.iter().map(|trace| &*trace.batches).collect();
    let tester = MutationTester::new(replays.policy.target(), &traces);
    check_size(&replays.policy.loaded, &tester, &proved)?;
    let mutations = tester.mutations();
    let progress = work::progress("Mutating", mutations.chosen.len() as u64, 1);
    work::start_pool();
    Ok(Mutants {
        tried: tester.run(mutations.chosen, &breaks_guarantee, || progress.inc(1)),
        left_out: mutations.left_out,
    })
}

fn check_size(loaded: &Loaded, tester: &MutationTester, proved: &[&Checked]) -> Result<()> {
    let check = |size: usize, what: &str, help: &str| {
        if size <= MOST_TOGETHER {
            return Ok(());
        }
        let name = &loaded.document.source.name;
        let message = format!(
            "cannot mutate {}: it has {} {what}, and the limit is {MOST_TOGETHER}",
            quote(name),
            grouped(size)
        );
        Err(Box::new(Diagnostic::error(message, help).in_file(name)))
    };
    let shared = "Put a limit that all tools share under `all_tools` alone, or use `--coverage`.";
    check(
        tester.most_tools_together(),
        "tools that share counters",
        shared,
    )?;
    for tool in &loaded.policy.tools {
        let what = format!("entries on {}", quote(&tool.name));
        check(
            tool.entries().count(),
            &what,
            "Join them into one `in` list, or use `--coverage`.",
        )?;
    }
    for checked in proved {
        let guarantee = &checked.written.guarantee;
        if matches!(guarantee.claim, Claim::AtMost(_)) {
            let what = format!("tools under the total {}", quote(&guarantee.name));
            check(
                checked.proof.tools.len(),
                &what,
                "Split the guarantee, or use `--coverage`.",
            )?;
        }
    }
    Ok(())
}

fn may_turn_on(checked: &Checked, changed: &Changed) -> bool {
    let mut tools = checked.proof.tools.iter().map(|tool| tool.name.as_str());
    if matches!(checked.written.guarantee.claim, Claim::AtMost(_)) {
        // A total can turn on another tool, through a counter that they share.
        let is_near = |part: &Policy| tools.any(|name| part.standing(name).listed.is_some());
        return changed.around.is_none_or(is_near);
    }
    changed
        .tool
        .is_none_or(|tool| tools.any(|name| name == tool))
}
