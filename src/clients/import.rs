//! Reading a client's file as a first policy.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, json};

use super::check::{check, why_dead};
use super::file;
use super::json_file::JsonFile;
use super::names::{is_glob, sanitise};
use super::permissions::{Access, Permissions, Ruling, Tools};
use super::target::{Target, spelling};
use crate::model::{Client, Policy, Rules};
use crate::risk::{Classifier, recommend};
use crate::text::Source;
use crate::text::diagnostic::{Result, Severity, fail};
use crate::text::words::{list, quote};
use crate::{files, load};

pub struct Imported {
    /// The policy's JSON.
    pub text: String,
    pub tools: usize,
    pub notes: Vec<String>,
}

pub fn servers_in(path: &Path) -> Result<Vec<String>> {
    let source = files::read_text(path)?.source;
    let mut servers = file::read(client_of(path, &source)?, &source, "")?.servers;
    servers.sort();
    servers.dedup();
    if servers.is_empty() {
        return fail(
            format!("{} names no MCP server", quote(&source.name)),
            "If it has rules for one, name that with `--server`. Rules for built-in tools, such as the shell, are no part of a policy.",
        );
    }
    Ok(servers)
}

fn client_of(path: &Path, source: &Arc<Source>) -> Result<Client> {
    if let Some(client) = file::client_of(path, source) {
        return Ok(client);
    }
    JsonFile::with_comments(source)?;
    fail(
        format!("{} holds no client's permissions", quote(&source.name)),
        "Name a `.claude/settings.json`, a `.codex/config.toml` or an `opencode.json`.",
    )
}

pub fn import(path: &Path, server: &str, classifier: Classifier) -> Result<Imported> {
    let source = files::read_text(path)?.source;
    let client = client_of(path, &source)?;
    let permissions = file::read(client, &source, server)?;
    let is_declared = permissions.servers.iter().any(|name| name == server);
    if !is_declared && !permissions.rules.iter().any(|rule| rule.is_own) {
        return fail(
            format!("{} has no server {}", quote(&source.name), quote(server)),
            "Leave out `--server` to list those that it has.",
        );
    }
    let catalog = classifier.catalog;
    let own = permissions.rules.iter().filter(|rule| rule.is_own);
    let mut names = Vec::from_iter(BTreeSet::from_iter(own.flat_map(|rule| rule.tools.named())));
    if let Some(catalog) = catalog {
        names = Vec::from_iter(catalog.tools().iter().map(|tool| tool.name.as_str()));
    }
    if names.is_empty() {
        return fail(
            format!(
                "{} names no tool of {}, so a policy needs the server's catalog",
                quote(&source.name),
                quote(server)
            ),
            "Save it with `policy catalog -o tools.json`, or pass `--catalog`.",
        );
    }
    let allows_others =
        catalog.is_none() && !permissions.grants_other_than(Access::Allow, &names)?;

    let (mut hide, mut tools, mut unsure) = (Vec::new(), Map::new(), Vec::new());
    let decider = permissions.decider();
    for &name in &names {
        let hints = catalog.and_then(|catalog| catalog.get(name));
        let Ruling { access, answer, .. } = decider.decide(&spelling(client, name), hints);
        if access.is_none() && answer.is_none() {
            unsure.push(name);
        }
        let rules = match (access, recommend::rate(classifier.classify(name).category)) {
            (Some(Access::Deny), _) => {
                hide.push(name);
                continue;
            }
            (Some(Access::Ask) | None, _) => {
                json!({ "deny_if": [{ "conditions": [], "on_deny": "A person must approve this." }] })
            }
            (Some(Access::Allow), Some(max)) => {
                json!({ "limits": [recommend::limit(&format!("{name}_rate"), max)] })
            }
            (Some(Access::Allow), None) => json!({}),
        };
        tools.insert(name.to_owned(), rules);
    }
    let mut policy =
        json!({ "version": "1", "default": if allows_others { "allow" } else { "deny" } });
    if !hide.is_empty() {
        policy["hide"] = json!(hide);
    }
    if !tools.is_empty() {
        policy["tools"] = tools.into();
    }

    let offered = Target::new(client, server, &Policy::new(Rules::DENY_ALL), catalog);
    let mut notes = not_carried_over(&source, &permissions, &offered, allows_others);
    if !unsure.is_empty() {
        let unsure = list(unsure, "and");
        notes.push(format!("Only a catalog's hints can tell whether {unsure} would ask, so the policy wants approval."));
    }
    if catalog.is_none() {
        let others = if allows_others { "allowed" } else { "denied" };
        notes.push(format!(
            "Tools that the file does not name are {others}, and names are as the file spells them. `--catalog` gives every tool under its real name."
        ));
    }
    notes.push(format!(
        "Rules for {}'s built-in tools, such as its shell, are no part of a policy.",
        client.title()
    ));
    let text = format!("{policy:#}\n");
    let policy = load::policy(&Source::new("the new policy", text.clone()))?.policy;
    notes.extend(why_check_fails(
        &source,
        &Target::new(client, server, &policy, catalog),
    ));
    Ok(Imported {
        text,
        tools: names.len(),
        notes,
    })
}

/// Nothing if the file passes `--check` against the policy that was made from it.
fn why_check_fails(source: &Arc<Source>, target: &Target) -> Vec<String> {
    let mut findings = check(source, target).unwrap_or_else(|error| vec![*error]);
    findings.retain(|finding| finding.severity == Severity::Error);
    if findings.is_empty() {
        return Vec::new();
    }
    let name = quote(&source.name);
    let mut notes = vec![format!(
        "{name} does not yet pass `policy export --check` against this policy:"
    )];
    for finding in findings {
        notes.push(format!("- {}.", finding.message));
    }
    notes.push("The policy denies what asked, and limits risky tools. Under the hook, `\"ask\": true` on such an entry asks instead. Review it, then write it back with `policy export -o`.".to_owned());
    notes
}

fn not_carried_over(
    source: &Source,
    permissions: &Permissions,
    offered: &Target,
    allows_others: bool,
) -> Vec<String> {
    let mut notes = Vec::new();
    let server = sanitise(offered.server);
    for rule in &permissions.rules {
        let text = rule.span.of(&source.text);
        let reason = match &rule.tools {
            Tools::ByArguments if rule.is_own => {
                Some("It is about arguments: write it as a `deny_if`.".to_owned())
            }
            Tools::Skipped(reason)
                if text.starts_with("\"mcp__*") || text.contains(&format!("mcp__{server}*")) =>
            {
                Some((*reason).to_owned())
            }
            Tools::Globs(globs)
                if offered.catalog.is_none()
                    && !allows_others
                    && globs.iter().any(|glob| is_glob(&glob.source)) =>
            {
                // Only a rule for all tools matches the empty name.
                let is_default = rule.tools.are_all()
                    && permissions.decider().decide("", None).access == Some(Access::Deny);
                (!is_default).then(|| "A policy has no globs, so it counts only for the tools that the file names.".to_owned())
            }
            _ if rule.is_own => why_dead(rule, offered),
            _ => None,
        };
        if let Some(reason) = reason {
            let line = source.position(rule.span.start).line;
            notes.push(format!(
                "Not carried over: {}, on line {line}. {reason}",
                quote(text)
            ));
        }
    }
    notes
}
