//! Where a path leads on this disk, and what a policy calls that place.

use std::fs;
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use crate::model::Glob;
use crate::{files, paths};

/// The most links that one path may pass through, as on Linux.
const MOST_LINKS: usize = 40;
/// The most entries of folders that the globs of one line may look at.
pub const MOST_ENTRIES: usize = 100_000;

pub struct Places {
    /// Where relative paths start.
    pub folder: PathBuf,
    pub home: Option<PathBuf>,
}

impl Places {
    /// `folder` is absolute.
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: resolved(folder),
            home: std::env::home_dir().map(|home| resolved(&home)),
        }
    }

    /// The places that a file tool may take `path` for. It may undo a `..` before it follows a link.
    pub fn of_file(&self, path: &str) -> Vec<PathBuf> {
        let in_home = Path::new(path)
            .strip_prefix("~")
            .ok()
            .zip(self.home.as_ref());
        let path = in_home.map_or_else(|| self.folder.join(path), |(rest, home)| home.join(rest));
        let mut all = [names_of(&path), names_of(&paths::absolute(&path))].concat();
        all.dedup();
        all
    }

    /// What a glob names in `folder`.
    pub fn matching(&self, folder: &str, glob: &str) -> Vec<PathBuf> {
        let found = self.of_file(folder).into_iter().flat_map(|folder| {
            Glob::spelt_out(glob)
                .into_iter()
                .filter_map(move |glob| expand(&folder, &glob, true, &mut { MOST_ENTRIES }))
        });
        found.flatten().flat_map(|path| names_of(&path)).collect()
    }

    /// Relative in the project at `root`, from `~` elsewhere in the home folder, and otherwise absolute. Both are resolved.
    pub fn name(&self, path: &Path, root: &Path) -> String {
        let in_home = self
            .home
            .iter()
            .filter(|home| home.parent().is_some())
            .find_map(|home| path.strip_prefix(home).ok());
        match (path.strip_prefix(root), in_home) {
            (Ok(own), _) if own.as_os_str().is_empty() => ".".to_owned(),
            (Ok(own), _) if own.to_string_lossy().starts_with('~') => {
                format!("./{}", files::name_of(own))
            }
            (Ok(own), _) => own
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/"),
            (_, Some(own)) => files::name_of(&Path::new("~").join(own))
                .trim_end_matches('/')
                .to_owned(),
            _ => files::name_of(path),
        }
    }
}

/// The file that the absolute `path` leads to, and before it the link that it names, if it names one. A rule may be about either.
pub fn names_of(path: &Path) -> Vec<PathBuf> {
    let mut names = vec![entry(path), resolved(path)];
    names.dedup();
    names
}

/// As `resolved`, but a link at the end is not followed, as when it is removed.
pub fn entry(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_symlink() => resolved(folder).join(name),
        _ => resolved(path),
    }
}

/// The absolute `path` with every link followed, also one that leads to nothing yet.
pub fn resolved(path: &Path) -> PathBuf {
    follow(path, &mut 0)
}

fn follow(path: &Path, links: &mut usize) -> PathBuf {
    let mut existing = path
        .ancestors()
        .filter_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    let (real, rest) = existing.next().unwrap_or((PathBuf::new(), path));
    // Windows marks a path that it has resolved.
    let mut real = real
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .map_or(real.clone(), PathBuf::from);
    for part in rest.components() {
        match (part, fs::read_link(real.join(part))) {
            (Component::ParentDir, _) => drop(real.pop()),
            (Component::CurDir, _) => {}
            (_, Ok(target)) if *links < MOST_LINKS => {
                *links += 1;
                real = follow(&real.join(target), links);
            }
            _ => real.push(part),
        }
    }
    real
}

/// What exists of the paths that `glob` names from `folder`. None if that takes more than is left of `budget`.
pub fn expand(
    folder: &Path,
    glob: &str,
    has_dot_files: bool,
    budget: &mut usize,
) -> Option<Vec<PathBuf>> {
    let mut found = vec![if glob.starts_with('/') {
        PathBuf::from("/")
    } else {
        folder.to_owned()
    }];
    for segment in glob.split('/').filter(|segment| !segment.is_empty()) {
        let matcher = GlobBuilder::new(&segment.replace("**", "*"))
            .backslash_escape(true)
            .build();
        let (Ok(matcher), true) = (matcher, segment.contains(['*', '?', '[', '\\'])) else {
            found.iter_mut().for_each(|path| path.push(segment));
            continue;
        };
        let matcher = matcher.compile_matcher();
        let mut ahead = std::mem::take(&mut found);
        // In zsh, `**` is any folders or none.
        let is_deep = segment == "**";
        found.extend(ahead.iter().filter(|_| is_deep).cloned());
        while let Some(folder) = ahead.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                *budget = budget.checked_sub(1)?;
                let name = entry.file_name();
                let is_hidden = name.as_encoded_bytes().starts_with(b".")
                    && !has_dot_files
                    && !segment.starts_with('.');
                if !is_hidden && matcher.is_match(&name) {
                    ahead.extend(
                        (is_deep && entry.file_type().is_ok_and(|kind| kind.is_dir()))
                            .then(|| entry.path()),
                    );
                    found.push(entry.path());
                }
            }
        }
    }
    found.retain(|path| path.symlink_metadata().is_ok());
    found.sort();
    Some(found)
}
