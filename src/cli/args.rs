//! The commands, with their examples and the options of their reports.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::commands::options::Tools;
use crate::commands::{
    catalog, diff, eval, explain, export, hook, import, init, lint, record, schema, show, test,
};
use crate::report::Format;

/// Lint, test and diff MCP gateway policies
#[derive(Parser)]
#[command(name = "policy", bin_name = "policy", version, max_term_width = 120)]
#[command(
    after_help = "Exit codes:\n  0  all is well\n  1  a finding, a failed expectation, a refused change or a denial\n  2  the job could not be done, or there was nothing to check"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Use this configuration, not the nearest .policy.toml
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        help_heading = "Global options"
    )]
    pub config: Option<PathBuf>,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Global options"
    )]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Validate policies and flag risk
    #[command(
        after_help = "Examples:\n  policy lint\n  policy lint policy.json --catalog tools.json --fix"
    )]
    Lint(Reported<lint::Options>),
    /// Replay traces, check their expectations, and prove guarantees
    #[command(
        after_help = "Examples:\n  policy test traces/\n  policy test --fix\n  policy test --coverage --mutate"
    )]
    Test(Reported<test::Options>),
    /// Show what a change newly allows and denies
    #[command(
        after_help = "Examples:\n  policy diff old.json new.json\n  policy diff --base origin/main --fail-on wider"
    )]
    #[command(mut_args = with_formats(&["human", "short", "json", "markdown"]))]
    Diff(Reported<diff::Options>),
    /// Show what an agent can do, and what it never uses
    #[command(
        after_help = "Examples:\n  policy show\n  policy show policy.json --traces traces/ --format markdown"
    )]
    #[command(mut_args = with_formats(&["human", "json", "markdown"]))]
    Show(Reported<show::Options>),
    /// Decide one call and show why
    #[command(after_help = "Example:\n  policy eval run_case '{\"env\": \"prod\"}'")]
    Eval(Printed<eval::Options>),
    /// Show the category, risk and signals of tools
    #[command(
        after_help = "Examples:\n  policy classify run_case drop-table\n  policy classify --catalog tools.json"
    )]
    Classify(Printed<Tools>),
    /// Write the recommended policy for some tools, or learn one from traces
    #[command(
        after_help = "Examples:\n  policy init --catalog tools.json -o policy.json\n  policy init --guarantees guarantees.toml -o policy.json\n  policy init --traces traces -o policy.json"
    )]
    Init(init::Options),
    /// Enforce the policies in Claude Code or Codex
    #[command(
        after_help = "Example:\n  policy init --builtin && policy hook --install claude-code"
    )]
    Hook(hook::Options),
    /// Write a policy as an agent client's permissions, or check those against it
    #[command(
        after_help = "Examples:\n  policy export --to codex --server github -o .codex/config.toml\n  policy export --to claude-code --server github --check .claude/settings.json"
    )]
    Export(export::Options),
    /// Ask an MCP server for its tools
    #[command(
        override_usage = "policy catalog [OPTIONS] <--url <URL> | --server <NAME> | -- <SERVER>...>",
        after_help = "Examples:\n  policy catalog -o tools.json -- node server.js\n  policy catalog --check tools.json -- node server.js\n  policy catalog --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'"
    )]
    Catalog(catalog::Options),
    /// Stand between a client and a server, writing a trace
    #[command(
        override_usage = "policy record [OPTIONS] --output <FILE> <--url <URL> | -- <SERVER>...>",
        after_help = "Example:\n  policy record -o traces/live.jsonl --enforce policy.json -- node server.js"
    )]
    Record(record::Options),
    /// Turn existing logs into a trace
    #[command(
        after_help = "Example:\n  policy import mcp.log --server github --policy policy.json -o traces/monday.jsonl"
    )]
    Import(import::Options),
    /// Explain a finding by its rule, or list the rules
    #[command(after_help = "Example:\n  policy explain execute-without-limits")]
    Explain(explain::Options),
    /// Print a JSON Schema
    #[command(after_help = "Example:\n  policy schema --catalog tools.json > policy.schema.json")]
    Schema(schema::Options),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  policy completions bash > ~/.local/share/bash-completion/completions/policy"
    )]
    Completions { shell: clap_complete::Shell },
}

/// A parser for the formats that fit one command.
fn formats(names: &'static [&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}

/// Narrows the `--format` of [`Reporting`].
fn with_formats(names: &'static [&'static str]) -> impl Fn(Arg) -> Arg {
    move |arg| match arg.get_id().as_str() {
        "format" => arg
            .value_parser(formats(names))
            .help("The report's format [default: human]"),
        _ => arg,
    }
}

/// A job's options, and then the format of a result that goes to no file.
#[derive(Args)]
pub struct Printed<Options: Args> {
    #[command(flatten)]
    pub options: Options,
    /// The report's format
    #[arg(long, default_value = "human", value_parser = formats(&["human", "short", "json"]))]
    pub format: Format,
}

/// A job's options, and then those of its report.
#[derive(Args)]
pub struct Reported<Options: Args> {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub struct Reporting {
    /// The report's format [default: human, or github under GitHub Actions]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write the report to a file, and keep the human one in the terminal
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}
