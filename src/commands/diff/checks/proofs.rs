//! Whether a guarantee that held at the merge base still holds.

use std::collections::BTreeSet;

use super::loosened::{Kind, Loosened};
use crate::analysis::{Solver, may_be_callable};
use crate::commands::diff::pair::policy_or_none;
use crate::guarantee::{Claim, Proof, Status, Subject, Written, finding, prove};
use crate::load::Loaded;
use crate::model::Policy;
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

    /// None if it still holds of all that it did, or never held. `is_shared` says that it serves other policies too.
    pub fn lost(&self, written: &Written, is_shared: bool) -> Option<Loosened> {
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
            None => {
                let outcome;
                (kind, outcome) = self.shrunk(&guarantee.claim, &held, &proofs[0], is_shared)?;
                outcome
            }
        };
        let name = quote(&guarantee.name);
        let summary = format!("The guarantee {name} held at the merge base, and {outcome}.");
        let mut lost = Loosened::at(kind, &written.source, written.name, summary);
        if let (Some(loaded), Some(proof)) = (self.new, failed)
            && let Some(finding) = finding(written, loaded, self.after, proof)
        {
            lost.witness = finding.witness;
        }
        Some(lost)
    }

    /// How a guarantee that is not broken says less than it did.
    fn shrunk(
        &self,
        claim: &Claim,
        held: &Proof,
        proof: &Proof,
        is_shared: bool,
    ) -> Option<(Kind, String)> {
        let (policy, name) = (
            policy_or_none(self.new).without_questions(),
            quote(self.file),
        );
        let checked = BTreeSet::from_iter(proof.tools.iter().map(|tool| &tool.name));
        let dropped = held
            .tools
            .iter()
            .filter(|tool| !tool.is_new && !checked.contains(&tool.name));
        let (callable, closed): (Vec<&String>, Vec<&String>) =
            dropped.map(|tool| &tool.name).partition(|tool| {
                may_be_callable(policy, tool, &mut Solver::thorough())
                    && self
                        .after
                        .catalog
                        .is_none_or(|catalog| catalog.get(tool).is_some())
            });
        let uncovered = Vec::from_iter(
            proof
                .uncovered
                .iter()
                .filter(|one| !held.uncovered.contains(one))
                .map(ToString::to_string),
        );
        if matches!(claim, Claim::Callable(true)) && !closed.is_empty() {
            Some((
                Kind::GuaranteeBroken,
                format!("{name} no longer allows {}", list(closed, "or")),
            ))
        } else if !callable.is_empty() {
            Some((
                Kind::GuaranteeCoverage,
                format!("no longer covers {} in {name}", list(callable, "or")),
            ))
        } else if !uncovered.is_empty() {
            Some((
                Kind::GuaranteeUnknown,
                format!("says nothing of {} in {name}", list(uncovered, "or")),
            ))
        } else if checked.is_empty() && !closed.is_empty() && !is_shared {
            Some((
                Kind::GuaranteeCoverage,
                format!("now checks nothing in {name}"),
            ))
        } else {
            None
        }
    }
}
