//! What `policy record` does with each message, whatever carries it.

use std::path::Path;

use super::reply::{self, INTERNAL_ERROR, INVALID_REQUEST, Rejection};
use super::strict;
use crate::ledger::{Ledger, OpenCall, Request};
use crate::load::Loaded;
use crate::model::Outcome;
use crate::text::diagnostic::Result;
use crate::text::json::{Json, Scanner};
use crate::text::words::quote;
use crate::trace::pairing::{Answered, Pairing};
use crate::trace::redact::Redactor;
use crate::trace::rpc::{self, Side, ToolCall};

/// What becomes of a client's message.
pub enum Route {
    Forward,
    /// The client gets this, and the server nothing.
    Reply(String),
    Discard,
}

enum Admission {
    Admitted(OpenCall),
    /// With the policy's message.
    Denied(String),
}

pub struct Recorder<'p> {
    ledger: Ledger<'p>,
    pairing: Pairing<OpenCall>,
    redactor: Redactor,
    grant: String,
    notes: Vec<String>,
}

impl<'p> Recorder<'p> {
    pub fn open(
        log: &Path,
        policy: Option<&'p Loaded>,
        grant: &str,
        redactor: Redactor,
    ) -> Result<Self> {
        let mut ledger = Ledger::open(log, policy)?;
        ledger.lock()?;
        Ok(Self {
            notes: ledger.notes(),
            ledger,
            pairing: Pairing::default(),
            redactor,
            grant: grant.to_owned(),
        })
    }

    /// What the user should know, since this was last called.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    pub fn client_sent(&mut self, bytes: &[u8]) -> Route {
        if bytes.trim_ascii().is_empty() {
            Route::Forward
        } else if self.ledger.policy().is_some() {
            self.enforce(bytes)
        } else {
            self.observe(bytes)
        }
    }

    /// For a message past the size limit.
    pub fn client_sent_too_much(&mut self) -> Route {
        if self.ledger.policy().is_some() {
            return self.refuse_too_much();
        }
        self.note("A message from the client is larger than 64 MiB, and is passed on unrecorded.");
        Route::Forward
    }

    pub fn refuse_too_much(&mut self) -> Route {
        let reason = "the message is larger than the limit of 64 MiB";
        self.reject(&Rejection::new(INVALID_REQUEST, reason, None))
    }

    /// Under a policy, only what is surely understood is passed on.
    fn enforce(&mut self, bytes: &[u8]) -> Route {
        match strict::parse(bytes).and_then(|message| self.request(message)) {
            Ok(route) => route,
            Err(rejection) => self.reject(&rejection),
        }
    }

    /// Without a policy, everything is passed on unless the log cannot be written.
    fn observe(&mut self, bytes: &[u8]) -> Route {
        let text = String::from_utf8_lossy(bytes);
        let Ok(value) = Scanner::default().document(text.trim_start_matches('\u{feff}')) else {
            self.note("A message from the client cannot be read, and is passed on unrecorded.");
            return Route::Forward;
        };
        for message in rpc::messages(value) {
            if let Err(mut rejection) = self.request(message) {
                // A batch is held back whole, so each request in it needs an answer.
                rejection.message = Some(value);
                return self.reject(&rejection);
            }
        }
        Route::Forward
    }

    fn reject(&mut self, rejection: &Rejection) -> Route {
        self.note(format!("Refused a message: {}.", rejection.reason));
        rejection.reply().map_or(Route::Discard, Route::Reply)
    }

    fn request<'m>(&mut self, message: Json<'m>) -> Result<Route, Rejection<'m>> {
        if message.get("method").is_none() {
            return Ok(Route::Forward);
        }
        // Two requests may not share an id, or an error for one would give back the other's quota.
        if self.ledger.policy().is_some()
            && rpc::id_of(message).is_some_and(|id| self.pairing.is_waiting(&id))
        {
            let reason = "a request with this id is still in flight";
            return Err(Rejection::new(INVALID_REQUEST, reason, Some(message)));
        }
        let mut open = None;
        if rpc::is_tool_call(message) {
            open = self.pairing.resume(message);
            match rpc::tool_call(message) {
                // A further round of a call that is in the log already.
                Ok(_) if open.is_some() => {}
                Ok(call) => match self.admit(&call) {
                    Ok(Admission::Admitted(call)) => open = Some(call),
                    Ok(Admission::Denied(text)) => {
                        return Ok(Route::Reply(reply::denial(message, &text)));
                    }
                    // A call that is not in the log must not run.
                    Err(error) => {
                        return Err(Rejection::new(
                            INTERNAL_ERROR,
                            &error.message,
                            Some(message),
                        ));
                    }
                },
                Err(reason) => self.note(format!("A call is passed on unrecorded: {reason}.")),
            }
        }
        self.pairing.request(message, Some(Side::Client), open);
        Ok(Route::Forward)
    }

    fn admit(&mut self, call: &ToolCall) -> Result<Admission> {
        let request = Request::new(&call.tool, call.args, &self.grant, &self.redactor);
        let _lock = self.ledger.lock()?;
        let ruling = self.ledger.decide(&request);
        let open = self.ledger.write(&request, ruling.as_ref(), true)?;
        let Some((ruling, policy)) = ruling.zip(self.ledger.policy()) else {
            return Ok(Admission::Admitted(open));
        };
        if let Err(why) = ruling.expect {
            let tool = quote(&request.written_tool);
            self.notes.push(format!(
                "A call to {tool} is logged without an expectation: {why}."
            ));
        }
        Ok(ruling
            .refusal(policy)
            .map_or(Admission::Admitted(open), Admission::Denied))
    }

    /// The message to send in its place, if it must change.
    pub fn server_sent(&mut self, bytes: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(bytes);
        let value = Scanner::default().document(&text).ok()?;
        for message in rpc::messages(value) {
            if message.get("method").is_some() {
                continue;
            }
            match self.pairing.response(message, Some(Side::Server)) {
                Some(Answered::Call { call, outcome }) => self.settle(&call, outcome),
                Some(Answered::ToolList) => {
                    if let Some(policy) = self.ledger.policy() {
                        return reply::without_hidden(&text, message, policy);
                    }
                }
                None => {}
            }
        }
        None
    }

    /// For a request whose answer is lost. A call stays `pending` and keeps its charge, since it may have run.
    pub fn give_up(&mut self, id: &str) {
        if let Some(call) = self.pairing.forget(id) {
            self.settle(&call, Outcome::Pending);
        }
    }

    fn settle(&mut self, call: &OpenCall, outcome: Outcome) {
        if let Err(error) = self.ledger.settle(call, outcome) {
            self.note(format!("A call stays `pending`: {}.", error.message));
        }
    }
}
