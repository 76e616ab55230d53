//! The counters at some point of a log, so that a start need read only what came after. Without one, it reads the whole log.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::journal::Progress;
use crate::engine::Count;
use crate::files::{self, DOCUMENT_LIMIT};
use crate::text::words::stable_hash;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub key: String,
    pub progress: Progress,
    pub clock: i64,
    pub live: Vec<Count>,
    pub replay: Vec<Count>,
}

impl Checkpoint {
    /// All that the counters depend on, besides the lines. `log` is the file, and `policy` the text of the policy.
    pub fn key(log: &Path, policy: &str) -> String {
        let name = log.file_name().unwrap_or_default().to_string_lossy();
        format!(
            "1 {} {name} {}",
            env!("CARGO_PKG_VERSION"),
            stable_hash(policy)
        )
    }

    pub fn read(log: &Path, policy: &str) -> Option<Self> {
        let bytes = files::read_bytes(&path(log), DOCUMENT_LIMIT).ok()?;
        serde_json::from_slice(&bytes)
            .ok()
            .filter(|read: &Self| read.key == Self::key(log, policy))
    }

    /// A failure only makes the next start slower.
    pub fn write(&self, log: &Path) {
        if let Ok(bytes) = serde_json::to_vec(self) {
            files::write(&path(log), &bytes).ok();
        }
    }
}

fn path(log: &Path) -> PathBuf {
    log.with_file_name("checkpoint")
}
