//! The conventional names of files.

use std::path::{Path, PathBuf};

use crate::paths;

pub const CONFIG: &str = ".policy.toml";
pub const POLICY: &str = "policy.json";
pub const CATALOG: &str = "tools.json";
pub const GUARANTEES: &str = "guarantees.toml";
/// Beside a configuration.
pub const LOGS: &str = ".policy/logs";
pub const TRACES: &str = "traces";

/// Whether a file is `name` or `X.name`, in any letter case.
pub fn is_called(path: &Path, name: &str) -> bool {
    prefix_of(path, name).is_some()
}

/// Whether the name alone marks a policy, a catalog, guarantees or a configuration.
pub fn is_conventional(path: &Path) -> bool {
    [POLICY, CATALOG, GUARANTEES, CONFIG]
        .iter()
        .any(|name| is_called(path, name))
}

/// From [`POLICY`] to [`CATALOG`], `ci.policy.json` gives `ci.tools.json`. None if the file is not called `from`.
pub fn sibling(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let name = [prefix_of(path, from)?, to.as_bytes()].concat();
    Some(path.with_file_name(paths::from_bytes(&name)))
}

pub fn may_be_trace(path: &Path) -> bool {
    has_extension(path, &["jsonl", "ndjson", "json"]) && !is_sidecar(path) && !is_conventional(path)
}

pub fn is_guarantees(path: &Path) -> bool {
    is_called(path, GUARANTEES) && !is_sidecar(path)
}

pub fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// macOS leaves `._name` beside each file on a foreign disk.
fn is_sidecar(path: &Path) -> bool {
    path.file_name()
        .unwrap_or_default()
        .as_encoded_bytes()
        .starts_with(b"._")
}

/// The `X.` of a file called `X.name`. It is empty for `name` itself.
fn prefix_of<'a>(path: &'a Path, name: &str) -> Option<&'a [u8]> {
    let own = path.file_name()?.as_encoded_bytes();
    let (prefix, end) = own.split_at(own.len().checked_sub(name.len())?);
    let is_whole_word = prefix.is_empty() || prefix.ends_with(b".");
    (is_whole_word && end.eq_ignore_ascii_case(name.as_bytes())).then_some(prefix)
}
