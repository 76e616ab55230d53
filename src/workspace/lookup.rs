//! The workspace itself: a tree, and the configurations and catalogs that have been read from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::config::Config;
use super::config_file;
use super::names::CONFIG;
use super::tree::Tree;
use crate::guarantee::{self, Written};
use crate::load;
use crate::model::Catalog;
use crate::paths;
use crate::text::diagnostic::Result;

/// Relative paths, given or returned, start where the tree's do.
pub struct Workspace {
    pub tree: Tree,
    /// From `--config`.
    given: Option<Arc<Config>>,
    /// By absolute folder.
    nearest: HashMap<PathBuf, Option<Arc<Config>>>,
    /// The configuration of each absolute folder that was looked at for an outer one.
    outer: HashMap<PathBuf, Option<Arc<Config>>>,
    catalogs: HashMap<PathBuf, Result<Arc<Catalog>>>,
    guarantees: HashMap<PathBuf, Result<Vec<Arc<Written>>>>,
    /// The files that each configured glob matches.
    pub(super) matches: HashMap<GlobId, Vec<PathBuf>>,
    /// The policies right in each absolute folder that has a `traces/`.
    pub(super) own_policies: HashMap<PathBuf, Vec<PathBuf>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct GlobId {
    pub config: PathBuf,
    /// Where the glob starts in that file.
    pub offset: usize,
}

impl Workspace {
    /// The disk, seen from the working folder.
    pub fn open(config: Option<&Path>) -> Result<Self> {
        Self::over(Tree::disk(), config)
    }

    /// As `open`. With `tracked`, the files that git does not track are not found.
    pub fn open_for_check(config: Option<&Path>, tracked: bool) -> Result<Self> {
        let tree = if tracked {
            Tree::tracked()?
        } else {
            Tree::disk()
        };
        Self::over(tree, config)
    }

    /// `config` takes the place of every nearest configuration.
    pub fn over(tree: Tree, config: Option<&Path>) -> Result<Self> {
        let mut workspace = Self {
            tree,
            given: None,
            nearest: HashMap::default(),
            outer: HashMap::default(),
            catalogs: HashMap::default(),
            guarantees: HashMap::default(),
            matches: HashMap::default(),
            own_policies: HashMap::default(),
        };
        if let Some(path) = config {
            workspace.given = Some(workspace.read_config(path)?);
        }
        Ok(workspace)
    }

    /// As `config` in `over`, for one that was read from another tree.
    pub fn give_config(&mut self, config: Arc<Config>) {
        self.given = Some(config);
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.tree.absolute(path)
    }

    /// The configuration nearest to the absolute `folder`, or else to the folder that the tree is seen from.
    pub fn config_in(&mut self, folder: &Path) -> Result<Option<Arc<Config>>> {
        if self.given.is_some() {
            return Ok(self.given.clone());
        }
        if let Some(config) = self.nearest_config(folder)? {
            return Ok(Some(config));
        }
        let here = self.tree.here().to_owned();
        self.nearest_config(&here)
    }

    pub fn config_of(&mut self, file: &Path) -> Result<Option<Arc<Config>>> {
        self.config_in(file.parent().unwrap_or(file))
    }

    /// The configuration of `file`, and then those further out, within the repository.
    pub(super) fn configs_around(&mut self, file: &Path) -> Result<Vec<Arc<Config>>> {
        let Some(nearest) = self.config_of(file)? else {
            return Ok(Vec::new());
        };
        let mut configs = vec![Arc::clone(&nearest)];
        if self.given.is_some() {
            return Ok(configs);
        }
        let top = paths::repository_of(&nearest.root);
        for folder in nearest.root.ancestors().skip(1) {
            if top.is_some_and(|top| !folder.starts_with(top)) {
                break;
            }
            if !self.outer.contains_key(folder) {
                self.outer
                    .insert(folder.to_owned(), self.own_config(folder)?);
            }
            configs.extend(self.outer[folder].clone());
        }
        Ok(configs)
    }

    fn nearest_config(&mut self, folder: &Path) -> Result<Option<Arc<Config>>> {
        if let Some(known) = self.nearest.get(folder) {
            return Ok(known.clone());
        }
        let mut found = self.own_config(folder)?;
        if found.is_none()
            && let Some(parent) = folder.parent()
        {
            found = self.nearest_config(parent)?;
        }
        self.nearest.insert(folder.to_owned(), found.clone());
        Ok(found)
    }

    fn own_config(&self, folder: &Path) -> Result<Option<Arc<Config>>> {
        let path = folder.join(CONFIG);
        if !self.tree.exists(&path) {
            return Ok(None);
        }
        match self.read_config(&self.tree.relative(&path)) {
            Ok(config) => Ok(Some(config)),
            // A commit cannot be fixed, and an error would stop the very change that fixes its configuration.
            // The gate loses nothing: it finds a changed policy by its content too.
            Err(_) if self.tree.is_commit() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn read_config(&self, path: &Path) -> Result<Arc<Config>> {
        let source = self.tree.read_text(path)?;
        config_file::parse(&source, &self.absolute(path)).map(Arc::new)
    }

    /// Those that were read, in order.
    pub fn configs(&self) -> Vec<Arc<Config>> {
        let nearest = self.nearest.values().flatten();
        let mut configs: Vec<_> = nearest.chain(&self.given).cloned().collect();
        configs.sort_by(|a, b| a.path.cmp(&b.path));
        configs.dedup_by(|a, b| a.path == b.path);
        configs
    }

    pub fn catalog(&mut self, path: &Path) -> Result<Arc<Catalog>> {
        let tree = &self.tree;
        let read = || load::catalog::read(&tree.read_text(path)?).map(Arc::new);
        let known = self.catalogs.entry(tree.absolute(path));
        known.or_insert_with(read).clone()
    }

    pub fn guarantees(&mut self, path: &Path) -> Result<Vec<Arc<Written>>> {
        let tree = &self.tree;
        let read = || {
            let all = guarantee::read(&tree.read_text(path)?)?;
            Ok(all.into_iter().map(Arc::new).collect())
        };
        let known = self.guarantees.entry(tree.absolute(path));
        known.or_insert_with(read).clone()
    }

    pub fn has_read_guarantees(&self, path: &Path) -> bool {
        self.guarantees.contains_key(&self.absolute(path))
    }

    /// Every configuration, catalog and guarantees file that was read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs: Vec<PathBuf> = self.catalogs.keys().cloned().collect();
        inputs.extend(self.guarantees.keys().cloned());
        inputs.extend(self.configs().iter().map(|config| config.path.clone()));
        inputs
    }
}
