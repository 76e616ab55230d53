//! Codex rollouts. A call appears as a `function_call` when it starts, and again, more exactly, as an event.
//! The output of `codex exec --json` has only the events.

use foldhash::HashMap;

use super::calls::{Calls, LoggedCall, arguments, sanitised, time_in};
use super::claude_code::QualifiedName;
use crate::model::{Instant, Outcome, Value};
use crate::text::json::{Json, Kind, Scanner};
use crate::trace::rpc::{non_null, outcome_of_result};

/// Codex's own tools, which it logs like a server's although they send no `tools/call`.
const RESOURCE_HELPERS: [&str; 3] = [
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
];
/// An id of this length is random. A shorter one may be a count, which each session starts again.
const RANDOM_ID_LENGTH: usize = 20;

#[derive(Default)]
pub struct Rollouts {
    records: Vec<Record>,
    /// The number of the log being read.
    log: usize,
    /// The session of that log, or the one that it was forked from.
    origin: Option<String>,
    /// Into `records`, for that log.
    index_by_id: HashMap<String, usize>,
}

struct Record {
    call: LoggedCall,
    id: Option<String>,
    /// It comes from an event, so it has the server's own names.
    is_exact: bool,
    log: usize,
    origin: Option<String>,
}

impl Rollouts {
    pub fn start_log(&mut self) {
        self.log += 1;
        self.origin = None;
        self.index_by_id.clear();
    }

    pub fn read(&mut self, entry: Json, calls: &mut Calls) -> bool {
        let payload = match entry.get("payload") {
            Some(payload) => payload,
            // Rollouts of September 2025 have no wrapper.
            None if entry.get("call_id").is_some() && entry.get("tool").is_none() => entry,
            None => return self.exec_event(entry, calls),
        };
        if entry.get("type").is_none() || payload.get("jsonrpc").is_some() {
            return false;
        }
        if entry.text("type").as_deref() == Some("session_meta") {
            let origin = payload.text("forked_from_id").or(payload.text("id"));
            self.origin = origin.map(Into::into);
        }
        let at = time_in(entry, "timestamp");
        let id = payload.text("call_id");
        match (payload.text("type").as_deref(), payload.get("invocation")) {
            (Some("function_call"), _) => self.function_call(payload, at, calls),
            (Some("function_call_output"), _) => self.output(payload),
            (Some("mcp_tool_call_begin"), Some(invocation)) => {
                self.event(id.as_deref(), invocation, at, Outcome::Pending, calls)
            }
            (Some("mcp_tool_call_end"), Some(invocation)) => {
                let outcome = outcome(
                    payload.path(&["result", "Ok"]),
                    payload.path(&["result", "Err"]),
                );
                self.event(id.as_deref(), invocation, at, outcome, calls);
            }
            _ => {
                if let Some(item) = payload.get("item")
                    && item.text("type").as_deref() == Some("McpToolCall")
                {
                    let outcome = outcome(item.get("result"), item.get("error"));
                    self.event(item.text("id").as_deref(), item, at, outcome, calls);
                }
            }
        }
        true
    }

    fn exec_event(&mut self, entry: Json, calls: &mut Calls) -> bool {
        match (entry.text("type").as_deref(), entry.get("item")) {
            // Each run counts its items from zero.
            (Some("thread.started"), _) => self.index_by_id.clear(),
            (Some("item.started" | "item.updated" | "item.completed"), Some(item)) => {
                if item.text("type").as_deref() == Some("mcp_tool_call") {
                    let has_failed = item.text("status").as_deref() == Some("failed");
                    let outcome = match outcome(item.get("result"), item.get("error")) {
                        // Here a result has no `isError`.
                        Outcome::Ok if has_failed => Outcome::ToolError,
                        outcome => outcome,
                    };
                    self.event(item.text("id").as_deref(), item, None, outcome, calls);
                }
            }
            _ => return false,
        }
        true
    }

