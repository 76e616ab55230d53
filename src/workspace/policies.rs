//! Finding policies.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use super::config::Config;
use super::glob::PathGlob;
use super::lookup::Workspace;
use super::names::{POLICY, is_called};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::{files, paths};

/// A policy that a `[[server]]` names, with one thing by which that server is known.
pub struct Binding {
    pub mark: Mark,
    pub policy: PathBuf,
}

/// Its paths are absolute.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Some table of this configuration.
    Config(PathBuf),
    /// A catalog, or a glob of traces.
    File(PathBuf),
    /// A server's name in a client's file, or in a configuration.
    Name(PathBuf, String),
    /// The keys that lead to its command in a client's file.
    Launch(PathBuf, Vec<String>),
}

impl Workspace {
    pub fn bindings(&mut self, config: &Config) -> Result<Vec<Binding>> {
        let mut bindings = Vec::new();
        for table in &config.servers {
            let traces = table.traces.iter().map(|glob| config.root.join(&glob.text));
            let mut marks = Vec::from_iter(traces.chain(table.catalog.clone()).map(Mark::File));
            marks.extend(
                table
                    .exports
                    .iter()
                    .map(|one| Mark::Name(one.file.clone(), one.server.clone())),
            );
            marks.extend(
                table
                    .name
                    .clone()
                    .map(|name| Mark::Name(config.path.clone(), name)),
            );
            marks.push(Mark::Config(config.path.clone()));
            for glob in &table.policies {
                for path in self.matching_policies(config, glob)? {
                    let policy = self.tree.relative(&path);
                    bindings.extend(marks.iter().cloned().map(|mark| Binding {
                        mark,
                        policy: policy.clone(),
                    }));
                }
            }
        }
        Ok(bindings)
    }

    /// The named files, and the policies in the named folders, or else in the working one. A folder with none is an error.
    pub fn policies(&mut self, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if named.is_empty() {
            return self.policies(&[".".into()]);
        }
        let mut all = Vec::new();
        for path in named {
            if !self.is_searched(path) {
                all.push(path.clone());
                continue;
            }
            let found = self.policies_in(path)?;
            if found.is_empty() {
                let folder = quote(&files::name_of(path));
                return fail(
                    format!("there is no policy in {folder}, so nothing to check"),
                    "A policy is called `policy.json` or `NAME.policy.json`, and is neither excluded nor ignored by git. Name any other file outright, or write one with `policy init`.",
                );
            }
            all.extend(found);
        }
        Ok(self.distinct(all))
    }

    pub fn policies_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut found = self.search(folder, Self::is_policy)?;
        // A configuration may name policies outside its own folder.
        let folder = self.absolute(folder);
        for config in self.configs() {
            if !config.root.starts_with(&folder) {
                continue;
            }
            for glob in config.policy_globs() {
                for path in self.matching_policies(&config, glob)? {
                    if !path.starts_with(&config.root) {
                        found.push(self.tree.relative(&path));
                    }
                }
            }
        }
        Ok(self.distinct(found))
    }

    /// `path` is absolute, and need not exist.
    pub fn is_policy(&mut self, path: &Path) -> Result<bool> {
        if is_called(path, POLICY) && !self.is_excluded(path)? {
            return Ok(true);
        }
        let naming = self.configs_naming(path)?;
        Ok(naming.iter().any(|config| !config.excludes(path)))
    }

    /// As `is_policy`, even if it is excluded.
    pub(super) fn counts_as_policy(&mut self, path: &Path) -> Result<bool> {
        Ok(is_called(path, POLICY) || !self.configs_naming(path)?.is_empty())
    }

    /// The configurations around the absolute `path` that name it as a policy, the nearest first.
    pub(super) fn configs_naming(&mut self, path: &Path) -> Result<Vec<Arc<Config>>> {
        let mut configs = self.configs_around(path)?;
        configs.retain(|config| {
            let mut servers = config.servers_near(path);
            servers.any(|server| config.names(&server.policies, path))
                && !config.is_catalog(path)
                && !self.tree.is_dir(path)
        });
        Ok(configs)
    }

    /// Absolute paths.
    pub(super) fn matching_policies(
        &mut self,
        config: &Config,
        glob: &PathGlob,
    ) -> Result<Vec<PathBuf>> {
        self.matching(config, glob, |tree, path| {
            config.names(slice::from_ref(glob), path)
                && !tree.is_dir(path)
                && !config.is_catalog(path)
                && !config.excludes(path)
        })
    }

    /// A glob that matches nothing would leave a policy without its settings. `gone` are policies that a change deletes.
    pub fn check_policy_globs(&mut self, gone: &[PathBuf]) -> Result<()> {
        let gone: Vec<PathBuf> = gone.iter().map(|path| self.absolute(path)).collect();
        for config in self.configs() {
            for glob in config.policy_globs() {
                let names = |path: &PathBuf| config.names(slice::from_ref(glob), path);
                if self.matching_policies(&config, glob)?.is_empty() && !gone.iter().any(names) {
                    return Err(config.unmatched(glob, "policy"));
                }
            }
        }
        Ok(())
    }

    /// The absolute paths of all policies that take their settings from `config`.
    pub fn policies_under(&mut self, config: &Config) -> Result<Vec<PathBuf>> {
        let mut own = Vec::new();
        for path in self.policies_in(&config.root)? {
            let path = self.absolute(&path);
            let nearest = self.config_of(&path)?;
            if nearest.is_some_and(|nearest| nearest.path == config.path) {
                own.push(path);
            }
        }
        Ok(own)
    }

    /// The nearest `policy.json`, or the only policy there is.
    pub fn usual_policy(&mut self) -> Result<PathBuf> {
        if let Some(nearest) = self.nearest_policy(self.tree.here()) {
            return Ok(nearest);
        }
        match self.policies_in(Path::new("."))?.as_slice() {
            [only] => Ok(only.clone()),
            _ => fail(
                "there is no `policy.json` in this folder or above",
                "Name the policy with `--policy`.",
            ),
        }
    }

    /// The `policy.json` in the absolute `folder` or above it, within the repository.
    pub(super) fn nearest_policy(&self, folder: &Path) -> Option<PathBuf> {
        let top = paths::repository_of(folder);
        for folder in folder.ancestors() {
            let path = folder.join(POLICY);
            if self.tree.exists(&path) {
                return Some(self.tree.relative(&path));
            }
            if top == Some(folder) {
                break;
            }
        }
        None
    }
}
