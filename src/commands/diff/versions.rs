//! The repository before and after a change, and which of its files are policies.
//!
//! Relative paths start at the top of the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::pair::{Old, Pair};
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::workspace::{Binding, CONFIG, Commit, Tree, Workspace, git};
use crate::{files, load, paths};

pub struct Versions<'a> {
    /// The working tree.
    pub now: &'a mut Workspace,
    then: Workspace,
    /// The tree of `then`.
    commit: Arc<Commit>,
    pub merge_base: String,
    /// The absolute paths of the files that the change adds, edits or deletes.
    pub changed: Vec<PathBuf>,
    sparse: Option<Sparse>,
}

/// What a sparse checkout keeps off the disk.
struct Sparse {
    staged: Workspace,
    /// The tree of `staged`.
    index: Arc<Commit>,
    /// Absolute paths.
    left_out: BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Other,
    /// A gateway may accept what the loader refuses.
    InvalidPolicy,
    Policy,
}

impl<'a> Versions<'a> {
    pub fn open(now: &'a mut Workspace, revision: &str) -> Result<Self> {
        let top = now.tree.here();
        let merge_base = git::merge_base(top, revision)?;
        let commit = Arc::new(Commit::open(top, &merge_base)?);
        let mut versions = Self {
            changed: Vec::new(),
            then: workspace_of(&commit)?,
            sparse: Sparse::open(top)?,
            now,
            commit,
            merge_base,
        };
        versions.changed = versions.changed_files()?;
        Ok(versions)
    }

    pub fn is_or_was_file(&self, path: &Path) -> bool {
        let absolute = self.now.absolute(path);
        let was_file = self.commit.has_file(&absolute) && !self.then.tree.is_dir(path);
        let tree = self.tree_with(path);
        was_file || (tree.is_reachable(path) && !tree.is_dir(path))
    }

    /// The absolute `place`, and where its links led at the merge base. A link that changed is a changed file itself.
    pub fn reach_of(&self, place: &Path) -> Result<Vec<PathBuf>> {
        let place = self.now.absolute(place);
        let mut ways = self.then.tree.entries(&place, |_| false)?;
        ways.retain(|path| self.commit.is_link(path));
        ways.push(place.clone());
        let targets = ways.iter().filter_map(|path| self.commit.resolve(path));
        Ok(targets.chain([place]).collect())
    }

    /// What a search of `place` finds on either side.
    pub fn configured_policies(&mut self, place: &Path) -> Result<BTreeSet<PathBuf>> {
        let mut found = BTreeSet::new();
        if self.now.tree.is_dir(place) {
            for path in self.now.policies_in(place)? {
                let path = self.now.absolute(&path);
                if self.is_in_repository(&path) {
                    found.insert(self.now.tree.relative(&path));
                }
            }
        }
        if let Some(Sparse { staged, .. }) = &mut self.sparse {
            for path in staged.policies_in(place)? {
                let path = staged.tree.plain(&path);
                if !self.now.tree.is_reachable(&path) {
                    found.insert(path);
                }
            }
        }
        // A change must not escape review by editing the configuration too.
        for path in self.then.policies_in(place)? {
            let path = self.then.tree.plain(&path);
            if !found.contains(&path) && self.old_version(&path)?.loaded().is_some() {
                found.insert(path);
            }
        }
        Ok(found)
    }

    /// The added, changed and deleted files that are or were policies, whatever their names.
    pub fn changed_policies(&mut self) -> Result<BTreeSet<PathBuf>> {
        let mut found = BTreeSet::new();
        for absolute in &self.changed {
            let old = self.commit.read(absolute)?;
            let path = self.now.tree.relative(absolute);
            let old = old.and_then(|bytes| files::decode(&files::name_of(&path), &bytes).ok());
            let old = old.map_or(Content::Other, |text| Content::of(&text.source));
            let is_policy = match self.new_content(&path) {
                _ if old == Content::Policy => true,
                Content::Policy => true,
                // Samples of invalid policies may be kept in a folder that is excluded already.
                Content::InvalidPolicy => {
                    !(self.then.is_excluded(absolute)? && self.now.is_excluded(absolute)?)
                }
                Content::Other => false,
            };
            if is_policy {
                found.insert(path);
            }
        }
        Ok(found)
    }

    /// Absolute paths. A changed link to a folder changes all that is beyond it, unless it is a loop.
    fn changed_files(&self) -> Result<Vec<PathBuf>> {
        let top = self.now.tree.here();
        let mut changed = BTreeSet::new();
        for path in git::changed_since(top, &self.merge_base)? {
            let path = top.join(path);
            let led_back = self
                .commit
                .resolve(&path)
                .is_some_and(|real| path.starts_with(real));
            if self.commit.is_link(&path) && self.then.tree.is_dir(&path) && !led_back {
                changed.extend(self.then.tree.entries(&path, |_| false)?);
            }
            let tree = self.tree_with(&path);
            if (path.is_symlink() || tree.is_commit()) && tree.is_dir(&path) && !leads_back(&path) {
                changed.extend(tree.entries(&path, |_| false)?);
            }
            changed.insert(path);
        }
        Ok(changed.into_iter().collect())
    }

    fn new_content(&self, path: &Path) -> Content {
        let tree = self.tree_with(path);
        if !tree.is_file(path) {
            return Content::Other;
        }
        match tree.read_text(&tree.absolute(path)) {
            Ok(source) => Content::of(&source),
            Err(_) => Content::Other,
        }
    }

