//! The policies that some paths lead to, each with its setting, its traces and its guarantees.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use foldhash::HashMap;

use super::guarantees::serves_no_policy;
use super::lookup::Workspace;
use super::names::is_guarantees;
use super::selected::SelectedPolicy;
use super::traces::no_traces;
use crate::files;
use crate::guarantee::Written;
use crate::text::diagnostic::{Diagnostic, Result, fail};

/// What the user named, as it was typed.
pub struct Named<'a> {
    /// Traces, guarantees files, or folders to search. Empty for the usual ones.
    pub paths: &'a [PathBuf],
    /// The policy for every trace.
    pub policy: Option<&'a Path>,
    /// The catalog and the guarantees files for every policy, in place of its own.
    pub catalog: Option<&'a Path>,
    pub guarantees: &'a [PathBuf],
}

pub struct SelectedTrace {
    pub path: PathBuf,
    /// An index into [`Selection::policies`].
    pub policy: usize,
}

pub struct GuaranteeFile {
    pub path: PathBuf,
    /// Empty if the file has an error.
    pub guarantees: Vec<Arc<Written>>,
    /// Indexes into [`Selection::policies`].
    pub policies: Vec<usize>,
}

#[derive(Default)]
pub struct Selection {
    pub policies: Vec<SelectedPolicy>,
    pub traces: Vec<SelectedTrace>,
    pub guarantee_files: Vec<GuaranteeFile>,
    /// Why some files were left out. The others go on.
    pub errors: Vec<Diagnostic>,
    pub inputs: Vec<PathBuf>,
    /// Each policy that was tried, by its absolute path, with its index if it could be loaded.
    tried: HashMap<PathBuf, Option<usize>>,
    /// The index of each guarantees file, by its absolute path.
    file_indexes: HashMap<PathBuf, usize>,
}

impl Selection {
    /// `to_generate` are the policies that are about to be given traces. With them a place may be empty, and no policy is
    /// taken up for its guarantees alone.
    pub fn new(
        workspace: &mut Workspace,
        named: &Named,
        to_generate: Option<&[PathBuf]>,
    ) -> Result<Self> {
        let found = Found::all(workspace, named, to_generate.is_some())?;
        let mut selection = Self {
            inputs: found.traces.clone(),
            ..Self::default()
        };
        selection.inputs.extend(named.policy.map(Path::to_owned));
        for policy in to_generate.unwrap_or_default() {
            selection.add_policy(workspace, policy, named);
        }
        for trace in found.traces {
            selection.add_trace(workspace, trace, named);
        }
        if to_generate.is_none() {
            for policy in &found.guaranteed {
                selection.add_policy(workspace, policy, named);
            }
        }
        if named.guarantees.is_empty() {
            selection.refuse_strays(workspace, found.guarantee_files)?;
        }
        if selection.policies.is_empty() && selection.errors.is_empty() {
            return fail(
                "there is no trace, so nothing to check",
                "Name a trace, or a folder of them.",
            );
        }
        Ok(selection)
    }

    /// `policy` is absolute.
    pub fn has_tried(&self, policy: &Path) -> bool {
        self.tried.contains_key(policy)
    }

    pub fn policy_of(&self, trace: &SelectedTrace) -> &SelectedPolicy {
        &self.policies[trace.policy]
    }

    fn add_trace(&mut self, workspace: &mut Workspace, path: PathBuf, named: &Named) {
        let given = named.policy.map(Path::to_owned);
        match given.map_or_else(|| workspace.policy_of(&path), Ok) {
            Ok(policy) => {
                let policy = self.add_policy(workspace, &policy, named);
                self.traces
                    .extend(policy.map(|policy| SelectedTrace { path, policy }));
            }
            // That the trace cannot be opened says more than that it has no policy.
            Err(no_policy) => self
                .errors
                .push(*files::open(&path).err().unwrap_or(no_policy)),
        }
    }

    /// The policy's index, if it can be loaded. Each is loaded once, and so has at most one error.
    fn add_policy(
        &mut self,
        workspace: &mut Workspace,
        path: &Path,
        named: &Named,
    ) -> Option<usize> {
        let absolute = workspace.absolute(path);
        if let Some(index) = self.tried.get(&absolute) {
            return *index;
        }
        self.inputs.push(path.to_owned());
        let index = self.policies.len();
        let selected = workspace.select(path, named.catalog);
        self.tried
            .insert(absolute, selected.is_ok().then_some(index));
        self.policies
            .push(selected.map_err(|error| self.errors.push(*error)).ok()?);
        match guarantee_files(workspace, path, named) {
            Ok(files) => self.add_guarantees(workspace, files, index),
            // One missing file may be configured for many policies.
            Err(error) if self.errors.iter().any(|told| told.message == error.message) => {}
            Err(error) => self.errors.push(*error),
        }
        Some(index)
    }

