//! What traces expect of each distinct call, whatever the order and the spelling of their lines.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::path::Path;
use std::sync::Arc;

use crate::commands::diff::approval::digest;
use crate::files::{self, Input};
use crate::model::{Expectation, Keyword, Number};
use crate::text::diagnostic::Result;
use crate::text::json::{Json, Kind};
use crate::text::words::shorten;
use crate::trace::{Line, TraceReader};

/// Below this depth, arguments are compared as they are spelt.
const MOST_DEPTH: usize = 32;
const LONGEST_SHOWN: usize = 300;

/// How often one call is made, with each `repeat` counted out.
#[derive(Default)]
pub struct Expected {
    pub allowed: u64,
    pub asked: u64,
    pub denied: u64,
    pub unchecked: u64,
    /// The fewest times that one trace expects it to be allowed before it expects a denial.
    pub soonest_denial: Option<u64>,
    /// The number of the last trace that had it, and how often that one has expected it to be allowed.
    trace: usize,
    allowed_in_trace: u64,
    /// At the merge base, the first line that expects a denial or a question.
    pub denial: Option<Box<Shown>>,
    pub locked: Vec<Locked>,
}

pub struct Shown {
    pub file: Arc<str>,
    pub line: usize,
    pub tool: String,
    pub text: String,
    /// A digest of what `text` leaves out.
    pub rest: String,
}

pub struct Locked {
    pub shown: Shown,
    pub calls: u64,
    pub expect: Option<Expectation>,
    /// A hash of its `at` and `outcome`.
    circumstances: u64,
    rule: Option<String>,
    message: Option<String>,
}

impl Locked {
    pub fn asks_all_of(&self, old: &Self) -> bool {
        self.expect == old.expect
            && self.circumstances == old.circumstances
            && (old.rule.is_none() || old.rule == self.rule)
            && (old.message.is_none() || old.message == self.message)
    }
}

/// Calls are kept as hashes, since traces can be large. The key is random, so no trace can be made to collide.
#[derive(Default)]
pub struct Calls {
    hashing: RandomState,
    traces_read: usize,
    pub before: HashMap<u64, Expected>,
    /// Only of the calls in `before`.
    pub after: HashMap<u64, Expected>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Before,
    After,
}

impl Calls {
    /// All of `Version::Before` must be read first.
    pub fn read(
        &mut self,
        side: Version,
        path: &Path,
        policy: Option<&Path>,
        input: Input,
    ) -> Result<()> {
        self.traces_read += 1;
        for batch in TraceReader::new(&files::name_of(path), input) {
            let batch = batch?;
            let (mut position, mut offset) = (batch.origin, 0);
            for line in batch.lines() {
                let start = line.record.span.start;
                position = position.after(&batch.text[offset..start]);
                offset = start;
                self.add(side, policy, &line, position.line);
            }
        }
        Ok(())
    }

    fn add(&mut self, side: Version, policy: Option<&Path>, line: &Line, number: usize) {
        let mut hasher = self.hashing.build_hasher();
        (policy, &line.tool, &line.grant).hash(&mut hasher);
        if let Some(args) = line.args() {
            hash_value(args, 0, &mut hasher);
        }
        let key = hasher.finish();
        let tally = match side {
            Version::Before => self.before.entry(key).or_default(),
            Version::After if self.before.contains_key(&key) => self.after.entry(key).or_default(),
            Version::After => return,
        };
        let shown = || {
            let parts: Vec<&str> = line.json().raw().lines().map(str::trim).collect();
            let whole = parts.join(" ");
            Shown {
                text: shorten(&whole, LONGEST_SHOWN),
                rest: if whole.len() > LONGEST_SHOWN {
                    digest(&[whole])
                } else {
                    String::new()
                },
                file: Arc::clone(&line.batch.file),
                line: number,
                tool: line.tool.to_string(),
            }
        };
        if tally.trace != self.traces_read {
            tally.trace = self.traces_read;
            tally.allowed_in_trace = 0;
        }
        match line.expect() {
            Some(Expectation::Allow) => {
                tally.allowed += line.repeat();
                tally.allowed_in_trace += line.repeat();
            }
            Some(Expectation::Deny) => {
                tally.denied += line.repeat();
                let soonest = tally.soonest_denial.unwrap_or(u64::MAX);
                tally.soonest_denial = Some(soonest.min(tally.allowed_in_trace));
            }
            Some(Expectation::Ask) => tally.asked += line.repeat(),
            None => tally.unchecked += line.repeat(),
        }
        if side == Version::Before && line.expect() > Some(Expectation::Allow) {
            tally.denial.get_or_insert_with(|| Box::new(shown()));
        }
        if line.is_locked() {
            let circumstances = (line.json().text("at"), line.outcome().name());
            tally.locked.push(Locked {
                shown: shown(),
                calls: line.repeat(),
                expect: line.expect(),
                circumstances: self.hashing.hash_one(circumstances),
                rule: line.rule().map(String::from),
                message: line.message().map(String::from),
            });
        }
    }
}

fn hash_value(value: Json, depth: usize, hasher: &mut impl Hasher) {
    value.kind().described().hash(hasher);
    match value.kind() {
        Kind::Object if depth < MOST_DEPTH => {
            let mut members: Vec<_> = value.members().collect();
            members.sort_by_key(|member| member.name());
            members.len().hash(hasher);
            for member in members {
                member.name().hash(hasher);
                hash_value(member.value, depth + 1, hasher);
            }
        }
        Kind::Array if depth < MOST_DEPTH => {
            value.items().count().hash(hasher);
            for item in value.items() {
                hash_value(item, depth + 1, hasher);
            }
        }
        Kind::String => value.as_str().hash(hasher),
        Kind::Number => {
            let bits = |number| Number::new(number).get().to_bits();
            value.as_f64().map(bits).hash(hasher);
        }
        _ => value.raw().hash(hasher),
    }
}
