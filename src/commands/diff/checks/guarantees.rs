//! The guarantees of the merge base that a change removes, weakens or breaks.

use std::path::Path;
use std::sync::Arc;

use super::loosened::{Kind, Loosened};
use super::proofs::Trial;
use super::sides::Sides;
use crate::commands::diff::pair::{Old, Pair, policy_or_none};
use crate::guarantee::Written;
use crate::model::Catalog;
use crate::text::diagnostic::{Error, Result};
use crate::text::words::quote;
use crate::workspace::{CONFIG, Guarantees, Setting};
use crate::{files, work};

pub fn loosened(sides: &mut Sides) -> Result<Vec<Loosened>> {
    let mut all = Vec::new();
    for pair in sides.pairs {
        for origin in pair.origins() {
            for mut one in of_policy(sides, pair, origin)? {
                one.policies.push(files::name_of(&pair.path));
                all.push(one);
            }
        }
    }
    Ok(all)
}

fn of_policy(sides: &mut Sides, pair: &Pair, origin: &Path) -> Result<Vec<Loosened>> {
    let mut before = sides.then.guarantees_of(origin);
    before.errors.extend(config_error(sides, origin));
    if before.written.is_empty() && before.errors.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    if !pair.is_added() {
        let after = sides
            .versions
            .workspace_with(&pair.path)
            .guarantees_of(&pair.path);
        found.extend(weakened(&before, &after, pair));
    }

    let new_setting = sides.new_setting(&pair.path)?;
    let mut old_setting = sides.then.setting_without_catalog(origin)?;
    let mut is_same_catalog = new_setting.catalog.is_none();
    match old_catalog(sides, origin, &pair.path, &new_setting) {
        Ok(OldCatalog::Absent) => {}
        Ok(OldCatalog::Same) => {
            old_setting.catalog.clone_from(&new_setting.catalog);
            is_same_catalog = true;
        }
        Ok(OldCatalog::Other(catalog)) => {
            old_setting.catalog = Some(catalog);
            is_same_catalog = false;
        }
        Err(error) => before.errors.push(error),
    }

    // Of several policies that it may have been, a pair holds only one.
    let reread;
    let mut old = &pair.old;
    if pair.sources.len() > 1 {
        reread = sides.versions.old_version(origin)?;
        old = &reread;
    }
    let trial = Trial {
        file: &files::name_of(&pair.path),
        old: policy_or_none(old.loaded()),
        new: pair.new.as_ref(),
        before: old_setting.classifier(),
        after: new_setting.classifier(),
    };
    let may_break = !(is_same_catalog && trial.has_same_rules());

    for error in &before.errors {
        let mut unreadable = Loosened::unreadable_before(origin, error);
        unreadable.fails_gate = may_break;
        if may_break || sides.changed.contains(Path::new(&unreadable.file)) {
            found.push(unreadable);
        }
    }
    // An unreadable old policy makes the verdict `unknown`, and nothing is known to have held of it.
    if may_break && !matches!(old, Old::Unreadable(_)) {
        let lost = work::each(&before.written, |written| trial.lost(written));
        found.extend(lost.into_iter().flatten());
    }
    Ok(found)
}

/// A commit's workspace passes over a malformed configuration, and so over the guarantees that it names.
fn config_error(sides: &Sides, policy: &Path) -> Option<Error> {
    let mut paths = match sides.config {
        Some(given) => vec![given.to_owned()],
        None => Vec::from_iter(policy.ancestors().skip(1).map(|folder| folder.join(CONFIG))),
    };
    paths.retain(|path| sides.changed.contains(path) && sides.was_file(path));
    paths.retain(|path| match sides.then.tree.read_text(path) {
        Ok(source) => source.text.contains("guarantee"),
        Err(_) => true,
    });
    let mut results = paths.iter().map(|path| sides.then.read_config(path));
    results.find_map(Result::err)
}

enum OldCatalog {
    Absent,
    Same,
    Other(Arc<Catalog>),
}

fn old_catalog(
    sides: &mut Sides,
    origin: &Path,
    policy: &Path,
    new_setting: &Setting,
) -> Result<OldCatalog> {
    let (old, new) = match sides.catalog {
        Some(named) => (Some(named.to_owned()), Some(named.to_owned())),
        None => (
            sides.then.catalog_path(origin)?,
            sides.versions.workspace_with(policy).catalog_path(policy)?,
        ),
    };
    let is_in_git =
        |path: &Path| sides.then.tree.is_reachable(path) || sides.changed.contains(path);
    Ok(match (old, new) {
        // One that is generated, or kept elsewhere, is no part of the change.
        (old, Some(new))
            if new_setting.catalog.is_some()
                && !is_in_git(&new)
                && old.as_ref().is_none_or(|old| *old == new) =>
        {
            OldCatalog::Same
        }
        (Some(old), _) if !sides.then.tree.exists(&old) => OldCatalog::Absent,
        (Some(old), Some(new)) if sides.is_same_text(&old, &new) => OldCatalog::Same,
        (Some(old), _) => OldCatalog::Other(sides.then.catalog(&old)?),
        (None, _) => OldCatalog::Absent,
    })
}

/// Those that no guarantee of the new policy implies, whatever its name and file.
fn weakened(before: &Guarantees, after: &Guarantees, pair: &Pair) -> Vec<Loosened> {
    let mut found = Vec::new();
    for old in &before.written {
        let promise = old.guarantee.described();
        let now = || after.written.iter();
        let is_namesake = |new: &&Arc<Written>| new.guarantee.name == old.guarantee.name;
        let mut namesakes = now().filter(is_namesake);
        if namesakes.any(|new| new.guarantee.described() == promise)
            || now().any(|new| new.guarantee.implies(&old.guarantee))
        {
            continue;
        }
        let name = quote(&old.guarantee.name);
        let mut one = match now().find(is_namesake) {
            Some(new) => {
                let summary = format!("The guarantee {name} is edited, and may promise less.");
                let mut one = Loosened::at(Kind::GuaranteeEdited, &new.source, new.name, summary);
                one.after = Some(new.guarantee.described());
                one
            }
            None => {
                let policy = quote(&files::name_of(&pair.path));
                let summary = format!("The guarantee {name} is no longer checked of {policy}.");
                Loosened::at(Kind::GuaranteeRemoved, &old.source, old.name, summary)
            }
        };
        one.before = Some(promise);
        found.push(one);
    }
    // They may be why a guarantee is missing.
    if !found.is_empty() {
        let errors = after.errors.iter();
        found.extend(errors.map(|error| Loosened::unreadable_now(&pair.path, error)));
    }
    found
}
