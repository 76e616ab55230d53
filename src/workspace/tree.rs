//! A tree of files: the disk, or a git commit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::commit::Commit;
use super::disk::Disk;
use super::git;
use crate::files::{self, DOCUMENT_LIMIT, Input};
use crate::load::{self, Loaded};
use crate::paths;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::words::quote;

/// Both kinds follow symbolic links. A message names a file by the path that it was asked for with.
pub struct Tree {
    /// The absolute folder that relative paths start from.
    here: PathBuf,
    store: Store,
}

enum Store {
    Disk(Disk),
    Commit(Arc<Commit>),
}

impl Tree {
    /// The disk, seen from the working folder.
    pub fn disk() -> Self {
        Self::on(Disk::default())
    }

    /// As `disk`. With `only_tracked`, a file that git does not track is read only if it is named.
    pub fn checkout(only_tracked: bool) -> Result<Self> {
        let mut disk = Disk::default();
        if only_tracked {
            disk.hidden.extend(git::untracked()?);
        }
        Ok(Self::on(disk))
    }

    /// The disk, seen from the absolute `folder`.
    pub fn disk_from(folder: &Path) -> Self {
        Self::on(Disk {
            start: Some(folder.to_owned()),
            ..Disk::default()
        })
    }

    fn on(disk: Disk) -> Self {
        Self {
            here: disk.start.clone().unwrap_or_else(paths::here),
            store: Store::Disk(disk),
        }
    }

    /// A commit, seen from the top of its repository.
    pub fn commit(commit: Arc<Commit>) -> Self {
        Self {
            here: commit.top().to_owned(),
            store: Store::Commit(commit),
        }
    }

    pub fn is_commit(&self) -> bool {
        matches!(self.store, Store::Commit(_))
    }

    pub fn here(&self) -> &Path {
        &self.here
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        paths::absolute(&self.here.join(path))
    }

    /// An absolute path as the user would type it here.
    pub fn relative(&self, path: &Path) -> PathBuf {
        paths::from_folder(path, &self.here)
    }

    /// The one spelling of a path from here.
    pub fn plain(&self, path: &Path) -> PathBuf {
        self.relative(&self.absolute(path))
    }

    /// Whether anything is there, even a broken link.
    pub fn exists(&self, path: &Path) -> bool {
        match &self.store {
            Store::Disk(disk) => disk.locate(path).symlink_metadata().is_ok() && !disk.hides(path),
            Store::Commit(commit) => commit.exists(&self.absolute(path)),
        }
    }

    /// As `exists`, but a broken link does not count.
    pub fn is_reachable(&self, path: &Path) -> bool {
        match &self.store {
            Store::Disk(disk) => disk.locate(path).exists() && !disk.hides(path),
            Store::Commit(commit) => commit.is_reachable(&self.absolute(path)),
        }
    }

    /// A regular one, since opening a pipe would wait for its writer.
    pub fn is_file(&self, path: &Path) -> bool {
        match &self.store {
            Store::Disk(disk) => disk.locate(path).is_file(),
            Store::Commit(_) => self.is_reachable(path) && !self.is_dir(path),
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        match &self.store {
            Store::Disk(disk) => disk.locate(path).is_dir(),
            Store::Commit(commit) => commit.is_dir(&self.absolute(path)),
        }
    }

    /// What all names of one file have in common. None if `path` leads to no file.
    pub fn identity(&self, path: &Path) -> Option<PathBuf> {
        match &self.store {
            Store::Disk(disk) => disk
                .locate(path)
                .canonicalize()
                .ok()
                .filter(|real| real.is_file()),
            Store::Commit(commit) => commit.resolve(&self.absolute(path)),
        }
    }

    pub fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        self.identity(a)
            .is_some_and(|a| Some(a) == self.identity(b))
    }

    /// Everything below `folder`, sorted. Folders and broken links are listed too, so that one in a file's place is an
    /// error and not a file less. `skip` gets absolute paths, and names the folders that the disk need not enter.
    pub fn entries(
        &self,
        folder: &Path,
        skip: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Result<Vec<PathBuf>> {
        let names = match &self.store {
            Store::Disk(disk) => disk.entries(folder, skip)?,
            Store::Commit(commit) => commit.entries(&self.absolute(folder)),
        };
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }

    /// A stream, so the file may have any size.
    pub fn open(&self, path: &Path) -> Result<Input> {
        let name = files::name_of(path);
        match &self.store {
            Store::Disk(disk) => files::open_as(&disk.locate(path), &name),
            Store::Commit(commit) => commit
                .stream(&self.absolute(path))?
                .ok_or_else(|| not_in_git(path)),
        }
    }

    pub fn read_text(&self, path: &Path) -> Result<Arc<Source>> {
        let name = files::name_of(path);
        let bytes = match &self.store {
            Store::Disk(disk) => files::read_bytes_as(&disk.locate(path), &name, DOCUMENT_LIMIT)?,
            Store::Commit(commit) => commit
                .read(&self.absolute(path))?
                .ok_or_else(|| not_in_git(path))?,
        };
        Ok(files::decode(&name, &bytes)?.source)
    }

    /// Under its plain name. None if it is missing, or is no text.
    pub fn read_if_there(&self, path: &Path) -> Option<Arc<Source>> {
        let path = self.plain(path);
        (self.exists(&path) && self.is_file(&path)).then(|| self.read_text(&path).ok())?
    }

    pub fn load_policy(&self, path: &Path) -> Result<Loaded> {
        load::policy(&self.read_text(path)?)
    }
}

fn not_in_git(path: &Path) -> Error {
    let name = files::name_of(path);
    let message = format!("git holds no readable file for {}", quote(&name));
    let help = "It is missing, too large, or a link that leads out of the repository.";
    Diagnostic::error(message, help).in_file(&name).into()
}

/// A policy on the disk.
pub fn load_policy(path: &Path) -> Result<Loaded> {
    Tree::disk().load_policy(path)
}
