//! Writing a policy as a client's rules.

use std::path::Path;
use std::sync::Arc;

use super::check::{describe, file_mismatches};
use super::names::has_name;
use super::permissions::{Access, Permissions};
use super::target::{Target, needs_catalog};
use super::{file, opencode};
use crate::analysis::Solver;
use crate::files::{self, DOCUMENT_LIMIT, Replacement, Text};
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
    let fresh = rules(target)?;
    files::create_folder_of(path)?;
    // Holding the lock from before the read keeps another server's export from being lost.
    let mut replacement = Replacement::begin(path)?;
    let mut bytes = fresh.into_bytes();
    if path.is_file() {
        let name = files::name_of(path);
        let old = files::read_all(replacement.read_old()?, path, &name, DOCUMENT_LIMIT)?;
        let Text { source, encoding } = files::decode(&name, &old)?;
        if !source.text.trim().is_empty() {
            bytes = [
                encoding.mark(),
                encoding.encode(&merge(&source, target)?.text),
            ]
            .concat();
        }
        if bytes == old {
            return Ok(false);
        }
    }
    replacement.write(&bytes)?;
    replacement.commit()?;
    Ok(true)
}

/// The merged text is read back, and must decide as the policy does.
pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    if target.must_name_denials() && target.catalog.is_none() {
        return Err(needs_catalog());
    }
    let before = file::read(target.client, source, target.server)?;
    let merged = file::merge(source, target)?;
    let after = file::read(target.client, &merged, target.server)?;
    if let Some((mismatch, tools)) = file_mismatches(&merged, &after, target)?.pop_first() {
        let rule = mismatch.rule.unwrap_or(after.home).of(&merged.text);
        let message = format!(
            "{} would defeat the exported rules: {}",
            quote(rule),
            describe(mismatch, &tools, target)
        );
        let help = "Narrow or remove that rule; in OpenCode, a top-level one can move above this server's. Nothing was written.";
        let error = Diagnostic::error(message, help);
        let mut spans = before.rules.iter().map(|old| old.span);
        return Err(match spans.rfind(|span| span.of(&source.text) == rule) {
            Some(span) => error.label(source, span, "this rule").into(),
            None => error.in_file(&source.name).into(),
        });
    }
    if target.client == Client::Opencode {
        check_neighbours(source, &merged, &before, target)?;
    }
    Ok(merged)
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
    let differs = |name: &&str| old.decide(name, None).access != new.decide(name, None).access;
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
        "{client} decides by a tool's name, and cannot enforce conditions or limits."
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
    notes.push("`policy record --enforce` enforces the whole policy.".to_owned());
    notes
}
