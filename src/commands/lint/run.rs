//! The whole job: find the policies, lint each, then judge the configuration and the snapshot.

use std::path::{Path, PathBuf};

use super::accepted::{self, FileFindings, SnapshotChange};
use super::file::{LintedFile, lint_file};
use super::hook;
use super::options::Options;
use super::unused::{Configured, UnusedCategories};
use crate::clients::{self, Target};
use crate::finding::{Group, Rule};
use crate::lint::Levels;
use crate::text::diagnostic::{Diagnostic, Result, fail, rule_named};
use crate::text::words::quote;
use crate::workspace::{Tree, Workspace};
use crate::{files, work};

/// What a run found. One that an error stopped keeps what it had by then.
#[derive(Default)]
pub struct LintRun {
    /// The policies that were checked, in order.
    pub policies: Vec<CheckedPolicy>,
    /// With a snapshot, only those that came or went, and those that make a policy invalid.
    pub findings: Vec<Diagnostic>,
    /// Why the job, or a part of it, could not be done.
    pub errors: Vec<Diagnostic>,
    pub unused_categories: Vec<UnusedCategories>,
    /// Set once the findings have been compared with a snapshot.
    pub snapshot: Option<SnapshotChange>,
    /// The edits of `--diff`, as a unified diff.
    pub patch: String,
    /// The files that were read, which a report must not replace.
    pub inputs: Vec<PathBuf>,
}

pub struct CheckedPolicy {
    pub name: String,
    /// How many fixes were made, or would be.
    pub fixes: usize,
    /// The tools whose arguments its catalog could not check.
    pub unchecked: Vec<String>,
}

pub fn run(options: &Options, config: Option<&Path>) -> LintRun {
    let mut run = LintRun::default();
    if let Err(error) = run.stages(options, config) {
        run.errors.push(*error);
    }
    run
}

impl LintRun {
    fn stages(&mut self, options: &Options, config: Option<&Path>) -> Result<()> {
        let only = options.rules.iter().map(|name| lint_rule(name));
        let only = &only.collect::<Result<Vec<_>>>()?;
        let mut workspace = Workspace::over(Tree::checkout(options.tracked)?, config)?;
        let paths = workspace.policies(&options.paths)?;
        self.inputs = paths.iter().chain(&options.snapshot).cloned().collect();
        if options.fix && !options.diff && paths.iter().any(|path| files::is_stdin(path)) {
            return fail(
                "`--fix` cannot write to stdin",
                "Name the file, or add `--diff`.",
            );
        }

        let mut policies = Vec::new();
        for path in paths {
            match workspace.setting(&path, options.catalog.as_deref()) {
                Ok(setting) => policies.push((path, setting)),
                // Policies that share a broken catalog have one error between them.
                Err(error) if self.errors.iter().any(|told| told.message == error.message) => {}
                Err(error) => self.errors.push(*error),
            }
        }
        self.inputs.extend(workspace.inputs());
        workspace.check_policy_globs(&[])?;
        if let Some(rule) = only.iter().find(|rule| rule.needs_catalog) {
            let lacking = policies.iter().filter(|(_, own)| own.catalog.is_none());
            self.errors
                .extend(lacking.map(|(path, _)| no_catalog(rule, path)));
        }

        let mut linted = Vec::new();
        for result in work::each(&Vec::from_iter(&policies), |&(path, setting)| {
            lint_file(path, &Levels { setting, only }, options)
        }) {
            match result {
                Ok(file) => linted.push(file),
                Err(error) => self.errors.push(*error),
            }
        }
        for file in &linted {
            if file.linted.valid && only.is_empty() {
                self.check_exports(&mut workspace, file);
            }
            self.patch.push_str(&file.patch);
            self.policies.push(CheckedPolicy {
                name: files::name_of(file.path),
                fixes: file.fixes,
                unchecked: file.linted.unchecked.clone(),
            });
        }

        if only.is_empty() {
            self.findings.extend(hook::findings(&mut workspace)?);
        }

        let mut configs = Vec::new();
        for own in Configured::all(&linted) {
            self.unused_categories
                .extend(own.unused_categories(&mut workspace)?);
            configs.extend(own.unused_ignores(&mut workspace, only)?);
        }
        let policies = linted.into_iter().map(|file| FileFindings {
            path: file.path.to_owned(),
            findings: file.linted.findings,
            is_complete: file.linted.valid,
        });
        if let Some(path) = &options.snapshot {
            let checked = configs.into_iter().chain(policies).collect();
            self.snapshot = Some(accepted::compare(
                path,
                options.update,
                checked,
                &mut self.findings,
            )?);
        } else {
            self.findings
                .extend(policies.chain(configs).flat_map(|file| file.findings));
        }
        Ok(())
    }

    /// Holds the client files that the configuration lists under `exports` to their policy, which is valid.
    fn check_exports(&mut self, workspace: &mut Workspace, policy: &LintedFile) {
        for export in &policy.setting.exports {
            let path = workspace.tree.relative(&export.file);
            let findings = workspace.tree.load_policy(policy.path).and_then(|loaded| {
                let catalog = policy.setting.catalog.as_deref();
                let target = Target::new(export.client, &export.server, &loaded.policy, catalog);
                clients::check_file(&path, &target.in_project(&path, policy.path, workspace)?)
            });
            match findings {
                Ok(findings) => self.findings.extend(findings),
                Err(error) => self.errors.push(*error),
            }
            self.inputs.push(path);
        }
    }
}

/// A rule for `--rule`. With one that has no check of a policy, the run would check nothing and pass.
fn lint_rule(name: &str) -> Result<&'static Rule> {
    let rule = rule_named(name)?;
    if rule.group == Group::Exports || !(rule.is_configurable() || rule.group == Group::Validity) {
        return fail(
            format!("`--rule` cannot run `{name}`, which does not check a policy alone"),
            format!("`policy explain {name}` says what reports it."),
        );
    }
    Ok(rule)
}

fn no_catalog(rule: &Rule, policy: &Path) -> Diagnostic {
    let policy = quote(&files::name_of(policy));
    Diagnostic::error(
        format!("`{}` needs a catalog, and {policy} has none", rule.name),
        "Put the server's `tools.json` beside the policy, or pass `--catalog`.",
    )
}
