//! Writing the present decisions into a trace as its expectations.

use serde_json::Value;

use super::target::ReplayTarget;
use crate::engine::{Engine, Run};
use crate::model::{Keyword, Policy, RuleId};
use crate::text::json::set_member;
use crate::text::words::{grouped, quote, shorten};
use crate::text::{Position, Span, line_start, newline_of};
use crate::trace::{Batch, Expect, Judge, Line, Mismatch};

/// The changes that are described one by one, for each file, besides those from deny to allow.
const LISTED: usize = 20;

pub struct LineChange {
    pub line: usize,
    pub description: String,
}

pub struct Update<'a> {
    policy: &'a Policy,
    engine: Engine<'a>,
    judge: Judge<'a>,
    newline: Option<&'static str>,
    pub changed_lines: u64,
    /// The locked lines that fail, and so would have changed.
    pub locked_lines: u64,
    /// Every change from deny to allow.
    pub newly_allowed: Vec<LineChange>,
    /// The first of the other changes.
    pub changes: Vec<LineChange>,
}

impl<'a> Update<'a> {
    pub fn new(ReplayTarget { loaded, catalog }: ReplayTarget<'a>) -> Self {
        let policy = &loaded.policy;
        Self {
            policy,
            engine: Engine::new(policy),
            judge: Judge::new(policy, catalog),
            newline: None,
            changed_lines: 0,
            locked_lines: 0,
            newly_allowed: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// The batch's text, with only the lines that differ and are not locked rewritten.
    pub fn rewrite(&mut self, batch: &Batch) -> String {
        if self.newline.is_none() && batch.text.contains(['\n', '\r']) {
            self.newline = Some(newline_of(&batch.text));
        }
        let mut text = String::with_capacity(batch.text.len());
        let mut copied = 0;
        let mut position = batch.origin;
        for line in batch.lines() {
            let mut runs = Vec::new();
            self.engine.play(
                &line.call(),
                line.repeat(),
                line.outcome(),
                |decision, calls| runs.push(Run { decision, calls }),
            );
            if line.is_locked() {
                let fails = |run: &Run| self.judge.mismatch(&line, run.decision).is_some();
                self.locked_lines += u64::from(runs.iter().any(fails));
                continue;
            }
            let pieces: Vec<String> = runs
                .iter()
                .enumerate()
                .map(|(index, run)| self.piece(&line, *run, index))
                .collect();
            if pieces != [line.json().raw()] {
                let unchanged = &batch.text[copied..line.record.span.start];
                position = position.after(unchanged);
                self.describe(&line, position, &runs);
                position = position.after(line.json().raw());
                text.push_str(unchanged);
                text.push_str(&pieces.join(&self.separator(&line)));
                copied = line.record.span.end;
            }
        }
        text + &batch.text[copied..]
    }

    /// The line as it should be for the run at `index`.
    fn piece(&mut self, line: &Line, Run { decision, calls }: Run, index: usize) -> String {
        let mut text = line.json().raw().to_owned();
        let mut set = |key, value: Option<Value>| text = set_member(&text, key, value.as_ref());
        if calls != line.repeat() {
            set("repeat", (calls > 1).then(|| calls.into()));
        }
        if index > 0 {
            // The later calls come at the same instant, so a step must not be taken again.
            set("at", None);
        }
        let mismatch = self.judge.mismatch(line, decision);
        if mismatch.is_none() && line.expect().is_some() {
            return text;
        }
        let expect = Expect::of(self.policy, decision);
        if line.expect() != expect.as_ref().map(Expect::verdict) {
            set(
                "expect",
                expect.as_ref().map(|expect| expect.verdict().name().into()),
            );
        }
        match (expect, decision.denial()) {
            (Some(Expect::Deny(Some(rule))), Some(denial)) => {
                // A `rule` is kept if the mismatch is in the message, since that is checked only after the rule.
                if mismatch != Some(Mismatch::Message) || line.rule().is_none() {
                    set("rule", Some(rule.into()));
                }
                let told = self.policy.message(denial);
                if line.message().is_some_and(|part| !told.contains(&*part)) {
                    set("message", (!told.is_empty()).then(|| told.into()));
                }
            }
            _ => {
                set("rule", None);
                set("message", None);
            }
        }
        text
    }

    /// What goes between the pieces of a line that is split.
    fn separator(&self, line: &Line) -> String {
        let text = &line.batch.text;
        let start = line.record.span.start;
        let before = Span::new(line_start(text, start), start).of(text);
        let comma = if line.record.in_array { "," } else { "" };
        let newline = self.newline.unwrap_or("\n");
        if before.trim_start().is_empty() {
            format!("{comma}{newline}{before}")
        } else if line.record.in_array {
            comma.to_owned()
        } else {
            newline.to_owned()
        }
    }

    fn describe(&mut self, line: &Line, position: Position, runs: &[Run]) {
        self.changed_lines += 1;
        let warning = self.name_warning(line, runs);
        // A doubtful name gets more room, so that ordinary changes do not crowd it out.
        let room = if warning.is_empty() {
            LISTED
        } else {
            2 * LISTED
        };
        let is_newly_allowed = runs
            .iter()
            .filter_map(|run| run.decision.kind())
            .any(|kind| Some(kind) < line.expect());
        if !is_newly_allowed && self.changes.len() >= room {
            return;
        }
        let mut new = Vec::new();
        for Run { decision, calls } in runs {
            let what = match Expect::of(self.policy, *decision) {
                Some(Expect::Deny(Some(rule))) => format!("deny by {}", quote(&rule)),
                Some(expect) => expect.verdict().name().to_owned(),
                None => "no expectation (undecidable)".to_owned(),
            };
            if runs.len() > 1 {
                new.push(format!("{} × {what}", grouped(calls)));
            } else {
                new.push(what);
            }
        }
        let new = new.join(", then ");
        let old = line.expect().map_or("no expectation", Keyword::name);
        let name = match line.json().text("name") {
            Some(name) if !name.is_empty() => format!("{}: ", shorten(&name, 200)),
            _ => String::new(),
        };
        let change = LineChange {
            line: position.line,
            description: format!("{name}{}: {old} → {new}{warning}", quote(&line.tool)),
        };
        if is_newly_allowed {
            self.newly_allowed.push(change);
        } else {
            self.changes.push(change);
        }
    }

    /// Empty unless the call is denied for a name that looks mistaken.
    fn name_warning(&mut self, line: &Line, runs: &[Run]) -> String {
        for run in runs {
            if let Some(Mismatch::Argument { written, meant }) =
                self.judge.mismatch(line, run.decision)
            {
                return format!(
                    " (check {}: did you mean {}?)",
                    quote(&written),
                    quote(&meant)
                );
            }
        }
        let mut denials = runs.iter().filter_map(|run| run.decision.denial());
        if !denials.any(|denial| denial.rule == RuleId::Default) {
            return String::new();
        }
        match self.judge.mistaken_name(&line.tool) {
            Some(Mismatch::Name(Some(meant))) => {
                format!(" (check the name: did you mean {}?)", quote(&meant))
            }
            Some(_) => " (check the name: the catalog has no such tool)".to_owned(),
            None => String::new(),
        }
    }
}
