//! Reading a log of any format: each JSON value in it is offered to each format in turn.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::calls::Calls;
use super::claude_code::Transcripts;
use super::codex::Rollouts;
use super::har;
use super::log_text::LogText;
use super::otel::Spans;
use super::trace::TraceLog;
use super::values::{LogItem, LogItems};
use super::wire::Wire;
use crate::files;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::{Json, Kind, Scanner};
use crate::text::words::{count, quote};

#[derive(Default)]
pub struct Importer {
    calls: Calls,
    /// Kept from log to log, since a forked transcript repeats its parent's calls.
    transcripts: Transcripts,
    /// Kept from log to log, since each side of a call exports its own span.
    spans: Spans,
    /// Kept from log to log, since a fork may copy its parent's calls.
    rollouts: Rollouts,
    /// Kept from log to log, since Claude Desktop writes each message to two.
    wire: Wire,
}

/// What is known of the log being read.
#[derive(Default)]
struct Progress {
    trace: TraceLog,
    is_known_format: bool,
    nameless_calls: usize,
}

impl Importer {
    /// No log may follow the one that `is_last`.
    pub fn read(&mut self, path: &Path, input: impl Read, is_last: bool) -> Result<()> {
        let name = files::name_of(path);
        self.calls.file = name.clone();
        let calls_before = self.calls.found.len();
        self.wire.start_log(is_last);
        self.rollouts.start_log();
        let mut progress = Progress::default();
        let mut text = LogText::new(path, input);
        let mut line = 1;
        // The start of the log, to show what is wrong if no format takes it.
        let mut head = String::new();
        while !text.ended {
            text.read_more(&mut self.calls)?;
            let mut items = LogItems::new(&text.unread, line, text.ended);
            for (line, item) in &mut items {
                self.calls.line = line;
                self.item(item, &mut progress)?;
            }
            line = items.line();
            let used = text.unread.len() - items.rest().len();
            if used > 0 && head.is_empty() && !progress.is_known_format {
                head = text.unread.clone();
            }
            text.unread.drain(..used);
        }
        if progress.nameless_calls > 0 && self.calls.found.len() == calls_before {
            return Err(no_tool_names(&name, progress.nameless_calls).into());
        }
        if !progress.is_known_format {
            return Err(unknown_format(&name, &Source::new(&name, head)).into());
        }
        Ok(())
    }

    fn item(&mut self, item: LogItem, progress: &mut Progress) -> Result<()> {
        let calls = &mut self.calls;
        match item {
            LogItem::Value { prefix, value } => {
                // Each `read` says whether the value is in its format.
                let is_read = !is_plain_message(value)
                    && (har::read(value, calls)
                        || self.spans.read(value, calls)
                        || self.transcripts.read(value, calls)
                        || self.rollouts.read(value, calls));
                progress.is_known_format |= is_read
                    || self.wire.read(prefix, value, calls)
                    || progress.trace.read(value, calls)?;
            }
            LogItem::Cut { prefix, message } => {
                self.wire.read_cut(prefix, message.view(), calls);
                progress.is_known_format = true;
            }
            LogItem::Broken(text) if text.contains("\"tools/call\"") => {
                calls.skip("a call is cut short or not JSON")
            }
            LogItem::Broken(_) => calls.skip("a message is cut short or not JSON"),
            LogItem::Text(text) if text.contains("method=\"tools/call\"") => {
                progress.nameless_calls += 1;
                calls.skip("the log leaves out the tool's name");
            }
            LogItem::Text(_) => {}
        }
        Ok(())
    }

    /// All the calls, with those that could be counted only once every log was read.
    pub(super) fn finish(mut self) -> Calls {
        self.spans.finish(&mut self.calls);
        self.rollouts.finish(&mut self.calls);
        self.calls
    }
}

/// A value with only the keys of JSON-RPC need not be searched for those of each other format.
fn is_plain_message(value: Json) -> bool {
    const KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
    value.kind() == Kind::Object
        && value
            .members()
            .all(|member| KEYS.contains(&&*member.name()))
}

fn no_tool_names(name: &str, calls: usize) -> Diagnostic {
    let message = format!(
        "{} holds {} but no tool names, which newer Claude Desktop logs leave out",
        quote(name),
        count(calls, "call")
    );
    Diagnostic::error(
        message,
        "Put `policy record` in front of the server instead.",
    )
    .in_file(name)
}

fn unknown_format(name: &str, source: &Arc<Source>) -> Diagnostic {
    if source.text.starts_with('{')
        && let Err(fault) = Scanner::default().prefix(&source.text, 0, |_, _| {})
    {
        let error = fault.diagnose(source);
        return Diagnostic {
            message: format!("the log {} is malformed: {}", quote(name), error.message),
            ..error
        };
    }
    Diagnostic::error(
        format!("{} is in no known log format", quote(name)),
        "The formats are JSON-RPC, Claude Code transcripts, Codex rollouts and `codex exec --json`, OTLP/JSON, HAR and traces.",
    )
    .in_file(name)
}
