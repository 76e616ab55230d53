//! The workspace itself: a tree, and the configurations and catalogs that have been read from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::config::Config;
use super::config_file;
use super::glob::PathGlob;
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
    /// By absolute folder: the nearest configuration, and the one right in it.
    nearest: HashMap<PathBuf, Option<Arc<Config>>>,
    own: HashMap<PathBuf, Option<Arc<Config>>>,
    /// By a configuration's path, itself and those further out.
    around: HashMap<PathBuf, Vec<Arc<Config>>>,
    /// By path, those that were given or found to be the nearest.
    in_use: BTreeMap<PathBuf, Arc<Config>>,
    catalogs: HashMap<PathBuf, Result<Arc<Catalog>>>,
    guarantees: HashMap<PathBuf, Result<Vec<Arc<Written>>>>,
    /// The files that each glob matches, by its configuration and its offset there.
    matches: HashMap<(PathBuf, usize), Vec<PathBuf>>,
    /// By configuration, the policies below it for each of their guarantees files.
    pub(super) served: HashMap<PathBuf, HashMap<PathBuf, Vec<PathBuf>>>,
    /// The policies right in each absolute folder that has a `traces/`.
    pub(super) own_policies: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    /// The disk, seen from the working folder.
    pub fn open(config: Option<&Path>) -> Result<Self> {
        Self::over(Tree::disk(), config)
    }

    /// `config` takes the place of every nearest configuration.
    pub fn over(tree: Tree, config: Option<&Path>) -> Result<Self> {
        let mut workspace = Self {
            tree,
            given: None,
            nearest: HashMap::default(),
            own: HashMap::default(),
            around: HashMap::default(),
            in_use: BTreeMap::new(),
            served: HashMap::default(),
            catalogs: HashMap::default(),
            guarantees: HashMap::default(),
            matches: HashMap::default(),
            own_policies: HashMap::default(),
        };
        if let Some(path) = config {
            workspace.give_config(workspace.read_config(path)?);
        }
        Ok(workspace)
    }

    /// As `config` in `over`, for one that was read from another tree.
    pub fn give_config(&mut self, config: Arc<Config>) {
        self.in_use.insert(config.path.clone(), Arc::clone(&config));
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
        if let Some(known) = self.around.get(&nearest.path) {
            return Ok(known.clone());
        }
        let configs = self.configs_of_project(&nearest.root)?;
        self.around.insert(nearest.path.clone(), configs.clone());
        Ok(configs)
    }

    /// Each one from the absolute `folder` up to the top of its repository, the nearest first.
    pub fn configs_of_project(&mut self, folder: &Path) -> Result<Vec<Arc<Config>>> {
        if let Some(given) = &self.given {
            return Ok(vec![Arc::clone(given)]);
        }
        let (top, mut configs) = (paths::repository_of(folder), Vec::new());
        for folder in folder
            .ancestors()
            .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)))
        {
            configs.extend(self.own_config(folder)?);
        }
        Ok(configs)
    }

    fn nearest_config(&mut self, folder: &Path) -> Result<Option<Arc<Config>>> {
        if let Some(known) = self.nearest.get(folder) {
            return Ok(known.clone());
        }
        let mut found = self.own_config(folder)?;
        if let Some(config) = &found {
            self.in_use.insert(config.path.clone(), Arc::clone(config));
        } else if let Some(parent) = folder.parent() {
            found = self.nearest_config(parent)?;
        }
        self.nearest.insert(folder.to_owned(), found.clone());
        Ok(found)
    }

    fn own_config(&mut self, folder: &Path) -> Result<Option<Arc<Config>>> {
        if let Some(known) = self.own.get(folder) {
            return Ok(known.clone());
        }
        let path = folder.join(CONFIG);
        let read = self
            .tree
            .exists(&path)
            .then(|| self.read_config(&self.tree.relative(&path)));
        let config = match read.transpose() {
            // A commit cannot be fixed, and an error would stop the very change that fixes its configuration.
            // The gate loses nothing: it finds a changed policy by its content too.
            Err(_) if self.tree.is_commit() => None,
            read => read?,
        };
        self.own.insert(folder.to_owned(), config.clone());
        Ok(config)
    }

    pub fn read_config(&self, path: &Path) -> Result<Arc<Config>> {
        let source = self.tree.read_text(path)?;
        config_file::parse(&source, &self.absolute(path)).map(Arc::new)
    }

    /// Those that were read, in order.
    pub fn configs(&self) -> Vec<Arc<Config>> {
        self.in_use.values().cloned().collect()
    }

    /// The absolute paths within reach of a glob that are `wanted`. Each glob is searched once.
    pub(super) fn matching(
        &mut self,
        config: &Config,
        glob: &PathGlob,
        wanted: impl Fn(&Tree, &Path) -> bool,
    ) -> Result<Vec<PathBuf>> {
        let id = (config.path.clone(), glob.span.start);
        if !self.matches.contains_key(&id) {
            let mut found = glob.candidates(&self.tree, &config.root)?;
            found.retain(|path| wanted(&self.tree, path));
            self.matches.insert(id.clone(), found);
        }
        Ok(self.matches[&id].clone())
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

    pub(super) fn has_read_guarantees(&self, path: &Path) -> bool {
        self.guarantees.contains_key(&self.absolute(path))
    }

    /// Every configuration, catalog and guarantees file that was read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs: Vec<PathBuf> = self.catalogs.keys().cloned().collect();
        inputs.extend(self.guarantees.keys().cloned());
        inputs.extend(self.in_use.keys().cloned());
        inputs
    }
}
