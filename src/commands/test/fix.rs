//! `policy test --fix`: writing the rules that keep each policy's guarantees.

use std::path::Path;

use crate::engine::Engine;
use crate::files::{self, DOCUMENT_LIMIT, Text};
use crate::guarantee::{self, Written};
use crate::load::{self, Loaded};
use crate::model::{Decision, Policy};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{count, grouped, quote};
use crate::text::{Source, patch};
use crate::trace::{TraceReader, read_ahead};
use crate::workspace::Selection;

/// The most recorded calls that are named for one trace.
const MOST_LINES: usize = 10;

#[derive(Default)]
pub struct Fixed {
    pub notes: Vec<String>,
    /// Empty unless the rules are only previewed.
    pub patch: String,
}

/// Writes no policy unless all can be written. Afterwards `selection` holds the new ones, unless this is a preview.
pub fn policies(selection: &mut Selection, is_preview: bool) -> Result<Fixed> {
    if selection.guarantee_files.is_empty() {
        return fail(
            "there are no guarantees, so there are no rules to write",
            "Say what must never happen in a `guarantees.toml` beside the policy.",
        );
    }
    let mut guarantees: Vec<Vec<&Written>> = vec![Vec::new(); selection.policies.len()];
    for file in &selection.guarantee_files {
        for index in &file.policies {
            guarantees[*index].extend(file.guarantees.iter().map(|one| &**one));
        }
    }
    let mut fixed = Fixed::default();
    let mut changed: Vec<(usize, Loaded)> = Vec::new();
    for (index, selected) in selection.policies.iter().enumerate() {
        let (old, source) = (&selected.loaded.policy, &selected.loaded.document.source);
        let repaired = guarantee::repair(selected.subject(), &guarantees[index])?;
        let text = selected.loaded.rewritten(&repaired.policy);
        if text == source.text {
            continue;
        }
        if text.len() > DOCUMENT_LIMIT || files::is_stdin(&selected.path) {
            let message = format!("{} cannot hold the new rules", quote(&source.name));
            return fail(
                message,
                "Name a file for the policy, and split it if it is very large.",
            );
        }
        let new = load::policy(&Source::new(&source.name, text))?;
        let verb = if is_preview {
            "Would change"
        } else {
            "Changed"
        };
        fixed.notes.push(format!("{verb} {}:", quote(&source.name)));
        fixed.notes.extend(
            repaired
                .notes(selected.subject(), &guarantees[index])
                .iter()
                .map(|note| format!("  {note}")),
        );
        for trace in selection
            .traces
            .iter()
            .filter(|one| one.policy == index && !files::is_stdin(&one.path))
        {
            fixed
                .notes
                .extend(newly_denied(&trace.path, old, &new.policy)?);
        }
        if is_preview {
            fixed.patch += &patch(source, &new.document.source);
        }
        changed.push((index, new));
    }
    if changed.is_empty() {
        fixed.notes.push("There is no rule to write.".to_owned());
    }
    for (index, new) in changed.into_iter().filter(|_| !is_preview) {
        let selected = &mut selection.policies[index];
        let Text { source, encoding } = files::read_text(&selected.path)?;
        if source.text != selected.loaded.document.source.text {
            return fail(
                format!("{} was edited meanwhile", quote(&source.name)),
                "Run this again.",
            );
        }
        files::write_text(&selected.path, &new.document.source.text, encoding)?;
        selected.loaded = new;
    }
    Ok(fixed)
}

/// Notes on the calls of a trace that `old` allows and `new` denies.
fn newly_denied(trace: &Path, old: &Policy, new: &Policy) -> Result<Vec<String>> {
    let name = files::name_of(trace);
    let (mut before, mut after) = (Engine::new(old), Engine::new(new));
    let (mut notes, mut calls) = (Vec::new(), 0);
    read_ahead(&mut TraceReader::new(&name, files::open(trace)?), |batch| {
        for line in batch.lines() {
            let (call, mut message) = (line.call(), None);
            let (mut was_denied, mut is_denied) = (0, 0);
            before.play(&call, line.repeat(), line.outcome(), |decision, repeats| {
                was_denied += decision.denial().map_or(0, |_| repeats);
            });
            after.play(&call, line.repeat(), line.outcome(), |decision, repeats| {
                if let Decision::Deny(denial) = decision {
                    is_denied += repeats;
                    message = Some(denial);
                }
            });
            calls += is_denied.saturating_sub(was_denied);
            if let Some(denial) =
                message.filter(|_| is_denied > was_denied && notes.len() < MOST_LINES)
            {
                let number = grouped(line.number());
                notes.push(format!(
                    "    line {number}, {}: {}",
                    quote(call.tool),
                    new.message(denial)
                ));
            }
        }
    })?;
    if calls > 0 {
        notes.insert(
            0,
            format!(
                "  The new rules deny {} of {}:",
                count(calls, "recorded call"),
                quote(&name)
            ),
        );
    }
    Ok(notes)
}
