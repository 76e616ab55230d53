//! The job of `policy eval`: decide one call, and say why.

use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::files;
use crate::model::{Call, Decision, Instant, Outcome, Policy, RuleId};
use crate::replay::explain::{self, RuleStep};
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::{Document, Json, Kind};
use crate::trace::{CALL_LIMIT, Judge, Mismatch};
use crate::workspace::{Workspace, load_policy};

#[derive(clap::Args)]
pub struct Options {
    /// The tool's name
    pub tool: String,
    /// The arguments, as a JSON object; `-` is stdin [default: {}]
    #[arg(value_name = "ARGS_JSON")]
    pub args: Option<String>,
    /// The policy [default: the nearest policy.json]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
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

pub fn run(options: &Options, config: Option<&Path>) -> Result<Evaluation> {
    let path = match &options.policy {
        Some(path) => path.to_owned(),
        None => Workspace::open(config)?.usual_policy()?,
    };
    let policy = load_policy(&path)?.policy;
    let document = read_arguments(options.args.as_deref().unwrap_or("{}"))?;
    let arguments = match document.root().kind() {
        Kind::Null => Json::EMPTY_OBJECT,
        _ => document.root(),
    };
    let call = Call {
        tool: &options.tool,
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
        meant: meant_tool(&policy, &options.tool, decision),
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
