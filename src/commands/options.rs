//! The options that several commands share.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::mcp::Server;
use crate::model::ArgPath;
use crate::text::diagnostic::Result;
use crate::trace::redact::Redactor;
use crate::trace::step_millis;

#[derive(clap::Args)]
pub struct Tools {
    /// Tool names [default: every tool of the catalog]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// The server's tool list [default without names: tools.json]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Destination {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

/// In milliseconds.
pub fn seconds(text: &str) -> Result<i64, &'static str> {
    let millis = step_millis(text).or_else(|| step_millis(&format!("{text}s")));
    millis
        .filter(|millis| (1..=31_536_000_000).contains(millis))
        .ok_or("write a time like `500ms`, `10s` or `2m`, of at most a year")
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct ServerArgs {
    /// The address of a remote server, which speaks streamable HTTP
    #[arg(long, value_name = "URL", group = "target")]
    pub url: Option<String>,
    /// Send this header to it, such as 'Authorization: Bearer ${TOKEN}'; variables are expanded
    #[arg(long = "header", value_name = "HEADER", conflicts_with = "command")]
    pub headers: Vec<String>,
    /// The command that starts the server
    #[arg(last = true, value_name = "SERVER", group = "target")]
    pub command: Vec<OsString>,
}

impl ServerArgs {
    pub fn resolve(&self) -> Result<Server> {
        match &self.url {
            Some(url) => Server::from_url(url, &self.headers),
            None => Server::from_command(&self.command),
        }
    }
}

#[derive(clap::Args)]
pub struct Redaction {
    /// Also replace this argument, such as args.customer.email
    #[arg(long, value_name = "PATH", value_parser = arg_path)]
    pub redact: Vec<ArgPath>,
    /// Keep what looks like a secret
    #[arg(long)]
    pub no_redact: bool,
}

fn arg_path(text: &str) -> Result<ArgPath, &'static str> {
    ArgPath::parse(text)
        .or_else(|| ArgPath::parse(&format!("args.{text}")))
        .ok_or("write a path like `args.customer.email`")
}

impl Redaction {
    pub fn redactor(&self) -> Redactor {
        if self.no_redact {
            Redactor::only(self.redact.clone())
        } else {
            Redactor::automatic(self.redact.clone())
        }
    }
}
