//! Writing a policy as a client's rules.

use std::path::Path;
use std::sync::Arc;

use super::check::{describe, file_mismatches};
use super::names::{has_name, sanitise};
use super::permissions::{Access, Answer, Permissions};
use super::target::{Target, needs_catalog};
use super::{file, opencode};
use crate::analysis::Solver;
use crate::files;
use crate::model::Client;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::quote;

/// A file with nothing but the server's rules.
pub fn rules(target: &Target) -> Result<String> {
    Ok(merge(&file::empty(target.client, "the export"), target)?
        .text
        .clone())
}

/// Whether the file had to change. A missing one is created.
pub fn merge_into(path: &Path, target: &Target) -> Result<bool> {
    let name = files::name_of(path);
    files::edit(path, |old| {
        let empty = file::empty(target.client, &name);
        let source = old
            .filter(|old| !old.text.trim().is_empty())
            .unwrap_or(&empty);
        let servers = file::servers(path, source, target)?;
        // A new file of another name is a piece to paste, as the output without `-o` is.
        let is_loaded = old.is_some() || name.ends_with("config.toml");
        if target.client == Client::Codex
            && is_loaded
            && !servers.contains(&sanitise(target.server))
        {
            return fail(
                format!(
                    "{} has no server {}, and Codex does not start if one lacks a `command` or `url`",
                    quote(&name),
                    quote(target.server)
                ),
                "First add its table under `mcp_servers`. If another file of Codex has the server, an empty table will do.",
            );
        }
        Ok(merge(source, target)?.text.clone())
    })
}

/// The merged text is read back, and must decide as the policy does.
pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    if target.must_name_denials() && target.catalog.is_none() {
        return Err(needs_catalog());
    }
    let before = file::read(target.client, source, target.server)?;
    let merged = file::merge(source, target)?;
    let after = file::read(target.client, &merged, target.server)?;
    let mut mismatches = file_mismatches(&merged, &after, target)?;
    // Whoever has turned prompts off wants a tool that would ask to be denied.
    mismatches.retain(|mismatch, _| mismatch.answer != Some(Answer::Always(Access::Deny)));
    if let Some((mismatch, tools)) = mismatches.pop_first() {
        let rule = mismatch.rule.unwrap_or(after.home).of(&merged.text);
        let message = format!(
            "{} would defeat the exported rules: {}",
            quote(rule),
            describe(mismatch, &tools)
        );
        let help = "Narrow or remove that rule; in OpenCode, a top-level one can move above this server's. Nothing was written.";
        let error = Diagnostic::error(message, help);
        let answerers = before.answerers.iter().map(|old| old.span);
        let mut spans = before.rules.iter().map(|old| old.span).chain(answerers);
        return Err(match spans.rfind(|span| span.of(&source.text) == rule) {
            Some(span) => error.label(source, span, "this rule").into(),
            None => error.in_file(&source.name).into(),
        });
    }
    if target.client == Client::Opencode {
        check_built_ins(&before, &after, target)?;
        check_neighbours(source, &merged, &before, target)?;
    }
    Ok(merged)
}

/// For a server `external`, OpenCode's `external_*` also matches its own `external_directory`.
fn check_built_ins(before: &Permissions, after: &Permissions, target: &Target) -> Result<()> {
    let (before, after) = (before.decider(), after.decider());
    for built_in in opencode::BUILT_IN {
        let Some(name) = built_in.strip_prefix(&opencode::prefix(target.server)) else {
            continue;
        };
        // Without a rule, OpenCode denies these or asks.
        let old = before.decide(name, None);
        if after.decide(name, None).access > old.rule.and(old.access).or(Some(Access::Deny)) {
            return fail(
                format!(
                    "this server's rules would also open OpenCode's own permission `{built_in}`"
                ),
                format!(
                    "Rename the server, or first add a rule for `{built_in}` as the last one. Nothing was written."
                ),
            );
        }
    }
    Ok(())
}

/// OpenCode's `git_*` also matches the tools of a server `git_hub`, whose decisions must stay.
fn check_neighbours(
    old: &Arc<Source>,
    new: &Arc<Source>,
    before: &Permissions,
    target: &Target,
) -> Result<()> {
    let own = opencode::prefix(target.server);
    for other in &before.servers {
        if other == target.server || !opencode::prefix(other).starts_with(&own) {
            continue;
        }
        let (old, new) = (opencode::read(old, other)?, opencode::read(new, other)?);
        if decide_differently(&old, &new)? {
            let (ours, theirs) = (
                quote(&format!("{own}*")),
                quote(&format!("{}*", opencode::prefix(other))),
            );
            return fail(
                format!(
                    "{ours} would also decide the tools of the server {}",
                    quote(other)
                ),
                format!(
                    "Rename one of the two servers, or first add a rule for {theirs}. Nothing was written."
                ),
            );
        }
    }
    Ok(())
}

fn decide_differently(old: &Permissions, new: &Permissions) -> Result<bool> {
    let (was, is) = (old.decider(), new.decider());
    let differs = |name: &&str| was.decide(name, None).access != is.decide(name, None).access;
    if old.named().union(&new.named()).any(differs) {
        return Ok(true);
    }
    let (solver, after) = (&mut Solver::thorough(), new.unnamed());
    for before in old.unnamed() {
        for after in &after {
            if before.ruling.access != after.ruling.access
                && has_name(&before.names.and(after.names.clone()), solver)?
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// What is lost in translation.
pub fn notes(target: &Target) -> Vec<String> {
    let client = target.client.title();
    let quoted = |names: Vec<&str>| names.into_iter().map(quote).collect::<Vec<_>>().join(", ");
    let mut notes = vec![format!(
        "The rules for {client} go by a tool's name, and hold no conditions or limits."
    )];
    let asking = target.tools_with(Access::Ask);
    if !asking.is_empty() {
        notes.push(format!("So these tools ask: {}.", quoted(asking)));
    }
    if !target.narrowed.is_empty() {
        let names = quoted(target.narrowed.iter().map(String::as_str).collect());
        notes.push(format!(
            "These share their name in {client} with a stricter tool, and get its answer: {names}."
        ));
    }
    notes.push(if target.must_name_denials() {
        "A tool that the server adds later asks, though the policy denies it: export again with a new catalog.".to_owned()
    } else {
        format!("A tool that the server adds later {}.", target.others.verb())
    });
    notes.push(
        match target.client {
            Client::ClaudeCode => {
                "Claude Code reads a project's settings only if it is started in that very folder."
            }
            Client::Codex => {
                "Codex also needs the server's `command` or `url`, in this file or in the user's."
            }
            Client::Opencode => {
                "A plugin of OpenCode, or an agent in a file of its own, can overrule these rules."
            }
        }
        .to_owned(),
    );
    notes.push(
        match target.client {
            _ if target.is_hooked => {
                "The hook enforces the conditions and limits, so no tool asks in their place."
            }
            Client::Opencode => "`policy record --enforce` enforces the whole policy.",
            Client::ClaudeCode | Client::Codex => "`policy hook` enforces the whole policy.",
        }
        .to_owned(),
    );
    notes
}
