//! The rules of streamable HTTP for one message: its headers, its answer, and resuming a stream.

use std::io::{self, BufReader, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::{Method, Response, StatusCode};

use super::deadline::{Deadline, Until};
use super::failure::{Failure, is_transient};
use super::mirror::Mirror;
use super::outgoing::{Outgoing, Request};
use super::sse::{Bookmark, EVENT_LIMIT, Events};
use super::wire::{Exchange, Wire, header};
use crate::mcp::reply::METHOD_NOT_FOUND;
use crate::text::json::{Json, Scanner};
use crate::trace::rpc;

/// How often in a row the stream of the server's own messages may fail to open.
const MOST_TRIES: usize = 3;
const DEFAULT_RETRY: Duration = Duration::from_millis(500);
/// A server may ask for no pause at all, and must not be flooded for it.
const SHORTEST_RETRY: Duration = Duration::from_millis(20);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

/// Takes each message of the server, as one line without its end.
pub type Deliver<'a> = &'a dyn Fn(&str);

#[derive(Default)]
struct State {
    id: Option<String>,
    /// What `initialize` agreed on.
    version: Option<String>,
    has_ended: bool,
}

pub struct Session {
    pub wire: Wire,
    state: Mutex<State>,
    mirror: Mutex<Mirror>,
}

/// A message that has been posted.
pub struct Posted<'a> {
    pub message: &'a Outgoing,
    pub unanswered: Vec<Request>,
    pub deliver: Deliver<'a>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub fn new(wire: Wire) -> Self {
        Self {
            wire,
            state: Mutex::default(),
            mirror: Mutex::default(),
        }
    }

    /// Whether the server has said that it no longer knows the session.
    pub fn has_ended(&self) -> bool {
        lock(&self.state).has_ended
    }

    fn headers(&self) -> Vec<(String, String)> {
        let state = lock(&self.state);
        let mut headers = Vec::new();
        if let Some(id) = &state.id {
            headers.push(("mcp-session-id".to_owned(), id.clone()));
        }
        if let Some(version) = &state.version {
            headers.push(("mcp-protocol-version".to_owned(), version.clone()));
        }
        headers
    }

    /// Sends the message once, and returns when each request in it is answered.
    pub fn post(&self, posted: &mut Posted) -> Result<(), Failure> {
        let message = posted.message;
        let is_handshake = message.method == "initialize";
        let mut headers = if message.is_stateless {
            lock(&self.mirror).headers(message.json())
        } else if is_handshake {
            Vec::new()
        } else {
            self.headers()
        };
        let accept = "application/json, text/event-stream";
        headers.push(("accept".to_owned(), accept.to_owned()));
        let exchange = Exchange {
            method: Method::POST,
            headers,
            body: &message.body,
            patience: (!message.is_subscription()).then_some(self.wire.timeout),
        };
        let deadline = Deadline::new(exchange.patience);
        let response = self.wire.send(&exchange)?;
        if !response.status().is_success() {
            return Err(self.refusal(&exchange, response, &deadline));
        }
        if is_handshake {
            *lock(&self.state) = State {
                id: header(&response, "mcp-session-id").map(str::to_owned),
                ..State::default()
            };
        }
        if posted.unanswered.is_empty() {
            return Ok(());
        }
        if is_stream(&response) {
            return self.follow(response, posted, &deadline);
        }
        let text = self.read_whole(response, &deadline)?;
        if !text.trim().is_empty() {
            self.receive(&text, posted)?;
        }
        if posted.unanswered.is_empty() {
            Ok(())
        } else {
            Err(Failure::no_answer())
        }
    }

    fn read_whole(&self, response: Response<Body>, deadline: &Deadline) -> Result<String, Failure> {
        let mut bytes = Vec::new();
        let reader = Until {
            body: response.into_body().into_reader(),
            is_over: || deadline.has_passed(),
        };
        let read = reader.take(EVENT_LIMIT as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|error| Failure::of_read(error, self.wire.timeout))? > EVENT_LIMIT {
            return Err(Failure::too_large());
        }
        if deadline.has_passed() {
            return Err(Failure::timeout(self.wire.timeout));
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    fn refusal(
        &self,
        exchange: &Exchange,
        response: Response<Body>,
        deadline: &Deadline,
    ) -> Failure {
        let status = response.status();
        let text = self.read_whole(response, deadline).unwrap_or_default();
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        let mut error = body.get("error").filter(|e| e["code"].is_i64()).cloned();
        if let Some(error) = &mut error {
            self.wire.endpoint.secrets.mask_credentials(error);
        }
        let sent_id = exchange.headers.iter().find(|h| h.0 == "mcp-session-id");
        if let Some((_, id)) = sent_id
            && status == StatusCode::NOT_FOUND
            && body["error"]["code"] != METHOD_NOT_FOUND
        {
            let mut state = lock(&self.state);
            state.has_ended |= state.id.as_ref() == Some(id);
            return Failure::session_ended();
        }
        Failure::of_status(status, &text, error)
    }

    /// Reads a stream up to the last answer. One that breaks off is resumed with GET, if its events have ids.
    fn follow(
        &self,
        mut response: Response<Body>,
        posted: &mut Posted,
        deadline: &Deadline,
    ) -> Result<(), Failure> {
        let message = posted.message;
        let mut bookmark = Bookmark::default();
        // Without sessions, closing the stream is what tells the server of a cancellation.
        let is_over = || deadline.has_passed() || (message.is_stateless && message.is_cancelled());
        loop {
            let body = response.into_body().into_reader();
            let input = BufReader::new(Until { body, is_over });
            let mut events = Events::new(input, bookmark.clone());
            loop {
                match events.next_message() {
                    Ok(Some(text)) => self.receive(&text, posted)?,
                    Ok(None) => break,
                    Err(error) if is_cut(&error) => break,
                    Err(error) => return Err(Failure::of_read(error, self.wire.timeout)),
                }
                if posted.unanswered.is_empty() {
                    return Ok(());
                }
                deadline.renew();
            }
            bookmark = events.bookmark;
            response = self.resume(message, &bookmark, deadline)?;
        }
    }

    /// Asks for the rest of a stream until the deadline, or until the server says that there is none.
    fn resume(
        &self,
        message: &Outgoing,
        bookmark: &Bookmark,
        deadline: &Deadline,
    ) -> Result<Response<Body>, Failure> {
        let pause = bookmark.retry.unwrap_or(DEFAULT_RETRY).max(SHORTEST_RETRY);
        let can_resume = bookmark.last_id.is_some() && !message.is_stateless;
        while !deadline.has_passed() {
            if !can_resume || message.is_cancelled() {
                return Err(Failure::cut());
            }
            if deadline.time_left().is_some_and(|left| left <= pause) {
                break;
            }
            thread::sleep(pause);
            match self.get(self.headers(), bookmark, deadline.patience) {
                Ok(response) if is_stream(&response) => return Ok(response),
                Ok(response) if !is_transient(response.status()) => return Err(Failure::cut()),
                _ => {}
            }
        }
        Err(Failure::timeout(self.wire.timeout))
    }

    fn get(
        &self,
        mut headers: Vec<(String, String)>,
        bookmark: &Bookmark,
        patience: Option<Duration>,
    ) -> Result<Response<Body>, Failure> {
        headers.push(("accept".to_owned(), "text/event-stream".to_owned()));
        if let Some(id) = &bookmark.last_id {
            headers.push(("last-event-id".to_owned(), id.clone()));
        }
        self.wire.send(&Exchange {
            method: Method::GET,
            headers,
            body: &[],
            patience,
        })
    }

    fn receive(&self, text: &str, posted: &mut Posted) -> Result<(), Failure> {
        let value = parse(text)?;
        for answer in rpc::messages(value) {
            if answer.get("method").is_some() {
                continue;
            }
            let key = rpc::id_of(answer);
            // A server that could not read the request answers with a null id.
            if let (None, Some(error)) = (&key, rpc::non_null(answer.get("error"))) {
                let mut error = error.build();
                self.wire.endpoint.secrets.mask_credentials(&mut error);
                return Err(Failure {
                    rpc_error: Some(Box::new(error)),
                    ..Failure::no_answer()
                });
            }
            let mut open = posted.unanswered.iter();
            if let Some(index) = open.position(|request| Some(&request.key) == key.as_ref()) {
                posted.unanswered.remove(index);
                self.learn(&posted.message.method, answer);
            }
        }
        (posted.deliver)(&one_line(value));
        Ok(())
    }

    fn learn(&self, method: &str, answer: Json) {
        let Some(result) = answer.get("result") else {
            return;
        };
        if method == "initialize" {
            lock(&self.state).version = result.text("protocolVersion").map(Into::into);
        } else if method == "tools/list" {
            lock(&self.mirror).learn(result);
        }
    }

    /// Passes on the messages that the server starts, while it offers a stream for this session.
    pub fn listen(&self, deliver: Deliver) {
        let headers = self.headers();
        let mut bookmark = Bookmark::default();
        let mut tries = 0;
        while tries < MOST_TRIES && headers == self.headers() {
            match self.get(headers.clone(), &bookmark, None) {
                Ok(response) if is_stream(&response) => {
                    tries = 0;
                    let input = BufReader::new(response.into_body().into_reader());
                    let mut events = Events::new(input, bookmark);
                    while let Ok(Some(text)) = events.next_message() {
                        if let Ok(value) = parse(&text) {
                            deliver(&one_line(value));
                        }
                    }
                    bookmark = events.bookmark;
                }
                Ok(response) if !is_transient(response.status()) => return,
                _ => tries += 1,
            }
            thread::sleep(bookmark.retry.unwrap_or_default().max(DEFAULT_RETRY));
        }
    }

    /// A server may refuse to end a session, so its answer does not matter.
    pub fn end(&self) {
        let headers = self.headers();
        let state = std::mem::take(&mut *lock(&self.state));
        if state.id.is_some() && !state.has_ended {
            let exchange = Exchange {
                method: Method::DELETE,
                headers,
                body: &[],
                patience: Some(FAREWELL_TIMEOUT),
            };
            self.wire.send(&exchange).ok();
        }
    }
}

fn is_stream(response: &Response<Body>) -> bool {
    let kind = response.body().mime_type().unwrap_or_default();
    response.status().is_success() && kind.trim().eq_ignore_ascii_case("text/event-stream")
}

/// Neither a timeout, which is ureq's own error, nor an event past the limit.
fn is_cut(error: &io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref());
    !matches!(inner, Some(ureq::Error::Timeout(_))) && error.kind() != io::ErrorKind::FileTooLarge
}

fn parse(text: &str) -> Result<Json<'_>, Failure> {
    let is_message = |value: Json| {
        let keys = ["method", "result", "error"];
        keys.iter().any(|key| value.get(key).is_some())
    };
    match Scanner::default().document(text) {
        Ok(value) if rpc::messages(value).any(is_message) => Ok(value),
        _ => Err(Failure::not_json_rpc(text)),
    }
}

/// In valid JSON, a line break can only be spacing.
fn one_line(value: Json) -> String {
    value.raw().replace(['\r', '\n'], " ")
}
