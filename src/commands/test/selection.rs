//! Which traces a run replays and which guarantees it proves, and under which policies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::options::TestOptions;
use super::{generated_folder, guaranteed};
use crate::guarantee::{Subject, Written};
use crate::load::Loaded;
use crate::replay::ReplayTarget;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::workspace::{Setting, Workspace, is_guarantees, load_policy, no_traces};
use crate::{files, paths};

pub struct SelectedPolicy {
    pub path: PathBuf,
    pub loaded: Loaded,
    pub guarantees: Vec<Arc<Written>>,
    setting: Setting,
}

impl SelectedPolicy {
    /// Without its guarantees. `catalog` is the one that the user named.
    pub fn load(workspace: &mut Workspace, path: &Path, catalog: Option<&Path>) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            loaded: load_policy(path)?,
            guarantees: Vec::new(),
            setting: workspace.setting(path, catalog)?,
        })
    }

    pub fn target(&self) -> ReplayTarget<'_> {
        ReplayTarget {
            loaded: &self.loaded,
            catalog: self.setting.catalog.as_deref(),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            policy: &self.loaded.policy,
            classifier: self.setting.classifier(),
        }
    }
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
    pub fn new(workspace: &mut Workspace, options: &TestOptions) -> Result<Self> {
        let Found { traces, guaranteed } = find(workspace, options)?;
        let mut selection = Self {
            inputs: traces.clone(),
            ..Self::default()
        };
        selection.inputs.extend(options.policy.map(Path::to_owned));
        if options.generates() {
            for policy in generated_folder::policies(workspace, options)? {
                selection.add_policy(workspace, &policy, options);
            }
        }
        for trace in traces {
            selection.add_trace(workspace, trace, options);
        }
        // `--generate` writes traces for each selected policy, so it takes up no more.
        if !options.generates() {
            for policy in &guaranteed.policies {
                selection.add_policy(workspace, policy, options);
            }
        }
        if options.guarantees.is_empty() {
            let policies: Vec<&Path> = selection
                .policies
                .iter()
                .map(|policy| policy.path.as_path())
                .collect();
            let strays = guaranteed::strays(workspace, guaranteed.files, &policies)?;
            selection.errors.extend(strays);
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

    fn add_trace(&mut self, workspace: &mut Workspace, path: PathBuf, options: &TestOptions) {
        let found = match options.policy {
            Some(policy) => Ok(policy.to_owned()),
            None => workspace.policy_of(&path),
        };
        let policy_path = match found {
            Ok(policy_path) => policy_path,
            Err(no_policy) => {
                // That the trace cannot be opened says more than that it has no policy.
                let error = files::open(&path).err().unwrap_or(no_policy);
                self.errors.push(*error);
                return;
            }
        };
        let Some(policy) = self.add_policy(workspace, &policy_path, options) else {
            return;
        };
        // Generated files are about to be written afresh.
        if options.generates() && generated_folder::is_generated_for(&path, &policy_path) {
            return;
        }
        self.traces.push(SelectedTrace { path, policy });
    }

    /// The policy's index, if it can be loaded. Each is loaded once, and so has at most one error.
    fn add_policy(
        &mut self,
        workspace: &mut Workspace,
        path: &Path,
        options: &TestOptions,
    ) -> Option<usize> {
        let absolute = workspace.absolute(path);
        if let Some(index) = self.tried.get(&absolute) {
            return *index;
        }
        self.inputs.push(path.to_owned());
        let index = match SelectedPolicy::load(workspace, path, options.catalog) {
            Ok(policy) => {
                self.policies.push(policy);
                Some(self.policies.len() - 1)
            }
            Err(error) => {
                self.errors.push(*error);
                None
            }
        };
        self.tried.insert(absolute, index);
        if let Some(index) = index {
            match guaranteed::files_of(workspace, path, options) {
                Ok(files) => self.add_guarantees(workspace, files, index),
                // One missing file may be configured for many policies.
                Err(error)
                    if self
                        .errors
                        .iter()
                        .any(|known| known.message == error.message) => {}
                Err(error) => self.errors.push(*error),
            }
        }
        index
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
                let guarantees = workspace.guarantees(&path).unwrap_or_else(|error| {
                    self.errors.push(*error);
                    Vec::new()
                });
                self.guarantee_files.push(GuaranteeFile {
                    path,
                    guarantees,
                    policies: Vec::new(),
                });
            }
            let file = &mut self.guarantee_files[index];
            file.policies.push(policy);
            self.policies[policy]
                .guarantees
                .extend_from_slice(&file.guarantees);
        }
    }
}

struct Found {
    traces: Vec<PathBuf>,
    guaranteed: guaranteed::Guaranteed,
}

/// A place that has guarantees needs no traces.
fn find(workspace: &mut Workspace, options: &TestOptions) -> Result<Found> {
    let mut traces = Vec::new();
    let mut guaranteed = guaranteed::Guaranteed::default();
    if options.paths.is_empty() {
        traces = workspace.usual_traces(options.policy, options.generates())?;
        guaranteed = guaranteed::at(workspace, None, options)?;
        if traces.is_empty() && guaranteed.is_empty() && !options.generates() {
            return no_traces(Path::new("traces/"));
        }
    } else {
        // A mistake in the configured traces is an error even when others are named.
        workspace.configured_traces(options.generates() || options.policy.is_some())?;
        for path in options.paths {
            let own = guaranteed::at(workspace, Some(path), options)?;
            if own.is_empty() || !is_guarantees(path) {
                let may_be_empty = options.generates() || !own.is_empty();
                traces.extend(workspace.traces(std::slice::from_ref(path), may_be_empty)?);
            }
            guaranteed.policies.extend(own.policies);
            guaranteed.files.extend(own.files);
        }
        traces = workspace.distinct(traces);
    }
    // A folder of traces may hold the policy or the catalog too.
    for other in [options.policy, options.catalog].into_iter().flatten() {
        traces.retain(|path| options.paths.contains(path) || !paths::is_same_file(path, other));
    }
    Ok(Found { traces, guaranteed })
}
