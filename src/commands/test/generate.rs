//! Writing the traces that catch the surviving mutants.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::options::Options;
use super::replays::PolicyReplays;
use super::{generated_folder, mutation};
use crate::files;
use crate::replay::generate::{self, GeneratedTrace};
use crate::replay::goals::{goals, misfit_notes};
use crate::replay::mutate::Fate;
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Generated {
    pub files: Vec<GeneratedFile>,
    /// How many mutants the files catch.
    pub caught: usize,
    /// The mutants for which no trace could be found.
    pub undecided: Vec<Diagnostic>,
    /// The changes to long patterns that were not tried.
    pub left_out: usize,
    /// How many checks in the files do not fit their tool's schema.
    pub misfits: usize,
    /// The rules with a goal that only such a call was found to reach.
    pub misfit_notes: Vec<Diagnostic>,
    /// What stopped the work after `files`.
    pub error: Option<Error>,
}

pub struct GeneratedFile {
    pub name: String,
    pub action: FileAction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileAction {
    Created,
    Rewritten,
    Kept,
    Removed,
}

pub fn traces(
    workspace: &mut Workspace,
    options: &Options,
    policies: &[PolicyReplays],
) -> Result<Generated> {
    // Nothing is written unless every policy has a folder.
    let mut folders = Vec::new();
    for PolicyReplays { policy, .. } in policies {
        folders.push(generated_folder::choose(workspace, options, &policy.path)?);
    }
    let mut generated = Generated::default();
    for (replays, folder) in policies.iter().zip(folders) {
        if let Err(error) = generated.add_policy(replays, &folder, options.strict) {
            generated.error = Some(error);
            break;
        }
    }
    Ok(generated)
}

impl Generated {
    /// The names of the generated traces that now exist.
    pub fn present(&self) -> Vec<&str> {
        self.files
            .iter()
            .filter(|file| file.action != FileAction::Removed)
            .map(|file| file.name.as_str())
            .collect()
    }

    fn add_policy(&mut self, replays: &PolicyReplays, folder: &Path, strict: bool) -> Result<()> {
        let policy = replays.policy;
        // Guarantees are left out, so that editing one never removes a trace.
        let mutants = mutation::mutants(replays, &[])?;
        self.left_out += mutants.left_out;
        for mutant in &mutants.tried {
            match mutant.fate {
                Fate::Survived { .. } => self.caught += 1,
                Fate::Undecided(_) => self
                    .undecided
                    .extend(mutant.diagnostic(&policy.loaded, strict)),
                Fate::Killed | Fate::Equivalent => {}
            }
        }

        let coverage = replays.coverage();
        let goals = goals(policy.target(), &coverage);
        self.misfit_notes
            .extend(misfit_notes(&goals, &policy.loaded));

        let owner = generated_folder::owner(folder, &policy.path);
        let mut old = generated_folder::files_of(folder, &policy.path);
        for GeneratedTrace {
            stem,
            text,
            misfits,
        } in generate::files(&policy.loaded, &owner, &mutants.tried, &goals, coverage)
        {
            self.misfits += misfits;
            let path = free_path(folder, &stem, &old);
            old.remove(&path);
            let action = write_if_changed(&path, &text)?;
            self.record(&path, action);
        }
        for path in old {
            files::remove(&path)?;
            self.record(&path, FileAction::Removed);
        }
        Ok(())
    }

    fn record(&mut self, path: &Path, action: FileAction) {
        let name = files::name_of(path);
        self.files.push(GeneratedFile { name, action });
    }
}

/// The first of `STEM.jsonl`, `STEM-2.jsonl`, … that is unused or may be replaced.
fn free_path(folder: &Path, stem: &str, replaceable: &BTreeSet<PathBuf>) -> PathBuf {
    let mut path = folder.join(format!("{stem}.jsonl"));
    let mut number = 1_u64;
    while !replaceable.contains(&path) && path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{stem}-{number}.jsonl"));
    }
    path
}

fn write_if_changed(path: &Path, text: &str) -> Result<FileAction> {
    let action = match fs::read_to_string(path) {
        // By lines, since git may have changed the line endings.
        Ok(old) if old.lines().eq(text.lines()) => return Ok(FileAction::Kept),
        Ok(_) => FileAction::Rewritten,
        Err(_) => FileAction::Created,
    };
    files::write(path, text.as_bytes())?;
    Ok(action)
}
