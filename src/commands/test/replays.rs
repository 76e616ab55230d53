//! Replaying the selected traces, side by side.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use indicatif::ProgressBar;

use super::options::{MutantMode, TestOptions};
use super::selection::{SelectedPolicy, SelectedTrace, Selection};
use crate::files::{self, MIB};
use crate::model::LimitName;
use crate::replay::coverage::Coverage;
use crate::replay::{CallCounts, Failure, FailureKind, Replay};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::trace::{Batch, TraceReader, read_ahead};
use crate::work;

/// The failures that a run keeps, beyond one for each failing file and each cause.
const FAILURES_KEPT: usize = 100;
/// Up to this many lines that fail for one cause are told one by one.
const FEW_FAILURES: u64 = 3;

/// Many lines that fail for one cause.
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
    policy: usize,
    failures: Vec<Failure>,
    causes: HashMap<FailureKind, u64>,
    unconfirmed: BTreeSet<LimitName>,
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
    pub fn run(selection: &Selection, options: &TestOptions) -> Self {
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

    /// The unconfirmed limits that a result turns on, by the name of their policy.
    pub fn unconfirmed(&self, selection: &Selection) -> BTreeMap<String, BTreeSet<LimitName>> {
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for trace in &self.traces {
            let source = &selection.policies[trace.policy]
                .target()
                .loaded
                .document
                .source;
            for limit in &trace.unconfirmed {
                all.entry(source.name.to_string())
                    .or_default()
                    .insert(limit.clone());
            }
        }
        all
    }

    /// The causes that many lines fail for, the commonest first.
    pub fn common_causes(&self, selection: &Selection) -> Vec<CommonCause> {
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
        let mut causes = Vec::from_iter(all.into_values());
        causes.retain(|cause| cause.lines > FEW_FAILURES);
        causes.sort_by_cached_key(|cause| {
            (
                Reverse(cause.lines),
                cause.reason.clone(),
                cause.locked,
                cause.traces.clone(),
            )
        });
        causes
    }

    /// The first failures, and at least one of each failing trace and each cause.
    /// Those with a common cause are marked as one mistake.
    pub fn take_failures(&mut self) -> Vec<Failure> {
        let mut lines = HashMap::<_, u64>::default();
        for trace in &self.traces {
            for (cause, own) in &trace.causes {
                *lines.entry((trace.policy, *cause)).or_default() += own;
            }
        }
        let mut failures = Vec::new();
        let mut numbers = HashMap::default();
        for trace in &mut self.traces {
            for (index, mut failure) in trace.failures.drain(..).enumerate() {
                let key = (trace.policy, failure.cause);
                let known = numbers.len();
                let number = *numbers.entry(key).or_insert(known);
                if lines.get(&key).is_some_and(|lines| *lines > FEW_FAILURES) {
                    failure.diagnostic.mistake = Some(format!("cause {number}"));
                }
                let is_new_cause = number == known;
                if index == 0 || is_new_cause || failures.len() < FAILURES_KEPT {
                    failures.push(failure);
                }
            }
        }
        failures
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
    options: &TestOptions,
    progress: &ProgressBar,
) -> Result<TraceReplay> {
    let name = files::name_of(&trace.path);
    // Each failure holds a piece of its file, so many failing files share the room.
    let room = (20 * FAILURES_KEPT / selection.traces.len().max(1)).clamp(5, FAILURES_KEPT);
    let mut replay = Replay::new(selection.policy_of(trace).target(), room);
    let mut coverage = (options.coverage || options.generates()).then(Coverage::default);
    let mut batches = Vec::new();
    read_ahead(
        &mut TraceReader::new(&name, files::open(&trace.path)?),
        |batch| {
            replay.feed(&batch, coverage.as_mut());
            progress.inc(batch.text.len() as u64);
            if options.mutants != MutantMode::Off {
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
