//! Following tool calls through JSON-RPC traffic to their final answers.
//!
//! `C` is whatever the user of this module knows a call by.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::rpc::{Side, ToolCall, id_of, non_null, outcome_of_result, tool_call};
use crate::model::{Outcome, Value};
use crate::text::json::{Json, JsonBuf};

/// A request that waits for its response.
enum Awaited<C> {
    Call { call: C, request: JsonBuf },
    TaskResult { task: String },
    TaskStatus { task: String },
    ToolList,
    Other { sender: Option<Side> },
}

impl<C> Awaited<C> {
    fn sender(&self) -> Option<Side> {
        match self {
            Self::Other { sender } => *sender,
            _ => Some(Side::Client),
        }
    }
}

/// What a response turns out to answer.
pub enum Answered<C> {
    /// It is the final answer to this call.
    Call {
        call: C,
        outcome: Outcome,
    },
    ToolList,
}

/// What the next round of a call repeats, once the server has answered it with `input_required`.
#[derive(PartialEq, Eq, Hash)]
struct Round {
    signature: String,
    state: Option<String>,
}

pub struct Pairing<C> {
    /// By id. Each side numbers its own requests, so an id can wait twice.
    waiting: HashMap<String, Vec<Awaited<C>>>,
    /// The calls that the server runs in the background, by the task's id.
    tasks: HashMap<String, C>,
    /// The calls that the client will send again, oldest first.
    paused: HashMap<Round, VecDeque<C>>,
}

impl<C> Default for Pairing<C> {
    fn default() -> Self {
        Self {
            waiting: HashMap::default(),
            tasks: HashMap::default(),
            paused: HashMap::default(),
        }
    }
}

/// The tool and arguments, by which a later round of a call is known.
/// It is not a hash, since a round that matches is not decided again.
fn signature(message: Json) -> String {
    match tool_call(message) {
        Ok(ToolCall { tool, args }) => format!("{} {tool}", args.build::<Value>()),
        Err(_) => String::new(),
    }
}

impl<C> Pairing<C> {
    pub fn is_waiting(&self, id: &str) -> bool {
        self.waiting.contains_key(id)
    }

