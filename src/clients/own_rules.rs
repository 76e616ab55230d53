//! The `deny` and `ask` rules that a settings file of Claude Code has for the client's own tools.

use std::path::Path;

use super::file::client_of;
use super::json_file::JsonFile;
use crate::builtin::SYSTEM_FOLDERS;
use crate::domain::hosts::Hosts;
use crate::files;
use crate::model::{Client, Glob};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::{Json, Kind};
use crate::text::words::quote;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Commands,
    Reads,
    Writes,
    Hosts,
}

pub struct OwnRule {
    pub reach: Reach,
    pub asks: bool,
    /// Globs or hosts, as a guarantee has them. Empty if it is for every call.
    pub values: Vec<String>,
}

/// With a sentence on each rule that a policy cannot hold.
pub fn own_rules(path: &Path) -> Result<(Vec<OwnRule>, Vec<String>)> {
    let source = files::read_text(path)?.source;
    if client_of(path, &source).is_some_and(|client| client != Client::ClaudeCode) {
        return fail(
            format!(
                "{} is not a settings file of Claude Code",
                quote(&source.name)
            ),
            "Name a `.claude/settings.json`, or leave out `--from`.",
        );
    }
    let file = JsonFile::strict(&source)?;
    let lists = file.root().get("permissions").unwrap_or(Json::EMPTY_OBJECT);
    file.members(lists)?;
    let (mut rules, mut notes) = (Vec::new(), Vec::new());
    for (key, asks) in [("deny", false), ("ask", true)] {
        let Some(list) = lists.get(key) else { continue };
        file.expect(list, Kind::Array)?;
        for item in list.items() {
            file.expect(item, Kind::String)?;
            let text = item.as_str().unwrap_or_default();
            match translated(text.trim()) {
                Ok((reach, values)) => rules.push(OwnRule {
                    reach,
                    asks,
                    values,
                }),
                Err(why) => notes.push(format!(
                    "Not carried over: {}, on line {}. {why}",
                    quote(&text),
                    source.position(item.span().start).line
                )),
            }
        }
    }
    Ok((rules, notes))
}

fn translated(rule: &str) -> Result<(Reach, Vec<String>), &'static str> {
    let (tool, scope) = rule
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('))
        .unwrap_or((rule, "*"));
    let reach = match tool {
        "Bash" => Reach::Commands,
        "Read" => Reach::Reads,
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Reach::Writes,
        "WebFetch" => Reach::Hosts,
        _ if tool.starts_with("mcp__") => {
            return Err("It is for an MCP server: see `policy init --from` with `--server`.");
        }
        _ => return Err("It is for another tool."),
    };
    let values = match (reach, scope.trim()) {
        (_, "" | "*" | "**") | (Reach::Hosts, "domain:*") => return Ok((reach, Vec::new())),
        (Reach::Hosts, scope) => {
            let host = scope
                .strip_prefix("domain:")
                .filter(|host| Hosts::new([*host]).is_ok());
            return Ok((reach, vec![host.ok_or("It names no host.")?.to_owned()]));
        }
        (Reach::Commands, scope) => command_globs(scope)?,
        (Reach::Reads | Reach::Writes, scope) => path_globs(scope),
    };
    let is_glob = |glob: &String| {
        !glob.contains('\\')
            && !glob.contains(char::is_control)
            && glob.len() < 1000
            && Glob::new(glob).is_ok()
    };
    if values.iter().all(is_glob) {
        Ok((reach, values))
    } else {
        Err("No glob of a guarantee says the same.")
    }
}

fn command_globs(scope: &str) -> Result<Vec<String>, &'static str> {
    if scope.contains(['|', ';', '&', '<', '>', '`', '(', '"', '\'']) {
        return Err(
            "It is about the shell's own syntax, and the hook judges each command by its words.",
        );
    }
    // The hook writes a command so.
    let scope = SYSTEM_FOLDERS
        .iter()
        .find_map(|folder| scope.strip_prefix(folder)?.strip_prefix('/'))
        .unwrap_or(scope);
    let is_assigning = scope
        .split(' ')
        .next()
        .is_some_and(|first| first.contains('='));
    let words = Vec::from_iter(
        is_assigning
            .then_some("env")
            .into_iter()
            .chain(scope.split_whitespace()),
    )
    .join(" ");
    let glob = |text: &str| Vec::from_iter(text.split('*').map(Glob::escape)).join("*");
    // A closing wildcard takes no words too.
    Ok(
        match words.strip_suffix(":*").or(words.strip_suffix(" *")) {
            Some(start) => vec![glob(start), glob(start) + " *"],
            None => vec![glob(&words)],
        },
    )
}

/// As in a `.gitignore`, but `//` starts at the top of the disk. A rule for a folder is for all that it holds.
fn path_globs(scope: &str) -> Vec<String> {
    let path = scope.trim_start_matches("./");
    let own = path.trim_end_matches("/**").trim_end_matches('/');
    let own = match own.strip_prefix('/') {
        Some(rest) => rest.to_owned(),
        None if own.contains('/') || own.starts_with('~') || own.starts_with('*') => own.to_owned(),
        None => format!("**/{own}"),
    };
    let below = (!own.ends_with('*')).then(|| format!("{own}/**"));
    [own].into_iter().chain(below).collect()
}
