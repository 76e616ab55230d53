//! Lint, test and diff MCP gateway policies. The interface is the `policy` command; this library only starts it.

mod analysis;
mod builtin;
mod cli;
mod clients;
mod commands;
mod domain;
mod engine;
mod files;
mod finding;
#[cfg(fuzzing)]
pub mod fuzzing;
mod guarantee;
mod ledger;
mod lint;
mod load;
mod mcp;
mod model;
mod paths;
mod replay;
mod report;
mod risk;
mod schema;
#[cfg(test)]
mod testing;
mod text;
mod trace;
mod work;
mod workspace;

/// Runs the command line of this process.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
