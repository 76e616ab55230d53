//! One server's log, with the counters that its lines add up to.

use std::path::{Path, PathBuf, is_separator};

use super::checkpoint::Checkpoint;
use super::gateway::{Gateway, Ruling};
use super::journal::{Journal, Lock, OutcomeField, Progress};
use super::request::Request;
use crate::files;
use crate::load::Loaded;
use crate::model::{Instant, Outcome, Policy, Window};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::{Json, JsonBuf};
use crate::text::words::quote;
use crate::trace::{Draft, Time};

/// In milliseconds. After this, another process's pending call is taken to be lost with its recorder.
const LONGEST_FLIGHT: i64 = 600_000;
/// The bytes of a log between two checkpoints.
const CHECKPOINT_STEP: u64 = 32 * 1024;

pub struct Ledger<'p> {
    /// Set if the log is a folder, with a file for each day. No window is longer than that.
    folder: Option<PathBuf>,
    journal: Journal,
    /// Present if a policy is enforced.
    gateway: Option<Gateway<'p>>,
    policy_text: &'p str,
    /// The time for the next line. It never runs backward, even if the system's clock does.
    clock: Instant,
    /// The time of the last line that is on the live counters.
    counted_to: Option<Instant>,
    calls: u64,
    /// The calls of other processes that may yet get their quota back.
    foreign: Vec<OpenCall>,
}

/// A call that is in the log, and may await its outcome.
pub struct OpenCall {
    number: u64,
    at: Instant,
    field: OutcomeField,
}

fn file_of(folder: &Path, at: Instant) -> PathBuf {
    folder.join(format!("{}.jsonl", at.day()))
}

impl<'p> Ledger<'p> {
    /// `log` is a file, or else a folder that exists or ends in a slash.
    pub fn open(log: &Path, policy: Option<&'p Loaded>) -> Result<Self> {
        let is_folder = log.is_dir() || log.to_string_lossy().ends_with(is_separator);
        let (folder, clock) = (is_folder.then(|| log.to_owned()), Instant::now());
        Ok(Self {
            journal: Journal::open(
                &folder
                    .as_ref()
                    .map_or(log.to_owned(), |folder| file_of(folder, clock)),
            )?,
            folder,
            gateway: policy.map(|loaded| Gateway::new(&loaded.policy)),
            policy_text: policy.map_or("", |loaded| &loaded.document.source.text),
            clock,
            counted_to: None,
            calls: 0,
            foreign: Vec::new(),
        })
    }

