//! What `policy record` does with each message, whatever carries it.

use std::path::Path;

use super::gateway::Gateway;
use super::journal::{Journal, OutcomeField};
use super::reply::{self, INTERNAL_ERROR, INVALID_REQUEST, Rejection};
use super::strict;
use crate::model::{Call, Instant, Outcome, Policy, Window};
use crate::text::diagnostic::Result;
use crate::text::json::{Json, JsonBuf, Scanner};
use crate::text::words::quote;
use crate::trace::pairing::{Answered, Pairing};
use crate::trace::redact::Redactor;
use crate::trace::rpc::{self, Side, ToolCall};
use crate::trace::{Draft, Time};

/// What becomes of a client's message.
pub enum Route {
    Forward,
    /// The client gets this, and the server nothing.
    Reply(String),
    Discard,
}

/// A call that is in the log and awaits its outcome.
struct OpenCall {
    number: u64,
    field: OutcomeField,
}

enum Admission {
    Admitted(OpenCall),
    /// With the policy's message.
    Denied(String),
    /// With the reason. A call that is not in the log must not run.
    NotLogged(String),
}

pub struct Recorder<'p> {
    journal: Journal,
    /// Present if a policy is enforced.
    gateway: Option<Gateway<'p>>,
    pairing: Pairing<OpenCall>,
    redactor: Redactor,
    grant: String,
    /// The time of the last line, or of the start. It never runs backward, even if the system's clock does.
    clock: Instant,
    calls: u64,
    notes: Vec<String>,
}

impl<'p> Recorder<'p> {
    pub fn open(
        log: &Path,
        policy: Option<&'p Policy>,
        grant: &str,
        redactor: Redactor,
    ) -> Result<Self> {
        let mut gateway = policy.map(Gateway::new);
        let opened = Instant::now();
        let mut clock = opened;
        let journal = Journal::open(log, |line| {
            let at = line.call().at;
            clock = clock.max(at);
            // No window is longer than a day, so an earlier day's call is on no counter.
            if let Some(gateway) = &mut gateway
                && Window::Day.end(at) > opened
            {
                gateway.restore(line);
            }
        })?;
        let mut notes = Vec::new();
        if clock.0 > Instant::now().0 + Window::Minute.millis() {
            notes.push(format!(
                "The log's last line is dated {clock}. Until then calls get that time, and no window ends."
            ));
        }
        for counter in gateway
            .iter()
            .flat_map(|gateway| gateway.unweighed(Instant::now()))
        {
            notes.push(format!(
                "The log lacks the amount of some earlier calls, so on {} they count as they did then.",
                quote(counter)
            ));
        }
        Ok(Self {
            journal,
            gateway,
            pairing: Pairing::default(),
            redactor,
            grant: grant.to_owned(),
            clock,
            calls: 0,
            notes,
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
        } else if self.gateway.is_some() {
            self.enforce(bytes)
        } else {
            self.observe(bytes)
        }
    }

    /// For a message past the size limit.
    pub fn client_sent_too_much(&mut self) -> Route {
        if self.gateway.is_some() {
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
        if self.gateway.is_some()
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
                    Admission::Admitted(call) => open = Some(call),
                    Admission::Denied(text) => {
                        return Ok(Route::Reply(reply::denial(message, &text)));
                    }
                    Admission::NotLogged(reason) => {
                        return Err(Rejection::new(INTERNAL_ERROR, &reason, Some(message)));
                    }
                },
                Err(reason) => self.note(format!("A call is passed on unrecorded: {reason}.")),
            }
        }
        self.pairing.request(message, Some(Side::Client), open);
        Ok(Route::Forward)
    }

    /// Decides a call, writes it to the log, and only then counts it.
    fn admit(&mut self, request: &ToolCall) -> Admission {
        self.clock = self.clock.max(Instant::now());
        self.calls += 1;
        let number = self.calls;
        let tool = self.redactor.apply_to_text(&request.tool).text;
        let redacted = match self.redactor.apply_to_arguments(request.args) {
            Ok(redacted) => Some(redacted.json),
            Err(reason) if self.gateway.is_some() => {
                return Admission::NotLogged(reason.to_owned());
            }
            Err(_) => None,
        };
        let call = Call {
            tool: &request.tool,
            args: Some(request.args),
            grant: &self.grant,
            at: self.clock,
        };
        let written = Call {
            tool: &tool,
            args: redacted.as_ref().map(JsonBuf::view),
            ..call
        };
        let draft = Draft {
            at: Some(Time::At(call.at)),
            grant: call.grant,
            args: written.args,
            ..Draft::new(written.tool, request.args)
        };
        let not_logged =
            |error| Admission::NotLogged(format!("the log cannot be written: {error}"));
        let Some(gateway) = &mut self.gateway else {
            return match self.journal.append(&draft, Some(Outcome::Pending)) {
                Ok(field) => Admission::Admitted(OpenCall { number, field }),
                Err(error) => not_logged(error),
            };
        };

        let ruling = gateway.decide(&call, &written);
        let meta = JsonBuf::from(&ruling.meta);
        let draft = Draft {
            expect: ruling.expect.clone().ok(),
            meta: Some(meta.view()),
            ..draft
        };
        let field = match self.journal.append(&draft, ruling.first_outcome()) {
            Ok(field) => field,
            Err(error) => return not_logged(error),
        };
        if let Err(why) = ruling.expect {
            let tool = quote(written.tool);
            self.notes.push(format!(
                "A call to {tool} is logged without an expectation: {why}."
            ));
        }
        if let Some(denial) = ruling.decision.denial() {
            return Admission::Denied(gateway.policy.message(denial).into_owned());
        }
        gateway.count(number, &call, &written, &ruling);
        Admission::Admitted(OpenCall { number, field })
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
                    if let Some(gateway) = &self.gateway {
                        return reply::without_hidden(&text, message, gateway.policy);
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
        if let Err(error) = self.journal.settle(call.field, outcome) {
            self.note(format!(
                "A call stays `pending`, since the log cannot be written: {error}."
            ));
        } else if let Some(gateway) = &mut self.gateway {
            gateway.settle(call.number, outcome);
        }
    }
}
