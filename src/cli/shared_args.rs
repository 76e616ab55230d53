//! What the arguments that several commands share stand for.

use super::args::{Redaction, ServerArgs};
use crate::mcp::Server;
use crate::text::diagnostic::Result;
use crate::trace::redact::Redactor;

impl ServerArgs {
    pub fn resolve(&self) -> Result<Server> {
        match &self.url {
            Some(url) => Server::from_url(url, &self.headers),
            None => Server::from_command(&self.command),
        }
    }
}

impl Redaction {
    pub fn redactor(&self) -> Result<Redactor> {
        if self.no_redact {
            Ok(Redactor::only(self.redact.clone()))
        } else {
            Redactor::automatic(self.redact.clone())
        }
    }
}
