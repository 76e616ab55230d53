//! The job of `policy export`: write a policy as a client's rules, or check those against it.

use std::path::{Path, PathBuf};

use crate::clients::{self, Target};
use crate::text::diagnostic::{Diagnostic, Result, Severity, fail};
use crate::text::words::quote;
use crate::workspace::Workspace;
use crate::{files, paths};

#[derive(clap::Args)]
pub struct Options {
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

#[derive(Default)]
pub struct Exported {
    /// The rules, or the verdict of a check. Empty if the rules went to a file.
    pub text: String,
    pub notes: Vec<String>,
    pub findings: Vec<Diagnostic>,
    pub is_wider: bool,
}

pub fn run(options: &Options, config: Option<&Path>) -> Result<Exported> {
    let mut workspace = Workspace::open(config)?;
    let selected = workspace.select(&options.policy, options.catalog.as_deref())?;
    let (policy, catalog) = (&selected.loaded.policy, selected.setting.catalog.as_deref());
    let mut target = Target::new(options.to, &options.server, policy, catalog);
    if let Some(file) = options.check.as_ref().or(options.output.as_ref()) {
        target = target.in_project(file, &options.policy, &mut workspace)?;
    }
    let server = quote(&options.server);
    let mut exported = Exported::default();
    if let Some(path) = &options.check {
        exported.findings = clients::check_file(path, &target)?;
        exported.is_wider = exported
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error);
        let verdict = if exported.is_wider {
            "wider"
        } else {
            "no wider"
        };
        let name = quote(&files::name_of(path));
        exported.text = format!("For {server}, {name} is {verdict} than the policy.\n");
        return Ok(exported);
    }
    match &options.output {
        Some(path) if !files::is_stdin(path) => {
            if paths::is_same_file(path, &options.policy) {
                return fail("`-o` names the policy itself", "Name the client's file.");
            }
            let name = quote(&files::name_of(path));
            exported.notes.push(if clients::merge_into(path, &target)? {
                format!("Wrote the rules for {server} to {name}.")
            } else {
                format!("{name} is up to date.")
            });
        }
        _ => exported.text = clients::rules(&target)?,
    }
    exported.notes.extend(clients::notes(&target));
    Ok(exported)
}