    fn function_call(&mut self, payload: Json, at: Option<Instant>, calls: &mut Calls) {
        let (Some(id), Some(name)) = (payload.text("call_id"), payload.text("name")) else {
            return;
        };
        if self.index_by_id.contains_key(&*id) {
            return;
        }
        let name = match payload.text("namespace") {
            Some(namespace) => format!("{}__{name}", namespace.trim_end_matches("__")),
            None if name.starts_with("mcp__") => name.into_owned(),
            // The oldest form is `server__tool`.
            None => format!("mcp__{name}"),
        };
        let Some(name) = QualifiedName::parse(&name) else {
            return;
        };
        let args = match arguments(payload.get("arguments")) {
            Ok(args) => args,
            Err(reason) => return calls.skip(reason),
        };
        let call = LoggedCall {
            server: Some(name.server.to_owned()),
            at,
            tool: name.tool.to_owned(),
            args: Some(args),
            outcome: Outcome::Pending,
            line: None,
        };
        self.add(call, Some(&id), false);
    }

    /// Without an event, what the model was told is all that shows an answer.
    fn output(&mut self, payload: Json) {
        if let Some(&index) = payload
            .text("call_id")
            .and_then(|id| self.index_by_id.get(&*id))
            && !self.records[index].is_exact
            && let Some(output) = payload.get("output")
        {
            self.records[index].call.outcome = outcome_in_output(output);
        }
    }

    /// An event replaces the `function_call`, since its `invocation` has the server's own names.
    fn event(
        &mut self,
        id: Option<&str>,
        invocation: Json,
        at: Option<Instant>,
        outcome: Outcome,
        calls: &mut Calls,
    ) {
        let tool = invocation.text("tool").unwrap_or_default();
        if tool.is_empty() {
            return calls.skip("the call names no tool");
        }
        let index = id.and_then(|id| self.index_by_id.get(id)).copied();
        // A server's own tool of such a name would have come as a `function_call` under the server's name.
        if index.is_none() && RESOURCE_HELPERS.contains(&&*tool) {
            return calls.skip("it lists or reads resources, which is no tool call");
        }
        let args = match arguments(invocation.get("arguments")) {
            Ok(args) => args,
            Err(reason) => return calls.skip(reason),
        };
        let call = LoggedCall {
            server: invocation.text("server").map(Into::into),
            at,
            tool: tool.into_owned(),
            args: Some(args),
            outcome,
            line: None,
        };
        if let Some(index) = index {
            let record = &mut self.records[index];
            let earlier = &record.call;
            // The id alone does not tell, since scripts use one id for several calls.
            let is_same_call = !record.is_exact
                || earlier.outcome == Outcome::Pending
                || (earlier.tool == call.tool && earlier.args == call.args);
            if is_same_call {
                record.call = LoggedCall {
                    at: earlier.at,
                    ..call
                };
                record.is_exact = true;
                return;
            }
        }
        self.add(call, id, true);
    }

    fn add(&mut self, call: LoggedCall, id: Option<&str>, is_exact: bool) {
        if let Some(id) = id {
            self.index_by_id.insert(id.to_owned(), self.records.len());
        }
        self.records.push(Record {
            call,
            id: id.map(str::to_owned),
            is_exact,
            log: self.log,
            origin: self.origin.clone(),
        });
    }

    /// Adds each call once, under the names that the events give.
    pub fn finish(self, calls: &mut Calls) {
        let mut records = self.records;
        if self.log > 1 {
            records = without_copies(records);
        }
        let names = TrueNames::in_events(&records);
        for Record {
            mut call, is_exact, ..
        } in records
        {
            if !is_exact && !names.restore(&mut call) && call.tool.contains('_') {
                calls.caveat("the log has only Codex's spelling of the tool, where `_` may stand for `-` or `.`");
            }
            calls.add(call);
        }
    }
}

