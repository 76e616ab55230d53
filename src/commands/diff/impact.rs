//! How many recorded calls a change decides differently.

use std::collections::BTreeMap;
use std::io::Read;

use crate::engine::{Engine, Run, Screen, pair_runs, screen};
use crate::model::{Decision, Policy, RuleId};
use crate::text::diagnostic::Result;
use crate::text::json::JsonBuf;
use crate::trace::{Line, TraceReader, read_ahead};

/// One tool's calls that are newly allowed, newly denied, or that a side cannot decide.
#[derive(Default)]
pub struct Shift {
    pub allowed: u64,
    pub denied: u64,
    pub undecidable: u64,
}

#[derive(Clone)]
pub struct RecordedCall {
    pub tool: String,
    pub file: String,
    pub line: usize,
}

impl RecordedCall {
    fn at(line: &Line) -> Self {
        Self {
            tool: line.tool.to_string(),
            file: line.batch.file.to_string(),
            line: line.number(),
        }
    }
}

/// A recorded call that the old policy denies whatever came before, and the new one allows.
pub struct DeniedCall {
    pub args: JsonBuf,
    pub place: RecordedCall,
}

#[derive(Default)]
pub struct Impact {
    pub calls: u64,
    /// Only the tools with something to say.
    pub by_tool: BTreeMap<String, Shift>,
    /// The first call that the old policy denies, among only those that the new one allows. A call that is newly
    /// allowed just because an earlier denial left quota unused is not one.
    pub widening: Option<RecordedCall>,
    /// The same, with the policies swapped.
    pub narrowing: Option<RecordedCall>,
    /// The first few, by the old rule that denies them and then by tool.
    denied: BTreeMap<RuleId, BTreeMap<String, Vec<DeniedCall>>>,
}

impl Impact {
    pub fn changed(&self) -> u64 {
        self.by_tool
            .values()
            .map(|shift| shift.allowed + shift.denied)
            .sum()
    }

    pub fn denied(&self, tool: &str, rule: RuleId) -> &[DeniedCall] {
        let calls = self.denied.get(&rule).and_then(|tools| tools.get(tool));
        calls.map_or(&[], Vec::as_slice)
    }

    fn keep_denied(&mut self, line: &Line, rule: RuleId) {
        const MOST_CALLS: usize = 32;
        /// A longer call would bury the report.
        const MOST_BYTES: usize = 2000;
        let Some(args) = line.args().filter(|args| args.raw().len() <= MOST_BYTES) else {
            return;
        };
        let kept = self.denied(&line.tool, rule);
        if kept.len() < MOST_CALLS && kept.iter().all(|call| call.args.view().raw() != args.raw()) {
            let tools = self.denied.entry(rule).or_default();
            tools
                .entry(line.tool.to_string())
                .or_default()
                .push(DeniedCall {
                    args: args.into(),
                    place: RecordedCall::at(line),
                });
        }
    }

    /// Replays one trace under both policies.
    pub fn add(
        &mut self,
        old: &Policy,
        new: &Policy,
        mut trace: TraceReader<impl Read + Send>,
    ) -> Result<()> {
        let mut before = Replayer::new(old);
        let mut after = Replayer::new(new);
        read_ahead(&mut trace, |batch| {
            for line in batch.lines() {
                self.calls += line.repeat();
                let old_screen = before.play(&line);
                let new_screen = after.play(&line);
                if let Screen::Denied(rule) = old_screen
                    && after.allowed() > 0
                {
                    self.keep_denied(&line, rule);
                }
                if self.widening.is_none() && before.denies_any(&line, old_screen, after.allowed())
                {
                    self.widening = Some(RecordedCall::at(&line));
                }
                if self.narrowing.is_none() && after.denies_any(&line, new_screen, before.allowed())
                {
                    self.narrowing = Some(RecordedCall::at(&line));
                }
                pair_runs(&mut before.runs, &mut after.runs, |was, is, calls| {
                    self.note(&line.tool, was, is, calls);
                });
            }
        })
    }

    fn note(&mut self, tool: &str, was: Decision, is: Decision, calls: u64) {
        match (was, is) {
            (Decision::Undecidable(_), _) | (_, Decision::Undecidable(_)) => {
                self.shift_of(tool).undecidable += calls;
            }
            (Decision::Deny(_), Decision::Allow) => self.shift_of(tool).allowed += calls,
            (Decision::Allow, Decision::Deny(_)) => self.shift_of(tool).denied += calls,
            _ => {}
        }
    }

    fn shift_of(&mut self, tool: &str) -> &mut Shift {
        self.by_tool.entry(tool.to_owned()).or_default()
    }
}

/// One policy's replay of a trace.
struct Replayer<'a> {
    policy: &'a Policy,
    engine: Engine<'a>,
    /// Sees only the calls that the other policy allows.
    follower: Engine<'a>,
    /// The decisions on the present line.
    runs: Vec<Run>,
}

impl<'a> Replayer<'a> {
    fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            engine: Engine::new(policy),
            follower: Engine::new(policy),
            runs: Vec::new(),
        }
    }

    fn play(&mut self, line: &Line) -> Screen {
        let call = line.call();
        let screened = screen(self.policy, call.tool, call.args);
        let keep = |decision, calls| self.runs.push(Run { decision, calls });
        self.engine
            .play_screened(screened, &call, line.repeat(), line.outcome(), keep);
        screened
    }

    /// How many repeats of the present line were allowed.
    fn allowed(&self) -> u64 {
        let runs = self.runs.iter();
        runs.filter(|run| run.decision == Decision::Allow)
            .map(|run| run.calls)
            .sum()
    }

    /// Whether this policy denies one of the `calls` repeats that the other allowed.
    fn denies_any(&mut self, line: &Line, screened: Screen, calls: u64) -> bool {
        let mut denies = false;
        if calls > 0 {
            let note = |decision: Decision, _| denies |= decision.denial().is_some();
            self.follower
                .play_screened(screened, &line.call(), calls, line.outcome(), note);
        }
        denies
    }
}
