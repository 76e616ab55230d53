//! What the comparisons of checks share: both trees, the changed files, and where each policy came from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::commands::diff::pair::Pair;
use crate::commands::diff::versions::Versions;
use crate::text::diagnostic::Result;
use crate::workspace::{CONFIG, Setting, Workspace};

pub struct Sides<'a, 'w> {
    pub versions: &'a mut Versions<'w>,
    /// The merge base, under `--config` as it was there.
    pub then: Workspace,
    pub pairs: &'a [Pair],
    pub by_path: HashMap<&'a Path, &'a Pair>,
    /// By its old path, where each policy has moved, or which has taken its place.
    pub successors: HashMap<&'a Path, &'a Path>,
    pub changed: BTreeSet<PathBuf>,
    pub places: &'a [PathBuf],
    pub config: Option<&'a Path>,
    pub catalog: Option<&'a Path>,
}

/// The merge base as a workspace. A `config` that cannot be read there is reported later.
pub fn base_workspace(versions: &Versions, config: Option<&Path>) -> Result<Workspace> {
    let mut then = Workspace::over(versions.old_tree(), None)?;
    if let Some(path) = config {
        let is_outside = path.starts_with("..") || path.is_absolute();
        let holder = if is_outside { &*versions.now } else { &then };
        if let Ok(config) = holder.read_config(path) {
            then.give_config(config);
        }
    }
    Ok(then)
}

impl Sides<'_, '_> {
    pub fn is_config(&self, path: &Path) -> bool {
        match self.config {
            Some(given) => given == path,
            None => path.ends_with(CONFIG),
        }
    }

    /// Whether the run is about `file`, which belongs to `policy`.
    pub fn is_about(&self, file: &Path, policy: Option<&Path>) -> bool {
        let holds_file = |place: &PathBuf| place == Path::new(".") || file.starts_with(place);
        self.places.is_empty()
            || self.places.iter().any(holds_file)
            || policy.is_some_and(|policy| self.by_path.contains_key(policy))
    }

    /// Where a policy of the merge base is now.
    pub fn successor(&self, old: PathBuf) -> PathBuf {
        self.successors
            .get(&*old)
            .map_or(old, |new| new.to_path_buf())
    }

    pub fn is_retired(&self, policy: &Path) -> bool {
        self.by_path
            .get(policy)
            .is_some_and(|pair| pair.is_deleted())
    }

    pub fn is_file_now(&self, path: &Path) -> bool {
        self.versions.tree_with(path).is_file(path)
    }

    /// Neither it nor a link on the way to it has changed.
    pub fn is_untouched(&self, path: &Path) -> bool {
        let real = self.then.tree.identity(path);
        real == Some(self.then.absolute(path))
            && !self.changed.contains(path)
            && self.is_file_now(path)
    }

    pub fn was_file(&self, path: &Path) -> bool {
        self.then.tree.exists(path) && !self.then.tree.is_dir(path)
    }

    pub fn is_same_text(&self, old: &Path, new: &Path) -> bool {
        let before = self.then.tree.read_text(old);
        let after = self.versions.tree_with(new).read_text(new);
        matches!((before, after), (Ok(before), Ok(after)) if before.text == after.text)
    }

    pub fn new_setting(&mut self, policy: &Path) -> Result<Setting> {
        let catalog = self.catalog;
        self.versions
            .workspace_with(policy)
            .setting(policy, catalog)
    }
}
