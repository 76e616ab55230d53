//! Finding traces, and the policy of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use super::config::Config;
use super::lookup::Workspace;
use super::names::{LOGS, POLICY, TRACES, may_be_trace};
use crate::files;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::{list, quote};

impl Workspace {
    /// The named files, and the traces in the named folders. A folder that has none, or is missing, is an error unless
    /// `may_be_empty`.
    pub fn traces(&mut self, named: &[PathBuf], may_be_empty: bool) -> Result<Vec<PathBuf>> {
        let mut all = Vec::new();
        for path in named {
            if self.is_searched(path) {
                let found = self.search(path, Self::is_trace)?;
                if found.is_empty() && !may_be_empty {
                    return no_traces(path);
                }
                all.extend(found);
                continue;
            }
            let is_missing_folder = path.extension().is_none() && !self.tree.is_reachable(path);
            if !(may_be_empty && is_missing_folder) {
                all.push(path.clone());
            }
        }
        Ok(self.distinct(all))
    }

    /// The traces of a run that names none: those in `traces/`, the configured ones, and those beside each policy.
    /// With `policy`, those that are configured for another are left out. `may_be_empty` is about each configured glob.
    pub fn usual_traces(
        &mut self,
        policy: Option<&Path>,
        may_be_empty: bool,
    ) -> Result<Vec<PathBuf>> {
        let mut found = self.traces(&[TRACES.into()], true)?;
        found.extend(self.configured_traces(may_be_empty)?);
        let policies = match policy {
            Some(policy) => vec![policy.to_owned()],
            None => self.policies_in(Path::new("."))?,
        };
        let mut configs = BTreeMap::new();
        for policy in &policies {
            let beside = policy.with_file_name(TRACES);
            if self.tree.is_dir(&beside) {
                found.extend(self.traces(&[beside], true)?);
            }
            for config in self.configs_around(&self.absolute(policy))? {
                configs.insert(config.path.clone(), config);
            }
        }
        for config in self.configs() {
            configs.insert(config.path.clone(), config);
        }
        for config in configs.values() {
            if config.root.starts_with(self.tree.here()) {
                found.extend(self.traces_of(config, may_be_empty)?);
            }
        }
        let mut kept = Vec::new();
        for trace in self.distinct(found) {
            if let Some(given) = policy
                && let Some(own) = self.configured_policy(&trace)?
                && !self.tree.is_same_file(&own, given)
            {
                continue;
            }
            kept.push(trace);
        }
        Ok(kept)
    }

    /// Those of the working folder's configuration. A glob that matches none is an error, unless `may_be_empty`.
    pub(super) fn configured_traces(&mut self, may_be_empty: bool) -> Result<Vec<PathBuf>> {
        let here = self.tree.here().to_owned();
        match self.config_in(&here)? {
            Some(config) => self.traces_of(&config, may_be_empty),
            None => Ok(Vec::new()),
        }
    }

