//! One run of `policy diff`: pair the policies, compare each pair, and replay the traces.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::alarming::Hints;
use super::approval::{self, Approvals};
use super::change::Change;
use super::checks::{self, Base, Loosened};
use super::comparison::{Comparison, Verdict};
use super::explain::explain;
use super::impact::Impact;
use super::options::{Gate, Options};
use super::pair::{Old, Pair};
use super::versions::Versions;
use super::{base, catalog, loosenings};
use crate::guarantee::Written;
use crate::lint::{Levels, brought_in};
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::{count, quote};
use crate::trace::TraceReader;
use crate::workspace::{FileIndex, Setting, Tree, Workspace, git};
use crate::{files, work};

/// Where the old versions came from, as the user named it.
pub enum Against {
    File(String),
    MergeBaseOf(String),
}

pub struct Compared {
    /// With `--base`, files are named from the top of the repository.
    pub comparisons: Vec<Comparison>,
    pub verdict: Verdict,
    pub against: Against,
    /// Empty without `--base`.
    pub checks: Vec<Loosened>,
    /// Absolute paths, which a report must not replace.
    pub files_read: Vec<PathBuf>,
    /// The report is to show the witnesses of narrowings too.
    pub all_witnesses: bool,
    pub fails: bool,
    /// The command that would let a failing gate pass.
    pub approve_with: Option<String>,
    /// What `--approve` did.
    pub note: Option<String>,
}

impl Compared {
    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.comparisons.iter().flat_map(|one| &one.changes)
    }

    /// Whether it loosens anything that is not approved.
    pub fn needs_approval(&self) -> bool {
        self.changes().any(Change::fails_gate)
            || self.checks.iter().any(|check| check.approval.is_none())
    }

    pub fn has_approval(&self) -> bool {
        let of_checks = self.checks.iter().map(|check| &check.approval);
        self.changes()
            .map(|change| &change.approval)
            .chain(of_checks)
            .any(Option::is_some)
    }

    /// No approval can change this.
    fn is_refused(&self, gate: Option<Gate>) -> bool {
        gate == Some(Gate::Any) && self.verdict != Verdict::Equivalent
    }
}

pub fn run(options: &Options, config: Option<&Path>) -> Result<Compared> {
    work::start_pool();
    let mut compared = compare_named(options, config)?;
    let is_refused = compared.is_refused(options.fail_on);
    compared.fails = is_refused || (options.fail_on.is_some() && compared.needs_approval());
    if compared.fails && !is_refused {
        compared.approve_with = options.approving(config);
    }
    Ok(compared)
}

fn compare_named(options: &Options, config: Option<&Path>) -> Result<Compared> {
    match (&options.base, options.paths.as_slice()) {
        (Some(revision), _) => compare_with_base(options, config, revision),
        (None, [old, new]) => {
            let mut workspace = Workspace::open(config)?;
            let tree = &workspace.tree;
            let (before, after) = rayon::join(|| tree.load_policy(old), || tree.load_policy(new));
            let pair = Pair {
                path: new.to_owned(),
                old: Old::Present(Box::new(before?)),
                new: Some(after?),
                history: None,
                sources: Vec::new(),
            };
            compare_all(
                &mut workspace,
                &[pair],
                &[Base::default()],
                options,
                Against::File(files::name_of(old)),
            )
        }
        (None, _) => fail(
            "`policy diff` needs two policies, or `--base`",
            "Write `policy diff OLD NEW`, or `policy diff --base origin/main`.",
        ),
    }
}

fn compare_with_base(options: &Options, config: Option<&Path>, revision: &str) -> Result<Compared> {
    let top = git::top()?;
    let from_top = |path: &PathBuf| base::from_top(path, &top);
    let config = config.map(|path| base::from_top(path, &top));
    let options = Options {
        paths: options.paths.iter().map(from_top).collect(),
        traces: options.traces.iter().map(from_top).collect(),
        catalog: options.catalog.as_ref().map(from_top),
        base: Some(revision.to_owned()),
        approve: options.approve.clone(),
        ..*options
    };
    base::check_inside(&options.paths)?;
    options
        .approve
        .as_deref()
        .map(approval::check_reason)
        .transpose()?;
    let mut workspace = Workspace::over(Tree::disk_from(&top), config.as_deref())?;
    let mut versions = Versions::open(&mut workspace, revision)?;
    let pairs = base::pairs(&mut versions, &options.paths, config.as_deref())?;
    let (checks, bases) = checks::loosened(&mut versions, &pairs, &options, config.as_deref())?;
    let against = Against::MergeBaseOf(revision.to_owned());
    let mut compared = Compared {
        checks,
        ..compare_all(versions.now, &pairs, &bases, &options, against)?
    };
    let mut approvals = Approvals::read(&versions)?;
    let mut open = loosenings::all(&pairs, &mut compared.comparisons, &mut compared.checks);
    open.retain_mut(|one| !one.mark(approvals.take(&one.loosening)));
    compared.note = match &options.approve {
        None => None,
        Some(_) if open.is_empty() => {
            Some("There is nothing to approve, so no file was written.".to_owned())
        }
        Some(reason) => {
            let loosenings = Vec::from_iter(open.iter().map(|one| one.loosening.clone()));
            let approval = approval::write(&top, &versions.merge_base, reason, &loosenings)?;
            for one in &mut open {
                one.mark(Some(approval.clone()));
            }
            Some(format!(
                "Wrote {}, for {}. Commit it with the change.",
                quote(&approval.file),
                count(open.len(), "loosening")
            ))
        }
    };
    Ok(compared)
}

