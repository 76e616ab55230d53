//! Proving the guarantees of the selected policies, side by side.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use crate::guarantee::{self, Claim, Proof, Subject, Written};
use crate::model::LimitName;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::work;
use crate::workspace::{GuaranteeFile, SelectedPolicy, Selection, Workspace};

/// One guarantee, checked on one policy.
pub struct Checked {
    pub written: Arc<Written>,
    /// The name of the policy's file.
    pub policy: String,
    pub proof: Proof,
    /// None if it is proved.
    pub finding: Option<Diagnostic>,
    /// The unconfirmed limits that the result turns on.
    pub unconfirmed: BTreeSet<LimitName>,
}

/// The guarantees of a run, before they are proved.
pub struct Claims<'a> {
    pairs: Vec<(&'a Arc<Written>, &'a SelectedPolicy)>,
    /// One for each guarantee that checks nothing.
    pub errors: Vec<Diagnostic>,
}

impl<'a> Claims<'a> {
    pub fn of(
        workspace: &mut Workspace,
        selection: &'a Selection,
        options: &Options,
    ) -> Result<Self> {
        let mut errors = Vec::new();
        let mut pairs = Vec::new();
        for file in &selection.guarantee_files {
            let policies: Vec<&SelectedPolicy> = file
                .policies
                .iter()
                .map(|index| &selection.policies[*index])
                .collect();
            let mut subjects: Vec<Subject> =
                policies.iter().map(|policy| policy.subject()).collect();
            let mut vacuous = checking_nothing(file, &subjects);
            // The policies outside the run are loaded only if they could clear a guarantee.
            if vacuous.iter().any(Option::is_some) && options.guarantees.is_empty() {
                let others = other_policies(workspace, &file.path, selection)?;
                subjects.extend(others.iter().map(SelectedPolicy::subject));
                vacuous = checking_nothing(file, &subjects);
            }
            for (written, error) in file.guarantees.iter().zip(vacuous) {
                match error {
                    Some(error) => errors.push(error),
                    None => pairs.extend(policies.iter().map(|policy| (written, *policy))),
                }
            }
        }
        Ok(Self { pairs, errors })
    }

    /// By file, then by guarantee, then by policy.
    pub fn prove(&self) -> Vec<Checked> {
        let checked = work::each(&self.pairs, |(written, policy)| check(written, policy));
        checked.into_iter().flatten().collect()
    }
}

fn checking_nothing(file: &GuaranteeFile, subjects: &[Subject]) -> Vec<Option<Diagnostic>> {
    work::each(&file.guarantees, |written| {
        guarantee::impossible(written, subjects)
    })
}

/// Those that `file` serves outside this run. One that cannot be loaded is left to the run that is about it.
fn other_policies(
    workspace: &mut Workspace,
    file: &Path,
    selection: &Selection,
) -> Result<Vec<SelectedPolicy>> {
    let mut others = Vec::new();
    for path in workspace.policies_served(file)? {
        if !selection.has_tried(&workspace.absolute(&path)) {
            others.extend(workspace.select(&path, None).ok());
        }
    }
    Ok(others)
}

/// None if the guarantee is about none of this policy's tools.
fn check(written: &Arc<Written>, selected: &SelectedPolicy) -> Option<Checked> {
    let proof = guarantee::prove(selected.subject(), &written.guarantee);
    if proof.is_out_of_scope() {
        return None;
    }
    Some(Checked {
        written: Arc::clone(written),
        policy: selected.loaded.document.source.name.clone(),
        finding: guarantee::finding(
            written,
            &selected.loaded,
            selected.subject().classifier,
            &proof,
        ),
        unconfirmed: unconfirmed(written, selected.subject(), &proof),
        proof,
    })
}

/// The unconfirmed limits of the tools, if a total comes out otherwise when each limit counts alone.
fn unconfirmed(written: &Written, subject: Subject, proof: &Proof) -> BTreeSet<LimitName> {
    let Subject { policy, classifier } = subject;
    let mut names = BTreeSet::new();
    if matches!(written.guarantee.claim, Claim::AtMost(_))
        && let Some(apart) = policy.counted_apart()
        && let other = guarantee::prove(
            Subject {
                policy: apart,
                classifier,
            },
            &written.guarantee,
        )
        && discriminant(&other.status) != discriminant(&proof.status)
    {
        for tool in &proof.tools {
            for limit in policy.limits_for(policy.standing(&tool.name).listed) {
                if policy.is_unconfirmed(limit.slot) {
                    names.extend(policy.limit_name(limit.rule));
                }
            }
        }
    }
    names
}
