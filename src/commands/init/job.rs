//! The ways to a first policy, and what each has to say of it.

use std::path::{Path, PathBuf};

use super::learn;
use super::starter::{self, OpenQuestion};
use crate::clients::{self, Imported};
use crate::commands::options::{Destination, Tools};
use crate::guarantee::{self, Subject};
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::{count, quote, visible};
use crate::workspace::{ChosenTools, POLICY, Workspace};
use crate::{files, load};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub tools: Tools,
    /// Learn the least policy that allows the calls in these traces, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "names")]
    pub traces: Vec<PathBuf>,
    /// Also write the rules that keep the guarantees in this file; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with_all = ["traces", "from"])]
    pub guarantees: Vec<PathBuf>,
    /// Write a starter for an agent client's own shell, files and web tool, for `policy hook`
    #[arg(long, conflicts_with_all = ["names", "catalog", "traces", "guarantees", "server", "output", "force"])]
    pub builtin: bool,
    /// Start from the permission file of Claude Code, Codex or OpenCode
    #[arg(long, value_name = "FILE", conflicts_with_all = ["names", "traces"])]
    pub from: Option<PathBuf>,
    /// The server's name in that file; without it, the servers are listed
    #[arg(long, value_name = "NAME", requires = "from", conflicts_with_all = ["names", "traces"])]
    pub server: Option<String>,
    #[command(flatten)]
    pub destination: Destination,
}

impl Options {
    /// Where the policy is to be, which decides its catalog and its configuration.
    pub fn policy(&self) -> &Path {
        self.destination
            .output
            .as_deref()
            .unwrap_or(Path::new(POLICY))
    }
}

pub struct FirstPolicy {
    /// The policy's JSON.
    pub text: String,
    pub tools: usize,
    pub notes: Vec<String>,
    /// The guarantees that still need a person.
    pub findings: Vec<Diagnostic>,
}

pub fn from_tools(chosen: &ChosenTools, guarantees: &[PathBuf]) -> Result<FirstPolicy> {
    let mut all = Vec::new();
    for path in guarantees {
        all.extend(guarantee::read(&files::read_text(path)?.source)?);
    }
    let classifier = chosen.setting.classifier();
    let is_wanted = |name: &str| {
        all.iter()
            .any(|one| one.guarantee.wants_callable(name, classifier))
    };
    let mut starter = starter::run(chosen, is_wanted)?;
    let mut first = FirstPolicy {
        text: starter.text,
        tools: chosen.names.len(),
        notes: Vec::new(),
        findings: Vec::new(),
    };
    if all.is_empty() {
        first.notes = question_notes(starter.open_questions);
        return Ok(first);
    }
    let loaded = load::policy(&Source::new(POLICY, first.text))?;
    let subject = Subject {
        policy: &loaded.policy,
        classifier,
    };
    if let Some(error) = all
        .iter()
        .find_map(|one| guarantee::impossible(one, &[subject]))
    {
        return Err(error.into());
    }
    let all = Vec::from_iter(&all);
    let repaired = guarantee::repair(subject, &all)?;
    first.text = loaded.rewritten(&repaired.policy);
    let loaded = load::policy(&Source::new(POLICY, first.text.clone()))?;
    starter.open_questions.retain_mut(|open| {
        let is_settled = |name: &String| {
            let listed = loaded.policy.standing(name).listed;
            let has_rules = listed
                .is_some_and(|index| loaded.policy.tools[index].conditions().next().is_some());
            repaired.hidden.iter().any(|hidden| hidden.tool == *name)
                || (open.question == starter::EXECUTE && has_rules)
        };
        open.tools.retain(|name| !is_settled(name));
        !open.tools.is_empty()
    });
    first.notes = [
        repaired.notes(subject, &all),
        question_notes(starter.open_questions),
    ]
    .concat();
    for written in all {
        let proof = guarantee::prove(
            Subject {
                policy: &loaded.policy,
                classifier,
            },
            &written.guarantee,
        );
        first
            .findings
            .extend(guarantee::finding(written, &loaded, classifier, &proof));
    }
    Ok(first)
}

pub fn from_traces(options: &Options, config: Option<&Path>) -> Result<FirstPolicy> {
    let policy = learn::run(&learn::Options {
        traces: &options.traces,
        catalog: options.tools.catalog.as_deref(),
        config,
        policy: options.policy(),
    })?;
    let mut notes = policy.notes;
    for tool in &policy.tools {
        notes.push(format!(
            "{}, from {}:",
            quote(&tool.name),
            count(tool.calls, "call")
        ));
        notes.extend(tool.notes.iter().map(|note| format!("  {}", visible(note))));
    }
    notes.extend(question_notes(policy.open_questions));
    Ok(FirstPolicy {
        text: policy.text,
        tools: policy.tools.len(),
        notes,
        findings: Vec::new(),
    })
}

pub fn from_client(
    file: &Path,
    server: &str,
    options: &Options,
    config: Option<&Path>,
) -> Result<FirstPolicy> {
    let catalog = options.tools.catalog.as_deref();
    let setting = Workspace::open(config)?.setting(options.policy(), catalog)?;
    let Imported { text, tools, notes } = clients::import(file, server, setting.classifier())?;
    Ok(FirstPolicy {
        text,
        tools,
        notes,
        findings: Vec::new(),
    })
}

fn question_notes(questions: Vec<OpenQuestion>) -> Vec<String> {
    let mut notes = Vec::new();
    if !questions.is_empty() {
        notes.push("These tools still need a decision:".to_owned());
    }
    for OpenQuestion { tools, question } in questions {
        let names: Vec<String> = tools.iter().map(|name| quote(name)).collect();
        notes.push(format!("  {}: {question}.", names.join(", ")));
    }
    notes
}
