//! What recorded calls make of a policy.

use std::io::Read;

use foldhash::{HashMap, HashSet};

use crate::engine::{Engine, Screen, screen};
use crate::model::{ArgPath, Decision, EntryKind, PlacedEntry, Policy, Test, Tool, Value};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::Json;
use crate::text::words::{grouped, quote};
use crate::trace::{Line, TraceReader, read_ahead};

/// Each name becomes a row, and so is kept in memory.
const MOST_TOOLS: usize = 100_000;

/// Counts of calls to one tool.
#[derive(Clone, Copy, Default)]
pub struct Calls {
    pub made: u64,
    /// The trace does not say that they were stopped.
    pub ran: u64,
    /// By today's policy.
    pub denied: u64,
    pub ran_and_denied: u64,
    pub asked: u64,
    pub undecidable: u64,
}

/// A list that an argument must be on.
pub struct Allowlist<'a> {
    pub path: &'a ArgPath,
    /// No call that passed the tool's conditions had one of these.
    pub unused: Vec<&'a Value>,
    /// The arguments that were looked up, so that a long list is not searched for each call.
    seen: HashSet<String>,
}

impl<'a> Allowlist<'a> {
    fn all(tool: &'a Tool) -> Vec<Self> {
        let mut lists = Vec::new();
        for PlacedEntry { kind, entry, .. } in tool.entries() {
            for condition in &entry.conditions {
                let choices = match (kind, &condition.test) {
                    (EntryKind::Require, Test::In(choices)) => choices,
                    (EntryKind::DenyIf, Test::NotIn(choices)) => choices,
                    _ => continue,
                };
                lists.push(Self {
                    path: &condition.path,
                    unused: choices.values().iter().collect(),
                    seen: HashSet::default(),
                });
            }
        }
        lists
    }

    fn note(&mut self, args: Json) {
        let Some(argument) = self.path.find(args) else {
            return;
        };
        if self.unused.is_empty() || self.seen.contains(argument.raw()) {
            return;
        }
        let before = self.unused.len();
        self.unused.retain(|value| !value.equals(argument));
        if self.unused.len() < before {
            self.seen.insert(argument.raw().to_owned());
        }
    }
}

pub struct Usage<'a> {
    policy: &'a Policy,
    pub tools: HashMap<String, Calls>,
    /// By slot, the most that was on the counter.
    pub peaks: HashMap<usize, i64>,
    /// For each of the policy's tools.
    pub allowlists: Vec<Vec<Allowlist<'a>>>,
}

impl<'a> Usage<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            tools: HashMap::default(),
            peaks: HashMap::default(),
            allowlists: policy.tools.iter().map(Allowlist::all).collect(),
        }
    }

    /// Replays one trace, which starts with empty counters.
    pub fn add(&mut self, mut trace: TraceReader<impl Read + Send>) -> Result<()> {
        let mut engine = Engine::new(self.policy);
        let mut overfull = None;
        read_ahead(&mut trace, |batch| {
            for line in batch.lines() {
                if self.tools.len() > MOST_TOOLS {
                    break;
                }
                self.play(&mut engine, &line);
            }
            if self.tools.len() > MOST_TOOLS {
                overfull = Some(quote(&batch.file));
            }
        })?;
        match overfull {
            Some(file) => fail(
                format!(
                    "with {file}, the traces call more than {} different tools",
                    grouped(MOST_TOOLS)
                ),
                "Show fewer calls at a time.",
            ),
            None => Ok(()),
        }
    }

    fn play(&mut self, engine: &mut Engine, line: &Line) {
        let call = line.call();
        let screened = screen(self.policy, call.tool, call.args);
        let calls = match self.tools.get_mut(call.tool) {
            Some(calls) => calls,
            None => self.tools.entry(call.tool.to_owned()).or_default(),
        };
        calls.made += line.repeat();
        let ran = u64::from(!line.was_stopped());
        calls.ran += ran * line.repeat();
        let count = |decision, repeats| match decision {
            Decision::Allow => {}
            Decision::Deny(denial) if denial.asks => calls.asked += repeats,
            Decision::Deny(_) => {
                calls.denied += repeats;
                calls.ran_and_denied += ran * repeats;
            }
            Decision::Undecidable(_) => calls.undecidable += repeats,
        };
        engine.play_screened(screened, &call, line.repeat(), line.outcome(), count);

        let listed = match screened {
            Screen::Denied(_) => return,
            Screen::Passed(listed) => listed,
            Screen::Asked(rule) => rule.owner(),
            Screen::Unread(tool) => {
                // The call may have had any value, so none is known to be unused.
                self.allowlists[tool].clear();
                Some(tool)
            }
        };
        for limit in self.policy.limits_for(listed) {
            let peak = self.peaks.entry(limit.slot).or_default();
            *peak = engine.used(limit, &call).max(*peak);
        }
        if let (Some(tool), Some(args)) = (listed, call.args) {
            for list in &mut self.allowlists[tool] {
                list.note(args);
            }
        }
    }
}
