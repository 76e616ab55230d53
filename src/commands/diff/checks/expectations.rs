//! The denials that traces no longer expect, and the locked lines that they lose.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::calls::{Calls, Expected, Locked, Shown, Version};
use super::loosened::{Kind, Loosened};
use super::sides::Sides;
use crate::files;
use crate::model::Expectation;
use crate::text::diagnostic::Result;
use crate::text::words::quote;
use crate::workspace::{TRACES, Tree, Workspace};

pub fn loosened(sides: &mut Sides) -> Result<Vec<Loosened>> {
    // Which traces there are, and what they expect, does not turn on a policy's content.
    let is_edited_policy = |path: &PathBuf| {
        let pair = sides.by_path.get(path.as_path());
        pair.is_some_and(|pair| {
            pair.sources.is_empty() && pair.old.loaded().is_some() && pair.new.is_some()
        })
    };
    if sides.changed.iter().all(is_edited_policy) {
        return Ok(Vec::new());
    }
    let usual_before = usual(&mut sides.then);
    let usual_now = usual(sides.versions.now);
    // A trace that did not change is lost too, if `policy test` no longer takes it.
    let mut dropped = &usual_before - &usual_now;
    dropped.retain(|path| sides.versions.now.tree.is_reachable(path));

    let mut found = Vec::new();
    let mut calls = Calls::default();
    let mut policies_with_usual = BTreeSet::new();
    for path in &sides.changed | &dropped {
        let is_usual = usual_before.contains(&path);
        if !sides.was_file(&path) || !(is_usual || is_trace(&mut sides.then, &path)) {
            continue;
        }
        let policy = old_policy(sides, &path);
        let is_retired = policy
            .as_ref()
            .is_some_and(|policy| sides.is_retired(policy));
        if is_retired || !sides.is_about(&path, policy.as_deref()) {
            continue;
        }
        let tree = &sides.then.tree;
        let input = tree.open(&path);
        let read =
            input.and_then(|input| calls.read(Version::Before, &path, policy.as_deref(), input));
        if let Err(error) = read
            && (is_usual || looks_like_trace(tree, &path))
        {
            found.push(Loosened::unreadable_before(&path, &error));
        }
        if is_usual {
            policies_with_usual.insert(policy);
        }
    }
    if calls.before.is_empty() {
        return Ok(found);
    }

    for path in &sides.changed - &dropped {
        if !sides.is_file_now(&path) {
            continue;
        }
        let (is_new, was_usual) = (!sides.was_file(&path), usual_before.contains(&path));
        let workspace = sides.versions.workspace_with(&path);
        let is_usual = was_usual
            || usual_now.contains(&path)
            || (workspace.tree.is_commit() && path.iter().any(|part| part == TRACES));
        if !is_usual && !is_trace(workspace, &path) {
            continue;
        }
        let policy = policy_of(workspace, &path);
        // Lines that move to where `policy test` does not look are not kept.
        if is_new && !is_usual && policies_with_usual.contains(&policy) {
            continue;
        }
        let input = workspace.tree.open(&path);
        let read =
            input.and_then(|input| calls.read(Version::After, &path, policy.as_deref(), input));
        if let Err(error) = read
            && (is_usual || looks_like_trace(&workspace.tree, &path))
            && sides.is_about(&path, policy.as_deref())
        {
            found.push(Loosened::unreadable_now(&path, &error));
        }
    }

    for (key, before) in calls.before {
        let after = calls.after.remove(&key).unwrap_or_default();
        found.extend(of_call(before, after));
    }
    Ok(found)
}

/// The traces that `policy test` takes unasked. If they cannot be listed, changed files are still known by their names.
fn usual(workspace: &mut Workspace) -> BTreeSet<PathBuf> {
    let traces = workspace.usual_traces(None, true).unwrap_or_default();
    traces
        .iter()
        .map(|path| workspace.tree.plain(path))
        .collect()
}

