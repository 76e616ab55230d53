//! The whole job: select, update, replay, prove, then measure coverage and try mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::coverage::PolicyCoverage;
use super::fix::{self, Fixed};
use super::generate::{self, Generated};
use super::generated_folder;
use super::mutation::MutationScore;
use super::options::Options;
use super::proofs::{Checked, Claims};
use super::replays::{CommonCause, Replays};
use super::update::{self, Updated};
use crate::files;
use crate::model::LimitName;
use crate::replay::{CallCounts, Failure};
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::workspace::{Selection, Tree, Workspace};

/// What a run found. A stage that was not asked for, or that an error kept it from, is `None`.
#[derive(Default)]
pub struct TestRun {
    pub fixed: Option<Fixed>,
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
    /// Each with its name.
    pub traces: Vec<(String, CallCounts)>,
    pub total: CallCounts,
    /// The first ones, and at least one of each failing trace and each cause.
    pub failures: Vec<Failure>,
    pub common_causes: Vec<CommonCause>,
    /// The unconfirmed limits that a result turns on, by the name of their policy.
    pub unconfirmed: BTreeMap<String, BTreeSet<LimitName>>,
    pub extent: Extent,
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
            .filter(|(_, tally)| tally.checked() == 0)
            .map(|(name, _)| name.as_str())
            .collect()
    }
}

pub fn run(options: &Options, config: Option<&Path>) -> TestRun {
    let mut run = TestRun::default();
    if let Err(error) = run.stages(options, config) {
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

    fn stages(&mut self, options: &Options, config: Option<&Path>) -> Result<()> {
        let mut workspace = Workspace::over(Tree::checkout(options.tracked)?, config)?;
        let mut selection = select(&mut workspace, options)?;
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

        // Rules are written only for guarantees that can be what their author meant.
        let mut claims = Claims::of(&mut workspace, &selection, options)?;
        if options.fix && self.errors.is_empty() && claims.errors.is_empty() {
            self.fixed = Some(fix::policies(&mut selection, options.diff)?);
            claims = Claims::of(&mut workspace, &selection, options)?;
        }
        self.guarantees = claims.prove();
        let mut replays = Replays::run(&selection, options);
        self.errors.append(&mut replays.errors);
        self.errors.append(&mut claims.errors);
        let unconfirmed = unconfirmed(&selection, &replays, &self.guarantees);
        let (failures, common_causes) = replays.take_failures(&selection);
        let total = replays.total();
        let extent = if !self.errors.is_empty() {
            Extent::SomeFiles
        } else if total.checked() == 0 && self.guarantees.is_empty() && !options.generate {
            Extent::Nothing
        } else {
            Extent::EveryFile
        };
        self.replayed = Some(Replayed {
            traces: replays
                .traces
                .iter()
                .map(|trace| (trace.name.clone(), trace.tally))
                .collect(),
            total,
            failures,
            common_causes,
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
        options: &Options,
        selection: &Selection,
        replays: &Replays,
    ) -> Result<()> {
        if options.paths.is_empty() && options.policy.is_none() {
            self.untested = untested(workspace, selection);
        }
        let policies = replays.by_policy(selection);
        if options.reports_coverage() {
            let measure = |own| PolicyCoverage::measure(own, options.min_coverage);
            self.coverage = Some(policies.iter().map(measure).collect());
        }
        if !options.tries_mutants() {
            return Ok(());
        }
        self.mutants = Some(if replays.total().failed > 0 {
            MutantResult::Skipped
        } else if options.generate {
            let generated = generate::traces(workspace, options, &policies)?;
            self.errors.extend(generated.error.as_deref().cloned());
            MutantResult::Generated(generated)
        } else {
            let score = MutationScore::measure(&policies, &self.guarantees, options.strict)?;
            MutantResult::Scored(score)
        });
        Ok(())
    }
}

fn select(workspace: &mut Workspace, options: &Options) -> Result<Selection> {
    if !options.generate {
        return Selection::new(workspace, &options.named(), None);
    }
    let policies = generated_folder::policies(workspace, options)?;
    let mut selection = Selection::new(workspace, &options.named(), Some(&policies))?;
    // Generated files are about to be written afresh.
    selection.traces.retain(|trace| {
        !generated_folder::is_generated_for(&trace.path, &selection.policies[trace.policy].path)
    });
    Ok(selection)
}

fn unconfirmed(
    selection: &Selection,
    replays: &Replays,
    guarantees: &[Checked],
) -> BTreeMap<String, BTreeSet<LimitName>> {
    let of_traces = replays.traces.iter().map(|trace| {
        let source = &selection.policies[trace.policy].loaded.document.source;
        (&source.name, &trace.unconfirmed)
    });
    let of_proofs = guarantees.iter().map(|one| (&one.policy, &one.unconfirmed));
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (policy, limits) in of_traces.chain(of_proofs) {
        if !limits.is_empty() {
            all.entry(policy.clone())
                .or_default()
                .extend(limits.iter().cloned());
        }
    }
    all
}

fn untested(workspace: &mut Workspace, selection: &Selection) -> Vec<String> {
    let all = workspace.policies_in(Path::new(".")).unwrap_or_default();
    all.iter()
        .filter(|path| !selection.has_tried(&workspace.absolute(path)))
        .map(|path| files::name_of(path))
        .collect()
}
