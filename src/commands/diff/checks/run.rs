//! Running each comparison of checks, and ordering what they find.

use std::path::Path;

use super::guarantees::Base;
use super::loosened::Loosened;
use super::sides::{Sides, base_workspace};
use super::{accepted, enforcement, expectations, guarantees, hook, settings};
use crate::commands::diff::options::Options;
use crate::commands::diff::pair::Pair;
use crate::commands::diff::versions::Versions;
use crate::text::diagnostic::Result;

/// With a base for each of `pairs`.
pub fn loosened(
    versions: &mut Versions,
    pairs: &[Pair],
    options: &Options,
    config: Option<&Path>,
) -> Result<(Vec<Loosened>, Vec<Base>)> {
    let changed = versions
        .changed
        .iter()
        .map(|path| versions.now.tree.relative(path));
    let mut sides = Sides {
        changed: changed.collect(),
        then: base_workspace(versions, config)?,
        successors: pairs
            .iter()
            .flat_map(|pair| {
                pair.sources
                    .iter()
                    .map(|from| (from.as_path(), pair.path.as_path()))
            })
            .rev()
            .collect(),
        by_path: pairs
            .iter()
            .map(|pair| (pair.path.as_path(), pair))
            .rev()
            .collect(),
        versions,
        pairs,
        places: &options.paths,
        config,
        catalog: options.catalog.as_deref(),
    };
    let (mut found, bases) = guarantees::loosened(&mut sides)?;
    found.extend(enforcement::loosened(&sides));
    found.extend(hook::loosened(&mut sides)?);
    found.extend(settings::loosened(&mut sides)?);
    found.extend(accepted::loosened(&sides)?);
    found.extend(expectations::loosened(&mut sides)?);
    let mut found = merged(found);
    for one in &mut found {
        one.is_in_changed_file = sides.changed.contains(Path::new(&one.file));
    }
    Ok((found, bases))
}

/// What several policies share is told once.
fn merged(mut found: Vec<Loosened>) -> Vec<Loosened> {
    fn key(one: &Loosened) -> impl Ord {
        (one.kind, &one.file, one.line, &one.summary, &one.after)
    }
    found.sort_by(|a, b| key(a).cmp(&key(b)));
    let mut merged: Vec<Loosened> = Vec::new();
    for one in found {
        match merged.last_mut() {
            Some(last) if key(last).cmp(&key(&one)).is_eq() => {
                last.policies.extend(one.policies);
                last.policies.dedup();
            }
            _ => merged.push(one),
        }
    }
    merged
}
