//! What a diff is asked to compare.

use std::path::{Path, PathBuf};

use crate::text::words::shell_word;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Gate {
    /// Wider, mixed or unknown, unless that is approved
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
    /// Write a file that lets what the change now loosens pass the gate, for this reason
    #[arg(long, value_name = "REASON", requires = "base")]
    pub approve: Option<String>,
    /// Exit 1 on such a verdict, or if a check is loosened
    #[arg(long, value_name = "CHANGE")]
    pub fail_on: Option<Gate>,
}

impl Options {
    /// The same run with `--approve`, for a shell. None without `--base`.
    pub(super) fn approving(&self, config: Option<&Path>) -> Option<String> {
        let word = |path: &Path| shell_word(&path.to_string_lossy()).into_owned();
        let mut words = vec![format!(
            "policy diff --base {} --approve REASON",
            shell_word(self.base.as_ref()?)
        )];
        words.extend(config.map(|path| format!("--config {}", word(path))));
        words.extend(
            self.catalog
                .iter()
                .map(|path| format!("--catalog {}", word(path))),
        );
        words.extend(
            self.traces
                .iter()
                .map(|path| format!("--traces {}", word(path))),
        );
        words.extend(self.paths.iter().map(|path| word(path)));
        Some(words.join(" "))
    }
}
