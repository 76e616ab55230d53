//! Every command's arguments, and so the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::commands::{explain, lint};
use crate::model::{ArgPath, Call};
use crate::report::Format;
use crate::trace::step_millis;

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
    #[command(after_help = "Examples:\n  policy test traces/\n  policy test --coverage --mutate")]
    Test(Test),
    /// Show what a change newly allows and denies
    #[command(
        after_help = "Examples:\n  policy diff old.json new.json\n  policy diff --base origin/main --fail-on wider"
    )]
    Diff(Diff),
    /// Show what an agent can do, and what it never uses
    #[command(
        after_help = "Examples:\n  policy show\n  policy show policy.json --traces traces/ --format markdown"
    )]
    Show(Show),
    /// Decide one call and show why
    #[command(after_help = "Example:\n  policy eval run_case '{\"env\": \"prod\"}'")]
    Eval(Eval),
    /// Show the category, risk and signals of tools
    #[command(
        after_help = "Examples:\n  policy classify run_case drop-table\n  policy classify --catalog tools.json"
    )]
    Classify(Classify),
    /// Write the recommended policy for some tools, or learn one from traces
    #[command(
        after_help = "Examples:\n  policy init --catalog tools.json -o policy.json\n  policy init --traces traces -o policy.json"
    )]
    Init(Init),
    /// Write a policy as an agent client's permissions, or check those against it
    #[command(
        after_help = "Examples:\n  policy export --to codex --server github -o .codex/config.toml\n  policy export --to claude-code --server github --check .claude/settings.json"
    )]
    Export(Export),
    /// Ask an MCP server for its tools
    #[command(
        override_usage = "policy catalog [OPTIONS] <--url <URL> | --server <NAME> | -- <SERVER>...>",
        after_help = "Examples:\n  policy catalog -o tools.json -- node server.js\n  policy catalog --check tools.json -- node server.js\n  policy catalog --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'"
    )]
    Catalog(Catalog),
    /// Stand between a client and a server, writing a trace
    #[command(
        override_usage = "policy record [OPTIONS] --output <FILE> <--url <URL> | -- <SERVER>...>",
        after_help = "Example:\n  policy record -o traces/live.jsonl --enforce policy.json -- node server.js"
    )]
    Record(Record),
    /// Turn existing logs into a trace
    #[command(
        after_help = "Example:\n  policy import mcp.log --server github --policy policy.json -o traces/monday.jsonl"
    )]
    Import(Import),
    /// Explain a finding by its rule, or list the rules
    #[command(after_help = "Example:\n  policy explain execute-without-limits")]
    Explain(explain::Options),
    /// Print a JSON Schema
    #[command(after_help = "Example:\n  policy schema --catalog tools.json > policy.schema.json")]
    Schema(Schema),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  policy completions bash > ~/.local/share/bash-completion/completions/policy"
    )]
    Completions(Completions),
}

