//! The job of `policy record`: stand between a client and a server, and log the calls.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;

use super::options::{Redaction, ServerArgs, seconds};
use crate::load::Loaded;
use crate::mcp::{Recorder, Server, http, stdio};
use crate::model::Call;
use crate::text::diagnostic::Result;
use crate::workspace::load_policy;

#[derive(clap::Args)]
pub struct Options {
    /// The trace to append to, or a folder for a trace a day
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
    /// Decide each call under this policy, and keep denied ones from the server
    #[arg(long, value_name = "POLICY")]
    pub enforce: Option<PathBuf>,
    /// The caller's name, which limits count by
    #[arg(long, value_name = "NAME", default_value = Call::DEFAULT_GRANT, value_parser = NonEmptyStringValueParser::new())]
    pub grant: String,
    #[command(flatten)]
    pub redaction: Redaction,
    /// How long a remote server may be silent on a request
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds, conflicts_with = "command")]
    pub timeout: i64,
    #[command(flatten)]
    pub server: ServerArgs,
}

/// Gives the exit code. `say` takes what the user should know.
pub fn run(options: &Options, say: impl Fn(&str) + Send + Sync + 'static) -> Result<u8> {
    // The thread that reads stdin cannot be stopped, so what it uses must last as long as the process.
    let policy: Option<&Loaded> = match &options.enforce {
        Some(path) => Some(Box::leak(Box::new(load_policy(path)?))),
        None => None,
    };
    let server = options.server.resolve()?;
    let mut redactor = options.redaction.redactor();
    for credential in server.credentials() {
        redactor.add_secret(credential);
    }
    let recorder = Recorder::open(&options.output, policy, &options.grant, redactor)?;
    let timeout = Duration::from_millis(options.timeout.unsigned_abs());
    match &server {
        Server::Local(launch) => stdio::record(launch, recorder, say),
        Server::Remote(endpoint) => http::record(endpoint, timeout, recorder, say),
    }
}
