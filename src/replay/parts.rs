//! A policy cut into groups of tools, each with its calls. A mutant of one tool is judged in its group's slice.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::recorded::Recording;
use crate::analysis::{Slicer, unlisted_name};
use crate::engine::Engine;
use crate::model::{Catalog, Decision, Policy, RuleId, Scope, Window};
use crate::trace::{Judge, Mismatch};

pub struct Part {
    /// The policy with only these tools.
    pub policy: Policy,
    /// Their indexes in the whole policy, in order.
    pub tools: Vec<usize>,
    /// The calls to them, in order.
    pub calls: Vec<usize>,
}

impl Part {
    /// The index within the part of one of its tools.
    pub fn place_of(&self, tool: usize) -> usize {
        self.tools.partition_point(|own| *own < tool)
    }
}

#[derive(Default)]
pub struct Parts {
    parts: Vec<Part>,
    /// By tool, an index into `parts`.
    part_of: Vec<Option<usize>>,
    /// A part without tools for each name that is hidden once, and not listed.
    hidden: HashMap<String, Part>,
    ledger: Option<Ledger>,
}

/// What replaying the calls of one part shows about a mutant.
pub enum PartReplay {
    Passes,
    Fails(Mismatch),
    /// It takes the whole policy to tell.
    Unsure,
}

impl Parts {
    /// There are none if a tool can use a counter of `all_tools` in its own way, or has the name that a witness in another
    /// part would give to an unlisted tool.
    pub fn new(policy: &Policy, recording: &Recording) -> Self {
        // Counters of one name stay together, since a changed window or scope can join them.
        let joined = policy.with_counters(|counter| {
            counter.window = Window::Day;
            counter.scope = Scope::Global;
        });
        let (by_name, slicer) = (Slicer::new(&joined), Slicer::new(policy));
        let has_clash = policy.mentions(&unlisted_name(&[]));
        let mut parts = Vec::new();
        let mut part_of = vec![None; policy.tools.len()];
        for first in 0..policy.tools.len() {
            if part_of[first].is_some() {
                continue;
            }
            let Some(tools) = by_name.group(first).filter(|_| !has_clash) else {
                return Self::default();
            };
            let mut rules = slicer.cut(policy, &tools);
            // A trace may name an item of `hide` by its place.
            if !rules.hide.is_empty() {
                rules.hide.clone_from(&policy.hide);
            }
            let mut calls = Vec::new();
            for tool in &tools {
                part_of[*tool] = Some(parts.len());
                calls.extend(recording.calls_to(&policy.tools[*tool].name));
            }
            calls.sort();
            parts.push(Part {
                policy: Policy::new(rules),
                tools: Vec::from_iter(tools),
                calls,
            });
        }
        let mut hidden = HashMap::default();
        for (index, name) in policy.hide.iter().enumerate() {
            let standing = policy.standing(name);
            if has_clash
                || policy.hides_all()
                || standing.listed.is_some()
                || standing.hidden != Some(index)
            {
                hidden.remove(name);
                continue;
            }
            let mut rules = slicer.cut(policy, &BTreeSet::new());
            rules.hide.push(name.clone());
            let part = Part {
                policy: Policy::new(rules),
                tools: Vec::new(),
                calls: recording.calls_to(name).to_vec(),
            };
            hidden.insert(name.clone(), part);
        }
        Self {
            parts,
            part_of,
            hidden,
            ledger: Ledger::new(policy, recording),
        }
    }

    pub fn of(&self, tool: usize) -> Option<&Part> {
        Some(&self.parts[(*self.part_of.get(tool)?)?])
    }

    pub fn of_hidden(&self, name: &str) -> Option<&Part> {
        self.hidden.get(name)
    }

    /// The part with the most tools.
    pub fn largest(&self) -> Option<&Part> {
        self.parts.iter().max_by_key(|part| part.tools.len())
    }

    /// Replays the calls of `part` under `mutant`, a mutant of that part.
    ///
    /// The other calls are decided as before for as long as the mutant leaves the same on the counters of `all_tools`,
    /// so what they used is copied from the ledger.
    pub fn replay(
        &self,
        part: &Part,
        mutant: &Policy,
        recording: &Recording,
        catalog: Option<&Catalog>,
    ) -> PartReplay {
        let Some(ledger) = &self.ledger else {
            return PartReplay::Unsure;
        };
        let mut judge = Judge::new(mutant, catalog);
        for file in recording.by_file(&part.calls) {
            let mut engine = Engine::new(mutant);
            for index in file {
                let line = &recording.calls[*index].line;
                let call = line.call();
                for (placed, used) in mutant.own_limits(None).zip(ledger.at(*index)) {
                    let Some(missed) = used.before.checked_sub(engine.used(placed, &call)) else {
                        return PartReplay::Unsure;
                    };
                    engine.adjust(&placed.limit.counter, call.grant, call.at, missed);
                }
                let mut mismatch = None;
                let mut is_unsure = false;
                engine.play(&call, line.repeat(), line.outcome(), |decision, _| {
                    is_unsure |= match decision {
                        Decision::Allow => false,
                        // The judge looks for a typo among the names of the whole policy.
                        Decision::Deny(denial) => {
                            denial.rule == RuleId::Default && line.rule().is_none()
                        }
                        Decision::Undecidable(_) => !mutant.all_tools.is_empty(),
                    };
                    if mismatch.is_none() {
                        mismatch = judge.mismatch(line, decision);
                    }
                });
                match mismatch {
                    Some(Mismatch::Effect) => return PartReplay::Fails(Mismatch::Effect),
                    _ if is_unsure => return PartReplay::Unsure,
                    Some(other) => return PartReplay::Fails(other),
                    None => {}
                }
                for (placed, used) in mutant.own_limits(None).zip(ledger.at(*index)) {
                    if engine.used(placed, &call) != used.after {
                        return PartReplay::Unsure;
                    }
                }
            }
        }
        PartReplay::Passes
    }
}

/// What is on the counters of `all_tools` around each call, under the unchanged policy.
struct Ledger {
    limits: usize,
    /// For each call, one for each limit.
    used: Vec<Used>,
}

struct Used {
    before: i64,
    after: i64,
}

impl Ledger {
    /// None if it would take too much memory, or an undecidable call leaves a count in doubt.
    fn new(policy: &Policy, recording: &Recording) -> Option<Self> {
        const MOST_LIMITS: usize = 8;
        let limits = policy.all_tools.len();
        let mut used = Vec::new();
        if limits == 0 {
            return Some(Self { limits, used });
        }
        if limits > MOST_LIMITS {
            return None;
        }
        for file in recording.calls.chunk_by(|a, b| a.file == b.file) {
            let mut engine = Engine::new(policy);
            for recorded in file {
                let line = &recorded.line;
                let call = line.call();
                let start = used.len();
                for placed in policy.own_limits(None) {
                    let before = engine.used(placed, &call);
                    used.push(Used { before, after: 0 });
                }
                let mut in_doubt = false;
                let note = |decision, _| in_doubt |= matches!(decision, Decision::Undecidable(_));
                engine.play_screened(recorded.screen, &call, line.repeat(), line.outcome(), note);
                if in_doubt {
                    return None;
                }
                for (placed, used) in policy.own_limits(None).zip(&mut used[start..]) {
                    used.after = engine.used(placed, &call);
                }
            }
        }
        Some(Self { limits, used })
    }

    fn at(&self, call: usize) -> &[Used] {
        &self.used[call * self.limits..][..self.limits]
    }
}
