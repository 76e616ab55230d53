//! What a diff is asked to compare.

use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Gate {
    /// Wider, mixed or unknown
    Wider,
    /// Anything but equivalent
    Any,
}

#[derive(clap::Args)]
pub struct Options {
    /// OLD and NEW; with --base, the policies or folders to compare [default: the whole repository]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Compare the working tree with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Also count the calls in these traces whose decision changes
    #[arg(long, value_name = "PATH")]
    pub traces: Vec<PathBuf>,
    /// The server's tool list [default: tools.json beside the new policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Show the calls that are newly denied too
    #[arg(long)]
    pub witnesses: bool,
    /// Exit 1 on such a verdict, or if a guarantee of the base no longer holds
    #[arg(long, value_name = "CHANGE")]
    pub fail_on: Option<Gate>,
}
