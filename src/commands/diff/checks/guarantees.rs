//! The guarantees of the merge base that a change removes, weakens or breaks, and the catalogs that they rested on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::catalogs::{OldCatalog, old_catalog};
use super::loosened::{Kind, Loosened};
use super::proofs::Trial;
use super::sides::Sides;
use crate::commands::diff::pair::{Old, Pair, policy_or_none};
use crate::guarantee::Written;
use crate::model::Catalog;
use crate::text::diagnostic::{Error, Result};
use crate::text::words::quote;
use crate::workspace::{CONFIG, Guarantees};
use crate::{files, work};

/// What a policy had at the merge base.
#[derive(Default)]
pub struct Base {
    /// None unless it differs from the present one.
    pub catalog: Option<Arc<Catalog>>,
    pub guarantees: Vec<Arc<Written>>,
}

/// With a base for each pair.
pub fn loosened(sides: &mut Sides) -> Result<(Vec<Loosened>, Vec<Base>)> {
    let mut users = HashMap::<String, usize>::default();
    for origin in BTreeSet::from_iter(sides.pairs.iter().flat_map(Pair::origins)) {
        let written = sides.then.guarantees_of(origin).written;
        for file in BTreeSet::from_iter(written.iter().map(|one| one.source.name.clone())) {
            *users.entry(file).or_default() += 1;
        }
    }
    let is_shared = |written: &Written| {
        users
            .get(&written.source.name)
            .is_some_and(|users| *users > 1)
    };
    let (mut all, mut bases) = (Vec::new(), Vec::new());
    for pair in sides.pairs {
        let mut base = Base::default();
        for origin in pair.origins() {
            for mut one in of_policy(sides, pair, origin, &is_shared, &mut base)? {
                one.policies.push(files::name_of(&pair.path));
                all.push(one);
            }
        }
        bases.push(base);
    }
    Ok((all, bases))
}

fn of_policy(
    sides: &mut Sides,
    pair: &Pair,
    origin: &Path,
    is_shared: &(impl Fn(&Written) -> bool + Sync),
    base: &mut Base,
) -> Result<Vec<Loosened>> {
    let mut before = sides.then.guarantees_of(origin);
    before.errors.extend(config_error(sides, origin));
    if pair.is_deleted() {
        // A server is retired with its files. One that is left behind is still checked.
        before
            .written
            .retain(|one| !is_shared(one) && sides.is_file_now(Path::new(&one.source.name)));
        if before.written.is_empty() {
            return Ok(Vec::new());
        }
    }
    base.guarantees.clone_from(&before.written);
    let mut found = Vec::new();
    if !pair.is_added() && !before.written.is_empty() {
        let after = sides
            .versions
            .workspace_with(&pair.path)
            .guarantees_of(&pair.path);
        found.extend(weakened(&before, &after, pair));
    }

    let new_setting = sides.new_setting(&pair.path)?;
    let mut old_setting = sides.then.setting_without_catalog(origin)?;
    let mut is_same_catalog = new_setting.catalog.is_none();
    match old_catalog(sides, origin, &pair.path, new_setting.catalog.is_some()) {
        Ok(OldCatalog::Absent) => {}
        Ok(OldCatalog::Same) => {
            old_setting.catalog.clone_from(&new_setting.catalog);
            is_same_catalog = true;
        }
        Ok(OldCatalog::Other(catalog)) => {
            if new_setting.catalog.is_none() && pair.old.loaded().is_some() && pair.new.is_some() {
                let policy = files::name_of(&pair.path);
                let summary = format!(
                    "{} no longer has a catalog, so a change to its server's tools goes unseen.",
                    quote(&policy)
                );
                found.push(Loosened::new(Kind::Catalog, &policy, summary));
            }
            base.catalog = Some(Arc::clone(&catalog));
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
        let unreadable = Loosened::unreadable_before(origin, error);
        if may_break || sides.changed.contains(Path::new(&unreadable.file)) {
            found.push(unreadable);
        }
    }
    // An unreadable old policy makes the verdict `unknown`, and nothing is known to have held of it.
    if may_break && !matches!(old, Old::Unreadable(_)) {
        let lost = work::each(&before.written, |written| {
            trial.lost(written, is_shared(written))
        });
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
