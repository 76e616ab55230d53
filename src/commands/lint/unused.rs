//! Finding the ignores and categories of a configuration that match nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;

use super::accepted::FileFindings;
use super::file::LintedFile;
use crate::finding::{Group, Rule, UNUSED_IGNORE};
use crate::lint::Levels;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::workspace::{Config, Ignore, Workspace};

/// The globs under one server's `categories` that match no tool. They are not findings: a glob may wait for tools to come.
pub struct UnusedCategories {
    /// The configuration's file name.
    pub config: String,
    pub globs: Vec<String>,
}

/// A configuration, with the linted policies that take their settings from it.
pub struct Configured<'a> {
    config: &'a Config,
    /// Never empty.
    files: Vec<&'a LintedFile<'a>>,
}

impl<'a> Configured<'a> {
    pub fn all(files: &'a [LintedFile]) -> impl Iterator<Item = Self> {
        let mut by_path = BTreeMap::new();
        for file in files {
            if let Some(config) = &file.setting.config {
                let files = Vec::new();
                by_path
                    .entry(&config.path)
                    .or_insert(Self { config, files })
                    .files
                    .push(file);
            }
        }
        by_path.into_values()
    }

    pub fn unused_categories(&self, workspace: &mut Workspace) -> Result<Vec<UnusedCategories>> {
        let mut by_server = BTreeMap::<usize, Vec<String>>::new();
        for file in &self.files {
            for server in self.config.servers_of(&workspace.absolute(file.path)) {
                let all = server
                    .categories
                    .iter()
                    .map(|(glob, _)| glob.source.as_str().to_owned());
                let unused = by_server
                    .entry(server.number)
                    .or_insert_with(|| all.collect());
                unused.retain(|glob| !file.linted.categories_used.contains(glob));
            }
        }
        by_server.retain(|_, globs| !globs.is_empty());
        if !by_server.is_empty() {
            for path in self.unchecked(workspace)? {
                for server in self.config.servers_of(&path) {
                    by_server.remove(&server.number);
                }
            }
        }
        let unused = |globs| UnusedCategories {
            config: self.config.source.name.clone(),
            globs,
        };
        Ok(by_server.into_values().map(unused).collect())
    }

    /// None if they are not to be reported. `only` are the rules that `--rule` names.
    pub fn unused_ignores(
        &self,
        workspace: &mut Workspace,
        only: &[&'static Rule],
    ) -> Result<Option<FileFindings>> {
        let Self { config, files } = self;
        let setting = files[0].setting;
        let levels = Levels { setting, only };
        let (Some(severity), true) = (levels.level(UNUSED_IGNORE), levels.reports(UNUSED_IGNORE))
        else {
            return Ok(None);
        };
        let used = files.iter().flat_map(|file| &file.linted.ignores_used);
        let used: HashSet<usize> = used.map(|span| span.start).collect();
        let mut stale = FileFindings {
            path: config.path.clone(),
            findings: Vec::new(),
            is_complete: true,
        };
        if used.len() == config.ignores.len() {
            return Ok(Some(stale));
        }
        let unchecked = self.unchecked(workspace)?;
        for ignore in &config.ignores {
            // The ignores of a rule that is off wait for it to come back. A client's file may differ from machine to machine.
            if used.contains(&ignore.span.start)
                || levels.level(ignore.rule).is_none()
                || ignore.rule.group == Group::Exports
            {
                continue;
            }
            if unchecked.iter().any(|path| config.applies(ignore, path)) {
                stale.is_complete = false;
            } else {
                stale
                    .findings
                    .push(unused_ignore(config, ignore).under(UNUSED_IGNORE, severity));
            }
        }
        Ok(Some(stale))
    }

    /// Its policies that were not linted, or were invalid. Any of them might hold the missing match.
    fn unchecked(&self, workspace: &mut Workspace) -> Result<HashSet<PathBuf>> {
        let mut unchecked = HashSet::from_iter(workspace.policies_under(self.config)?);
        for file in &self.files {
            let path = workspace.absolute(file.path);
            if file.linted.valid {
                unchecked.remove(&path);
            } else {
                unchecked.insert(path);
            }
        }
        Ok(unchecked)
    }
}

fn unused_ignore(config: &Config, ignore: &Ignore) -> Diagnostic {
    let about = match &ignore.tool {
        Some(tool) => format!(" on {}", quote(tool.source.as_str())),
        None => String::new(),
    };
    let message = format!(
        "the ignore of `{}`{about} matches no finding",
        ignore.rule.name
    );
    Diagnostic::error(message, "Remove this `[[ignore]]`.").label(
        &config.source,
        ignore.span,
        "stale",
    )
}
