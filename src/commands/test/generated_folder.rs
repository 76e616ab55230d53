//! Where generated traces go, and which policy owns each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::options::Options;
use crate::replay::generate;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{quote, visible};
use crate::workspace::{TRACES, Workspace};
use crate::{files, paths};

const FOLDER: &str = "generated";

/// The policies to generate for even if they have no trace yet.
pub fn policies(workspace: &mut Workspace, options: &Options) -> Result<Vec<PathBuf>> {
    if let Some(policy) = &options.policy {
        return Ok(vec![policy.to_owned()]);
    }
    if !options.paths.is_empty() {
        return Ok(policies_of_folders(workspace, &options.paths));
    }
    let mut found = policies_of_folders(workspace, &[TRACES.into()]);
    let takes_all = found.is_empty();
    for policy in workspace.policies_in(Path::new("."))? {
        if takes_all || !workspace.trace_folders(&policy)?.is_empty() {
            found.push(policy);
        }
    }
    if found.is_empty() {
        return fail(
            "there is no policy to generate traces for",
            "Name one with `--policy`.",
        );
    }
    Ok(found)
}

fn policies_of_folders(workspace: &mut Workspace, paths: &[PathBuf]) -> Vec<PathBuf> {
    paths
        .iter()
        .filter(|path| !path.is_file())
        .filter_map(|folder| policy_of_folder(workspace, &folder.join(FOLDER)))
        .collect()
}

/// The policy that a new trace in `folder` would be replayed under.
fn policy_of_folder(workspace: &mut Workspace, folder: &Path) -> Option<PathBuf> {
    workspace.policy_of(&folder.join("any.jsonl")).ok()
}

/// A folder whose traces belong to `policy`, and if possible one that this same command would search.
pub fn choose(workspace: &mut Workspace, options: &Options, policy: &Path) -> Result<PathBuf> {
    let mut candidates = workspace.trace_folders(policy)?;
    candidates.push(TRACES.into());
    candidates.push(policy.with_file_name(TRACES));
    candidates.extend_from_slice(&options.paths);

    let mut folders = Vec::new();
    for mut folder in candidates {
        if folder.is_file() {
            continue;
        }
        if !folder.ends_with(FOLDER) {
            folder.push(FOLDER);
        }
        if options.policy.is_some()
            || policy_of_folder(workspace, &folder)
                .is_some_and(|own| paths::is_same_file(&own, policy))
        {
            folders.push(folder);
        }
    }
    let is_searched = |folder: &&PathBuf| {
        let folder = paths::absolute(folder);
        let mut named = options.paths.iter();
        named.any(|path| folder.starts_with(paths::absolute(path)))
    };
    match folders.iter().find(is_searched).or(folders.first()) {
        Some(folder) => Ok(folder.clone()),
        None => fail(
            format!(
                "no folder of traces belongs to {}",
                quote(&files::name_of(policy))
            ),
            "Pass it with `--policy`, or give it `traces = [\"traces/NAME/**\"]` under `[[server]]` in .policy.toml.",
        ),
    }
}

/// How a file in `folder` names its policy: the same wherever the command is run.
pub fn owner(folder: &Path, policy: &Path) -> String {
    files::name_of(&paths::relative(
        &paths::absolute(policy),
        &paths::absolute(folder),
    ))
}

/// Whether `trace` was generated for `policy`, and is as it was written.
pub fn is_generated_for(trace: &Path, policy: &Path) -> bool {
    let Some(folder) = trace.parent() else {
        return false;
    };
    if !paths::absolute(folder).ends_with(FOLDER) || trace.is_symlink() {
        return false;
    }
    fs::read_to_string(trace)
        .is_ok_and(|text| generate::owner(&text) == Some(&visible(&owner(folder, policy))))
}

/// The files in `folder` that may be replaced or removed when generating for `policy`.
pub fn files_of(folder: &Path, policy: &Path) -> BTreeSet<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return BTreeSet::new();
    };
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_generated_for(path, policy))
        .collect()
}