    pub fn policy(&self) -> Option<&'p Policy> {
        self.gateway.as_ref().map(|gateway| gateway.policy)
    }

    /// Waits for the lock, and counts what other processes have logged. Calls are decided and written while it is held.
    pub fn lock(&mut self) -> Result<Lock> {
        let mut lock = self.journal.lock()?;
        let mut now = Instant::now();
        while let Some(today) = self
            .folder
            .as_ref()
            .map(|folder| file_of(folder, now))
            .filter(|today| *today != self.journal.path)
        {
            drop(lock);
            self.journal = Journal::open(&today)?;
            self.forget_lines();
            lock = self.journal.lock()?;
            now = Instant::now();
        }
        self.clock = self.clock.max(now);
        if !self.journal.has(&self.journal.progress) {
            self.forget_lines();
        }
        if self.folder.is_some() && self.counted_to.is_none() {
            self.resume();
        }
        let start = self.journal.progress.end;
        self.settle_foreign();
        self.catch_up(now).inspect_err(|_| self.forget_lines())?;
        if self.folder.is_some() && self.journal.progress.end - start > CHECKPOINT_STEP {
            self.save();
        }
        Ok(lock)
    }

    /// The file is to be read afresh. The live counters stay, so that removing lines gives no quota back.
    fn forget_lines(&mut self) {
        self.journal.progress = Progress::default();
        self.foreign.clear();
        self.gateway.iter_mut().for_each(Gateway::forget_lines);
    }

    fn catch_up(&mut self, now: Instant) -> Result<()> {
        let counted = self.counted_to.filter(|_| self.journal.progress.end == 0);
        self.journal.catch_up(|line, field| {
            let at = line.call().at;
            self.clock = self.clock.max(at);
            self.counted_to = self.counted_to.max(Some(at));
            // No window is longer than a day, so an earlier day's call is on no counter.
            let Some(gateway) = self.gateway.as_mut().filter(|_| Window::Day.end(at) > now) else {
                return;
            };
            self.calls += 1;
            let field = field.filter(|_| now.0.saturating_sub(at.0) < LONGEST_FLIGHT);
            let number = self.calls;
            if gateway.restore(line, Some(at) > counted, field.as_ref().map(|_| number)) {
                self.foreign
                    .extend(field.map(|field| OpenCall { number, at, field }));
            }
        })
    }

    fn settle_foreign(&mut self) {
        let Some(gateway) = &mut self.gateway else {
            return;
        };
        self.foreign.retain(|call| {
            let outcome = self.journal.outcome(&call.field);
            let is_open = outcome == Some(Outcome::Pending)
                && self.clock.0.saturating_sub(call.at.0) < LONGEST_FLIGHT;
            if !is_open {
                gateway.settle(call.number, outcome.unwrap_or(Outcome::Pending));
            }
            is_open
        });
    }

    fn resume(&mut self) {
        if let Some(gateway) = &mut self.gateway
            && let Some(checkpoint) = Checkpoint::read(&self.journal.path, self.policy_text)
            && self.journal.has(&checkpoint.progress)
        {
            gateway.live.set_counts(checkpoint.live);
            gateway.replay.set_counts(checkpoint.replay);
            self.journal.progress = checkpoint.progress;
            self.counted_to = Some(Instant(checkpoint.clock));
            self.clock = self.clock.max(Instant(checkpoint.clock));
        }
    }

    fn save(&self) {
        if let Some(gateway) = self.gateway.as_ref().filter(|gateway| gateway.is_settled()) {
            let checkpoint = Checkpoint {
                key: Checkpoint::key(&self.journal.path, self.policy_text),
                progress: self.journal.progress.clone(),
                clock: self.clock.0,
                live: gateway.live.counts(),
                replay: gateway.replay.counts(),
            };
            checkpoint.write(&self.journal.path);
        }
    }

    /// What is odd about the lines that were read.
    pub fn notes(&self) -> Vec<String> {
        let (now, mut notes) = (Instant::now(), Vec::new());
        if self.clock.0 > now.0 + Window::Minute.millis() {
            notes.push(format!("The log's last line is dated {}. Until then calls get that time, and no window ends.", self.clock));
        }
        for counter in self
            .gateway
            .iter()
            .flat_map(|gateway| gateway.unweighed(now))
        {
            notes.push(format!("The log lacks the amount of some earlier calls, so on {} they count as they did then.", quote(counter)));
        }
        notes
    }

    /// Decides without counting, for a client that cannot ask. None if no policy is enforced.
    pub fn decide(&mut self, request: &Request) -> Option<Ruling> {
        Some(self.gateway.as_mut()?.decide(
            &request.call(self.clock),
            &request.written(self.clock),
            false,
        ))
    }

    /// Decides calls that all run or none does, without counting. The rulings end with the first that stops its call.
    pub fn decide_together(&self, requests: &[Request], can_ask: bool) -> Vec<Ruling> {
        let mut rulings = Vec::new();
        let Some(mut trial) = self.gateway.clone() else {
            return rulings;
        };
        for request in requests {
            let (call, written) = (request.call(self.clock), request.written(self.clock));
            let mut ruling = trial.decide(&call, &written, can_ask);
            if !ruling.runs {
                if !rulings.is_empty()
                    && ruling
                        .decision
                        .denial()
                        .is_some_and(|denial| denial.shortfall.is_some())
                {
                    ruling.expect = Err("the calls that filled its limit did not run");
                }
                rulings.push(ruling);
                break;
            }
            trial.count(None, &call, &written, &ruling);
            rulings.push(ruling);
        }
        rulings
    }

    /// Writes the call's line, and only then counts it. `is_awaited` says that it will be settled.
    pub fn write(
        &mut self,
        request: &Request,
        ruling: Option<&Ruling>,
        is_awaited: bool,
    ) -> Result<OpenCall> {
        if let (Err(reason), Some(_)) = (&request.written_args, ruling) {
            return Err(
                Diagnostic::error(*reason, "Send smaller arguments, with each key once.").into(),
            );
        }
        let (call, written) = (request.call(self.clock), request.written(self.clock));
        let meta = ruling.map(|ruling| JsonBuf::from(&ruling.meta));
        let draft = Draft {
            at: Some(Time::At(call.at)),
            grant: call.grant,
            args: written.args,
            expect: ruling.and_then(|ruling| ruling.expect.clone().ok()),
            meta: meta.as_ref().map(JsonBuf::view),
            ..Draft::new(written.tool, Json::EMPTY_OBJECT)
        };
        let outcome = match ruling {
            Some(ruling) if !ruling.runs => ruling.outcome_if_stopped(),
            _ => is_awaited.then_some(Outcome::Pending),
        };
        let is_synced = is_awaited || ruling.is_some_and(Ruling::uses_quota);
        let field = self.journal.append(&draft, outcome, is_synced);
        let field = field.map_err(|error| files::io_error("write", &self.journal.path, &error))?;
        self.calls += 1;
        self.counted_to = Some(call.at);
        if let (Some(gateway), Some(ruling)) =
            (&mut self.gateway, ruling.filter(|ruling| ruling.runs))
        {
            gateway.count(is_awaited.then_some(self.calls), &call, &written, ruling);
        }
        Ok(OpenCall {
            number: self.calls,
            at: call.at,
            field,
        })
    }

    /// Gives the call's quota back if the server answered it with a JSON-RPC error.
    pub fn settle(&mut self, call: &OpenCall, outcome: Outcome) -> Result<()> {
        let _lock = self.journal.lock()?;
        let written = self.journal.settle(&call.field, outcome);
        if let Some(gateway) = &mut self.gateway {
            gateway.settle(
                call.number,
                if written.is_ok() {
                    outcome
                } else {
                    Outcome::Pending
                },
            );
        }
        written.map_err(|error| files::io_error("write", &self.journal.path, &error))
    }
}
