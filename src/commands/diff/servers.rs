//! A `[[server]]` that a change points at another policy. Neither file need change for it to allow more.
//!
//! A table has no name, so it is known by its catalog and traces.

use std::path::Path;

use super::pair::Pair;
use super::versions::Versions;
use crate::files;
use crate::text::diagnostic::Result;
use crate::text::words::quote;
use crate::workspace::Binding;

/// Each policy that takes another's place, paired with that one. `pairs` say which policies only moved.
pub fn repointed(versions: &mut Versions, pairs: &[Pair]) -> Result<Vec<Pair>> {
    for pair in pairs {
        versions.now.config_of(&versions.now.absolute(&pair.path))?;
    }
    let mut found = Vec::new();
    for config in versions.now.configs() {
        let before = versions.old_bindings(&config.source.text, &config.path)?;
        if before.is_empty() {
            continue;
        }
        let after = versions.now.bindings(&config)?;
        let change = Change {
            before: &before,
            after: &after,
            pairs,
        };
        for new in &after {
            for old in before.iter().filter(|old| change.replaces(old, new)) {
                let name = quote(&files::name_of(&old.policy));
                found.push(Pair {
                    old: versions.old_version(&old.policy)?,
                    history: Some(format!("takes the place of {name} in a `[[server]]`")),
                    sources: vec![old.policy.clone()],
                    ..versions.pair(&new.policy)?
                });
            }
        }
    }
    Ok(found)
}

/// What one configuration named, and names now.
struct Change<'a> {
    before: &'a [Binding],
    after: &'a [Binding],
    pairs: &'a [Pair],
}

impl Change<'_> {
    fn replaces(&self, old: &Binding, new: &Binding) -> bool {
        // Without a catalog or traces in common, only a policy that leaves every table counts as replaced.
        let is_one_server = !old.server.is_empty() && old.server == new.server;
        let counts = |other: &&Binding| !is_one_server || other.server == old.server;
        let mut after = self.after.iter().filter(counts);
        let mut before = self.before.iter().filter(counts);
        !after.any(|other| self.became(&old.policy, &other.policy))
            && !before.any(|other| self.became(&other.policy, &new.policy))
    }

    fn became(&self, old: &Path, new: &Path) -> bool {
        let is_the_move =
            |pair: &Pair| pair.path == new && pair.sources.iter().any(|from| from == old);
        old == new || self.pairs.iter().any(is_the_move)
    }
}
