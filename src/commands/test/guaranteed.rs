//! The policies that a run takes up for their guarantees, with or without traces.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::options::TestOptions;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::workspace::{Workspace, is_guarantees, serves_no_policy};

/// The guarantees files of `policy` in this run.
pub fn files_of(
    workspace: &mut Workspace,
    policy: &Path,
    options: &TestOptions,
) -> Result<Vec<PathBuf>> {
    if options.guarantees.is_empty() {
        return workspace.guarantee_paths(policy);
    }
    Ok(workspace.distinct(options.guarantees.to_vec()))
}

#[derive(Default)]
pub struct Guaranteed {
    pub policies: Vec<PathBuf>,
    /// The guarantees files that were come across.
    pub files: Vec<PathBuf>,
}

impl Guaranteed {
    pub fn is_empty(&self) -> bool {
        self.policies.is_empty() && self.files.is_empty()
    }
}

/// What a path on the command line leads to: a folder, or a guarantees file. No path is the working folder.
pub fn at(
    workspace: &mut Workspace,
    path: Option<&Path>,
    options: &TestOptions,
) -> Result<Guaranteed> {
    let mut found = Guaranteed::default();
    let mut candidates = Vec::new();
    match (path, options.policy) {
        (None, Some(policy)) => candidates.push(policy.to_owned()),
        (Some(_), Some(_)) => {}
        (Some(file), None) if is_guarantees(file) => found.files.push(file.to_owned()),
        (Some(other), None) if !workspace.tree.is_dir(other) => {}
        (folder, None) => {
            let folder = folder.unwrap_or(Path::new("."));
            candidates = workspace.policies_in(folder)?;
            found.files = workspace.guarantee_files_in(folder)?;
        }
    }
    // A policy that is built, and that git ignores, is found through its guarantees.
    for file in &found.files {
        for policy in workspace.policies_served(file)? {
            let absolute = workspace.absolute(&policy);
            let is_within = path.is_some_and(is_guarantees)
                || absolute.starts_with(workspace.absolute(path.unwrap_or(Path::new("."))));
            if is_within && !workspace.is_excluded(&absolute)? {
                candidates.push(policy);
            }
        }
    }
    for policy in workspace.distinct(candidates) {
        if !files_of(workspace, &policy, options)?.is_empty() {
            found.policies.push(policy);
        }
    }
    Ok(found)
}

/// An error for each guarantees file that serves no policy, among `seen` and those beside `policies`.
pub fn strays(
    workspace: &mut Workspace,
    mut seen: Vec<PathBuf>,
    policies: &[&Path],
) -> Result<Vec<Diagnostic>> {
    let folders: BTreeSet<PathBuf> = policies
        .iter()
        .map(|policy| workspace.absolute(&policy.with_file_name("")))
        .collect();
    for folder in folders {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for path in entries.map(|entry| entry.path()).collect::<BTreeSet<_>>() {
            if workspace.is_guarantee_file(&path)? && workspace.tree.exists(&path) {
                seen.push(workspace.tree.relative(&path));
            }
        }
    }
    let mut errors = Vec::new();
    for file in workspace.distinct(seen) {
        if !workspace.has_read_guarantees(&file) && workspace.policies_served(&file)?.is_empty() {
            errors.push(serves_no_policy(&file));
        }
    }
    Ok(errors)
}
