//! Our hook in a client's file: writing it, and telling whether it stops all that it should.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::json_file::JsonFile;
use super::toml_file::TomlFile;
use crate::files;
use crate::finding::HOOK_FAILS_OPEN;
use crate::model::HookClient;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::{Json, Kind};
use crate::text::words::{quote, shell_word};
use crate::text::{Source, Span};

const EVENT: &str = "PreToolUse";
/// Exit code 2 stops the call, where the shell's own 127 might not.
const GUARD: &str = "command -v policy >/dev/null || { echo 'Every call is denied until policy is on the PATH. Install it: cargo install --locked --path . in a clone of its repository.' >&2; exit 2; }; ";
/// In seconds. A call may wait for the lock behind many others.
const TIMEOUT: u32 = 30;

/// From the project's folder.
pub fn file_of(client: HookClient) -> &'static str {
    match client {
        HookClient::ClaudeCode => ".claude/settings.json",
        HookClient::Codex => ".codex/hooks.json",
    }
}

/// The file that can turn it off.
pub fn switch_of(client: HookClient) -> &'static str {
    match client {
        HookClient::ClaudeCode => ".claude/settings.local.json",
        HookClient::Codex => ".codex/config.toml",
    }
}

pub(super) fn handlers_in(group: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    group.get("hooks").into_iter().flat_map(Json::items)
}

fn is_ours(command: &str) -> bool {
    command.contains("policy") && command.contains(" hook ") && command.contains("--client")
}

/// Whether it runs our hook as one command, whose output and exit code nothing can change.
pub(super) fn is_plainly_ours(handler: Json) -> bool {
    let command = handler.text("command").unwrap_or_default();
    let rest = command.strip_prefix(GUARD).unwrap_or(&command);
    let program = rest.split(" hook ").next().unwrap_or_default();
    let is_printed =
        program.starts_with("echo ") || program.starts_with("true ") || program.starts_with(": ");
    is_ours(rest)
        && !rest.contains([';', '|', '&', '<', '>', '\n', '#', '`', '(', '!'])
        && !is_printed
        && !rest.contains(" -h")
        && !rest.contains("--help")
}

/// In the working folder. Says whether the file had to change. An older hook of ours gives way, and all else stays.
pub fn install(client: HookClient, config: Option<&Path>) -> Result<bool> {
    let path = Path::new(file_of(client));
    let config = config
        .map(|path| format!(" --config {}", shell_word(&files::name_of(path))))
        .unwrap_or_default();
    let command = format!("{GUARD}exec policy hook --client {}{config}", client.name());
    let ours = json!({ "matcher": "*", "hooks": [{ "type": "command", "command": command, "timeout": TIMEOUT, "onFailure": "block" }] });
    files::edit(path, |old| {
        let empty = Source::new(files::name_of(path), "{}\n");
        let file = JsonFile::strict(
            old.filter(|old| !old.text.trim().is_empty())
                .unwrap_or(&empty),
        )?;
        let old = file.root().get("hooks").unwrap_or(Json::EMPTY_OBJECT);
        file.members(old)?;
        old.get(EVENT)
            .map_or(Ok(()), |groups| file.expect(groups, Kind::Array))?;
        let mut hooks: Value = old.build();
        let mut groups = hooks[EVENT].as_array().cloned().unwrap_or_default();
        groups.retain_mut(|group| {
            let is_current = *group == ours;
            let Some(handlers) = group
                .get_mut("hooks")
                .and_then(Value::as_array_mut)
                .filter(|all| !is_current && !all.is_empty())
            else {
                return true;
            };
            handlers.retain(|handler| !handler["command"].as_str().is_some_and(is_ours));
            !handlers.is_empty()
        });
        if !groups.contains(&ours) {
            groups.push(ours.clone());
        }
        hooks[EVENT] = groups.into();
        let merged = file.with_member("hooks", hooks);
        let switch = files::read_text(Path::new(switch_of(client)))
            .ok()
            .map(|text| text.source);
        match inspect(client, &merged, switch.as_ref(), true).and_then(|mut hook| hook.faults.pop())
        {
            Some(fault) => Err(fault.into()),
            None => Ok(merged.text.clone()),
        }
    })
}

pub struct Installed {
    /// What decides which program runs, and on which project.
    pub runs: Vec<String>,
    /// Its matcher and its keys, in one layout.
    pub written: String,
    /// The ways in which a call could get past it.
    pub faults: Vec<Diagnostic>,
}

