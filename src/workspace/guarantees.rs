//! Finding guarantees files, and the policies that each serves.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use foldhash::HashMap;

use super::config::Config;
use super::glob::PathGlob;
use super::lookup::Workspace;
use super::names::{CONFIG, GUARANTEES, POLICY, has_extension, is_called, is_guarantees, sibling};
use crate::files;
use crate::guarantee::Written;
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::words::quote;

/// What could be read of one policy's guarantees.
pub struct Guarantees {
    pub written: Vec<Arc<Written>>,
    pub errors: Vec<Error>,
}

impl Workspace {
    pub fn guarantees_of(&mut self, policy: &Path) -> Guarantees {
        let listed = self.guarantee_paths_and_errors(policy);
        let (paths, mut errors) = listed.unwrap_or_else(|error| (Vec::new(), vec![error]));
        let mut written = Vec::new();
        for path in paths {
            match self.guarantees(&path) {
                Ok(all) => written.extend(all),
                Err(error) => errors.push(error),
            }
        }
        Guarantees { written, errors }
    }

    /// The guarantees file beside a policy, and the configured ones.
    pub(super) fn guarantee_paths(&mut self, policy: &Path) -> Result<Vec<PathBuf>> {
        let (paths, unmatched) = self.guarantee_paths_and_errors(policy)?;
        unmatched.into_iter().next().map_or(Ok(paths), Err)
    }

    /// As `guarantee_paths`, going on past each glob that matches nothing.
    fn guarantee_paths_and_errors(&mut self, policy: &Path) -> Result<(Vec<PathBuf>, Vec<Error>)> {
        let mut unmatched = Vec::new();
        let mut found = Vec::from_iter(sibling(policy, POLICY, GUARANTEES));
        found.retain(|path| self.tree.exists(path));
        let policy = self.absolute(policy);
        // A nearer configuration does not lift an outer one's guarantees.
        let nearest = self.config_of(&policy)?;
        for config in nearest.into_iter().chain(self.configs_around(&policy)?) {
            for glob in config
                .servers_of(&policy)
                .flat_map(|server| &server.guarantees)
            {
                let matching = self.matching_guarantees(&config, glob)?;
                if matching.is_empty() {
                    unmatched.push(config.unmatched(glob, "guarantees file"));
                }
                found.extend(matching.iter().map(|path| self.tree.relative(path)));
            }
        }
        Ok((self.distinct(found), unmatched))
    }

    /// The files beside `policies` that are called guarantees, or that hold some under another name.
    pub(super) fn guarantees_beside(&mut self, policies: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let holds_some = |path: &Path| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            let opens_one = |line: &str| line.replace([' ', '\t'], "").starts_with("[[guarantee");
            let has_one =
                || files::read_text(path).is_ok_and(|text| text.source.text.lines().any(opens_one));
            // A name with a further ending is an editor's or a merge's copy, unless that is the `.txt` that Notepad adds.
            let is_toml =
                name.trim_end_matches(".txt").ends_with(".toml") && !name.starts_with("._");
            is_toml && path.is_file() && (name.starts_with("guarantee") || has_one())
        };
        let folders = BTreeSet::from_iter(
            policies
                .iter()
                .map(|policy| self.absolute(&policy.with_file_name(""))),
        );
        let mut found = Vec::new();
        for entries in folders.into_iter().flat_map(fs::read_dir) {
            for path in BTreeSet::from_iter(entries.flatten().map(|entry| entry.path())) {
                if (is_guarantees(&path) || holds_some(&path))
                    && !self.is_excluded(&path)?
                    && self.tree.exists(&path)
                {
                    found.push(self.tree.relative(&path));
                }
            }
        }
        Ok(found)
    }

    /// Absolute paths.
    fn matching_guarantees(&mut self, config: &Config, glob: &PathGlob) -> Result<Vec<PathBuf>> {
        let outright = self.absolute(&config.root.join(&glob.text));
        self.matching(config, glob, |_, path| {
            let is_toml = has_extension(path, &["toml"]) && !is_called(path, CONFIG);
            path == outright || (is_toml && config.covers(slice::from_ref(glob), path))
        })
    }

    /// `path` is absolute.
    pub(super) fn is_guarantee_file(&mut self, path: &Path) -> Result<bool> {
        Ok(is_guarantees(path) && !self.is_excluded(path)?)
    }

    /// Every policy that `file` is for, whether or not a run is about it.
    pub fn policies_served(&mut self, file: &Path) -> Result<Vec<PathBuf>> {
        let mut beside = Vec::from_iter(sibling(file, GUARANTEES, POLICY));
        beside.retain(|policy| self.tree.exists(policy));
        let file = self.absolute(file);
        let identity = self.tree.identity(&file).unwrap_or_default();
        let mut served = self
            .by_guarantees_file(beside)?
            .remove(&identity)
            .unwrap_or_default();
        for config in self.configs_giving(&file)? {
            if !self.served.contains_key(&config.path) {
                let policies = self.policies_in(&self.tree.relative(&config.root).join("."))?;
                let by_file = self.by_guarantees_file(policies)?;
                self.served.insert(config.path.clone(), by_file);
            }
            served.extend(
                self.served[&config.path]
                    .get(&identity)
                    .into_iter()
                    .flatten()
                    .cloned(),
            );
        }
        Ok(self.distinct(served))
    }

    /// The policies, under the identity of each of their guarantees files.
    fn by_guarantees_file(
        &mut self,
        policies: Vec<PathBuf>,
    ) -> Result<HashMap<PathBuf, Vec<PathBuf>>> {
        let mut by_file = HashMap::<_, Vec<_>>::default();
        for policy in policies {
            for file in self.guarantee_paths(&policy)? {
                if let Some(identity) = self.tree.identity(&file) {
                    by_file
                        .entry(identity)
                        .or_default()
                        .push(self.tree.plain(&policy));
                }
            }
        }
        Ok(by_file)
    }

    /// The configurations that give the absolute `file` to some policies.
    fn configs_giving(&mut self, file: &Path) -> Result<Vec<Arc<Config>>> {
        let mut configs = self.configs_around(file)?;
        configs.extend(self.configs());
        configs.retain(|config| {
            config
                .servers_near(file)
                .any(|server| config.covers(&server.guarantees, file))
        });
        configs.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(configs)
    }
}

pub fn serves_no_policy(file: &Path) -> Diagnostic {
    let name = files::name_of(file);
    let message = format!(
        "there is no policy for {}, so it checks nothing",
        quote(&name)
    );
    let help = "`guarantees.toml` goes beside `policy.json`, and `NAME.guarantees.toml` beside `NAME.policy.json`. Rename it, or list it as `guarantees` under `[[server]]` in .policy.toml. With no policy yet, run `policy init --guarantees FILE -o policy.json`.";
    Diagnostic::error(message, help).in_file(&name)
}
