//! The command line: it parses the arguments, calls a job and shows the result.

mod args;
mod dispatch;
mod output;
mod panics;
mod protected;

use std::process::ExitCode;

use clap::Parser;

use crate::work;
use args::Cli;
use dispatch::Dispatch;
use output::Terminal;

pub fn run() -> ExitCode {
    ExitCode::from(panics::guard(|| {
        work::with_deep_stack(exit_code).unwrap_or(2)
    }))
}

fn exit_code() -> u8 {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let (config, terminal) = (cli.config.as_deref(), Terminal::new(cli.color));
    let result = Dispatch { config, terminal }.run(&cli.command);
    result
        .inspect_err(|error| terminal.error(error))
        .unwrap_or(2)
}
