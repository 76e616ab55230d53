//! Raw JSON-RPC, also behind a log prefix such as Claude Desktop's, or inside a structured log's record.

use foldhash::HashMap;

use super::calls::{Calls, LoggedCall, time_in};
use super::copies::Copies;
use super::cut;
use crate::model::{Instant, Outcome};
use crate::text::json::{Json, JsonBuf, Scanner};
use crate::trace::pairing::{Answered, Pairing};
use crate::trace::rpc::{self, Side, ToolCall};

/// What Claude Desktop writes before `client` or `server`.
pub const SENDER_MARK: &str = "Message from ";

/// What a log says about a message.
#[derive(Clone, Default)]
pub struct Envelope {
    pub server: Option<String>,
    pub at: Option<Instant>,
    pub sender: Option<Side>,
    /// The log dropped the middle of the message.
    pub is_cut: bool,
}

#[derive(Default)]
pub struct Wire {
    /// One for each server, since each has its own ids.
    pairings: HashMap<Option<String>, Pairing<usize>>,
    copies: Copies,
}

fn is_message(value: Json) -> bool {
    let has = |key| value.get(key).is_some();
    has("jsonrpc")
        || (has("method") && has("params"))
        || (has("id") && (has("result") || has("error")) && !has("tool"))
}

/// The message in a string, perhaps after some words.
fn unquoted(value: Json) -> Option<JsonBuf> {
    let text = value.as_str().filter(|text| text.contains("\"jsonrpc\""))?;
    Scanner::default()
        .prefix(&text, text.find('{')?, |_, _| {})
        .ok()
        .map(JsonBuf::from)
}

impl Wire {
    pub fn start_log(&mut self, is_last: bool) {
        self.pairings.clear();
        self.copies.start_log(is_last);
    }

    pub fn read_cut(&mut self, prefix: &str, message: Json, calls: &mut Calls) {
        let envelope = Envelope {
            is_cut: true,
            ..Envelope::from_prefix(prefix)
        };
        self.message(message, &envelope, calls);
    }

    pub fn read(&mut self, prefix: &str, value: Json, calls: &mut Calls) -> bool {
        let mut envelope = Envelope::from_prefix(prefix);
        let quoted: Vec<JsonBuf>;
        let mut messages: Vec<Json> = rpc::messages(value)
            .filter(|item| is_message(*item))
            .collect();
        if messages.is_empty() && value.get("tool").is_none() {
            // A structured log's record has the message in a field, as an object or as text.
            let fields = || value.members().map(|member| member.value);
            quoted = fields().filter_map(unquoted).collect();
            messages = fields()
                .chain(quoted.iter().map(JsonBuf::view))
                .filter(|field| field.get("jsonrpc").is_some())
                .collect();
            if envelope.at.is_none() {
                let keys = ["timestamp", "time", "ts", "at"];
                envelope.at = keys.iter().find_map(|key| time_in(value, key));
            }
        }
        for message in &messages {
            self.message(*message, &envelope, calls);
        }
        !messages.is_empty()
    }

    fn message(&mut self, message: Json, envelope: &Envelope, calls: &mut Calls) {
        let pairing = self.pairings.entry(envelope.server.clone()).or_default();
        // A new session numbers its requests from the start.
        if message.text("method").as_deref() == Some("initialize") {
            *pairing = Pairing::default();
        }
        follow(pairing, message, envelope, calls, |call, id, calls| {
            self.copies.add_once(call, id, calls)
        });
    }
}

/// Adds the call that a message makes, or sets the outcome of the call that it answers.
/// `add` takes a new call and its request's id, and returns its index in `calls.found`.
pub fn follow(
    pairing: &mut Pairing<usize>,
    message: Json,
    envelope: &Envelope,
    calls: &mut Calls,
    add: impl FnOnce(LoggedCall, &str, &mut Calls) -> usize,
) {
    if message.get("method").is_none() {
        if let Some(Answered::Call { call, outcome }) = pairing.response(message, envelope.sender) {
            calls.found[call].outcome = outcome;
        }
        return follow_task_status(pairing, message, "result", calls);
    }
    follow_task_status(pairing, message, "params", calls);
    let mut index = None;
    if rpc::is_tool_call(message) {
        index = pairing.resume(message);
        if index.is_none() {
            match (rpc::id_of(message), call_in(message, envelope)) {
                (None, _) => calls.skip("the call has no id, so a server would not run it"),
                (_, Err(reason)) => calls.skip(reason),
                (Some(id), Ok(call)) => {
                    let is_cut = call.args.is_none();
                    let next = calls.found.len();
                    index = Some(add(call, &id, calls));
                    if is_cut && index == Some(next) {
                        calls.caveat("the log cut the arguments short, so they are left out");
                    }
                }
            }
        }
    }
    pairing.request(message, envelope.sender, index);
}

