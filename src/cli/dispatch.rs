//! Calling each command's job, showing its result, and choosing the exit code.

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde_json::json;

use super::args::{Cli, Command, Printed, Reported, Reporting};
use super::output::{Terminal, write_report};
use crate::commands::options::Tools;
use crate::commands::{
    catalog, classify, diff, eval, explain, export, hook, import, init, lint, record, schema, show,
    test,
};
use crate::report::{self, Format, Report, escape, lcov};
use crate::text::diagnostic::Result;
use crate::text::words::{count, quote, visible};
use crate::workspace::{ChosenTools, POLICY, Workspace};
use crate::{clients, files};

/// What every command runs with. Each of its methods gives an exit code.
pub struct Dispatch<'a> {
    pub config: Option<&'a Path>,
    pub terminal: Terminal,
}

impl Dispatch<'_> {
    pub fn run(&self, command: &Command) -> Result<u8> {
        let terminal = self.terminal;
        let print = |text: &str| terminal.print(text).map(|()| 0);
        match command {
            Command::Lint(args) => self.lint(args),
            Command::Test(args) => self.test(args),
            Command::Diff(args) => self.diff(args),
            Command::Show(args) => self.show(args),
            Command::Eval(args) => self.eval(args),
            Command::Classify(args) => self.classify(args),
            Command::Init(options) => self.init(options),
            Command::Hook(options) => self.hook(options),
            Command::Export(options) => self.export(options),
            Command::Catalog(options) => self.catalog(options),
            Command::Record(options) => record::run(options, move |note| {
                terminal.say(&format!("policy record: {note}"))
            }),
            Command::Import(options) => self.import(options),
            Command::Explain(options) => print(&explain::run(options)?),
            Command::Schema(options) => print(&schema::run(options)?),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "policy", &mut script);
                print(&String::from_utf8_lossy(&script))
            }
        }
    }

    fn lint(&self, Reported { options, reporting }: &Reported<lint::Options>) -> Result<u8> {
        let run = lint::run(options, self.config);
        let report = report::lint::report(&run, options);
        self.conclude(
            &report,
            options.diff.then_some(&run.patch),
            reporting,
            &run.inputs,
        )
    }

    /// Shows a report, or else the `patch` that was asked for.
    fn conclude(
        &self,
        report: &Report,
        patch: Option<&String>,
        reporting: &Reporting,
        inputs: &[PathBuf],
    ) -> Result<u8> {
        let is_plain = matches!(reporting.format, None | Some(Format::Human | Format::Short));
        if let Some(patch) = patch.filter(|_| is_plain && reporting.output.is_none()) {
            // Nothing else goes to stdout, so that it can be piped to `git apply`.
            self.terminal.print(&escape::text(patch))?;
            for error in report.errors {
                self.terminal.error(error);
            }
            self.terminal.say_all(report.all_notes());
            self.terminal.say(&report.summary);
        } else {
            self.terminal.report(report, reporting, inputs)?;
        }
        Ok(report.exit_code())
    }

    fn test(&self, Reported { options, reporting }: &Reported<test::Options>) -> Result<u8> {
        let mut run = test::run(options, self.config);
        if let (Some(path), Some(coverage)) = (&options.lcov, &run.coverage)
            && let Err(error) = write_report(path, &lcov::render(coverage), &run.inputs)
        {
            run.errors.push(*error);
        }
        let patch = run
            .fixed
            .as_ref()
            .filter(|_| options.diff)
            .map(|fixed| &fixed.patch);
        self.conclude(&report::test::report(&run), patch, reporting, &run.inputs)
    }

    fn diff(&self, Reported { options, reporting }: &Reported<diff::Options>) -> Result<u8> {
        let compared = diff::run(options, self.config)?;
        self.terminal
            .report(&compared, reporting, &compared.files_read)?;
        self.terminal.say_all(&compared.note);
        Ok(u8::from(compared.fails))
    }

    fn show(&self, Reported { options, reporting }: &Reported<show::Options>) -> Result<u8> {
        let shown = show::run(options, self.config)?;
        self.terminal.report(&shown, reporting, &shown.inputs)?;
        self.terminal.say_all(&shown.note);
        Ok(0)
    }

    fn eval(&self, Printed { options, format }: &Printed<eval::Options>) -> Result<u8> {
        let evaluation = eval::run(options, self.config)?;
        self.terminal.show(&evaluation, *format)?;
        if let Some(meant) = &evaluation.meant {
            self.terminal
                .say(&format!("Did you mean {}?", quote(meant)));
        }
        Ok(u8::from(evaluation.denied_by.is_some()))
    }

    fn classify(&self, Printed { options, format }: &Printed<Tools>) -> Result<u8> {
        let chosen = self.choose(options, Path::new(POLICY))?;
        self.terminal.show(&classify::run(&chosen), *format)?;
        Ok(0)
    }

    fn choose(&self, Tools { names, catalog }: &Tools, policy: &Path) -> Result<ChosenTools> {
        let mut workspace = Workspace::open(self.config)?;
        let chosen = workspace.choose_tools(names, catalog.as_deref(), policy)?;
        self.terminal.say_all(chosen.notes());
        Ok(chosen)
    }

    fn init(&self, options: &init::Options) -> Result<u8> {
        let Self { config, terminal } = *self;
        if options.builtin {
            terminal.say_all(init::for_builtin(options.from.as_deref())?);
            return Ok(0);
        }
        let policy = match (&options.from, &options.server) {
            (Some(file), Some(server)) => init::from_client(file, server, options, config)?,
            (Some(file), None) => {
                for server in clients::servers_in(file)? {
                    terminal.print(&format!("{}\n", visible(&server)))?;
                }
                terminal.say("No policy was written. Choose one of these servers with `--server`.");
                return Ok(2);
            }
            _ if !options.traces.is_empty() => init::from_traces(options, config)?,
            _ => init::from_tools(
                &self.choose(&options.tools, options.policy())?,
                &options.guarantees,
            )?,
        };
        if let Some(file) = terminal.deliver(&policy.text, &options.destination, |_| false)? {
            let tools = count(policy.tools, "tool");
            terminal.say(&format!("Wrote {}, for {tools}.", quote(&file)));
        }
        terminal.say_all(policy.notes);
        for finding in &policy.findings {
            terminal.error(finding);
        }
        Ok(u8::from(!policy.findings.is_empty()))
    }

    fn hook(&self, options: &hook::Options) -> Result<u8> {
        let Self { config, terminal } = *self;
        if let Some(client) = options.install {
            terminal.say_all(hook::install(client, config)?);
        }
        let Some(client) = options.client else {
            return Ok(0);
        };
        let (decision, reason, code) = match hook::decide(client, config)? {
            hook::Answer::Silent => return Ok(0),
            hook::Answer::Ask(reason) => ("ask", reason, 0),
            // The exit code holds even if a shell's profile prints something, and spoils the answer on stdout.
            hook::Answer::Deny(reason) => {
                terminal.say(&reason);
                ("deny", reason, 2)
            }
        };
        let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": visible(&reason) });
        terminal.print(&format!("{}\n", json!({ "hookSpecificOutput": output })))?;
        Ok(code)
    }

    fn export(&self, options: &export::Options) -> Result<u8> {
        let exported = export::run(options, self.config)?;
        for finding in &exported.findings {
            self.terminal.error(finding);
        }
        self.terminal.print(&exported.text)?;
        self.terminal.say_all(exported.notes);
        Ok(u8::from(exported.is_wider))
    }

    fn catalog(&self, options: &catalog::Options) -> Result<u8> {
        let Self { config, terminal } = *self;
        let server = options.server()?;
        if let Some(path) = &options.check {
            let check = catalog::check(path, &server, options, config)?;
            terminal.show(&check, Format::Human)?;
            return Ok(u8::from(!check.changes.is_empty()));
        }
        let fetched = catalog::fetch(&server, options)?;
        // Refreshing a catalog is what the command is for, so that needs no `--force`.
        let text = &fetched.source.text;
        if let Some(file) = terminal.deliver(text, &options.destination, catalog::is_catalog)? {
            let tools = count(fetched.tool_count, "tool");
            terminal.say(&format!("Wrote {tools} to {}.", quote(&file)));
        }
        Ok(0)
    }

    fn import(&self, options: &import::Options) -> Result<u8> {
        let (trace, replaced) = import::run(options)?;
        let destination = &options.destination;
        let file = match replaced {
            Some(mut log) => {
                log.write(escape::json(&trace.text).as_bytes())?;
                log.commit()?;
                destination.output.as_deref().map(files::name_of)
            }
            None => self.terminal.deliver(&trace.text, destination, |_| false)?,
        };
        self.terminal.say_all(&trace.notes);
        let calls = count(trace.calls, "call");
        self.terminal.say(&match file {
            Some(file) => format!("Imported {calls} to {}.", quote(&file)),
            None => format!("Imported {calls}."),
        });
        Ok(0)
    }
}
