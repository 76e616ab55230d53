//! Running each comparison of checks, and ordering what they find.

use std::path::Path;

use super::loosened::Loosened;
use super::sides::{Sides, base_workspace};
use super::{accepted, expectations, guarantees, settings};
use crate::commands::diff::options::Options;
use crate::commands::diff::pair::Pair;
use crate::commands::diff::versions::Versions;
use crate::text::diagnostic::Result;

pub fn loosened(
    versions: &mut Versions,
    pairs: &[Pair],
    options: &Options,
    config: Option<&Path>,
) -> Result<Vec<Loosened>> {
    let changed = versions.changed_files()?;
    let changed = changed.iter().map(|path| versions.now.tree.relative(path));
    let mut sides = Sides {
        changed: changed.collect(),
        then: base_workspace(versions, config)?,
        versions,
        pairs,
        places: &options.paths,
        config,
        catalog: options.catalog.as_deref(),
    };
    let mut found = guarantees::loosened(&mut sides)?;
    found.extend(settings::loosened(&mut sides)?);
    found.extend(accepted::loosened(&sides)?);
    found.extend(expectations::loosened(&mut sides)?);
    Ok(merged(found))
}

/// What several policies share is told once. What fails the gate comes first.
fn merged(mut found: Vec<Loosened>) -> Vec<Loosened> {
    fn key(one: &Loosened) -> impl Ord {
        (one.kind, &one.file, one.line, &one.summary, &one.after)
    }
    found.sort_by(|a, b| key(a).cmp(&key(b)));
    let mut merged: Vec<Loosened> = Vec::new();
    for one in found {
        match merged.last_mut() {
            Some(last) if key(last).cmp(&key(&one)).is_eq() => {
                last.fails_gate |= one.fails_gate;
                last.policies.extend(one.policies);
                last.policies.dedup();
            }
            _ => merged.push(one),
        }
    }
    merged.sort_by_key(|one| !one.fails_gate);
    merged
}
