//! The files of a git commit, as if it were checked out. Paths are absolute.

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::git::{self, Kind, Listed, Objects};
use crate::files::{self, DOCUMENT_LIMIT, Input};
use crate::paths;
use crate::text::diagnostic::Result;
use crate::text::words::quote;

/// The most links that one path may pass through, as on Linux.
const MOST_LINKS: usize = 40;

enum Entry {
    File {
        id: String,
    },
    /// Without a target if git lacks it.
    Link {
        target: Option<PathBuf>,
    },
    Folder,
}

pub struct Commit {
    top: PathBuf,
    objects: Mutex<Objects>,
    /// Outside the repository there is nothing but the folders that lead to it.
    entries: HashMap<PathBuf, Entry>,
    /// The same paths, in order.
    sorted: Vec<PathBuf>,
}

/// A folder that a search has yet to list.
struct Visit {
    /// As the search reached it, perhaps through links.
    path: PathBuf,
    real: PathBuf,
    /// The real folders that the search was in when it took each of those links.
    left: Vec<PathBuf>,
}

impl Commit {
    /// `top` is the top of the repository.
    pub fn open(top: &Path, id: &str) -> Result<Self> {
        Self::of(top, git::list(top, id)?)
    }

    /// What would be committed now.
    pub fn staged(top: &Path) -> Result<Self> {
        Self::of(top, git::list_staged(top)?)
    }

    fn of(top: &Path, listing: Vec<Listed>) -> Result<Self> {
        let mut entries = HashMap::default();
        for folder in top.ancestors() {
            entries.insert(folder.to_owned(), Entry::Folder);
        }
        let mut objects = Objects::open(top)?;
        for listed in listing {
            let entry = match listed.kind {
                Kind::File => Entry::File { id: listed.id },
                Kind::Link => {
                    let target = objects
                        .content(&listed.id, DOCUMENT_LIMIT)
                        .map_err(|error| git::unreadable("the links", &error.to_string()))?;
                    Entry::Link {
                        target: target.as_deref().map(paths::from_bytes),
                    }
                }
                Kind::Folder => Entry::Folder,
            };
            // The index lists no folders.
            for folder in listed.path.ancestors().skip(1) {
                entries.entry(top.join(folder)).or_insert(Entry::Folder);
            }
            entries.insert(top.join(listed.path), entry);
        }
        let mut sorted = Vec::from_iter(entries.keys().cloned());
        sorted.sort_unstable();
        Ok(Self {
            sorted,
            top: top.to_owned(),
            objects: Mutex::new(objects),
            entries,
        })
    }

    pub(super) fn top(&self) -> &Path {
        &self.top
    }

    /// Whether `path` is a file or a link, even a broken one.
    pub fn has_file(&self, path: &Path) -> bool {
        matches!(
            self.entry(path),
            Some(Entry::File { .. } | Entry::Link { .. })
        )
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.entry(path).is_some()
    }

    pub(super) fn is_reachable(&self, path: &Path) -> bool {
        self.target(path).is_some()
    }

    pub fn is_link(&self, path: &Path) -> bool {
        matches!(self.entry(path), Some(Entry::Link { .. }))
    }

    pub(super) fn is_dir(&self, path: &Path) -> bool {
        matches!(self.target(path), Some(Entry::Folder))
    }

    /// None where there is nothing to read: no file, a link that leads out of the repository, or a file past the size limit.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let Some(Entry::File { id }) = self.target(path) else {
            return Ok(None);
        };
        let mut objects = self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        objects.content(id, DOCUMENT_LIMIT).map_err(|error| {
            let name = quote(&files::name_of(&paths::relative(path, &self.top)));
            git::unreadable(&name, &error.to_string()).into()
        })
    }

    /// As `read`, with no limit to the size.
    pub(super) fn stream(&self, path: &Path) -> Result<Option<Input>> {
        let Some(Entry::File { id }) = self.target(path) else {
            return Ok(None);
        };
        Ok(Some(Box::new(git::Blob::open(&self.top, id)?)))
    }

    /// Everything below `folder`, named from there and sorted.
    pub(super) fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(real) = self.resolve(folder) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        let mut visits = vec![Visit {
            path: PathBuf::new(),
            real,
            left: Vec::new(),
        }];
        while let Some(visit) = visits.pop() {
            for (real, entry) in self.at_or_below(&visit.real).skip(1) {
                let path = visit.path.join(paths::relative(real, &visit.real));
                if matches!(entry, Entry::Link { .. })
                    && self.is_dir(real)
                    && let Some(target) = self.resolve(real)
                {
                    let mut left = visit.left.clone();
                    let holders = real.ancestors().skip(1);
                    let entered = holders.take_while(|holder| holder.starts_with(&visit.real));
                    left.extend(entered.map(Path::to_owned));
                    // A loop of links hides nothing.
                    if left.contains(&target) {
                        continue;
                    }
                    visits.push(Visit {
                        path: path.clone(),
                        real: target,
                        left,
                    });
                }
                found.push(path);
            }
        }
        found.sort();
        found
    }

    fn at_or_below<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
        let start = self.sorted.partition_point(|path| path.as_path() < real);
        let below = self.sorted[start..]
            .iter()
            .take_while(move |path| path.starts_with(real));
        below.filter_map(|path| self.entries.get_key_value(path))
    }

    /// What is at `path`, which may itself be a link.
    fn entry(&self, path: &Path) -> Option<&Entry> {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.entries.get(&self.resolve(folder)?.join(name)),
            _ => self.target(path),
        }
    }

    /// The file or folder that `path` leads to.
    fn target(&self, path: &Path) -> Option<&Entry> {
        self.entries.get(&self.resolve(path)?)
    }

    /// `path` with every link followed. None if it leads nowhere.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        // No listed path has a link on the way to it.
        if let Some((real, Entry::File { .. } | Entry::Folder)) = self.entries.get_key_value(path) {
            return Some(real.clone());
        }
        let mut real = PathBuf::new();
        let mut ahead: Vec<Component> = path.components().rev().collect();
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    real.pop();
                }
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::Normal(name) => match self.entries.get(&real.join(name))? {
                    Entry::Folder => real.push(name),
                    Entry::File { .. } if ahead.is_empty() => real.push(name),
                    Entry::Link { target } if links < MOST_LINKS => {
                        links += 1;
                        ahead.extend(target.as_ref()?.components().rev());
                    }
                    Entry::File { .. } | Entry::Link { .. } => return None,
                },
            }
        }
        Some(real)
    }
}