    /// Whether the folder of the absolute `path` is really in this repository, and not in a submodule.
    fn is_in_repository(&self, path: &Path) -> bool {
        let top = self.now.tree.here();
        let folder = path.parent().unwrap_or(path);
        let (Ok(real), Ok(real_top)) = (folder.canonicalize(), top.canonicalize()) else {
            return path.starts_with(top);
        };
        let is_in_submodule =
            paths::repository_of(&real).is_some_and(|own| !real_top.starts_with(own));
        path.starts_with(top) && real.starts_with(&real_top) && !is_in_submodule
    }

    /// The tree that holds the new version of `path`.
    pub fn tree_with(&self, path: &Path) -> &Tree {
        match &self.sparse {
            Some(sparse) if !self.now.tree.is_reachable(path) && sparse.leaves_out(path) => {
                &sparse.staged.tree
            }
            _ => &self.now.tree,
        }
    }

    /// The workspace of `tree_with`.
    pub fn workspace_with(&mut self, path: &Path) -> &mut Workspace {
        let is_staged = self.tree_with(path).is_commit();
        match &mut self.sparse {
            Some(sparse) if is_staged => &mut sparse.staged,
            _ => self.now,
        }
    }

    pub fn old_tree(&self) -> Tree {
        Tree::commit(Arc::clone(&self.commit))
    }

    pub fn pair(&self, path: &Path) -> Result<Pair> {
        let tree = self.tree_with(path);
        let mut new = None;
        if tree.exists(path) {
            new = Some(tree.load_policy(path)?);
        }
        let old = self.old_version(path)?;
        let history = match (&old, &new) {
            (Old::Absent, _) => {
                Some("is new, so it is compared with denying everything".to_owned())
            }
            (_, None) => Some("is deleted, which counts as denying everything".to_owned()),
            _ => None,
        };
        Ok(Pair {
            path: path.to_owned(),
            old,
            new,
            history,
            sources: Vec::new(),
        })
    }

    /// What the changed configurations said, and what they say now. `given` is that of `--config`.
    pub fn changed_bindings(
        &mut self,
        given: Option<&Path>,
    ) -> Result<(Vec<Binding>, Vec<Binding>)> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut paths = BTreeSet::from_iter(
            self.changed
                .iter()
                .filter(|path| path.ends_with(CONFIG))
                .cloned(),
        );
        // One may be a link to a file that changed.
        paths.extend(self.now.configs().iter().map(|config| config.path.clone()));
        paths.extend(given.map(|path| self.now.absolute(path)));
        for path in paths {
            let path = self.now.tree.relative(&path);
            let text = |tree: &Tree| tree.read_if_there(&path).map(|source| source.text.clone());
            if text(&self.then.tree) == text(self.tree_with(&path)) {
                continue;
            }
            let old = self.then.read_config(&path).ok();
            let now = self.workspace_with(&path);
            let new = now
                .tree
                .is_file(&path)
                .then(|| now.read_config(&path).ok())
                .flatten();
            if let Some(new) = new {
                after.extend(now.bindings(&new)?);
            }
            if let Some(old) = old {
                before.extend(self.then.bindings(&old)?);
            }
        }
        Ok((before, after))
    }

    pub fn old_version(&self, path: &Path) -> Result<Old> {
        let absolute = self.then.absolute(path);
        if !self.commit.has_file(&absolute) {
            return Ok(Old::Absent);
        }
        let Some(bytes) = self.commit.read(&absolute)? else {
            return Ok(Old::Unreadable(
                "git holds no readable file for it".to_owned(),
            ));
        };
        let text = files::decode(&files::name_of(path), &bytes);
        Ok(match text.and_then(|text| load::policy(&text.source)) {
            Ok(loaded) => Old::Present(Box::new(loaded)),
            Err(error) => Old::Unreadable(format!("at the merge base, {}", error.message)),
        })
    }
}

/// Whether `link` leads to a folder that holds it.
fn leads_back(link: &Path) -> bool {
    let folder = link.parent().unwrap_or(link);
    match (folder.canonicalize(), link.canonicalize()) {
        (Ok(folder), Ok(target)) => folder.starts_with(target),
        _ => false,
    }
}

fn workspace_of(commit: &Arc<Commit>) -> Result<Workspace> {
    Workspace::over(Tree::commit(Arc::clone(commit)), None)
}

impl Sparse {
    fn open(top: &Path) -> Result<Option<Self>> {
        let names = git::sparse_files(top)?;
        if names.is_empty() {
            return Ok(None);
        }
        let index = Arc::new(Commit::staged(top)?);
        Ok(Some(Self {
            staged: workspace_of(&index)?,
            index,
            left_out: names.iter().map(|name| top.join(name)).collect(),
        }))
    }

    /// Whether the file is left out, or a link on the way to it, or the file that it leads to.
    fn leaves_out(&self, path: &Path) -> bool {
        let path = self.staged.absolute(path);
        let real = self.index.resolve(&path);
        let mut parts = path.ancestors().chain(real.as_deref());
        parts.any(|part| self.left_out.contains(part))
    }
}

impl Content {
    fn of(source: &Arc<Source>) -> Self {
        if !source.text.trim_start().starts_with('{') {
            return Self::Other;
        }
        if load::policy(source).is_ok() {
            return Self::Policy;
        }
        let outline: Value = serde_json::from_str(&source.text).unwrap_or_default();
        let has_default = matches!(outline["default"].as_str(), Some("allow" | "deny"));
        if has_default && (outline["version"] == "1" || outline["tools"].is_object()) {
            Self::InvalidPolicy
        } else {
            Self::Other
        }
    }
}
