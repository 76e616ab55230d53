//! `policy diff --base`: each policy of the working tree, with what it was at the merge base.
//!
//! Relative paths start at the top of the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::pair::Pair;
use super::versions::Versions;
use super::{renames, servers};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::{files, paths, work};

/// A path as git names it, from whichever folder the command was run.
pub fn from_top(path: &Path, top: &Path) -> PathBuf {
    if files::is_stdin(path) {
        return path.to_owned();
    }
    paths::from_folder(&paths::absolute(path), top)
}

pub fn check_inside(places: &[PathBuf]) -> Result<()> {
    for place in places {
        if place.starts_with("..") || place.is_absolute() || files::is_stdin(place) {
            let name = quote(&files::name_of(place));
            return fail(
                format!("{name} is outside the repository"),
                "Compare two files instead.",
            );
        }
    }
    Ok(())
}

/// The policies at the `named` places, or else all.
pub fn pairs(
    versions: &mut Versions,
    named: &[PathBuf],
    config: Option<&Path>,
) -> Result<Vec<Pair>> {
    let changed = versions.changed_policies()?;

    let everywhere = [PathBuf::from(".")];
    let mut wanted = BTreeSet::new();
    for place in if named.is_empty() { &everywhere } else { named } {
        wanted.extend(policies_at(versions, place, &changed)?);
    }
    let policies: Vec<PathBuf> = wanted.iter().cloned().collect();
    versions.now.check_policy_globs(&policies)?;
    let pairs = work::each(&policies, |path| versions.pair(path));
    let mut pairs: Vec<Pair> = pairs.into_iter().collect::<Result<_>>()?;

    // A policy may have moved into the named places, or out of them.
    for path in changed.difference(&wanted) {
        match versions.pair(path) {
            Ok(pair) if pair.is_added() || pair.is_deleted() => pairs.push(pair),
            _ => {}
        }
    }
    let mut pairs = renames::join(without_link_targets(
        pairs,
        versions.now.tree.here(),
        &wanted,
    ));
    pairs.extend(servers::repointed(versions, &pairs, config)?);
    pairs.retain(|pair| {
        wanted.contains(&pair.path) || pair.sources.iter().any(|path| wanted.contains(path))
    });
    Ok(pairs)
}

/// The policies that are or were at `place`. It is an error if there are none.
fn policies_at(
    versions: &mut Versions,
    place: &Path,
    changed: &BTreeSet<PathBuf>,
) -> Result<BTreeSet<PathBuf>> {
    if versions.is_or_was_file(place) {
        return Ok(BTreeSet::from([place.to_owned()]));
    }
    let mut found = versions.configured_policies(place)?;
    let reach = versions.reach_of(place)?;
    for path in changed {
        let absolute = versions.now.absolute(path);
        if reach.iter().any(|part| absolute.starts_with(part)) {
            found.insert(path.clone());
        }
    }
    if found.is_empty() {
        let name = quote(&files::name_of(place));
        return fail(
            format!("there is no policy in {name}, now or at the merge base, so nothing to check"),
            "A policy is called `policy.json` or `NAME.policy.json`. Name any other file outright.",
        );
    }
    Ok(found)
}

/// An added file that an old policy's path now links to is compared under that path, and is no new policy.
fn without_link_targets(mut pairs: Vec<Pair>, top: &Path, wanted: &BTreeSet<PathBuf>) -> Vec<Pair> {
    if !pairs.iter().any(Pair::is_added) {
        return pairs;
    }
    let Ok(top) = top.canonicalize() else {
        return pairs;
    };
    let targets: BTreeSet<PathBuf> = pairs
        .iter()
        .filter(|pair| pair.old.loaded().is_some() && wanted.contains(&pair.path))
        .filter_map(|pair| top.join(&pair.path).canonicalize().ok())
        .collect();
    pairs.retain(|pair| !(pair.is_added() && targets.contains(&top.join(&pair.path))));
    pairs
}