/// The paths of `options` are as the workspace names them.
fn compare_all(
    workspace: &mut Workspace,
    pairs: &[Pair],
    bases: &[Base],
    options: &Options,
    against: Against,
) -> Result<Compared> {
    let traces = workspace.traces(&options.traces, false)?;
    let impacts = impacts(workspace, pairs, &traces, options)?;
    let mut tasks = Vec::new();
    for ((pair, base), impact) in pairs.iter().zip(bases).zip(impacts) {
        tasks.push(Task {
            setting: workspace.setting(&pair.path, options.catalog.as_deref())?,
            // They only help to tell the change, so a file that cannot be read is left for `policy test` to report.
            guarantees: workspace.guarantees_of(&pair.path).written,
            pair,
            base,
            impact,
        });
    }
    let mut comparisons = work::each(&tasks, Task::compare);
    for (comparison, task) in comparisons.iter_mut().zip(tasks) {
        comparison.impact = task.impact;
    }

    let mut read = [workspace.inputs(), options.paths.clone(), traces].concat();
    read.extend(pairs.iter().map(|pair| pair.path.clone()));
    Ok(Compared {
        verdict: Verdict::of(&comparisons),
        comparisons,
        against,
        checks: Vec::new(),
        all_witnesses: options.witnesses,
        fails: false,
        approve_with: None,
        note: None,
        files_read: read.iter().map(|path| workspace.absolute(path)).collect(),
    })
}

/// One for each pair; none where it has no trace.
fn impacts(
    workspace: &mut Workspace,
    pairs: &[Pair],
    traces: &[PathBuf],
    options: &Options,
) -> Result<Vec<Option<Impact>>> {
    let mut impacts: Vec<Option<Impact>> = pairs.iter().map(|_| None).collect();
    let mut traces = traces.to_vec();
    workspace.drop_others(&mut traces, &[], options.paths.iter().map(PathBuf::as_path));
    let policies = FileIndex::new(&workspace.tree, pairs.iter().map(|pair| &pair.path));
    for trace in &traces {
        let index = match options.base.as_ref().map(|_| workspace.policy_of(trace)) {
            // With two files, every trace is theirs.
            None => Some(0),
            Some(Ok(own)) => policies.position(&workspace.tree, &own),
            // The policy of a trace may be one that the change deletes.
            Some(Err(_)) if pairs.len() == 1 => Some(0),
            Some(Err(error)) => return Err(error),
        };
        if let Some(index) = index.filter(|index| !pairs[*index].old.is_unreadable()) {
            let reader = TraceReader::new(&files::name_of(trace), workspace.tree.open(trace)?);
            let (old, new) = pairs[index].policies();
            impacts[index]
                .get_or_insert_default()
                .add(old, new, reader)?;
        }
    }
    let has_calls = impacts.iter().flatten().any(|impact| impact.calls > 0);
    let has_unreadable = pairs.iter().any(|pair| pair.old.is_unreadable());
    if !options.traces.is_empty() && !has_calls && !has_unreadable {
        return fail(
            "`--traces` holds no call for the compared policies",
            "Name their traces, or leave the option out.",
        );
    }
    Ok(impacts)
}

/// One policy to compare.
struct Task<'a> {
    pair: &'a Pair,
    base: &'a Base,
    setting: Setting,
    guarantees: Vec<Arc<Written>>,
    impact: Option<Impact>,
}

impl Task<'_> {
    fn compare(&self) -> Comparison {
        let Self {
            pair,
            base,
            setting,
            ..
        } = self;
        let forbidden = &Vec::from_iter(
            self.guarantees
                .iter()
                .flat_map(|one| one.guarantee.claim.forbidden_values()),
        );
        let impact = self.impact.as_ref();
        let (mut comparison, findings) = rayon::join(
            || changes(pair, setting, Hints { impact, forbidden }),
            || new_findings(pair, setting),
        );
        if let Some(impact) = impact {
            comparison.check_against(impact);
        }
        let ((old, new), classifier) = (pair.policies(), setting.classifier());
        let guarantees = Vec::from_iter(
            self.guarantees
                .iter()
                .chain(&base.guarantees)
                .map(|one| &one.guarantee),
        );
        explain(&mut comparison.changes, old, new, classifier, &guarantees);
        if let (Some(before), Some(after)) = (&base.catalog, classifier.catalog) {
            comparison
                .changes
                .extend(catalog::widenings(before, new, classifier));
            comparison.note = catalog::reworded(before, after);
        }
        Comparison {
            file: files::name_of(&pair.path),
            history: pair.history.clone(),
            findings,
            ..comparison
        }
    }
}

fn changes(pair: &Pair, setting: &Setting, hints: Hints) -> Comparison {
    if let Old::Unreadable(cause) = &pair.old {
        let summary = format!("What the old policy allowed is not known: {cause}.");
        return Comparison {
            changes: vec![Change::unknown(summary)],
            ..Comparison::default()
        };
    }
    let (old, new) = pair.policies();
    Comparison::of(old, new, setting.classifier(), hints)
}

fn new_findings(pair: &Pair, setting: &Setting) -> Vec<Diagnostic> {
    let Some(new) = &pair.new else {
        return Vec::new();
    };
    let old = pair.old.loaded();
    if old.is_some_and(|old| old.document.source.text == new.document.source.text) {
        return Vec::new();
    }
    brought_in(old, new, &Levels::of(setting))
}
