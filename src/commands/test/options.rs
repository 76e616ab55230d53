//! What a test run is asked to do.

use std::path::PathBuf;

use crate::workspace::Named;

#[derive(clap::Args)]
pub struct Options {
    /// Traces, guarantees files, or folders to search; `-` is stdin [default: traces/]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The policy for every trace [default: the configured one, or the nearest policy.json]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The server's tool list [default: tools.json beside the policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// A guarantees file for every policy; may be repeated [default: guarantees.toml beside the policy, and the configured ones]
    #[arg(long, value_name = "FILE")]
    pub guarantees: Vec<PathBuf>,
    /// Pass over the files that git does not track, unless they are named
    #[arg(long, conflicts_with = "generate")]
    pub tracked: bool,
    /// Write the rules that keep the guarantees into each policy
    #[arg(long, conflicts_with_all = ["update", "generate"])]
    pub fix: bool,
    /// With --fix, show the edits and write nothing
    #[arg(long, requires = "fix")]
    pub diff: bool,
    /// Write the present decisions in as expectations
    #[arg(long)]
    pub update: bool,
    /// Show which parts of the policy no checked call exercises
    #[arg(long)]
    pub coverage: bool,
    /// Fail if any policy's coverage is below this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
    /// Write the coverage as an LCOV file
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Make small changes to the policy, and fail if the traces miss one
    #[arg(long)]
    pub mutate: bool,
    /// As --mutate, and fail too on a change whose effect cannot be decided
    #[arg(long)]
    pub strict: bool,
    /// Write traces that catch those changes to traces/generated/
    #[arg(long, conflicts_with_all = ["coverage", "min_coverage", "lcov"])]
    pub generate: bool,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("write a number from 0 to 100")
}

impl Options {
    pub(super) fn named(&self) -> Named<'_> {
        Named {
            paths: &self.paths,
            policy: self.policy.as_deref(),
            catalog: self.catalog.as_deref(),
            guarantees: &self.guarantees,
        }
    }

    pub(super) fn reports_coverage(&self) -> bool {
        self.coverage || self.min_coverage.is_some() || self.lcov.is_some()
    }

    pub(super) fn tries_mutants(&self) -> bool {
        self.mutate || self.strict || self.generate
    }
}
