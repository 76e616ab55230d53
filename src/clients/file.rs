//! Whose file it is, and the reader and the writer for it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::json_file::JsonFile;
use super::names::sanitise;
use super::permissions::Permissions;
use super::target::Target;
use super::{claude_code, codex, opencode};
use crate::model::Client;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Error, Result, fail};
use crate::text::json::Kind;
use crate::text::words::{edits, fold, list, quote};
use crate::{files, paths};

/// By the file's name, or else by its keys. None if neither tells.
pub fn client_of(path: &Path, source: &Arc<Source>) -> Option<Client> {
    let path = paths::absolute(path);
    if path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
    {
        return Some(Client::Codex);
    } else if path.file_stem()? == "opencode" {
        return Some(Client::Opencode);
    } else if path.parent()?.ends_with(".claude") {
        return Some(Client::ClaudeCode);
    }
    let file = JsonFile::with_comments(source).ok()?;
    let kind = |key| file.root().get(key).map(|value| value.kind());
    match kind("permissions") {
        Some(Kind::Object) => Some(Client::ClaudeCode),
        other => other
            .or(kind("permission"))
            .or(kind("mcp"))
            .map(|_| Client::Opencode),
    }
}

/// The servers that the file has, or has rules for, with those of the project's `.mcp.json` for Claude Code.
/// Fails if the file is another client's, or if the target's server is one of those, misspelt.
pub fn servers(path: &Path, source: &Arc<Source>, target: &Target) -> Result<BTreeSet<String>> {
    if let Some(owner) = client_of(path, source).filter(|owner| *owner != target.client) {
        let (owner, other) = (owner.title(), target.client.title());
        return fail(
            format!(
                "{} is a file of {owner}, so {other} would not read it",
                quote(&source.name)
            ),
            "Correct `--to`, or name that client's own file.",
        );
    }
    let permissions = read(target.client, source, target.server)?;
    let mut servers = permissions.servers;
    if target.client == Client::ClaudeCode {
        servers.extend(project_servers(path).unwrap_or_default());
    }
    if permissions.rules.iter().any(|rule| rule.is_own) {
        servers.push(target.server.to_owned());
    }
    let servers: BTreeSet<String> = servers.iter().map(|name| sanitise(name)).collect();
    let own = sanitise(target.server);
    // `db1` and `db2` are two servers.
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let is_meant = |name: &String| {
        own.len() > 3
            && digits(name) == digits(&own)
            && edits(&fold(name), &fold(&own), 1).is_some()
    };
    if !servers.contains(&own) && servers.iter().any(is_meant) {
        return Err(no_such_server(source, target, &servers));
    }
    Ok(servers)
}

/// `settings` is in the project's `.claude`.
fn project_servers(settings: &Path) -> Option<Vec<String>> {
    let path = paths::absolute(settings)
        .parent()?
        .with_file_name(".mcp.json");
    let file = JsonFile::strict(&files::read_text(&path).ok()?.source).ok()?;
    let servers = file.root().get("mcpServers")?.members();
    Some(servers.map(|server| server.name().into_owned()).collect())
}

pub fn no_such_server(source: &Source, target: &Target, servers: &BTreeSet<String>) -> Error {
    let message = format!(
        "{} knows no server {}, only {}",
        quote(&source.name),
        quote(target.server),
        list(servers, "and")
    );
    let help = "Correct the server's name. If it is right, and declared elsewhere, give this file a rule for it.";
    Diagnostic::error(message, help)
        .in_file(&source.name)
        .into()
}

pub fn read(client: Client, source: &Arc<Source>, server: &str) -> Result<Permissions> {
    match client {
        Client::ClaudeCode => claude_code::read(source, server),
        Client::Codex => codex::read(source, server),
        Client::Opencode => opencode::read(source, server),
    }
}

/// `source` has been read without an error.
pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    match target.client {
        Client::ClaudeCode => claude_code::merge(source, target),
        Client::Codex => codex::merge(source, target),
        Client::Opencode => opencode::merge(source, target),
    }
}

pub fn empty(client: Client, name: &str) -> Arc<Source> {
    Source::new(name, if client == Client::Codex { "" } else { "{}\n" })
}
