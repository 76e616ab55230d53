//! Asking a remote server for its tools.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::StatusCode;

use super::endpoint::Endpoint;
use super::failure::Failure;
use super::link::{Inbox, Link};
use super::outgoing::{Outgoing, Request};
use crate::mcp::client::{OpenRequest, Transport};
use crate::mcp::listing;
use crate::mcp::secrets::Secrets;
use crate::text::diagnostic::{Explanation, Result, fail};
use crate::text::json::Scanner;
use crate::trace::rpc;

type Received = Result<Value, Explanation>;

/// Gives the server's catalog as text, and ends the session.
pub fn catalog(endpoint: &Endpoint, timeout: Duration) -> Result<String> {
    let (sender, received) = mpsc::sync_channel(16);
    let secrets = endpoint.secrets.clone();
    let queue = Arc::new(Queue { sender, secrets });
    let link = Link::new(endpoint.clone(), timeout, queue);
    let mut connection = Connection { link, received };
    let catalog = listing::catalog(&mut connection, timeout);
    connection.link.close();
    catalog.or_else(|Explanation { cause, help }| {
        let message = format!("the server at {} {cause}", endpoint.name());
        fail(endpoint.secrets.mask(&message), help)
    })
}

struct Queue {
    sender: SyncSender<Received>,
    secrets: Secrets,
}

impl Inbox for Queue {
    fn message(&self, line: &str) {
        let Ok(value) = Scanner::default().document(line) else {
            return;
        };
        for message in rpc::messages(value) {
            let mut message: Value = message.build();
            self.secrets.mask_credentials(&mut message);
            if message.is_object() {
                self.sender.send(Ok(message)).ok();
            }
        }
    }

    fn failure(&self, message: &Outgoing, unanswered: &[Request], failure: Failure) {
        // If a notification was lost, the next request shows whether that matters.
        let Some(request) = unanswered.first() else {
            return;
        };
        let id: Value = request.id.parse().unwrap_or_default();
        // What stands before a server without a handshake may refuse `initialize` in plain HTTP.
        let is_refused =
            message.method == "initialize" && failure.status == Some(StatusCode::BAD_REQUEST);
        let refusal = is_refused.then(|| Box::new(json!({ "message": "HTTP 400" })));
        let received = match failure.rpc_error.or(refusal) {
            Some(error) => Ok(json!({ "jsonrpc": "2.0", "id": id, "error": error })),
            None => Err(failure.explanation),
        };
        self.sender.send(received).ok();
    }
}

struct Connection {
    link: Link,
    received: Receiver<Received>,
}

impl Transport for Connection {
    fn send(&mut self, message: Value) {
        self.link.send(message.to_string().into_bytes());
    }

    fn receive(&mut self, request: &OpenRequest) -> Received {
        let left = request.time_left();
        let received = left.and_then(|left| self.received.recv_timeout(left).ok());
        received.unwrap_or_else(|| Err(Failure::timeout(request.timeout).explanation))
    }
}
