//! OpenCode's `opencode.json`. Keys are globs over `SERVER_TOOL`, the last match wins, and a tool with no rule runs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::json_file::JsonFile;
use super::names::sanitise;
use super::permissions::{Access, Mode, Permissions, Rule, Tools};
use super::target::Target;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::json::{Json, Kind, Member};
use crate::text::words::quote;
use foldhash::HashMap;
use serde_json::Value;

const KEY: &str = "permission";
/// An older map, of `true` for allow and `false` for deny.
const TOOLS: &str = "tools";
/// OpenCode's own permissions that look like `SERVER_TOOL`.
pub const BUILT_IN: [&str; 4] = ["external_directory", "doom_loop", "plan_enter", "plan_exit"];

pub fn read(source: &Arc<Source>, server: &str) -> Result<Permissions> {
    let file = JsonFile::with_comments(source)?;
    let root = file.root();
    let enabled = root.path(&["mcp", server, "enabled"]);
    Ok(Permissions {
        rules: rules(&file, &[root], server)?,
        fallback: Mode::Fixed(Access::Allow),
        is_off: enabled.and_then(Json::as_bool) == Some(false),
        home: root
            .member(KEY)
            .map(|member| member.key.span())
            .unwrap_or_default(),
        servers: servers(&file)?,
        ..Permissions::default()
    })
}

/// What holds for each agent, whose rules come after the file's.
pub fn read_agents(source: &Arc<Source>, server: &str) -> Result<Vec<Permissions>> {
    let file = JsonFile::with_comments(source)?;
    let mut agents = BTreeMap::<_, Vec<Json>>::new();
    // `mode` is an older name for `agent`, and `agents` a newer one.
    for key in ["agents", "agent", "mode"] {
        for agent in file.members(file.root().get(key).unwrap_or(Json::EMPTY_OBJECT))? {
            agents.entry(agent.name()).or_default().push(agent.value);
        }
    }
    let mut all = Vec::new();
    for holders in agents.values() {
        let own = rules(&file, holders, server)?;
        let is_disabled = holders
            .iter()
            .rev()
            .find_map(|holder| holder.get("disable")?.as_bool());
        if !own.is_empty() && is_disabled != Some(true) {
            let mut permissions = read(source, server)?;
            permissions.rules.extend(own);
            all.push(permissions);
        }
    }
    Ok(all)
}

/// The rules of the whole file, or of one agent. OpenCode lays their maps over each other, and a key that comes
/// again keeps its first place.
fn rules(file: &JsonFile, holders: &[Json], server: &str) -> Result<Vec<Rule>> {
    let mut merged: Vec<(Cow<str>, Vec<Member>)> = Vec::new();
    let mut places = HashMap::default();
    for (key, member) in entries(file, holders)? {
        let place = *places.entry(key.clone()).or_insert(merged.len());
        if place == merged.len() {
            merged.push((key, Vec::new()));
        }
        // Two nested maps are merged in turn. Any other value replaces the one before.
        let is_map = |member: &Member| member.value.kind() == Kind::Object;
        merged[place].1.retain(|old| is_map(old) && is_map(&member));
        merged[place].1.push(member);
    }
    let (servers, prefix) = (servers(file)?, prefix(server));
    let mut rules = Vec::new();
    for (key, members) in merged {
        let mut add = |member: Member, applies| -> Result<()> {
            rules.push(Rule {
                span: member.span(),
                tools: if applies {
                    Tools::under(&prefix, without_tail(&key))?
                } else {
                    Tools::Skipped("A nested map never sees an MCP call's arguments.")
                },
                mode: Some(Mode::Fixed(access(file, member.value)?)),
                is_own: is_own(&key, server, &servers),
            });
            Ok(())
        };
        for member in members {
            if member.value.kind() != Kind::Object {
                add(member, true)?;
                continue;
            }
            // For an MCP call, the nested patterns are matched against a literal `*`.
            for nested in file.members(member.value)? {
                add(
                    nested,
                    Tools::under("", without_tail(&nested.name()))?.hold("*"),
                )?;
            }
        }
    }
    Ok(rules)
}

