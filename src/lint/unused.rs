//! Finding the ignores and categories of a configuration that match nothing.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::file::LintedFile;
use super::rules::{self, unused_ignore};
use super::settings::Settings;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::workspace::{Config, Workspace};

/// The globs under one server's `categories` that match no tool. They are not findings: a glob may wait for tools to come.
pub struct UnusedCategories {
    /// The configuration's file name.
    pub config: String,
    pub globs: Vec<String>,
}

/// The ignores of one configuration that match no finding.
pub struct StaleIgnores {
    pub config: PathBuf,
    pub findings: Vec<Diagnostic>,
    /// Every ignore could be judged.
    pub complete: bool,
}

pub fn categories(
    workspace: &mut Workspace,
    files: &[LintedFile],
) -> Result<Vec<UnusedCategories>> {
    let mut unused = Vec::new();
    for config in workspace.configs() {
        for server in &config.servers {
            if server.categories.is_empty() {
                continue;
            }
            let serves =
                |path: &PathBuf| server.policies.is_empty() || config.names(&server.policies, path);
            let mut served = configured_by(&config, files);
            served.retain(|file| serves(&workspace.absolute(&file.path)));
            let used: HashSet<&str> = served
                .iter()
                .flat_map(|file| &file.linted.categories_used)
                .map(String::as_str)
                .collect();
            let mut globs = Vec::new();
            for (glob, _) in &server.categories {
                if !used.contains(glob.source.as_str()) {
                    globs.push(glob.source.clone());
                }
            }
            if served.is_empty() || globs.is_empty() {
                continue;
            }
            if !unchecked(workspace, &config, files)?.iter().any(serves) {
                let config = config.source.name.clone();
                unused.push(UnusedCategories { config, globs });
            }
        }
    }
    Ok(unused)
}

pub fn ignores(
    workspace: &mut Workspace,
    files: &[LintedFile],
    only: &[String],
) -> Result<Vec<StaleIgnores>> {
    let mut all = Vec::new();
    for config in workspace.configs() {
        let own = configured_by(&config, files);
        let settings = Settings {
            levels: &config.levels,
            only,
            ..Settings::default()
        };
        let Some(severity) = settings.level(&unused_ignore::RULE) else {
            continue;
        };
        if own.is_empty() || !settings.reports(&unused_ignore::RULE) {
            continue;
        }
        let used: HashSet<usize> = own
            .iter()
            .flat_map(|file| file.linted.ignores_used.iter().copied())
            .collect();
        let unchecked = if used.len() == config.ignores.len() {
            Vec::new()
        } else {
            unchecked(workspace, &config, files)?
        };

        let mut stale = StaleIgnores {
            config: config.path.clone(),
            findings: Vec::new(),
            complete: true,
        };
        for (number, ignore) in config.ignores.iter().enumerate() {
            // The ignores of a rule that is off wait for it to come back.
            let is_on =
                rules::named(ignore.rule).is_some_and(|rule| settings.level(rule).is_some());
            if used.contains(&number) || !is_on {
                continue;
            }
            let covers = |path: &PathBuf| {
                ignore.policies.is_empty() || config.covers(&ignore.policies, path)
            };
            if unchecked.iter().any(covers) {
                stale.complete = false;
                continue;
            }
            let tool = ignore.tool.as_ref().map(|tool| tool.source.as_str());
            stale.findings.push(unused_ignore::finding(
                &config.source,
                ignore.span,
                severity,
                ignore.rule,
                tool,
            ));
        }
        all.push(stale);
    }
    Ok(all)
}

fn configured_by<'a>(config: &Config, files: &'a [LintedFile<'a>]) -> Vec<&'a LintedFile<'a>> {
    let is_own = |file: &&LintedFile| {
        let own = file.setting.config.as_ref();
        own.is_some_and(|own| own.path == config.path)
    };
    files.iter().filter(is_own).collect()
}

/// The policies of `config` that were not linted, or were invalid. Any of them might hold the missing match.
fn unchecked(
    workspace: &mut Workspace,
    config: &Arc<Config>,
    files: &[LintedFile],
) -> Result<Vec<PathBuf>> {
    let mut unchecked = workspace.policies_under(config)?;
    let mut checked = HashSet::default();
    for file in configured_by(config, files) {
        let path = workspace.absolute(&file.path);
        if file.linted.valid {
            checked.insert(path);
        } else {
            unchecked.push(path);
        }
    }
    unchecked.retain(|path| !checked.contains(path));
    Ok(unchecked)
}