/// A client need not fetch the result of a task that has ended. If it does, that result replaces this outcome.
fn follow_task_status(pairing: &Pairing<usize>, message: Json, body_key: &str, calls: &mut Calls) {
    if !pairing.has_tasks() {
        return;
    }
    let Some(body) = message.get(body_key) else {
        return;
    };
    let task = body.get("task").unwrap_or(body);
    let outcome = match task.text("status").as_deref() {
        Some("completed") => Outcome::Ok,
        Some("failed") => Outcome::ToolError,
        _ => return,
    };
    if let Some(index) = task.text("taskId").and_then(|id| pairing.call_of_task(&id)) {
        calls.found[*index].outcome = outcome;
    }
}

fn call_in(message: Json, envelope: &Envelope) -> Result<LoggedCall, &'static str> {
    let ToolCall { tool, args } = rpc::tool_call(message)?;
    let is_cut = envelope.is_cut || (envelope.sender.is_some() && args.raw().contains(cut::MARK));
    Ok(LoggedCall {
        server: envelope.server.clone(),
        at: envelope.at,
        tool: tool.into_owned(),
        args: if is_cut { None } else { Some(args.into()) },
        outcome: Outcome::Pending,
        line: None,
    })
}

impl Envelope {
    /// Claude Desktop's prefix is `TIME [server] [info] Message from client: `. Others give only a time.
    fn from_prefix(prefix: &str) -> Self {
        let at = time_among(prefix);
        // `split_once` takes longer to set up than this search does.
        let Some(marker) = memchr::memmem::find(prefix.as_bytes(), SENDER_MARK.as_bytes()) else {
            return Self {
                at,
                ..Self::default()
            };
        };
        let (head, tail) = (&prefix[..marker], &prefix[marker + SENDER_MARK.len()..]);
        let server = head
            .split('[')
            .skip(1)
            .filter_map(|part| part.split_once(']').map(|(tag, _)| tag))
            .find(|tag| {
                !matches!(*tag, "info" | "debug" | "warn" | "error") && time_among(tag).is_none()
            });
        let sender = if tail.starts_with("client") {
            Side::Client
        } else {
            Side::Server
        };
        Self {
            server: server.map(str::to_owned),
            at,
            sender: Some(sender),
            is_cut: false,
        }
    }
}

/// The first time in a prefix. Its date, hour and offset may be separate words.
fn time_among(text: &str) -> Option<Instant> {
    // Most prefixes start with a whole time in UTC, and most tags are too short to hold a date.
    let first = text.split_once(' ').map_or(text, |(first, _)| first);
    if text.len() < 10 {
        return None;
    } else if first.ends_with('Z')
        && first.contains('-')
        && let Some(at) = Instant::parse(first)
    {
        return Some(at);
    }
    let words: Vec<&str> = text
        .split([' ', '\t', '[', ']', '=', '"'])
        .filter(|word| !word.is_empty())
        .take(12)
        .collect();
    let parse = |text: &str| Instant::parse(text.replace('/', "-").trim_end_matches([':', ',']));
    let start = words
        .iter()
        .position(|word| word.len() >= 10 && word.contains(['-', '/']) && parse(word).is_some())?;
    let word = |index: usize| words.get(start + index).copied().unwrap_or_default();
    let [date, hour, offset] = [word(0), word(1), word(2)];
    if offset.starts_with(['+', '-'])
        && let Some(at) = parse(&format!("{date} {hour}{offset}"))
    {
        return Some(at);
    }
    parse(&format!("{date} {hour}")).or_else(|| parse(date))
}
