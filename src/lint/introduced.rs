//! The findings that a change to a policy introduces.

use foldhash::{HashMap, HashSet};

use super::check::run_rules;
use super::identity::identity;
use super::levels::Levels;
use crate::load::{Damage, Loaded};
use crate::model::Policy;
use crate::text::diagnostic::Diagnostic;

/// The findings of `new` that `old` does not have.
pub fn brought_in(old: Option<&Loaded>, new: &Loaded, levels: &Levels) -> Vec<Diagnostic> {
    let unchanged = match old {
        Some(old) => unchanged_tools(&old.policy, &new.policy, levels),
        None => HashSet::default(),
    };
    let findings = |loaded| run_rules(loaded, &Damage::default(), levels, &unchanged).findings;
    let (before, after) = rayon::join(|| old.map(findings).unwrap_or_default(), || findings(new));

    let mut unmatched = HashMap::<String, usize>::default();
    for finding in &before {
        *unmatched.entry(identity(finding)).or_default() += 1;
    }
    let mut introduced = Vec::new();
    for finding in after {
        if finding
            .tool
            .as_deref()
            .is_some_and(|tool| unchanged.contains(tool))
        {
            continue;
        }
        match unmatched.get_mut(&identity(&finding)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => introduced.push(finding),
        }
    }
    introduced
}

/// The tools that are passed over in a huge policy: a change cannot have altered their findings, except as another tool's sibling.
fn unchanged_tools<'a>(old: &Policy, new: &'a Policy, levels: &Levels) -> HashSet<&'a str> {
    let mut unchanged = HashSet::default();
    const HUGE: usize = 1000;
    if new.tools.len() < HUGE || old.all_tools != new.all_tools {
        return unchanged;
    }
    let catalog = levels.setting.classifier().catalog;
    for tool in &new.tools {
        let name = tool.name.as_str();
        let is_real = catalog.is_none_or(|catalog| catalog.get(name).is_some());
        let is_same = old
            .standing(name)
            .listed
            .is_some_and(|index| old.tools[index] == *tool);
        if is_real && is_same && stands_alone(old, name) && stands_alone(new, name) {
            unchanged.insert(name);
        }
    }
    unchanged
}

/// Whether a tool is listed, is not hidden, and shares no counter.
fn stands_alone(policy: &Policy, name: &str) -> bool {
    let standing = policy.standing(name);
    let (None, Some(tool)) = (standing.hidden, standing.listed) else {
        return false;
    };
    policy
        .own_limits(Some(tool))
        .all(|placed| !policy.is_unconfirmed(placed.slot))
}