/// None if the file has no hook of ours. `switch` is the file of `switch_of`, and `needs_all` says that the client's own tools have a policy.
pub fn inspect(
    client: HookClient,
    source: &Arc<Source>,
    switch: Option<&Arc<Source>>,
    needs_all: bool,
) -> Option<Installed> {
    if !is_ours(&source.text) {
        return None;
    }
    let read = JsonFile::strict(source).and_then(|file| file.check_for(client).map(|()| file));
    let file = match read {
        Ok(file) => file,
        Err(mut error) => {
            error.message = format!("the hook does not run, since {}", error.message);
            return Some(Installed {
                runs: Vec::new(),
                written: source.text.clone(),
                faults: vec![error.under(HOOK_FAILS_OPEN, HOOK_FAILS_OPEN.level)],
            });
        }
    };
    let mut each = Vec::new();
    for event in file.root().get("hooks")?.members() {
        for group in event.value.items() {
            for handler in handlers_in(group).filter(|handler| {
                handler
                    .text("command")
                    .is_some_and(|command| is_ours(&command))
            }) {
                let mut faults = faults_of(client, group, handler, needs_all);
                faults.extend(
                    (event.name() != EVENT)
                        .then(|| (event.key.span(), "it does not run before a call")),
                );
                each.push((group, handler, faults));
            }
        }
    }
    // One sound hook is enough.
    let (group, handler, faults) = each.into_iter().min_by_key(|(.., faults)| faults.len())?;
    let help = format!(
        "Write it afresh with `policy hook --install {}`.",
        client.name()
    );
    let finding = |(span, why): (Span, &str)| {
        let message = format!(
            "in {}, a call can get past the hook: {why}",
            client.client().title()
        );
        Diagnostic::new(HOOK_FAILS_OPEN, message)
            .label(source, span, "here")
            .help(&help)
    };
    let mut faults = Vec::from_iter(faults.into_iter().map(finding));
    faults.extend(
        [source]
            .into_iter()
            .chain(switch)
            .filter_map(|source| switched_off(client, source)),
    );
    let mut runs = Vec::from_iter(handler.text("command").map(|command| {
        command
            .trim_start_matches(GUARD)
            .trim_start_matches("exec ")
            .to_owned()
    }));
    for name in ["PATH", "CLAUDE_PROJECT_DIR", "BASH_ENV", "SHELL"] {
        runs.extend(
            file.root()
                .path(&["env", name])
                .map(|value| format!("{name}={}", value.raw())),
        );
    }
    let written = json!([
        group.get("matcher").map(Json::raw),
        handler.build::<Value>()
    ])
    .to_string();
    Some(Installed {
        runs,
        written,
        faults,
    })
}

fn faults_of(
    client: HookClient,
    group: Json,
    handler: Json,
    needs_all: bool,
) -> Vec<(Span, &'static str)> {
    let place = |object: Json, key| {
        object
            .member(key)
            .map_or(handler.span(), |member| member.span())
    };
    let command = handler.text("command").unwrap_or_default();
    let matcher = group.text("matcher").unwrap_or_default();
    let sees_enough = matches!(&*matcher, "" | "*" | ".*")
        || (!needs_all && matches!(matcher.trim_start_matches('^'), "mcp__.*" | "mcp__.*__.*"));
    let mut faults = Vec::new();
    if !sees_enough {
        faults.push((
            place(group, "matcher"),
            "its `matcher` leaves some tools out",
        ));
    }
    if handler.text("onFailure").as_deref() != Some("block") {
        faults.push((
            place(handler, "onFailure"),
            "without `\"onFailure\": \"block\"`, the call runs if the hook is killed or too slow",
        ));
    }
    if !is_plainly_ours(handler) || handler.text("type").as_deref() != Some("command") {
        faults.push((
            place(handler, "command"),
            "its command does more than run `policy hook`, and so may lose the answer",
        ));
    } else if !command
        .replace('=', " ")
        .contains(&format!("--client {}", client.name()))
    {
        faults.push((
            place(handler, "command"),
            "its `--client` names another client",
        ));
    }
    for key in [
        "async",
        "asyncRewake",
        "once",
        "if",
        "shell",
        "args",
        "commandWindows",
    ] {
        if handler
            .get(key)
            .is_some_and(|value| value.as_bool() != Some(false))
        {
            faults.push((
                place(handler, key),
                "this changes when or how the client runs it",
            ));
        }
    }
    faults
}

fn switched_off(client: HookClient, source: &Arc<Source>) -> Option<Diagnostic> {
    let span = match client {
        HookClient::ClaudeCode => {
            let file = JsonFile::strict(source).ok()?;
            file.root()
                .member("disableAllHooks")
                .filter(|member| member.value.as_bool() == Some(true))?
                .span()
        }
        HookClient::Codex => {
            let file = TomlFile::parse(source).ok()?;
            let is_off = |key: &&str| {
                file.get(&["features", key]).and_then(|item| item.as_bool()) == Some(false)
            };
            file.key_span(&[
                "features",
                ["hooks", "codex_hooks"].into_iter().find(is_off)?,
            ])?
        }
    };
    let message = format!(
        "{} turns off every hook of {}",
        quote(&source.name),
        client.client().title()
    );
    Some(
        Diagnostic::new(HOOK_FAILS_OPEN, message)
            .label(source, span, "here")
            .help("Remove this."),
    )
}

/// The hook of the project at `folder`, whose files `read` gives.
pub fn in_project(
    client: HookClient,
    folder: &Path,
    needs_all: bool,
    read: impl Fn(&Path) -> Option<Arc<Source>>,
) -> Option<Installed> {
    inspect(
        client,
        &read(&folder.join(file_of(client)))?,
        read(&folder.join(switch_of(client))).as_ref(),
        needs_all,
    )
}
