//! What a test run is asked to do.

use std::path::{Path, PathBuf};

/// Paths are as the user typed them.
pub struct TestOptions<'a> {
    /// Traces, or folders to search. Empty for the usual ones.
    pub paths: &'a [PathBuf],
    pub config: Option<&'a Path>,
    /// Whether to pass over the files that git does not track.
    pub tracked: bool,
    /// The policy for every trace.
    pub policy: Option<&'a Path>,
    pub catalog: Option<&'a Path>,
    /// The guarantees files for every policy, in place of its own.
    pub guarantees: &'a [PathBuf],
    /// First write the present decisions in as expectations.
    pub update: bool,
    pub coverage: bool,
    /// In percent. It counts only with `coverage`.
    pub min_coverage: Option<f64>,
    pub mutants: MutantMode,
    /// An undecided mutant fails the run.
    pub strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MutantMode {
    Off,
    /// Report the mutants that the traces miss.
    Report,
    /// Write traces that catch them.
    Generate,
}

impl TestOptions<'_> {
    pub fn generates(&self) -> bool {
        self.mutants == MutantMode::Generate
    }
}