    fn traces_of(&mut self, config: &Config, may_be_empty: bool) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for glob in config.servers.iter().flat_map(|server| &server.traces) {
            let before = found.len();
            for path in glob.candidates(&self.tree, &config.root)? {
                let is_outright = path == config.root.join(&glob.text);
                if config.covers(slice::from_ref(glob), &path)
                    && (is_outright || self.is_trace(&path)?)
                {
                    found.push(self.tree.relative(&path));
                }
            }
            if found.len() == before && !may_be_empty {
                return Err(config.unmatched(glob, "trace"));
            }
        }
        Ok(found)
    }

    /// `path` is absolute.
    pub fn is_trace(&mut self, path: &Path) -> Result<bool> {
        if !may_be_trace(path) || self.counts_as_policy(path)? || self.is_excluded(path)? {
            return Ok(false);
        }
        Ok(self
            .config_of(path)?
            .is_none_or(|config| !config.is_catalog(path)))
    }

    fn configured_policy(&mut self, trace: &Path) -> Result<Option<PathBuf>> {
        let absolute = self.absolute(trace);
        // A configuration may name traces below a nearer one, or outside its own folder.
        let mut configs = self.configs_around(&absolute)?;
        let mut guarded = configs
            .iter()
            .filter(|config| absolute.starts_with(config.root.join(LOGS)))
            .flat_map(|config| config.guarded());
        if let Some(server) = guarded.find(|server| absolute.starts_with(&server.log)) {
            return Ok(Some(self.tree.relative(&server.policy)));
        }
        drop(guarded);
        configs.extend(self.configs());
        let names_it = |config: &Arc<Config>| {
            let mut servers = config.servers_near(&absolute);
            servers.any(|server| {
                !server.policies.is_empty() && config.covers(&server.traces, &absolute)
            })
        };
        let Some(config) = configs.into_iter().find(names_it) else {
            return Ok(None);
        };
        let mut policies = Vec::new();
        for server in config.servers_near(&absolute) {
            if !config.covers(&server.traces, &absolute) {
                continue;
            }
            for glob in &server.policies {
                let matching = self.matching_policies(&config, glob)?;
                if matching.is_empty() {
                    return Err(config.unmatched(glob, "policy"));
                }
                policies.extend(matching.iter().map(|path| self.tree.relative(path)));
            }
        }
        policies.sort();
        policies.dedup();
        if policies.len() > 1 {
            let name = files::name_of(trace);
            let policies = list(policies.iter().map(|path| files::name_of(path)), "and");
            let message = format!(
                "{} is configured for more than one policy: {policies}",
                quote(&name)
            );
            let help = format!(
                "Give each policy a `[[server]]` with its own `traces` in {}, or pass `--policy`.",
                quote(&config.source.name)
            );
            return Err(Diagnostic::error(message, help).in_file(&name).into());
        }
        Ok(policies.pop())
    }

    /// The configured policy, or else the nearest `policy.json`. `trace` need not exist.
    pub fn policy_of(&mut self, trace: &Path) -> Result<PathBuf> {
        if let Some(configured) = self.configured_policy(trace)? {
            return Ok(configured);
        }
        if let Some(beside) = self.policy_beside(trace)? {
            return Ok(beside);
        }
        if let Some(folder) = self.absolute(trace).parent()
            && let Some(nearest) = self.nearest_policy(folder)
        {
            return Ok(nearest);
        }
        let name = files::name_of(trace);
        let message = format!("there is no policy for {}", quote(&name));
        let help = "Put a `policy.json` in its folder or above, or set `policy` and `traces` under `[[server]]` in .policy.toml. `policy test` also takes `--policy`.";
        Err(Diagnostic::error(message, help).in_file(&name).into())
    }

    /// The only policy beside the `traces/` that holds `trace`, where no `policy.json` is as near.
    fn policy_beside(&mut self, trace: &Path) -> Result<Option<PathBuf>> {
        let trace = self.absolute(trace);
        for folder in trace.ancestors().skip(1) {
            if !folder.starts_with(self.tree.here()) || self.tree.exists(&folder.join(POLICY)) {
                break;
            }
            if !trace.starts_with(folder.join(TRACES)) {
                continue;
            }
            if !self.own_policies.contains_key(folder) {
                let mut own = self.policies_in(&self.tree.relative(folder).join("."))?;
                own.retain(|policy| self.absolute(policy).parent() == Some(folder));
                self.own_policies.insert(folder.to_owned(), own);
            }
            if let [only] = &self.own_policies[folder][..] {
                return Ok(Some(self.tree.plain(only)));
            }
        }
        Ok(None)
    }

    /// The folders that the configuration gives for a policy's traces.
    pub fn trace_folders(&mut self, policy: &Path) -> Result<Vec<PathBuf>> {
        let policy = self.absolute(policy);
        let Some(config) = self.config_of(&policy)? else {
            return Ok(Vec::new());
        };
        Ok(config
            .servers_of(&policy)
            .flat_map(|server| &server.traces)
            .map(|glob| self.tree.relative(&glob.stem(&self.tree, &config.root)))
            .collect())
    }
}

pub fn no_traces<T>(folder: &Path) -> Result<T> {
    let folder = quote(&files::name_of(folder));
    fail(
        format!("there is no trace in {folder}, so nothing to check"),
        "A trace ends in `.jsonl`, `.ndjson` or `.json`, and is neither excluded nor ignored by git. `policy test --generate` writes a first set.",
    )
}