    pub fn has_tasks(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// The call that started a task, until the task's result comes.
    pub fn call_of_task(&self, task: &str) -> Option<&C> {
        self.tasks.get(task)
    }

    /// Stops waiting for the latest request with this id, and gives its call if it is one.
    pub fn forget(&mut self, id: &str) -> Option<C> {
        let waiting = self.waiting.get_mut(id)?;
        let awaited = waiting.pop();
        if waiting.is_empty() {
            self.waiting.remove(id);
        }
        match awaited? {
            Awaited::Call { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The call that this `tools/call` is a further round of.
    pub fn resume(&mut self, message: Json) -> Option<C> {
        if self.paused.is_empty() {
            return None;
        }
        let params = message.get("params")?;
        let state = params.text("requestState");
        if state.is_none() && params.get("inputResponses").is_none() {
            return None;
        }
        let round = Round {
            signature: signature(message),
            state: state.map(Cow::into_owned),
        };
        let calls = self.paused.get_mut(&round)?;
        let call = calls.pop_front();
        if calls.is_empty() {
            self.paused.remove(&round);
        }
        call
    }

    /// Notes a request; `call` is given for a tool call that is followed.
    pub fn request(&mut self, message: Json, sender: Option<Side>, call: Option<C>) {
        let Some(id) = id_of(message) else { return };
        let awaited = match call {
            Some(call) => Awaited::Call {
                call,
                request: message.into(),
            },
            None => self.other_request(message, sender),
        };
        self.waiting.entry(id).or_default().push(awaited);
    }

    fn other_request(&self, message: Json, sender: Option<Side>) -> Awaited<C> {
        let method = message.text("method").unwrap_or_default();
        match (&*method, self.known_task(message)) {
            ("tasks/result", Some(task)) => Awaited::TaskResult { task },
            ("tasks/get", Some(task)) => Awaited::TaskStatus { task },
            ("tools/list", _) => Awaited::ToolList,
            ("sampling/createMessage" | "elicitation/create" | "roots/list", _) => Awaited::Other {
                sender: Some(Side::Server),
            },
            _ => Awaited::Other { sender },
        }
    }

    fn known_task(&self, message: Json) -> Option<String> {
        let task = message.get("params")?.text("taskId")?.into_owned();
        self.tasks.contains_key(&task).then_some(task)
    }

    pub fn response(&mut self, message: Json, sender: Option<Side>) -> Option<Answered<C>> {
        let id = id_of(message)?;
        let failed = non_null(message.get("error")).is_some();
        let result = message.get("result");
        if !failed && result.is_none() {
            return None;
        }
        let result = non_null(result);
        let waiting = self.waiting.get_mut(&id)?;
        let awaited = waiting.remove(answered_request(waiting, result, sender)?);
        if waiting.is_empty() {
            self.waiting.remove(&id);
        }

        let outcome = match result {
            Some(result) => outcome_of_result(result),
            None if failed => Outcome::RpcError,
            None => Outcome::Ok,
        };
        let result = result.unwrap_or(Json::EMPTY_OBJECT);
        match awaited {
            Awaited::Call { call, request } => {
                if result.text("resultType").as_deref() == Some("input_required") {
                    let state = result.text("requestState").map(Cow::into_owned);
                    let signature = signature(request.view());
                    let round = Round { signature, state };
                    self.paused.entry(round).or_default().push_back(call);
                    None
                } else if let Some(task) = started_task(result) {
                    self.tasks.insert(task.into_owned(), call);
                    None
                } else {
                    Some(Answered::Call { call, outcome })
                }
            }
            Awaited::TaskResult { task } => self.end_task(&task, outcome),
            Awaited::TaskStatus { task } => self.end_task(&task, outcome_in_status(result)?),
            Awaited::ToolList => Some(Answered::ToolList),
            Awaited::Other { .. } => None,
        }
    }

    fn end_task(&mut self, task: &str, outcome: Outcome) -> Option<Answered<C>> {
        let call = self.tasks.remove(task)?;
        Some(Answered::Call { call, outcome })
    }
}

/// The id of the task, if the server answered a call by starting one.
fn started_task(result: Json<'_>) -> Option<Cow<'_, str>> {
    match result.get("task") {
        Some(task) => task.text("taskId"),
        None if result.text("resultType").as_deref() == Some("task") => result.text("taskId"),
        None => None,
    }
}

/// The newer protocol puts a task's final answer in its status.
fn outcome_in_status(status: Json) -> Option<Outcome> {
    if let Some(result) = status.get("result") {
        Some(outcome_of_result(result))
    } else if status.path(&["error", "code"]).is_some() {
        Some(Outcome::RpcError)
    } else {
        None
    }
}

/// Which of the requests under one id a response answers: the latest that suits it.
/// A log may not say who sent the response, so the keys of its result count too.
fn answered_request<C>(
    waiting: &[Awaited<C>],
    result: Option<Json>,
    sender: Option<Side>,
) -> Option<usize> {
    const CLIENT_KEYS: &[&str] = &["role", "model", "action", "roots"];
    const TOOL_KEYS: &[&str] = &[
        "content",
        "isError",
        "structuredContent",
        "resultType",
        "task",
    ];
    let has_any = |keys: &[&str]| {
        let mut members = result.into_iter().flat_map(Json::members);
        members.any(|member| keys.contains(&&*member.name()))
    };
    let is_from_client = has_any(CLIENT_KEYS);
    let is_tool_result = !is_from_client && has_any(TOOL_KEYS);
    let sender = match sender {
        None if is_from_client => Some(Side::Client),
        sender => sender,
    };

    let mut latest = None;
    for (index, awaited) in waiting.iter().enumerate().rev() {
        // No side answers its own request.
        if sender.is_some() && awaited.sender() == sender {
            continue;
        }
        let is_about_tools = !matches!(awaited, Awaited::Other { .. });
        if result.is_none() || is_about_tools == is_tool_result {
            return Some(index);
        }
        latest.get_or_insert(index);
    }
    latest
}