impl Record {
    /// A copy in a fork shares one of these with its original.
    fn fingerprints(&self) -> Vec<String> {
        let (Some(id), Some(args)) = (&self.id, &self.call.args) else {
            return Vec::new();
        };
        let call = format!(
            "{id} {} {}",
            full_name(&self.call),
            args.view().build::<Value>()
        );
        if id.len() >= RANDOM_ID_LENGTH {
            return vec![call];
        }
        let by_origin = self.origin.iter().map(|origin| format!("{origin} {call}"));
        let by_time = self.call.at.iter().map(|at| format!("{} {call}", at.0));
        by_origin.chain(by_time).collect()
    }
}

fn without_copies(records: Vec<Record>) -> Vec<Record> {
    let mut kept: Vec<Record> = Vec::new();
    let mut index_by_fingerprint = HashMap::<String, usize>::default();
    for record in records {
        let fingerprints = record.fingerprints();
        let mut earlier = fingerprints
            .iter()
            .filter_map(|key| index_by_fingerprint.get(key).copied());
        let Some(index) = earlier.find(|index| kept[*index].log != record.log) else {
            index_by_fingerprint.extend(fingerprints.into_iter().map(|key| (key, kept.len())));
            kept.push(record);
            continue;
        };
        let original = &mut kept[index];
        // A copy may bear the time of the fork, or have been made before the answer came.
        let at = original.call.at.into_iter().chain(record.call.at).min();
        let knows = |record: &Record| (record.is_exact, record.call.outcome != Outcome::Pending);
        if knows(&record) > knows(original) {
            original.call = record.call;
            original.is_exact = record.is_exact;
        }
        original.call.at = at;
    }
    kept
}

/// The server and tool, as a `function_call` spells them.
fn full_name(call: &LoggedCall) -> String {
    let server = call.server.as_deref().unwrap_or_default();
    format!("{} {}", sanitised(server), sanitised(&call.tool))
}

/// The servers' own names by Codex's spelling of them. None where two names have one spelling.
#[derive(Default)]
struct TrueNames {
    servers: HashMap<String, Option<String>>,
    tools: HashMap<String, Option<String>>,
}

impl TrueNames {
    fn in_events(records: &[Record]) -> Self {
        let learn = |table: &mut HashMap<String, Option<String>>, spelling, name: &String| {
            let known = table.entry(spelling).or_insert_with(|| Some(name.clone()));
            known.take_if(|known| known != name);
        };
        let mut names = Self::default();
        for Record { call, .. } in records.iter().filter(|record| record.is_exact) {
            if let Some(server) = &call.server {
                learn(&mut names.servers, sanitised(server), server);
                learn(&mut names.tools, full_name(call), &call.tool);
            }
        }
        names
    }

    /// Returns whether the tool's own name is known.
    fn restore(&self, call: &mut LoggedCall) -> bool {
        if let Some(server) = &mut call.server
            && let Some(Some(name)) = self.servers.get(&sanitised(server))
        {
            server.clone_from(name);
        }
        let Some(Some(name)) = self.tools.get(&full_name(call)) else {
            return false;
        };
        call.tool.clone_from(name);
        true
    }
}

/// An answer is JSON. Words such as "aborted by user" are Codex's own.
fn outcome_in_output(output: Json) -> Outcome {
    match output.get("success").and_then(Json::as_bool) {
        Some(true) => return Outcome::Ok,
        Some(false) => return Outcome::ToolError,
        None => {}
    }
    let text = output.as_str().unwrap_or(output.raw().into());
    match Scanner::default().document(&text) {
        Ok(result) if matches!(result.kind(), Kind::Object | Kind::Array) => {
            outcome_of_result(result)
        }
        _ => Outcome::Pending,
    }
}

fn outcome(result: Option<Json>, error: Option<Json>) -> Outcome {
    match (non_null(result), non_null(error)) {
        (Some(result), _) => outcome_of_result(result),
        (None, Some(error)) if !means_no_answer(error) => Outcome::RpcError,
        _ => Outcome::Pending,
    }
}

/// Only the words tell a missing answer from a JSON-RPC error, since Codex has one kind for both.
fn means_no_answer(error: Json) -> bool {
    let text = error.raw().to_lowercase();
    ["timed out", "timeout", "cancel", "abort", "closed"]
        .iter()
        .any(|word| text.contains(word))
}
