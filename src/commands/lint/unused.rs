//! Finding the ignores and categories of a configuration that match nothing.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::accepted::FileFindings;
use super::file::LintedFile;
use crate::finding::{Rule, UNUSED_IGNORE};
use crate::lint::Scope;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::workspace::{Config, Ignore, Workspace};

/// The globs under one server's `categories` that match no tool. They are not findings: a glob may wait for tools to come.
pub struct UnusedCategories {
    /// The configuration's file name.
    pub config: String,
    pub globs: Vec<String>,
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
            served.retain(|file| serves(&workspace.absolute(file.path)));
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

/// For each configuration, the ignores that match no finding. `only` are the rules that `--rule` names.
pub fn ignores(
    workspace: &mut Workspace,
    files: &[LintedFile],
    only: &[&'static Rule],
) -> Result<Vec<FileFindings>> {
    let mut all = Vec::new();
    for config in workspace.configs() {
        let own = configured_by(&config, files);
        let Some(&&LintedFile { setting, .. }) = own.first() else {
            continue;
        };
        let scope = Scope { setting, only };
        let (Some(severity), true) = (scope.level(UNUSED_IGNORE), scope.reports(UNUSED_IGNORE))
        else {
            continue;
        };
        let used = own.iter().flat_map(|file| &file.linted.ignores_used);
        let used: HashSet<usize> = used.map(|span| span.start).collect();
        let unchecked = if used.len() == config.ignores.len() {
            Vec::new()
        } else {
            unchecked(workspace, &config, files)?
        };

        let mut stale = FileFindings {
            path: config.path.clone(),
            findings: Vec::new(),
            is_complete: true,
        };
        for ignore in &config.ignores {
            // The ignores of a rule that is off wait for it to come back.
            if used.contains(&ignore.span.start) || scope.level(ignore.rule).is_none() {
                continue;
            }
            if unchecked.iter().any(|path| config.applies(ignore, path)) {
                stale.is_complete = false;
            } else {
                stale
                    .findings
                    .push(unused_ignore(&config, ignore).under(UNUSED_IGNORE, severity));
            }
        }
        all.push(stale);
    }
    Ok(all)
}

fn unused_ignore(config: &Config, ignore: &Ignore) -> Diagnostic {
    let about = match &ignore.tool {
        Some(tool) => format!(" on {}", quote(tool.glob().glob())),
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
        let path = workspace.absolute(file.path);
        if file.linted.valid {
            checked.insert(path);
        } else {
            unchecked.push(path);
        }
    }
    unchecked.retain(|path| !checked.contains(path));
    Ok(unchecked)
}
