//! The whole job: select, update, replay, prove, then measure coverage and try mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::coverage::PolicyCoverage;
use super::generate::{self, Generated};
use super::mutation::MutationScore;
use super::options::{MutantMode, TestOptions};
use super::proofs::{Checked, Proofs};
use super::replays::{CommonCause, Replays};
use super::selection::Selection;
use super::update::{self, Updated};
use crate::files;
use crate::model::LimitName;
use crate::replay::{CallCounts, Failure};
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::workspace::Workspace;

/// What a run found. A stage that was not asked for, or that an error kept it from, is `None`.
#[derive(Default)]
pub struct TestRun {
    pub updated: Option<Updated>,
    pub replayed: Option<Replayed>,
    pub guarantees: Vec<Checked>,
    /// The policies that no trace or guarantee belongs to, in a run that was meant to test all.
    pub untested: Vec<String>,
    pub coverage: Option<Vec<PolicyCoverage>>,
    pub mutants: Option<MutantResult>,
    /// Why the job, or a part of it, could not be done.
    pub errors: Vec<Diagnostic>,
    /// The files that were read, which a report must not replace.
    pub inputs: Vec<PathBuf>,
}

pub struct Replayed {
    pub traces: Vec<TraceTally>,
    pub total: CallCounts,
    /// The first ones, and at least one of each failing trace and each cause.
    pub failures: Vec<Failure>,
    pub common_causes: Vec<CommonCause>,
    /// The unconfirmed limits that a result turns on, by the name of their policy.
    pub unconfirmed: BTreeMap<String, BTreeSet<LimitName>>,
    pub extent: Extent,
}

pub struct TraceTally {
    pub name: String,
    pub tally: CallCounts,
}

/// How much the replay checked.
#[derive(Clone, Copy)]
pub enum Extent {
    EveryFile,
    /// The others have errors.
    SomeFiles,
    /// No call has an expectation, and no guarantee applies.
    Nothing,
}

pub enum MutantResult {
    /// A trace fails, so it would seem to catch every mutant.
    Skipped,
    Scored(MutationScore),
    Generated(Generated),
}

impl Replayed {
    pub fn without_expectations(&self) -> Vec<&str> {
        self.traces
            .iter()
            .filter(|trace| trace.tally.checked() == 0)
            .map(|trace| trace.name.as_str())
            .collect()
    }
}

pub fn run(options: &TestOptions) -> TestRun {
    let mut run = TestRun::default();
    if let Err(error) = run.stages(options) {
        run.errors.push(*error);
    }
    run
}

impl TestRun {
    /// The rules that only a call outside the tool's schema was found to reach.
    pub fn misfit_notes(&self) -> Vec<&Diagnostic> {
        match (&self.coverage, &self.mutants) {
            (Some(policies), _) => policies.iter().flat_map(|own| &own.misfit_notes).collect(),
            (None, Some(MutantResult::Generated(generated))) => {
                Vec::from_iter(&generated.misfit_notes)
            }
            (None, _) => Vec::new(),
        }
    }

    fn stages(&mut self, options: &TestOptions) -> Result<()> {
        let mut workspace = Workspace::open_for_check(options.config, options.tracked)?;
        let mut selection = Selection::new(&mut workspace, options)?;
        self.errors.append(&mut selection.errors);
        self.inputs.append(&mut selection.inputs);
        let globs = workspace.check_policy_globs(&[]);
        self.inputs.extend(workspace.inputs());
        globs?;

        if options.update && self.errors.is_empty() {
            let updated = self.updated.insert(update::traces(&selection)?);
            if let Some(error) = &updated.error {
                return Err(error.clone());
            }
        }

        let mut replays = Replays::run(&selection, options);
        self.errors.append(&mut replays.errors);
        let mut proofs = Proofs::run(&mut workspace, &selection, options)?;
        self.errors.append(&mut proofs.errors);
        self.guarantees = proofs.checked;
        let mut unconfirmed = replays.unconfirmed(&selection);
        for checked in &self.guarantees {
            for limit in &checked.unconfirmed {
                unconfirmed
                    .entry(checked.policy.clone())
                    .or_default()
                    .insert(limit.clone());
            }
        }
        let total = replays.total();
        let extent = if !self.errors.is_empty() {
            Extent::SomeFiles
        } else if total.checked() == 0 && self.guarantees.is_empty() && !options.generates() {
            Extent::Nothing
        } else {
            Extent::EveryFile
        };
        self.replayed = Some(Replayed {
            traces: tallies(&replays),
            total,
            failures: replays.take_failures(),
            common_causes: replays.common_causes(&selection),
            unconfirmed,
            extent,
        });
        match extent {
            Extent::EveryFile => self.measure(&mut workspace, options, &selection, &replays),
            Extent::SomeFiles => Ok(()),
            Extent::Nothing if selection.traces.is_empty() => fail(
                "there is no trace, and no guarantee is about the tools of this policy, so nothing was checked",
                "Add a trace, or a guarantee that selects one of its tools.",
            ),
            Extent::Nothing => fail(
                "no call has an expectation, so nothing was checked",
                "Add `\"expect\": \"allow\"` or `\"deny\"` to the calls, or write in the present decisions with `--update`.",
            ),
        }
    }

    /// Finds what the traces leave out.
    fn measure(
        &mut self,
        workspace: &mut Workspace,
        options: &TestOptions,
        selection: &Selection,
        replays: &Replays,
    ) -> Result<()> {
        if options.paths.is_empty() && options.policy.is_none() {
            self.untested = untested(workspace, selection);
        }
        let policies = replays.by_policy(selection);
        if options.coverage {
            let measure = |own| PolicyCoverage::measure(own, options.min_coverage);
            self.coverage = Some(policies.iter().map(measure).collect());
        }
        self.mutants = match options.mutants {
            MutantMode::Off => None,
            _ if replays.total().failed > 0 => Some(MutantResult::Skipped),
            MutantMode::Report => Some(MutantResult::Scored(MutationScore::measure(
                &policies,
                &self.guarantees,
                options.strict,
            ))),
            MutantMode::Generate => {
                let generated = generate::traces(workspace, options, &policies)?;
                self.errors.extend(generated.error.as_deref().cloned());
                Some(MutantResult::Generated(generated))
            }
        };
        Ok(())
    }
}

fn tallies(replays: &Replays) -> Vec<TraceTally> {
    let tallies = replays.traces.iter().map(|trace| TraceTally {
        name: trace.name.clone(),
        tally: trace.tally,
    });
    tallies.collect()
}

fn untested(workspace: &mut Workspace, selection: &Selection) -> Vec<String> {
    let all = workspace.policies_in(Path::new(".")).unwrap_or_default();
    all.iter()
        .filter(|path| !selection.has_tried(&workspace.absolute(path)))
        .map(|path| files::name_of(path))
        .collect()
}
