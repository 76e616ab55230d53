//! Raw JSON-RPC, also behind a log prefix such as Claude Desktop's, or inside a structured log's record.

use foldhash::HashMap;

use super::{Calls, Found, time_in};
use crate::model::{Instant, Outcome};
use crate::syntax::{Json, Kind};
use crate::trace::pairing::{self, Answer, Pairing, Side};

/// What a log says about a message.
#[derive(Clone, Default)]
pub struct Envelope {
    pub server: Option<String>,
    pub at: Option<Instant>,
    pub sender: Option<Side>,
}

/// Each server's ids are its own.
#[derive(Default)]
pub struct Wire(HashMap<Option<String>, Pairing<usize>>);

fn is_message(value: Json) -> bool {
    let has = |key| value.get(key).is_some();
    has("jsonrpc") || (has("method") && has("params")) || (has("id") && (has("result") || has("error")) && !has("tool"))
}

impl Wire {
    pub fn read(&mut self, prefix: &str, value: Json, calls: &mut Calls) -> bool {
        let mut envelope = Envelope::from_prefix(prefix);
        let mut messages: Vec<Json> = value.items().chain([value]).filter(|item| is_message(*item)).collect();
        if messages.is_empty() && value.get("tool").is_none() {
            messages.extend(value.members().map(|member| member.value).filter(|inner| inner.get("jsonrpc").is_some()));
            envelope.at =
                envelope.at.or_else(|| ["timestamp", "time", "ts", "at"].iter().find_map(|key| time_in(value, key)));
        }
        for message in &messages {
            let pairing = self.0.entry(envelope.server.clone()).or_default();
            // A new session numbers its requests from the start.
            if message.text("method").is_some_and(|method| method == "initialize") {
                *pairing = Pairing::default();
            }
            follow(pairing, *message, &envelope, calls);
        }
        !messages.is_empty()
    }
}

pub fn follow(pairing: &mut Pairing<usize>, message: Json, envelope: &Envelope, calls: &mut Calls) {
    if message.get("method").is_none() {
        if let Some(Answer::Settles(call, outcome)) = pairing.response(message, envelope.sender) {
            calls.found[call].outcome = outcome;
        }
        return;
    }
    let call = pairing::is_tool_call(message)
        .then(|| pairing.resume(message).or_else(|| add(message, envelope, calls)))
        .flatten();
    pairing.request(message, envelope.sender, call);
}

fn add(message: Json, envelope: &Envelope, calls: &mut Calls) -> Option<usize> {
    let has_id = pairing::id_of(message).ok_or("the call has no id, so a server would not run it");
    let (tool, args) = has_id.and(pairing::tool_call(message)).map_err(|reason| calls.skip(reason)).ok()?;
    let is_cut = envelope.sender.is_some() && args.kind() == Kind::Object && args.raw().contains(" chars truncated]");
    if is_cut {
        calls.caveat("the log cut the arguments short, so they are left out");
    }
    let (server, args) = (envelope.server.clone(), (!is_cut).then(|| args.into()));
    Some(calls.add(Found {
        server,
        at: envelope.at,
        tool: tool.into_owned(),
        args,
        outcome: Outcome::Pending,
        line: None,
    }))
}

impl Envelope {
    fn from_prefix(prefix: &str) -> Self {
        let words: Vec<&str> = prefix.split([' ', '\t', '[', ']']).filter(|word| !word.is_empty()).take(8).collect();
        let time = |text: &str| Instant::parse(text.trim_end_matches([':', ',']));
        let dated =
            words.iter().position(|word| word.starts_with(|c: char| c.is_ascii_digit()) && time(word).is_some());
        let at =
            dated.and_then(|index| time(&words[index..words.len().min(index + 2)].join(" ")).or(time(words[index])));
        let Some((head, tail)) = prefix.split_once("Message from ") else { return Self { at, ..Self::default() } };
        let tags = head.split('[').skip(1).filter_map(|part| Some(part.split_once(']')?.0));
        let mut names = tags.filter(|tag| !matches!(*tag, "info" | "debug" | "warn" | "error") && time(tag).is_none());
        Self {
            server: names.next().map(str::to_owned),
            at,
            sender: Some(if tail.starts_with("client") { Side::Client } else { Side::Server }),
        }
    }
}