/// Each entry of `tools` and `permission`, with its glob.
fn entries<'a>(file: &JsonFile, holders: &[Json<'a>]) -> Result<Vec<(Cow<'a, str>, Member<'a>)>> {
    let mut entries = Vec::new();
    for holder in holders {
        file.members(*holder)?;
        if let Some(list) = holder.member("permissions") {
            let help = "OpenCode 1 does not start with this key, and OpenCode 2 is not supported yet. Write the rules under `permission`.";
            return Err(unsupported(file, list, help));
        }
        for map in [TOOLS, KEY]
            .into_iter()
            .filter_map(|key| holder.member(key))
        {
            if map.value.kind() == Kind::String {
                entries.push(("*".into(), map));
                continue;
            }
            for member in file.members(map.value)? {
                if ["{env:", "{file:"]
                    .iter()
                    .any(|start| member.name().contains(start))
                {
                    return Err(unsupported(file, member, "Write the tool's name itself."));
                }
                if (map.name() == TOOLS) != (member.value.kind() == Kind::Bool) {
                    let help = "Write `true` or `false` under `tools`, and \"allow\", \"ask\" or \"deny\" under `permission`.";
                    return Err(file.malformed(member.value.span(), "this is no permission", help));
                }
                entries.push((member.name(), member));
            }
        }
    }
    Ok(entries)
}

fn unsupported(file: &JsonFile, member: Member, help: &str) -> Error {
    let message = format!("cannot tell what {} allows", quote(&member.name()));
    let error = Diagnostic::error(message, help);
    error
        .label(&file.source, member.key.span(), "this can decide a call")
        .into()
}

/// A last ` *` is optional in OpenCode, and no tool's name has a space.
fn without_tail(glob: &str) -> &str {
    glob.strip_suffix(" *").unwrap_or(glob)
}

fn servers(file: &JsonFile) -> Result<Vec<String>> {
    let servers = file.members(file.root().get("mcp").unwrap_or(Json::EMPTY_OBJECT))?;
    Ok(servers
        .iter()
        .map(|server| server.name().into_owned())
        .collect())
}

fn access(file: &JsonFile, value: Json) -> Result<Access> {
    let word = match value.as_bool() {
        Some(true) => "allow".into(),
        Some(false) => "deny".into(),
        None => value.as_str().unwrap_or_default(),
    };
    let access = Access::ALL.into_iter().find(|access| access.word() == word);
    access.ok_or_else(|| {
        file.malformed(
            value.span(),
            "this is no permission",
            "Write \"allow\", \"ask\" or \"deny\".",
        )
    })
}

pub fn prefix(server: &str) -> String {
    format!("{}_", sanitise(server))
}

/// `git_hub_push` belongs to `git_hub`, if there is such a server, and not to `git`.
fn is_own(key: &str, server: &str, servers: &[String]) -> bool {
    let own = prefix(server);
    let is_closer = |other: String| other.len() > own.len() && key.starts_with(&other);
    (key.starts_with(&own) || key.starts_with(&format!("{server}_")))
        && !BUILT_IN.contains(&without_tail(key))
        && !servers.iter().map(|other| prefix(other)).any(is_closer)
}

pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    let mut file = JsonFile::with_comments(source)?;
    let servers = servers(&file)?;
    // Under `tools`, a key of ours would put its rule ahead of the others.
    if let Some(Value::Object(mut tools)) = file.root().get(TOOLS).map(Json::build) {
        tools.retain(|key, _| !is_own(key, target.server, &servers));
        file = JsonFile::with_comments(&file.with_member(TOOLS, tools.into()))?;
    }
    let prefix = prefix(target.server);
    let mut rules: Vec<(String, Value)> = match file.root().get(KEY).map(Json::build) {
        Some(Value::Object(rules)) => rules.into_iter().collect(),
        Some(word) => vec![("*".to_owned(), word)],
        None => Vec::new(),
    };
    let rule = |tool: &str, access: Access| (format!("{prefix}{tool}"), Value::from(access.word()));
    let mut wanted = vec![rule("*", target.others)];
    for (tool, access) in &target.tools {
        if *access != target.others {
            wanted.push(rule(tool, *access));
        }
    }
    let is_ours = |(key, _): &(String, Value)| is_own(key, target.server, &servers);
    if rules.iter().filter(|rule| is_ours(rule)).eq(&wanted) {
        return Ok(file.source);
    }
    // Ours go where they were, and before those of a server whose name extends this one's.
    let first = rules.iter().position(|(key, _)| key.starts_with(&prefix));
    rules.retain(|rule| !is_ours(rule));
    let index = first.unwrap_or(usize::MAX).min(rules.len());
    rules.splice(index..index, wanted);
    Ok(file.with_member(KEY, Value::from_iter(rules)))
}
