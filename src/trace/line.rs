//! The calls of a trace, read in place from its text.

use std::borrow::Cow;
use std::sync::Arc;

use super::record::CallRecord;
use crate::model::{Call, Expectation, Outcome};
use crate::text::json::Json;
use crate::text::{Position, Source, Span, floor_boundary, line_start};

/// A stretch of a trace, with the calls in it. The batches of a file hold every byte of it.
pub struct Batch {
    pub file: Arc<str>,
    pub origin: Position,
    pub text: String,
    pub records: Vec<CallRecord>,
}

impl Batch {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.records.iter().map(|record| self.line(record))
    }

    pub fn last_line(&self) -> Option<Line<'_>> {
        self.records.last().map(|record| self.line(record))
    }

    #[inline]
    fn line<'a>(&'a self, record: &'a CallRecord) -> Line<'a> {
        Line {
            batch: self,
            record,
            tool: self.json(record.tool).as_str().unwrap_or_default(),
            grant: self
                .json(record.grant)
                .as_str()
                .unwrap_or(Cow::Borrowed(Call::DEFAULT_GRANT)),
        }
    }

    #[inline]
    fn json(&self, span: Span) -> Json<'_> {
        Json::checked(&self.text, span)
    }

    /// A copy of the text around `span` that is small enough to keep, and where `span` is in it.
    pub fn excerpt(&self, span: Span) -> (Arc<Source>, Span) {
        const REACH: usize = 2000;
        let start = line_start(&self.text, span.start)
            .max(floor_boundary(&self.text, span.start.saturating_sub(REACH)));
        let far = floor_boundary(&self.text, span.start + 2 * REACH);
        let end = span.end.min(far);
        let stop = self.text[end..far]
            .find(['\n', '\r'])
            .map_or(far, |length| end + length);
        let source = Source::piece(
            &*self.file,
            &self.text[start..stop],
            self.origin.after(&self.text[..start]),
        );
        (source, Span::new(span.start - start, end - start))
    }
}

pub struct Line<'a> {
    pub batch: &'a Batch,
    pub record: &'a CallRecord,
    pub tool: Cow<'a, str>,
    pub grant: Cow<'a, str>,
}

impl<'a> Line<'a> {
    pub fn call(&self) -> Call<'_> {
        Call {
            tool: &self.tool,
            args: self.args(),
            grant: &self.grant,
            at: self.record.at,
        }
    }

    pub fn args(&self) -> Option<Json<'a>> {
        let args = if self.record.args.len() > 0 {
            self.batch.json(self.record.args)
        } else {
            Json::EMPTY_OBJECT
        };
        (!self.record.args_lost).then_some(args)
    }

    pub fn json(&self) -> Json<'a> {
        self.batch.json(self.record.span)
    }

    /// Null if the line has none.
    pub fn meta(&self) -> Json<'a> {
        self.batch.json(self.record.meta)
    }

    /// In its file. This counts lines, so it is for the few that are reported.
    pub fn number(&self) -> usize {
        self.batch
            .origin
            .after(&self.batch.text[..self.record.span.start])
            .line
    }

    pub fn repeat(&self) -> u64 {
        self.record.repeat.into()
    }

    pub fn outcome(&self) -> Outcome {
        self.record.outcome
    }

    pub fn expect(&self) -> Option<Expectation> {
        self.record.expect
    }

    /// Whether it was kept from the server. An enforced log says so. Any other line with a date or an outcome is of a call that ran.
    pub fn was_stopped(&self) -> bool {
        match self.meta().get("charges") {
            Some(_) => self.meta().get("denied").is_some(),
            None => {
                let is_dated = self
                    .json()
                    .text("at")
                    .is_some_and(|at| !at.starts_with('+'));
                self.expect() == Some(Expectation::Deny)
                    && !is_dated
                    && self.json().get("outcome").is_none()
            }
        }
    }

    /// No command may change what a locked line expects.
    pub fn is_locked(&self) -> bool {
        self.record.locked
    }

    pub fn rule(&self) -> Option<Cow<'a, str>> {
        self.batch.json(self.record.rule).as_str()
    }

    pub fn message(&self) -> Option<Cow<'a, str>> {
        self.batch.json(self.record.message).as_str()
    }
}
