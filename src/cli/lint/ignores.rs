//! Finding the ignores that no longer match anything.

use std::path::PathBuf;

use foldhash::HashSet;

use super::Outcome;
use crate::cli::project::Project;
use crate::diagnostic::{Diagnostic, Result};
use crate::lint::Settings;
use crate::lint::rules::{self, unused_ignore};

/// The stale ignores of one configuration.
pub struct Stale {
    pub config: PathBuf,
    pub findings: Vec<Diagnostic>,
    /// Every ignore could be judged.
    pub complete: bool,
}

pub fn stale(project: &mut Project, outcomes: &[Outcome]) -> Result<Vec<Stale>> {
    let mut all = Vec::new();
    for config in project.configs() {
        let own = || {
            outcomes.iter().filter(|outcome| outcome.setting.config.as_ref().is_some_and(|own| own.path == config.path))
        };
        let levels = Settings { levels: &config.levels, ..Settings::default() };
        let Some(severity) = levels.level(&unused_ignore::RULE).filter(|_| own().next().is_some()) else { continue };
        let used: HashSet<usize> = own().flat_map(|outcome| outcome.linted.ignores_used.iter().copied()).collect();
        let unused: Vec<_> = config
            .ignores
            .iter()
            .enumerate()
            .filter(|(number, _)| !used.contains(number))
            .map(|(_, ignore)| ignore)
            .collect();
        let mut unseen = if unused.is_empty() { Vec::new() } else { project.policies_under(&config)? };
        unseen.extend(own().map(|outcome| project.absolute(&outcome.path)));
        let seen: HashSet<PathBuf> =
            own().filter(|outcome| outcome.linted.valid).map(|outcome| project.absolute(&outcome.path)).collect();
        unseen.retain(|path| !seen.contains(path));

        let mut stale = Stale { config: config.path.clone(), findings: Vec::new(), complete: true };
        // The ignores of a rule that is off wait for it to come back.
        for ignore in unused
            .into_iter()
            .filter(|ignore| rules::named(ignore.rule).is_some_and(|rule| levels.level(rule).is_some()))
        {
            if unseen.iter().any(|path| ignore.policies.is_empty() || config.covers(&ignore.policies, path)) {
                stale.complete = false;
            } else {
                let tool = ignore.tool.as_ref().map(|tool| tool.glob().glob());
                stale.findings.push(unused_ignore::finding(&config.source, ignore.span, severity, ignore.rule, tool));
            }
        }
        all.push(stale);
    }
    Ok(all)
}
