//! A policy with its setting, and the named traces that go with some policies.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::lookup::Workspace;
use super::setting::Setting;
use super::tree::Tree;
use crate::guarantee::Subject;
use crate::load::Loaded;
use crate::replay::ReplayTarget;
use crate::text::diagnostic::Result;

pub struct SelectedPolicy {
    pub path: PathBuf,
    pub loaded: Loaded,
    pub setting: Setting,
}

impl SelectedPolicy {
    pub fn target(&self) -> ReplayTarget<'_> {
        ReplayTarget {
            loaded: &self.loaded,
            catalog: self.setting.catalog.as_deref(),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            policy: &self.loaded.policy,
            classifier: self.setting.classifier(),
        }
    }
}

/// Finds a file among many, by any of its names.
pub struct FileIndex(HashMap<PathBuf, usize>);

impl FileIndex {
    pub fn new(tree: &Tree, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut positions = HashMap::default();
        for (position, file) in files.into_iter().enumerate() {
            if let Some(identity) = tree.identity(file.as_ref()) {
                positions.entry(identity).or_insert(position);
            }
        }
        Self(positions)
    }

    pub fn position(&self, tree: &Tree, file: &Path) -> Option<usize> {
        self.0.get(&tree.identity(file)?).copied()
    }
}

impl Workspace {
    /// `catalog` is the one that the user named.
    pub fn select(&mut self, policy: &Path, catalog: Option<&Path>) -> Result<SelectedPolicy> {
        Ok(SelectedPolicy {
            path: policy.to_owned(),
            loaded: self.tree.load_policy(policy)?,
            setting: self.setting(policy, catalog)?,
        })
    }

    /// A folder of traces may hold a run's policies and its catalog too. Those `others` stay only if they are `named` as traces.
    pub fn drop_others<'a>(
        &self,
        traces: &mut Vec<PathBuf>,
        named: &[PathBuf],
        others: impl IntoIterator<Item = &'a Path>,
    ) {
        let others = FileIndex::new(&self.tree, others);
        traces.retain(|path| others.position(&self.tree, path).is_none() || named.contains(path));
    }
}
