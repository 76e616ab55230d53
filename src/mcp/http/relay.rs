//! A recorder between a client on stdio and a remote server.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use super::endpoint::Endpoint;
use super::failure::Failure;
use super::link::{Inbox, Link};
use super::outgoing::{Outgoing, Request};
use crate::mcp::lines::{Chunk, chunks};
use crate::mcp::recorder::{Recorder, Route};
use crate::mcp::reply::{self, INTERNAL_ERROR};
use crate::mcp::shared::{SharedRecorder, send_to_client};
use crate::text::diagnostic::{Explanation, Result};

struct Relay<F> {
    shared: SharedRecorder<F>,
    endpoint: Endpoint,
    has_failed: AtomicBool,
}

/// Runs until the client's input ends and its requests are answered. Gives 2 if the transport failed any.
pub fn record(
    endpoint: &Endpoint,
    timeout: Duration,
    recorder: Recorder<'static>,
    say: impl Fn(&str) + Send + Sync + 'static,
) -> Result<u8> {
    let relay = Arc::new(Relay {
        shared: SharedRecorder::new(recorder, say),
        endpoint: endpoint.clone(),
        has_failed: AtomicBool::new(false),
    });
    let mut link = Link::new(endpoint.clone(), timeout, relay.clone());
    #[cfg(unix)]
    end_on_signal(Arc::clone(&relay), link.session())?;
    for chunk in chunks(io::stdin().lock()) {
        let (route, bytes) = match chunk {
            Chunk::Whole(bytes) if bytes.trim_ascii().is_empty() => continue,
            Chunk::Whole(bytes) => (relay.shared.with(|r| r.client_sent(&bytes)), bytes),
            Chunk::Start(bytes) => (relay.shared.with(|r| r.refuse_too_much()), bytes),
            Chunk::More(_) => continue,
        };
        match route {
            Route::Forward => link.send(bytes.trim_ascii_end().to_vec()),
            Route::Reply(reply) => send_line(&reply),
            Route::Discard => {}
        }
    }
    link.wait_for_answers();
    link.close();
    relay.shared.finish()?;
    let has_failed = relay.has_failed.load(Ordering::Relaxed);
    Ok(if has_failed { 2 } else { 0 })
}

/// Calls that are still open stay `pending` in the log.
#[cfg(unix)]
fn end_on_signal<F: Fn(&str) + Send + Sync + 'static>(
    relay: Arc<Relay<F>>,
    session: Arc<super::session::Session>,
) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else {
        return crate::text::diagnostic::fail("cannot listen for signals", "Start it again.");
    };
    std::thread::spawn(move || {
        if let Some(number) = signals.forever().next() {
            // Under the lock, no line is half logged and no further call starts.
            relay.shared.with::<()>(|_| {
                session.end();
                std::process::exit(128 + number)
            });
        }
    });
    Ok(())
}

/// If the client has gone, its input ends too, and that ends the run.
fn send_line(line: &str) {
    send_to_client(format!("{line}\n").as_bytes()).ok();
}

impl<F: Fn(&str) + Send + Sync + 'static> Inbox for Relay<F> {
    fn message(&self, line: &str) {
        let changed = self.shared.with(|r| r.server_sent(line.as_bytes()));
        let line = changed.as_deref().unwrap_or(line);
        let masked = self.endpoint.secrets.masked_line(line);
        send_line(masked.as_deref().unwrap_or(line));
    }

    fn failure(&self, message: &Outgoing, unanswered: &[Request], failure: Failure) {
        let Explanation { cause, help } = &failure.explanation;
        let text = format!("The server at {} {cause}.", self.endpoint.name());
        let text = format!("{} {help}", self.endpoint.secrets.mask(&text));
        let is_awaited = !message.is_cancelled();
        let is_passed_on = failure.rpc_error.is_some() && !unanswered.is_empty();
        if is_awaited && !is_passed_on {
            self.has_failed.store(true, Ordering::Relaxed);
            self.shared.say(&text);
        }
        let error = match failure.rpc_error {
            Some(error) => *error,
            None => json!({ "code": INTERNAL_ERROR, "message": text }),
        };
        for request in unanswered {
            let reply = reply::response(&request.id, "error", &error);
            // `rpc_error` gives quota back, so it is only for a call that surely did not run.
            if request.is_call && !failure.may_have_run {
                self.shared.with(|r| r.server_sent(reply.as_bytes()));
            } else {
                self.shared.with(|r| r.give_up(&request.key));
            }
            if is_awaited {
                send_line(&reply);
            }
        }
    }
}
