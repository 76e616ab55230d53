//! The command line. A command turns its arguments into a job's options, calls the job and shows the result.

mod args;
mod catalog;
mod diff;
mod eval;
mod export;
mod import;
mod lint;
mod output;
mod protected;
mod record;
mod reference;
mod shared_args;
mod show;
mod test;
mod tools;

use std::process::ExitCode;

use clap::Parser;

use crate::text::diagnostic::Result;
use crate::work;
use args::{Cli, Command};
use output::Terminal;

pub fn run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let terminal = Terminal::new(cli.color);
    let code = work::with_deep_stack(|| match dispatch(&cli, &terminal) {
        Ok(code) => code,
        Err(error) => {
            terminal.error(&error);
            2
        }
    });
    ExitCode::from(code.unwrap_or(2))
}

fn dispatch(cli: &Cli, terminal: &Terminal) -> Result<u8> {
    let config = cli.config.as_deref();
    match &cli.command {
        Command::Lint(args) => lint::run(args, config, terminal),
        Command::Test(args) => test::run(args, config, terminal),
        Command::Diff(args) => diff::run(args, config, terminal),
        Command::Show(args) => show::run(args, config, terminal),
        Command::Eval(args) => eval::run(args, config, terminal),
        Command::Classify(args) => tools::classify(args, config, terminal),
        Command::Init(args) => match &args.from {
            Some(file) => export::init_from(file, args, config, terminal),
            None => tools::init(args, config, terminal),
        },
        Command::Export(args) => export::run(args, config, terminal),
        Command::Catalog(args) => catalog::run(args, config, terminal),
        Command::Record(args) => record::run(args, terminal),
        Command::Import(args) => import::run(args, terminal),
        Command::Explain(args) => terminal
            .print(&crate::commands::explain::run(args)?)
            .map(|()| 0),
        Command::Schema(args) => reference::schema(args, terminal),
        Command::Completions(args) => reference::completions(args, terminal),
    }
}