/// A parser for the formats that fit one command.
fn formats(names: &'static [&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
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

#[derive(Args)]
pub struct Test {
    /// Traces, guarantees files, or folders to search; `-` is stdin [default: traces/]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The policy for every trace [default: the configured one, or the nearest policy.json]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The server's tool list [default: tools.json beside the policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// A guarantees file for every policy; may be repeated [default: guarantees.toml beside the policy, and the configured ones]
    #[arg(long, value_name = "FILE")]
    pub guarantees: Vec<PathBuf>,
    /// Pass over the files that git does not track, unless they are named
    #[arg(long, conflicts_with = "generate")]
    pub tracked: bool,
    /// Write the present decisions in as expectations
    #[arg(long)]
    pub update: bool,
    /// Show which parts of the policy no checked call exercises
    #[arg(long)]
    pub coverage: bool,
    /// Fail if any policy's coverage is below this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
    /// Write the coverage as an LCOV file
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Make small changes to the policy, and fail if the traces miss one
    #[arg(long)]
    pub mutate: bool,
    /// As --mutate, and fail too on a change whose effect cannot be decided
    #[arg(long)]
    pub strict: bool,
    /// Write traces that catch those changes to traces/generated/
    #[arg(long, conflicts_with_all = ["coverage", "min_coverage", "lcov"])]
    pub generate: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("write a number from 0 to 100")
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Gate {
    /// Wider, mixed or unknown
    Wider,
    /// Anything but equivalent
    Any,
}

#[derive(Args)]
pub struct Diff {
    /// OLD and NEW; with --base, the policies or folders to compare [default: the whole repository]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Compare the working tree with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Also count the calls in these traces whose decision changes
    #[arg(long, value_name = "PATH")]
    pub traces: Vec<PathBuf>,
    /// The server's tool list [default: tools.json beside the new policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Show the calls that are newly denied too
    #[arg(long)]
    pub witnesses: bool,
    /// Exit 1 on such a verdict, or if a guarantee of the base no longer holds
    #[arg(long, value_name = "CHANGE")]
    pub fail_on: Option<Gate>,
    /// The report's format [default: human]
    #[arg(long, value_parser = formats(&["human", "short", "json", "markdown"]))]
    pub format: Option<Format>,
    /// Write the report to a file, and keep the human one in the terminal
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Show {
    /// Policies, or folders to search; `-` is stdin [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also show what the calls in these traces use; may be repeated
    #[arg(long, value_name = "PATH")]
    pub traces: Vec<PathBuf>,
    /// The server's tool list [default: tools.json beside the policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// The report's format [default: human]
    #[arg(long, value_parser = formats(&["human", "json", "markdown"]))]
    pub format: Option<Format>,
    /// Write the report to a file, and keep the human one in the terminal
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Eval {
    /// The tool's name
    pub tool: String,
    /// The arguments, as a JSON object; `-` is stdin [default: {}]
    #[arg(value_name = "ARGS_JSON")]
    pub args: Option<String>,
    /// The policy [default: the nearest policy.json]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The report's format
    #[arg(long, default_value = "human", value_parser = formats(&["human", "short", "json"]))]
    pub format: Format,
}

#[derive(Args)]
pub struct Tools {
    /// Tool names [default: every tool of the catalog]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// The server's tool list [default without names: tools.json]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
}

#[derive(Args)]
pub struct Classify {
    #[command(flatten)]
    pub tools: Tools,
    /// The report's format
    #[arg(long, default_value = "human", value_parser = formats(&["human", "short", "json"]))]
    pub format: Format,
}

#[derive(Args)]
pub struct Destination {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Init {
    #[command(flatten)]
    pub tools: Tools,
    /// Learn the least policy that allows the calls in these traces, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "names")]
    pub traces: Vec<PathBuf>,
    /// Start from the permission file of Claude Code, Codex or OpenCode
    #[arg(long, value_name = "FILE", conflicts_with_all = ["names", "traces"])]
    pub from: Option<PathBuf>,
    /// The server's name in that file; without it, the servers are listed
    #[arg(long, value_name = "NAME", requires = "from", conflicts_with_all = ["names", "traces"])]
    pub server: Option<String>,
    #[command(flatten)]
    pub destination: Destination,
}

#[derive(Args)]
pub struct Export {
    /// The client
    #[arg(long, value_name = "CLIENT")]
    pub to: crate::model::Client,
    /// The server's name in the client's configuration
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub server: String,
    /// The policy
    #[arg(long, value_name = "FILE", default_value = "policy.json")]
    pub policy: PathBuf,
    /// The server's tool list [default: the policy's own]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Merge the rules into this file, and keep the rest of it
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Exit 1 if this file is wider than the policy
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    pub check: Option<PathBuf>,
}

#[derive(Args)]
pub struct Catalog {
    #[command(flatten)]
    pub destination: Destination,
    /// Exit 1 if the server's tools differ from those in this file
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    pub check: Option<PathBuf>,
    /// How long to wait for each answer
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub timeout: i64,
    /// Take the command or URL of this server from .mcp.json
    #[arg(
        long = "server",
        value_name = "NAME",
        group = "target",
        conflicts_with = "headers"
    )]
    pub name: Option<String>,
    #[command(flatten)]
    pub server: ServerArgs,
}

#[derive(Args)]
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

/// In milliseconds.
fn seconds(text: &str) -> Result<i64, &'static str> {
    let millis = step_millis(text).or_else(|| step_millis(&format!("{text}s")));
    millis
        .filter(|millis| (1..=31_536_000_000).contains(millis))
        .ok_or("write a time like `500ms`, `10s` or `2m`, of at most a year")
}

#[derive(Args)]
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

#[derive(Args)]
pub struct Record {
    /// The trace to append to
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

#[derive(Args)]
pub struct Import {
    /// JSON-RPC logs, Claude Code transcripts, Codex rollouts, OTLP/JSON, HAR or traces; `-` is stdin
    #[arg(value_name = "LOG", required = true)]
    pub logs: Vec<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// The server whose calls to take, where the logs hold several
    #[arg(long, value_name = "NAME")]
    pub server: Option<String>,
    /// Write this policy's decisions in as expectations
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The time between calls that have none, such as 500ms or 10s
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub interval: Option<i64>,
    #[command(flatten)]
    pub redaction: Redaction,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    Policy,
    Trace,
    Config,
    Guarantees,
}

#[derive(Args)]
pub struct Schema {
    /// What the schema describes
    #[arg(value_enum, default_value = "policy")]
    pub of: SchemaOf,
    /// Make the policy schema complete this server's tool names and argument paths
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
}

#[derive(Args)]
pub struct Completions {
    pub shell: clap_complete::Shell,
}
