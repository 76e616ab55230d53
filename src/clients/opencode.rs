//! OpenCode's `opencode.json`. Keys are globs over `SERVER_TOOL`, the last match wins, and a tool with no rule runs.

use std::sync::Arc;

use serde_json::Value;

use super::json_file::JsonFile;
use super::names::sanitise;
use super::permissions::{Access, Mode, Permissions, Rule, Tools};
use super::target::Target;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::json::{Json, Kind};

const KEY: &str = "permission";
/// OpenCode's own permissions that look like `SERVER_TOOL`.
const BUILT_IN: [&str; 2] = ["external_directory", "doom_loop"];

pub fn read(source: &Arc<Source>, server: &str) -> Result<Permissions> {
    let file = JsonFile::with_comments(source)?;
    permissions(&file, file.root(), server)
}

/// What holds for each agent that has rules of its own, which come after the file's.
pub fn read_agents(source: &Arc<Source>, server: &str) -> Result<Vec<Permissions>> {
    let file = JsonFile::with_comments(source)?;
    let mut all = Vec::new();
    for agent in file.members(file.root().get("agent").unwrap_or(Json::EMPTY_OBJECT))? {
        file.members(agent.value)?;
        if agent.value.get(KEY).is_some() {
            let mut merged = permissions(&file, file.root(), server)?;
            merged
                .rules
                .extend(permissions(&file, agent.value, server)?.rules);
            all.push(merged);
        }
    }
    Ok(all)
}

/// `holder` is the whole file, or one agent.
fn permissions(file: &JsonFile, holder: Json, server: &str) -> Result<Permissions> {
    let servers = servers(file)?;
    let prefix = prefix(server);
    let member = holder.member(KEY);
    let mut rules = Vec::new();
    match member {
        Some(all) if all.value.kind() == Kind::String => rules.push(Rule {
            span: all.span(),
            tools: Tools::under("", "*")?,
            mode: Some(Mode::Fixed(access(file, all.value)?)),
            is_own: false,
        }),
        Some(map) => {
            for rule in file.members(map.value)? {
                let key = rule.name();
                let is_own = is_own(&key, server, &servers);
                let add = |span, tools, access| Rule {
                    span,
                    tools,
                    mode: Some(Mode::Fixed(access)),
                    is_own,
                };
                if rule.value.kind() != Kind::Object {
                    rules.push(add(
                        rule.span(),
                        Tools::under(&prefix, &key)?,
                        access(file, rule.value)?,
                    ));
                    continue;
                }
                // For an MCP call, the nested patterns are matched against a literal `*`.
                for nested in file.members(rule.value)? {
                    let tools = if Tools::under("", &nested.name())?.hold("*") {
                        Tools::under(&prefix, &key)?
                    } else {
                        Tools::Skipped("A nested map never sees an MCP call's arguments.")
                    };
                    rules.push(add(nested.span(), tools, access(file, nested.value)?));
                }
            }
        }
        None => {}
    }
    let home = member.map(|member| member.key.span()).unwrap_or_default();
    Ok(Permissions {
        rules,
        fallback: Mode::Fixed(Access::Allow),
        home,
        servers,
    })
}

fn servers(file: &JsonFile) -> Result<Vec<String>> {
    let servers = file.members(file.root().get("mcp").unwrap_or(Json::EMPTY_OBJECT))?;
    Ok(servers
        .iter()
        .map(|server| server.name().into_owned())
        .collect())
}

fn access(file: &JsonFile, value: Json) -> Result<Access> {
    let word = value.as_str().unwrap_or_default();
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
        && !BUILT_IN.contains(&key)
        && !servers.iter().map(|other| prefix(other)).any(is_closer)
}

pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    let file = JsonFile::with_comments(source)?;
    let servers = servers(&file)?;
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
