//! A policy's catalog at the merge base.

use std::path::Path;
use std::sync::Arc;

use super::sides::Sides;
use crate::model::Catalog;
use crate::text::diagnostic::Result;

pub enum OldCatalog {
    Absent,
    Same,
    Other(Arc<Catalog>),
}

/// `has_one` says that `policy` has a catalog now.
pub fn old_catalog(
    sides: &mut Sides,
    origin: &Path,
    policy: &Path,
    has_one: bool,
) -> Result<OldCatalog> {
    let (old, new) = match sides.catalog {
        Some(named) => (Some(named.to_owned()), Some(named.to_owned())),
        None => (
            sides.then.catalog_path(origin)?,
            sides.versions.workspace_with(policy).catalog_path(policy)?,
        ),
    };
    let is_in_git =
        |path: &Path| sides.then.tree.is_reachable(path) || sides.changed.contains(path);
    Ok(match (old, new) {
        // One that is generated, or kept elsewhere, is no part of the change.
        (old, Some(new))
            if has_one && !is_in_git(&new) && old.as_ref().is_none_or(|old| *old == new) =>
        {
            OldCatalog::Same
        }
        (Some(old), _) if !sides.then.tree.exists(&old) => OldCatalog::Absent,
        (Some(old), Some(new)) if old == new && sides.is_untouched(&old) => OldCatalog::Same,
        (Some(old), Some(new)) if sides.is_same_text(&old, &new) => OldCatalog::Same,
        (Some(old), _) => OldCatalog::Other(sides.then.catalog(&old)?),
        (None, _) => OldCatalog::Absent,
    })
}
