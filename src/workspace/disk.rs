//! The files on the disk, as git would have them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use ignore::WalkBuilder;

use super::git;
use super::names::LOGS;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::{files, paths};

#[derive(Default)]
pub struct Disk {
    /// The absolute folder that relative paths start from, unless that is the working folder.
    pub start: Option<PathBuf>,
    /// Absolute paths that are not to be found, nor anything below them. They can still be read by name.
    pub hidden: HashSet<PathBuf>,
    /// What git tracks though it ignores it, by repository, so that git runs once for each.
    pub ignored: Mutex<HashMap<PathBuf, BTreeSet<PathBuf>>>,
}

impl Disk {
    /// The path to hand to the system.
    pub fn locate(&self, path: &Path) -> PathBuf {
        match &self.start {
            Some(start) if !files::is_stdin(path) => paths::absolute(&start.join(path)),
            _ => path.to_owned(),
        }
    }

    pub fn hides(&self, path: &Path) -> bool {
        !self.hidden.is_empty()
            && paths::absolute(&self.locate(path))
                .ancestors()
                .any(|place| self.hidden.contains(place))
    }

    /// Everything below `folder`, named from there and sorted, but for what git ignores and does not track. `skip` gets
    /// absolute paths, and names the folders not to enter.
    pub fn entries(
        &self,
        folder: &Path,
        skip: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Result<Vec<PathBuf>> {
        let root = self.locate(folder);
        let mut walk = WalkBuilder::new(&root);
        walk.hidden(false).ignore(false).follow_links(true);
        // Git ignores all of the hook's logs, and whoever names them wants them.
        if paths::absolute(&root)
            .ancestors()
            .any(|folder| folder.ends_with(LOGS))
        {
            walk.standard_filters(false);
        }
        if let Some(start) = &self.start {
            walk.current_dir(start);
        }
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name() != ".git" && !(is_folder && skip(&paths::absolute(entry.path())))
        });
        let from_root = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();

        let mut found = self.tracked_though_ignored(&root).unwrap_or_default();
        found.retain(|name| root.join(name).symlink_metadata().is_ok());
        for entry in walk.build() {
            let error = match entry {
                Ok(entry) if entry.depth() == 0 => continue,
                Ok(entry) => {
                    found.push(from_root(entry.path()));
                    continue;
                }
                Err(error) => error,
            };
            let (path, cause) = place_and_cause(&root, &error);
            // A loop of links hides nothing. A folder that cannot be read might.
            if matches!(cause, ignore::Error::Loop { .. }) {
                continue;
            }
            if path.is_symlink() && !path.exists() {
                found.push(from_root(path));
                continue;
            }
            let name = files::name_of(
                &folder
                    .join(from_root(path))
                    .components()
                    .collect::<PathBuf>(),
            );
            if let ignore::Error::Io(error) = cause {
                return Err(files::io_error_as("search", path, &name, error));
            }
            let message = format!("cannot search {}: {cause}", quote(&name));
            return Err(Diagnostic::error(message, "Name the files outright.").into());
        }
        found.retain(|name| !self.hides(&folder.join(name)));
        found.sort();
        found.dedup();
        Ok(found)
    }

    /// Those below `folder`, named from there. None outside a repository.
    fn tracked_though_ignored(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let real = paths::absolute(folder).canonicalize().ok()?;
        let top = paths::repository_of(&real)?;
        let mut known = self.ignored.lock().unwrap_or_else(PoisonError::into_inner);
        let all = known
            .entry(top.to_owned())
            .or_insert_with(|| git::tracked_though_ignored(top));
        let below = all
            .range(real.clone()..)
            .map_while(|path| path.strip_prefix(&real).ok());
        Some(below.map(Path::to_owned).collect())
    }
}

/// An error of the walk without its wrappers. Its place is `path` unless it names one.
fn place_and_cause<'a>(path: &'a Path, error: &'a ignore::Error) -> (&'a Path, &'a ignore::Error) {
    match error {
        ignore::Error::WithDepth { err, .. } => place_and_cause(path, err),
        ignore::Error::WithPath { path, err } => place_and_cause(path, err),
        cause => (path, cause),
    }
}
