//! What a run of lint is asked to do.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::finding::Severity;

#[derive(clap::Args)]
pub struct Options {
    /// Policies, or folders to search; `-` is stdin [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The server's tool list [default: tools.json beside the policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Pass over the files that git does not track, unless they are named
    #[arg(long)]
    pub tracked: bool,
    /// The least level that fails the run
    #[arg(long, value_name = "LEVEL", default_value = "warning", value_parser = severity())]
    pub fail_on: Severity,
    /// Run only this rule; may be repeated. An invalid policy still fails
    #[arg(long = "rule", value_name = "NAME", conflicts_with = "snapshot")]
    pub rules: Vec<String>,
    /// Fix what can be fixed safely
    #[arg(long)]
    pub fix: bool,
    /// With --fix, show the edits and write nothing
    #[arg(long, requires = "fix", conflicts_with = "update")]
    pub diff: bool,
    /// Fail only if the findings differ from those in this file
    #[arg(long, value_name = "FILE")]
    pub snapshot: Option<PathBuf>,
    /// With --snapshot, write the present findings to it
    #[arg(long, requires = "snapshot")]
    pub update: bool,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        Severity::ALL
            .into_iter()
            .find(|level| level.name() == name)
            .ok_or("no such level")
    };
    PossibleValuesParser::new(Severity::ALL.map(Severity::name)).try_map(named)
}
