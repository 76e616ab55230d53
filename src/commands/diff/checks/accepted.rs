//! The findings that a change adds to a lint snapshot. A snapshot has no set name, so it is known by its content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::loosened::{Kind, Loosened};
use super::sides::Sides;
use crate::files;
use crate::lint::snapshot::Snapshot;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::words::quote;

pub fn loosened(sides: &Sides) -> Result<Vec<Loosened>> {
    let mut found = Vec::new();
    let mut snapshots = Vec::new();
    for path in sides.changed.iter().filter(|path| sides.is_file_now(path)) {
        // What cannot be read as text is no snapshot to `policy lint` either.
        let Ok(source) = sides.versions.tree_with(path).read_text(path) else {
            continue;
        };
        match Snapshot::parse(&source) {
            Ok(snapshot) if snapshot.accepted().next().is_none() => {}
            Ok(snapshot) => snapshots.push((path, source, snapshot)),
            Err(error) if Snapshot::has_header(&source) && sides.is_about(path, None) => {
                found.push(Loosened::unreadable_now(path, &error));
            }
            Err(_) => {}
        }
    }
    if snapshots.is_empty() {
        return Ok(found);
    }

    // How often each finding was accepted for each policy. A snapshot may have moved, so all count together.
    let mut before = BTreeMap::<(PathBuf, String), usize>::new();
    for path in sides.changed.iter().filter(|path| sides.was_file(path)) {
        let source = sides.then.tree.read_text(path);
        let parse = |source: Arc<Source>| Snapshot::parse(&source);
        match source.and_then(parse) {
            Ok(snapshot) => {
                for (name, accepted) in snapshot.accepted() {
                    let policy = sides.successor(named(sides, path, name));
                    *before.entry((policy, accepted.line.clone())).or_default() += 1;
                }
            }
            Err(error) if snapshots.iter().any(|(own, ..)| *own == path) => {
                found.push(Loosened::unreadable_before(path, &error));
            }
            Err(_) => {}
        }
    }

    for (path, source, snapshot) in snapshots {
        for (name, accepted) in snapshot.accepted() {
            let policy = named(sides, path, name);
            match before.get_mut(&(policy.clone(), accepted.line.clone())) {
                Some(left @ 1..) => *left -= 1,
                _ if sides.is_about(path, Some(&policy)) => {
                    let policy = files::name_of(&policy);
                    let summary = format!("A finding in {} is now accepted.", quote(&policy));
                    found.push(Loosened {
                        policies: vec![policy],
                        after: Some(accepted.line.clone()),
                        ..Loosened::at(Kind::AcceptedFinding, &source, accepted.span, summary)
                    });
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

/// A snapshot names files from its own folder.
fn named(sides: &Sides, snapshot: &Path, name: &str) -> PathBuf {
    sides
        .then
        .tree
        .plain(&snapshot.with_file_name("").join(name))
}
