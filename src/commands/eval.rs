//! The job of `policy eval`: decide one call, and say why.

use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::model::{Call, Decision, Instant, Outcome, Policy, RuleId};
use crate::replay::explain::{self, RuleStep};
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::json::{Document, Json, Kind};
use crate::trace::{CALL_LIMIT, Judge, Mismatch};
use crate::workspace::{Workspace, load_policy};
use crate::{files, paths};

pub struct EvalOptions<'a> {
    pub tool: &'a str,
    /// JSON text, or `-` for stdin.
    pub arguments: Option<&'a str>,
    pub policy: Option<&'a Path>,
    pub config: Option<&'a Path>,
}

pub struct Evaluation {
    pub decision: Decision,
    pub denied_by: Option<DenyingRule>,
    pub steps: Vec<RuleStep>,
    /// The listed tool that was probably meant, if the default denied a name close to it.
    pub meant: Option<String>,
}

pub struct DenyingRule {
    pub pointer: String,
    /// What the agent is told.
    pub message: String,
}

pub fn run(options: &EvalOptions) -> Result<Evaluation> {
    let path = match options.policy {
        Some(path) => path.to_owned(),
        None => usual_policy(options.config)?,
    };
    let policy = load_policy(&path)?.policy;
    let document = read_arguments(options.arguments.unwrap_or("{}"))?;
    let arguments = match document.root().kind() {
        Kind::Null => Json::EMPTY_OBJECT,
        _ => document.root(),
    };
    let call = Call {
        tool: options.tool,
        args: Some(arguments),
        grant: Call::DEFAULT_GRANT,
        at: Instant(0),
    };
    let decision = Engine::new(&policy).decide(&call, Outcome::Ok);
    Ok(Evaluation {
        decision,
        denied_by: decision.denial().map(|denial| DenyingRule {
            pointer: policy.pointer(denial.rule).to_string(),
            message: policy.message(denial).into_owned(),
        }),
        steps: explain::steps(&policy, &call, decision),
        meant: meant_tool(&policy, options.tool, decision),
    })
}

fn meant_tool(policy: &Policy, tool: &str, decision: Decision) -> Option<String> {
    if decision.denial()?.rule != RuleId::Default {
        return None;
    }
    match Judge::new(policy, None).mistaken_name(tool)? {
        Mismatch::Name(meant) => meant,
        _ => None,
    }
}

/// The nearest `policy.json`, or the only policy there is.
fn usual_policy(config: Option<&Path>) -> Result<PathBuf> {
    let mut workspace = Workspace::open(config)?;
    if let Some(nearest) = workspace.nearest_policy(&paths::here()) {
        return Ok(nearest);
    }
    match workspace.policies_in(Path::new("."))?.as_slice() {
        [only] => Ok(only.clone()),
        _ => fail(
            "there is no `policy.json` in this folder or above",
            "Name the policy with `--policy`.",
        ),
    }
}

/// An object without repeated keys, or `null`.
fn read_arguments(text: &str) -> Result<Document> {
    let source = match text {
        "-" => files::decode("<stdin>", &files::read_bytes(Path::new("-"), CALL_LIMIT)?)?.source,
        _ => Source::new("ARGS_JSON", text),
    };
    let document = Document::parse(&source).map_err(|fault| fault.diagnose(&source))?;
    let refuse = |span, cause: &str| {
        let error = Diagnostic::error(cause, "Write them like '{\"env\": \"dev\"}'.");
        Err(error.label(&source, span, "here").into())
    };
    if let Some(repeat) = document.repeats.first() {
        return refuse(repeat.later, "the arguments repeat a key");
    }
    match document.root().kind() {
        Kind::Object | Kind::Null => Ok(document),
        kind => refuse(
            document.root().span(),
            &format!("the arguments must be an object, not {}", kind.described()),
        ),
    }
}
