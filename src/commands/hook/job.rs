//! One event, from its calls to their answer. An error is a denial too, as its exit code is the one that stops a call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::event::Event;
use super::names::Spelt;
use crate::guarantee::known_tools;
use crate::ledger::{Ledger, Request};
use crate::load::Loaded;
use crate::model::{Call, HookClient};
use crate::risk::Classifier;
use crate::text::diagnostic::{Result, fail};
use crate::text::json::JsonBuf;
use crate::text::words::{grouped, list, quote};
use crate::trace::redact::Redactor;
use crate::workspace::{CONFIG, Config, Guarded, Workspace};
use crate::{builtin, clients, files, paths};

const EVENT_LIMIT: usize = 16 * files::MIB;
/// Each is decided and logged, so more would outlast the hook's timeout.
const MOST_CALLS: usize = 50_000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true))]
pub struct Options {
    /// Decide one event of this client, from stdin
    #[arg(long, value_name = "CLIENT", group = "job")]
    pub client: Option<HookClient>,
    /// Add the hook to this client's settings in the working folder
    #[arg(long, value_name = "CLIENT", group = "job")]
    pub install: Option<HookClient>,
}

/// The hook never allows, so that the client's own rules still apply.
pub enum Answer {
    Silent,
    Ask(String),
    Deny(String),
}

/// The calls of an event that one policy decides.
struct Part<'a> {
    server: Guarded<'a>,
    loaded: Loaded,
    calls: Vec<(String, JsonBuf)>,
}

pub fn decide(client: HookClient, config: Option<&Path>) -> Result<Answer> {
    let bytes = files::read_bytes_as(Path::new("-"), "the hook's event", EVENT_LIMIT)?;
    let source = files::decode("the hook's event", &bytes)?.source;
    let event = Event::parse(&source.text)?;
    // The event's own folder follows the agent, who must not choose its rules.
    let named = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| client == HookClient::ClaudeCode);
    let project = paths::absolute(&named.map(PathBuf::from).unwrap_or_default());
    let mut workspace = Workspace::open(config)?;
    let configs = workspace.configs_of_project(&project)?;
    if guarded(&configs).next().is_none() {
        return fail(
            format!(
                "no `{CONFIG}` in {} or above names a server, so every call is denied",
                quote(&files::name_of(&project))
            ),
            "Run `policy init --builtin`, or give a `[[server]]` its `name` and `policy`.",
        );
    }
    let mut parts = server_parts(client, &event, &configs, &mut workspace)?;
    if parts.is_empty() {
        parts = builtin_parts(&event, &project, &configs, &workspace)?;
    }
    if parts.iter().any(|part| part.calls.len() > MOST_CALLS) {
        return fail(
            format!(
                "this names more than {} commands and files",
                grouped(MOST_CALLS)
            ),
            "Split it, or narrow its globs.",
        );
    }
    answer(&parts, client == HookClient::ClaudeCode)
}

fn guarded(configs: &[Arc<Config>]) -> impl Iterator<Item = Guarded<'_>> {
    configs.iter().flat_map(|config| config.guarded())
}

/// Where several tools could be meant, each is a call, so the strictest answer wins.
fn server_parts<'a>(
    client: HookClient,
    event: &Event,
    configs: &'a [Arc<Config>],
    workspace: &mut Workspace,
) -> Result<Vec<Part<'a>>> {
    let is_told = |server: &Guarded| event.server.as_deref() == Some(server.name);
    let knows_told = guarded(configs).any(|server| is_told(&server));
    let mut parts = Vec::new();
    for server in guarded(configs)
        .filter(|server| server.name != builtin::NAME && (is_told(server) || !knows_told))
    {
        let Some(spelt) = Spelt::of(client, event, server.name) else {
            continue;
        };
        let path = workspace.tree.relative(&server.policy);
        let loaded = workspace.tree.load_policy(&path)?;
        let catalog = workspace
            .catalog_path(&path)?
            .map(|path| workspace.catalog(&path))
            .transpose()?;
        let known = known_tools(
            &loaded.policy,
            Classifier {
                catalog: catalog.as_deref(),
                overrides: &[],
            },
        );
        let args = event.arguments()?;
        let calls = spelt
            .tools(&known)
            .into_iter()
            .map(|tool| (tool, JsonBuf::checked(args.raw().to_owned())));
        parts.push(Part {
            server,
            calls: calls.collect(),
            loaded,
        });
    }
    Ok(parts)
}

fn builtin_parts<'a>(
    event: &Event,
    project: &Path,
    configs: &'a [Arc<Config>],
    workspace: &Workspace,
) -> Result<Vec<Part<'a>>> {
    let (places, mut parts) = (event.places(project), Vec::new());
    for config in configs {
        let Some(server) = config.guarded().find(|server| server.name == builtin::NAME) else {
            continue;
        };
        let root = builtin::resolved(&config.root);
        let calls = event
            .actions(&places)?
            .into_iter()
            .map(|action| action.call(&root, &places));
        parts.push(Part {
            loaded: workspace
                .tree
                .load_policy(&workspace.tree.relative(&server.policy))?,
            calls: calls.map(|(tool, args)| (tool.to_owned(), args)).collect(),
            server,
        });
    }
    Ok(parts)
}