fn is_trace(workspace: &mut Workspace, path: &Path) -> bool {
    let absolute = workspace.absolute(path);
    workspace.is_trace(&absolute).unwrap_or(true)
}

/// Tells a damaged trace from the other JSON that a repository holds.
fn looks_like_trace(tree: &Tree, path: &Path) -> bool {
    const HEAD: u64 = 1 << 20;
    let mut head = Vec::new();
    let Ok(input) = tree.open(path) else {
        return true;
    };
    if input.take(HEAD).read_to_end(&mut head).is_err() {
        return true;
    }
    let text = match files::decode("", &head) {
        Ok(text) => text.source.text.clone(),
        Err(_) => String::from_utf8_lossy(&head).into_owned(),
    };
    text.contains("\"tool\"") && text.contains("\"expect\"")
}

fn policy_of(workspace: &mut Workspace, trace: &Path) -> Option<PathBuf> {
    let policy = workspace.policy_of(trace).ok()?;
    Some(workspace.tree.plain(&policy))
}

/// The policy of an old trace, under its present name.
fn old_policy(sides: &mut Sides, trace: &Path) -> Option<PathBuf> {
    if sides.is_file_now(trace) {
        return policy_of(sides.versions.workspace_with(trace), trace);
    }
    let old = policy_of(&mut sides.then, trace)?;
    Some(sides.successor(old))
}

fn of_call(before: Expected, mut after: Expected) -> Vec<Loosened> {
    let is_less_denied =
        after.denied < before.denied || after.denied + after.asked < before.denied + before.asked;
    // A denial that is expected further down must not hide the one that went.
    let is_denied_later =
        before.soonest_denial.is_some() && after.soonest_denial > before.soonest_denial;
    let outcome = if (is_less_denied || is_denied_later) && after.allowed > before.allowed {
        Some("is now expected to be allowed")
    } else if is_less_denied && after.asked > before.asked {
        Some("is now expected to ask")
    } else if is_less_denied && after.unchecked > before.unchecked {
        Some("now has no expectation")
    } else {
        None
    };
    let more_allowed = after.allowed.saturating_sub(before.allowed);
    let mut found = Vec::new();
    let mut is_told = false;
    for old in before.locked {
        if take_match(&old, &mut after.locked) {
            continue;
        }
        let tool = quote(&old.shown.tool);
        let summary = match outcome {
            Some(outcome) if old.expect == Some(Expectation::Deny) => {
                is_told = true;
                format!("A call to {tool} that a locked line expected to be denied {outcome}.")
            }
            _ => format!("A locked line for {tool} is removed, edited or unlocked."),
        };
        found.push(entry(Kind::LockedLine, old.shown, summary, more_allowed));
    }
    if let (Some(outcome), Some(shown), false) = (outcome, before.denial, is_told) {
        let tool = quote(&shown.tool);
        let stopped = if before.denied > 0 {
            "be denied"
        } else {
            "ask"
        };
        let summary = format!("A call to {tool} that was expected to {stopped} {outcome}.");
        found.push(entry(Kind::Expectation, *shown, summary, more_allowed));
    }
    found
}

/// Whether `new` has locked calls left for all those of `old`, which it uses up.
fn take_match(old: &Locked, new: &mut [Locked]) -> bool {
    let mut wanted = old.calls;
    // Lines that ask the same go first, so that a stricter one is left for the line that needs it.
    for is_exact in [true, false] {
        for line in new.iter_mut() {
            if wanted == 0 {
                return true;
            }
            if line.calls > 0 && line.asks_all_of(old) && old.asks_all_of(line) == is_exact {
                let taken = wanted.min(line.calls);
                line.calls -= taken;
                wanted -= taken;
            }
        }
    }
    wanted == 0
}

fn entry(kind: Kind, shown: Shown, summary: String, more_allowed: u64) -> Loosened {
    Loosened {
        detail: format!("{more_allowed} {}", shown.rest),
        line: Some(shown.line),
        before: Some(shown.text),
        ..Loosened::new(kind, &shown.file, summary)
    }
}
