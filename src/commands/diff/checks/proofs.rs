//! Whether a guarantee that held at the merge base still holds.

use super::loosened::{Kind, Loosened};
use crate::commands::diff::pair::policy_or_none;
use crate::guarantee::{Claim, Proof, Status, Subject, Written, finding, prove};
use crate::load::Loaded;
use crate::model::{Effect, Policy};
use crate::risk::Classifier;
use crate::text::words::{list, quote};

/// One policy and how its tools are classified, before and after.
pub struct Trial<'a> {
    pub file: &'a str,
    pub old: &'a Policy,
    /// None if it is deleted.
    pub new: Option<&'a Loaded>,
    pub before: Classifier<'a>,
    pub after: Classifier<'a>,
}

impl Trial<'_> {
    pub fn has_same_rules(&self) -> bool {
        self.new.is_some_and(|new| *new.policy == **self.old) && self.has_same_overrides()
    }

    fn has_same_overrides(&self) -> bool {
        self.before.overrides == self.after.overrides
    }

    /// None if it still holds, or never did.
    pub fn lost(&self, written: &Written) -> Option<Loosened> {
        let guarantee = &written.guarantee;
        let held = prove(
            Subject {
                policy: self.old,
                classifier: self.before,
            },
            guarantee,
        );
        if !matches!(held.status, Status::Proved | Status::Uncovered) {
            return None;
        }
        let policy = policy_or_none(self.new);
        let mut proofs = vec![prove(
            Subject {
                policy,
                classifier: self.after,
            },
            guarantee,
        )];
        // A tool must not slip out by a change to its category override, nor by the loss of the catalog.
        let as_before = Classifier {
            catalog: self.after.catalog.or(self.before.catalog),
            overrides: self.before.overrides,
        };
        if !self.has_same_overrides() || as_before.catalog.is_some() != self.after.catalog.is_some()
        {
            proofs.push(prove(
                Subject {
                    policy,
                    classifier: as_before,
                },
                guarantee,
            ));
        }

        let is_broken = |proof: &&Proof| matches!(proof.status, Status::Broken(_));
        let is_unknown = |proof: &&Proof| matches!(proof.status, Status::Unknown { .. });
        let failed = proofs.iter().find(is_broken);
        let failed = failed.or_else(|| proofs.iter().find(is_unknown));
        let policy_name = quote(self.file);
        let mut kind = Kind::GuaranteeBroken;
        let outcome = match failed.map(|proof| &proof.status) {
            Some(Status::Broken(breach)) if !breach.tools.is_empty() => {
                format!(
                    "{policy_name} breaks it with {}",
                    list(&breach.tools, "and")
                )
            }
            Some(Status::Unknown { why, .. }) => {
                kind = Kind::GuaranteeUnknown;
                format!("is not proved of {policy_name}: {}", why.reason())
            }
            Some(_) => format!("{policy_name} breaks it"),
            None if matches!(guarantee.claim, Claim::Callable(true)) => {
                let gone = dropped_tools(&held, &proofs, policy);
                if gone.is_empty() {
                    return None;
                }
                format!("{policy_name} no longer allows {}", list(gone, "or"))
            }
            None => return None,
        };
        let name = quote(&guarantee.name);
        let summary = format!("The guarantee {name} held at the merge base, and {outcome}.");
        let mut lost = Loosened::at(kind, &written.source, written.name, summary);
        lost.fails_gate = true;
        if let (Some(loaded), Some(proof)) = (self.new, failed)
            && let Some(finding) = finding(written, loaded, self.after, proof)
        {
            lost.witness = finding.witness;
        }
        Some(lost)
    }
}

/// A proof passes over a tool that neither the policy nor a catalog names any more, though it cannot be called.
fn dropped_tools<'a>(held: &'a Proof, proofs: &[Proof], policy: &Policy) -> Vec<&'a str> {
    if policy.default == Effect::Allow && !policy.hides_all() {
        return Vec::new();
    }
    let checked = || proofs.iter().flat_map(|proof| &proof.tools);
    let checks_nothing = checked().next().is_none();
    let mut gone = Vec::new();
    for tool in &held.tools {
        let is_listed = policy.tools.iter().any(|own| own.name == tool.name);
        let is_checked = checked().any(|other| other.name == tool.name);
        if (tool.is_named || checks_nothing) && !is_listed && !is_checked {
            gone.push(tool.name.as_str());
        }
    }
    gone
}