/// All calls are logged and counted, or else only the one that stops them.
fn answer(parts: &[Part], can_ask: bool) -> Result<Answer> {
    if parts.is_empty() {
        return Ok(Answer::Silent);
    }
    let redactor = Redactor::automatic(Vec::new());
    let (mut decided, mut questions) = (Vec::new(), Vec::new());
    // Every hook takes its locks in the order of the configurations, so no two wait for each other.
    for part in parts {
        let requests =
            Vec::from_iter(part.calls.iter().map(|(tool, args)| {
                Request::new(tool, args.view(), Call::DEFAULT_GRANT, &redactor)
            }));
        let mut ledger = open_log(part)?;
        let lock = ledger.lock()?;
        let rulings = ledger.decide_together(&requests, can_ask);
        for (request, ruling) in requests.iter().zip(&rulings) {
            if let Some(refusal) = ruling.refusal(&part.loaded.policy) {
                ledger.write(request, Some(ruling), false)?;
                return Ok(Answer::Deny(format!(
                    "The policy denies {}. {refusal}",
                    part.described(request)
                )));
            }
            if let Some(question) = ruling.decision.denial() {
                questions.push(format!(
                    "The policy asks about {}. {}",
                    part.described(request),
                    part.loaded.policy.message(question)
                ));
            }
        }
        decided.push((ledger, lock, requests, rulings));
    }
    for (ledger, _lock, requests, rulings) in &mut decided {
        for (request, ruling) in requests.iter().zip(&*rulings) {
            ledger.write(request, Some(ruling), false)?;
        }
    }
    questions.dedup();
    questions.truncate(10);
    Ok(if questions.is_empty() {
        Answer::Silent
    } else {
        Answer::Ask(questions.join(" "))
    })
}

fn open_log<'p>(part: &'p Part) -> Result<Ledger<'p>> {
    let ignore = part.server.log.with_file_name(".gitignore");
    if !ignore.exists() {
        // Another hook may be writing it too.
        files::write(&ignore, b"*\n")
            .or_else(|error| if ignore.exists() { Ok(()) } else { Err(error) })?;
    }
    Ledger::open(&part.server.log.join(""), Some(&part.loaded))
}

impl Part<'_> {
    /// One event may be many calls, so the agent is told which. It is redacted.
    fn described(&self, request: &Request) -> String {
        let tool = quote(&request.written_tool);
        let first = request
            .written_args
            .iter()
            .flat_map(|args| args.view().members())
            .next();
        match first.and_then(|member| member.value.as_str()) {
            Some(subject) if self.server.name == builtin::NAME => {
                format!("the {tool} of {}", quote(&subject))
            }
            _ => format!("this call to {tool} of {}", quote(self.server.name)),
        }
    }
}

/// What to tell the user.
pub fn install(client: HookClient, config: Option<&Path>) -> Result<Vec<String>> {
    let mut workspace = Workspace::open(config)?;
    let configs = workspace.configs_of_project(&paths::here())?;
    let name = quote(clients::hook::file_of(client));
    let is_changed = clients::hook::install(client, config)?;
    let mut notes = vec![if is_changed {
        format!("Wrote the hook to {name}.")
    } else {
        format!("{name} is up to date.")
    }];
    let names = Vec::from_iter(guarded(&configs).map(|server| server.name));
    notes.push(if names.is_empty() {
        format!("It denies every call until `{CONFIG}` names a server. Run `policy init --builtin`, or give a `[[server]]` its `name`.")
    } else {
        format!("It guards {}.", list(&names, "and"))
    });
    let launches = workspace
        .tree
        .read_if_there(Path::new(".mcp.json"))
        .map(|source| clients::launches(&source));
    let mut others = Vec::from_iter(
        launches
            .iter()
            .flatten()
            .filter_map(|(keys, _)| keys.last()),
    );
    others.retain(|other| !names.is_empty() && !names.contains(&other.as_str()));
    if !others.is_empty() {
        notes.push(format!(
            "It does not guard {} of `.mcp.json`: no `[[server]]` has such a `name`.",
            list(others, "or")
        ));
    }
    notes.push(
        "Everyone who works here needs `policy` on their PATH, or every call is denied.".to_owned(),
    );
    notes.push(match client {
        HookClient::ClaudeCode => "Start Claude Code in this very folder: in a subfolder it runs no hook.".to_owned(),
        HookClient::Codex => "Codex skips the hook until you trust it: start Codex here, and run `/hooks`. Do so again after each edit of the hook.".to_owned(),
    });
    Ok(notes)
}