    /// A file that serves many policies is read once, and so has at most one error.
    fn add_guarantees(&mut self, workspace: &mut Workspace, files: Vec<PathBuf>, policy: usize) {
        for path in files {
            let next = self.guarantee_files.len();
            let index = *self
                .file_indexes
                .entry(workspace.absolute(&path))
                .or_insert(next);
            if index == next {
                let read = workspace.guarantees(&path);
                let guarantees = read
                    .map_err(|error| self.errors.push(*error))
                    .unwrap_or_default();
                self.guarantee_files.push(GuaranteeFile {
                    path,
                    guarantees,
                    policies: Vec::new(),
                });
            }
            self.guarantee_files[index].policies.push(policy);
        }
    }

    /// Adds an error for each guarantees file that serves no policy, among `seen` and those beside the policies.
    fn refuse_strays(&mut self, workspace: &mut Workspace, mut seen: Vec<PathBuf>) -> Result<()> {
        seen.extend(workspace.guarantees_beside(&Vec::from_iter(
            self.policies.iter().map(|one| one.path.clone()),
        ))?);
        for file in workspace.distinct(seen) {
            if !workspace.has_read_guarantees(&file) && workspace.policies_served(&file)?.is_empty()
            {
                self.errors.push(serves_no_policy(&file));
            }
        }
        Ok(())
    }
}

fn guarantee_files(
    workspace: &mut Workspace,
    policy: &Path,
    named: &Named,
) -> Result<Vec<PathBuf>> {
    if named.guarantees.is_empty() {
        return workspace.guarantee_paths(policy);
    }
    Ok(workspace.distinct(named.guarantees.to_vec()))
}

/// What the named paths lead to.
#[derive(Default)]
struct Found {
    traces: Vec<PathBuf>,
    /// The policies that have guarantees.
    guaranteed: Vec<PathBuf>,
    guarantee_files: Vec<PathBuf>,
}

impl Found {
    /// A place that has guarantees needs no traces.
    fn all(workspace: &mut Workspace, named: &Named, may_be_empty: bool) -> Result<Self> {
        let mut found = Self::default();
        if named.paths.is_empty() {
            found.traces = workspace.usual_traces(named.policy, may_be_empty)?;
            let has_guarantees = found.add_guarantees(workspace, None, named)?;
            if found.traces.is_empty() && !has_guarantees && !may_be_empty {
                if named.policy.is_none()
                    && workspace.nearest_policy(workspace.tree.here()).is_none()
                {
                    // With no policy, traces are not what is missing.
                    workspace.policies(&[])?;
                }
                return no_traces(Path::new("traces/"));
            }
        } else {
            // A mistake in the configured traces is an error even when others are named.
            workspace.configured_traces(may_be_empty || named.policy.is_some())?;
        }
        for path in named.paths {
            let has_guarantees = found.add_guarantees(workspace, Some(path), named)?;
            if !has_guarantees || !is_guarantees(path) {
                found.traces.extend(
                    workspace.traces(slice::from_ref(path), may_be_empty || has_guarantees)?,
                );
            }
        }
        found.traces = workspace.distinct(found.traces);
        workspace.drop_others(
            &mut found.traces,
            named.paths,
            named.policy.into_iter().chain(named.catalog),
        );
        Ok(found)
    }

    /// Adds those at a folder or a guarantees file, and says whether there are any. No path is the working folder.
    fn add_guarantees(
        &mut self,
        workspace: &mut Workspace,
        path: Option<&Path>,
        named: &Named,
    ) -> Result<bool> {
        let place = path.unwrap_or(Path::new("."));
        let (mut candidates, files) = match named.policy {
            Some(policy) if path.is_none() => (vec![policy.to_owned()], Vec::new()),
            None if is_guarantees(place) => (Vec::new(), vec![place.to_owned()]),
            None if workspace.tree.is_dir(place) => (
                workspace.policies_in(place)?,
                workspace.search(place, Workspace::is_guarantee_file)?,
            ),
            _ => return Ok(false),
        };
        // A policy that is built, and that git ignores, is found through its guarantees.
        for file in &files {
            for policy in workspace.policies_served(file)? {
                let absolute = workspace.absolute(&policy);
                let is_within =
                    is_guarantees(place) || absolute.starts_with(workspace.absolute(place));
                if is_within && !workspace.is_excluded(&absolute)? {
                    candidates.push(policy);
                }
            }
        }
        let beside = workspace.guarantees_beside(&candidates)?;
        let mut has_any = !files.is_empty() || !beside.is_empty();
        self.guarantee_files.extend(files.into_iter().chain(beside));
        for policy in workspace.distinct(candidates) {
            if !guarantee_files(workspace, &policy, named)?.is_empty() {
                self.guaranteed.push(policy);
                has_any = true;
            }
        }
        Ok(has_any)
    }
}
