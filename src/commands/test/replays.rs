//! Replaying the selected traces, side by side.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indicatif::ProgressBar;

use super::options::Options;
use crate::files::{self, MIB};
use crate::model::LimitName;
use crate::replay::coverage::Coverage;
use crate::replay::{CallCounts, Failure, FailureKind, Replay};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::trace::{Batch, TraceReader, read_ahead};
use crate::work;
use crate::workspace::{SelectedPolicy, SelectedTrace, Selection};

/// The failures that a run keeps, beyond one for each failing file and each cause.
const FAILURES_KEPT: usize = 100;
/// Up to this many lines that fail for one cause are told one by one.
const FEW_FAILURES: u64 = 3;

/// Many lines that fail for one cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CommonCause {
    /// Completes "These lines fail because …".
    pub reason: String,
    pub locked: bool,
    pub lines: u64,
    pub traces: Vec<String>,
}

pub struct TraceReplay {
    pub name: String,
    pub tally: CallCounts,
    /// An index into [`Selection::policies`].
    pub policy: usize,
    failures: Vec<Failure>,
    causes: HashMap<FailureKind, u64>,
    pub unconfirmed: BTreeSet<LimitName>,
    coverage: Option<Coverage>,
    /// The whole trace, if mutants are to be tried on it.
    pub batches: Vec<Batch>,
}

#[derive(Default)]
pub struct Replays {
    pub traces: Vec<TraceReplay>,
    /// One for each trace that could not be replayed.
    pub errors: Vec<Diagnostic>,
}

/// The replays under one policy.
pub struct PolicyReplays<'a> {
    pub policy: &'a SelectedPolicy,
    pub traces: Vec<&'a TraceReplay>,
}

impl Replays {
    pub fn run(selection: &Selection, options: &Options) -> Self {
        let bytes = selection
            .traces
            .iter()
            .filter_map(|trace| trace.path.metadata().ok())
            .map(|file| file.len())
            .sum();
        let progress = work::progress("Replaying", bytes, 64 * MIB as u64);
        let results = work::each(&selection.traces, |trace| {
            replay(selection, trace, options, &progress)
        });
        let mut replays = Self::default();
        for result in results {
            match result {
                Ok(trace) => replays.traces.push(trace),
                Err(error) => replays.errors.push(*error),
            }
        }
        replays
    }

    pub fn total(&self) -> CallCounts {
        let mut total = CallCounts::default();
        for trace in &self.traces {
            total += trace.tally;
        }
        total
    }

    /// The causes that many lines fail for, by the index of their policy.
    fn by_common_cause(&self, selection: &Selection) -> HashMap<(usize, FailureKind), CommonCause> {
        let mut all = HashMap::default();
        for trace in &self.traces {
            for (cause, lines) in &trace.causes {
                let common = all
                    .entry((trace.policy, *cause))
                    .or_insert_with(|| CommonCause {
                        reason: cause.describe(&selection.policies[trace.policy].loaded.policy),
                        locked: cause.locked,
                        lines: 0,
                        traces: Vec::new(),
                    });
                common.lines += lines;
                common.traces.push(trace.name.clone());
            }
        }
        all.retain(|_, cause| cause.lines > FEW_FAILURES);
        all
    }

    /// The first failures, with at least one of each failing trace and each cause, and then the common causes, the commonest
    /// first. The failures of each are marked as one mistake.
    pub fn take_failures(&mut self, selection: &Selection) -> (Vec<Failure>, Vec<CommonCause>) {
        let common = self.by_common_cause(selection);
        let mut failures = Vec::new();
        let mut numbers = HashMap::default();
        for trace in &mut self.traces {
            for (index, mut failure) in trace.failures.drain(..).enumerate() {
                let key = (trace.policy, failure.cause);
                let known = numbers.len();
                let number = *numbers.entry(key).or_insert(known);
                if common.contains_key(&key) {
                    failure.diagnostic.mistake = Some(format!("cause {number}"));
                }
                let is_new_cause = number == known;
                if index == 0 || is_new_cause || failures.len() < FAILURES_KEPT {
                    failures.push(failure);
                }
            }
        }
        let mut common = Vec::from_iter(common.into_values());
        common.sort_by(|a, b| b.lines.cmp(&a.lines).then_with(|| a.cmp(b)));
        (failures, common)
    }

    /// One for each selected policy, in order.
    pub fn by_policy<'a>(&'a self, selection: &'a Selection) -> Vec<PolicyReplays<'a>> {
        let mut groups = Vec::new();
        for policy in &selection.policies {
            let traces = Vec::new();
            groups.push(PolicyReplays { policy, traces });
        }
        for trace in &self.traces {
            groups[trace.policy].traces.push(trace);
        }
        groups
    }
}

impl PolicyReplays<'_> {
    /// What the traces show together.
    pub fn coverage(&self) -> Coverage {
        let mut all = Coverage::default();
        for trace in &self.traces {
            if let Some(own) = &trace.coverage {
                all.add(own);
            }
        }
        all
    }
}

fn replay(
    selection: &Selection,
    trace: &SelectedTrace,
    options: &Options,
    progress: &ProgressBar,
) -> Result<TraceReplay> {
    let name = files::name_of(&trace.path);
    // Each failure holds a piece of its file, so many failing files share the room.
    let room = (20 * FAILURES_KEPT / selection.traces.len().max(1)).clamp(5, FAILURES_KEPT);
    let mut replay = Replay::new(selection.policy_of(trace).target(), room);
    let mut coverage = (options.reports_coverage() || options.generate).then(Coverage::default);
    let mut batches = Vec::new();
    read_ahead(
        &mut TraceReader::new(&name, files::open(&trace.path)?),
        |batch| {
            replay.feed(&batch, coverage.as_mut());
            progress.inc(batch.text.len() as u64);
            if options.tries_mutants() {
                batches.push(batch);
            }
        },
    )?;
    if replay.tally.checked() + replay.tally.unchecked == 0 {
        let message = format!("the trace {} is empty: it holds no call", quote(&name));
        let help = "Add a line such as `{\"tool\": \"tool_name\", \"expect\": \"allow\"}`, or remove the file.";
        return Err(Diagnostic::error(message, help).in_file(&name).into());
    }
    Ok(TraceReplay {
        name,
        tally: replay.tally,
        policy: trace.policy,
        unconfirmed: replay.unconfirmed(),
        failures: replay.failures,
        causes: replay.causes,
        coverage,
        batches,
    })
}
