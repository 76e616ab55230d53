//! The servers that a change takes from behind `record --enforce`.

use std::path::PathBuf;

use super::loosened::{Kind, Loosened};
use super::sides::Sides;
use crate::commands::diff::servers::{ClientFile, client_files};
use crate::files;
use crate::text::words::quote;

pub fn loosened(sides: &Sides) -> Vec<Loosened> {
    let all = client_files(sides.versions);
    let added = Vec::from_iter(all.iter().flat_map(|file| {
        let after = file.after.iter();
        after
            .filter(|(keys, _)| !file.before.contains_key(*keys))
            .map(|(_, policy)| policy)
    }));
    let mut found = Vec::new();
    for ClientFile {
        path,
        before,
        after,
    } in &all
    {
        for (keys, old) in before {
            let Some(old) = old else { continue };
            let kept: Result<PathBuf, String> = old.clone().map(|old| sides.successor(old));
            let is_kept = match after.get(keys) {
                // Another policy of the repository is compared with the old one.
                Some(Some(new)) => *new == kept || (new.is_ok() && old.is_ok()),
                Some(None) => false,
                // The server is gone, unless it is one of those that came.
                None => added.is_empty() || added.contains(&&Some(kept.clone())),
            };
            if !is_kept && sides.is_about(path, kept.as_deref().ok()) {
                let policy = old
                    .as_ref()
                    .map_or_else(String::clone, |path| files::name_of(path));
                let server = quote(keys.last().map_or("", String::as_str));
                let summary = format!(
                    "The server {server} no longer runs under {}.",
                    quote(&policy)
                );
                found.push(Loosened::new(
                    Kind::Enforcement,
                    &files::name_of(path),
                    summary,
                ));
            }
        }
    }
    found
}
