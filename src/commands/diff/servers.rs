//! A server that a change points at another policy. Neither file need change for it to allow more.
//!
//! A server is known by its marks: its name, exports, traces and catalog in a `[[server]]`, and its place in a client's file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::pair::Pair;
use super::versions::Versions;
use crate::clients::launches;
use crate::files;
use crate::text::diagnostic::Result;
use crate::text::words::quote;
use crate::workspace::{Binding, Mark, Tree, has_extension};

/// The policies that have one mark.
#[derive(Default)]
struct Marked {
    before: BTreeSet<PathBuf>,
    after: BTreeSet<PathBuf>,
}

/// Each policy that takes another's place, paired with that one. `pairs` say which policies only moved.
pub fn repointed(
    versions: &mut Versions,
    pairs: &[Pair],
    config: Option<&Path>,
) -> Result<Vec<Pair>> {
    let mut by_mark = BTreeMap::<Mark, Marked>::new();
    let (before, after) = versions.changed_bindings(config)?;
    for Binding { mark, policy } in before {
        by_mark.entry(mark).or_default().before.insert(policy);
    }
    for Binding { mark, policy } in after {
        by_mark.entry(mark).or_default().after.insert(policy);
    }
    for ClientFile {
        path,
        before,
        after,
    } in client_files(versions)
    {
        for (keys, old) in before {
            let Some(Some(new)) = after.get(&keys) else {
                continue;
            };
            let marked = Marked {
                before: old.into_iter().filter_map(Result::ok).collect(),
                after: new.iter().cloned().collect(),
            };
            by_mark.insert(Mark::Launch(path.clone(), keys), marked);
        }
    }
    let moves = BTreeSet::from_iter(
        pairs
            .iter()
            .flat_map(|pair| pair.sources.iter().map(|from| (from, &pair.path))),
    );
    let mut replacements = BTreeSet::new();
    for Marked { before, after } in by_mark.values() {
        let (mut gone, mut come) = (before - after, after - before);
        for (from, to) in moves
            .iter()
            .filter(|(from, to)| before.contains(*from) && after.contains(*to))
        {
            gone.remove(*from);
            come.remove(*to);
        }
        replacements.extend(
            gone.iter()
                .flat_map(|old| come.iter().map(move |new| (new.clone(), old.clone()))),
        );
    }
    let mut found = Vec::new();
    for (new, old) in replacements {
        let name = quote(&files::name_of(&old));
        found.push(Pair {
            old: versions.old_version(&old)?,
            history: Some(format!("takes the place of {name} for a server")),
            sources: vec![old],
            ..versions.pair(&new)?
        });
    }
    Ok(found)
}

/// By the keys of each server, the policy that it enforces: its path, or else its text if it is not in the repository.
pub type Enforced = BTreeMap<Vec<String>, Option<Result<PathBuf, String>>>;

pub struct ClientFile {
    pub path: PathBuf,
    pub before: Enforced,
    pub after: Enforced,
}

/// The changed files that start a server behind `record --enforce`, or did.
pub fn client_files(versions: &Versions) -> Vec<ClientFile> {
    let old = versions.old_tree();
    let mut found = Vec::new();
    for path in versions
        .changed
        .iter()
        .filter(|path| has_extension(path, &["json", "jsonc", "toml"]))
    {
        let path = old.relative(path);
        let trees = [&old, versions.tree_with(&path)];
        let sources = trees.map(|tree| tree.read_if_there(&path));
        if sources
            .iter()
            .flatten()
            .any(|source| source.text.contains("--enforce"))
        {
            let [before, after] = [0, 1].map(|side| {
                let all = sources[side].iter().flat_map(|source| launches(source));
                all.map(|(keys, text)| (keys, text.map(|text| locate(trees[side], &path, text))))
                    .collect()
            });
            found.push(ClientFile {
                path,
                before,
                after,
            });
        }
    }
    found
}

/// A client starts a server in the project, which is the folder of its file or one above that.
fn locate(tree: &Tree, client: &Path, text: String) -> Result<PathBuf, String> {
    let below_variable = text.strip_prefix('$').and_then(|rest| rest.split_once('/'));
    let relative = below_variable.map_or(text.as_str(), |(_, rest)| rest);
    let mut places = client
        .ancestors()
        .skip(1)
        .map(|folder| tree.plain(&folder.join(relative)));
    places
        .find(|path| path.is_relative() && !path.starts_with("..") && tree.is_file(path))
        .ok_or(text)
}
