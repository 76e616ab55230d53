//! One run of `policy diff`: pair the policies, compare each pair, and replay the traces.

use std::path::{Path, PathBuf};

use super::alarming::Hints;
use super::base;
use super::change::Change;
use super::checks::{self, Loosened};
use super::comparison::{Comparison, Verdict};
use super::explain::explain;
use super::impact::Impact;
use super::options::{Gate, Options};
use super::pair::{Old, Pair};
use super::versions::Versions;
use crate::lint::{Levels, brought_in};
use crate::text::diagnostic::{Diagnostic, Result, fail};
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
}

impl Compared {
    pub fn fails(&self, gate: Gate) -> bool {
        let passes = match gate {
            Gate::Any => self.verdict == Verdict::Equivalent,
            Gate::Wider => matches!(self.verdict, Verdict::Equivalent | Verdict::Narrower),
        };
        !passes || self.checks.iter().any(|check| check.fails_gate)
    }
}

pub fn run(options: &Options, config: Option<&Path>) -> Result<Compared> {
    work::start_pool();
    match (&options.base, options.paths.as_slice()) {
        (Some(revision), _) => compare_with_base(options, config, revision),
        (None, [old, new]) => {
            let workspace = Workspace::open(config)?;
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
                workspace,
                &[pair],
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
        ..*options
    };
    base::check_inside(&options.paths)?;
    let mut workspace = Workspace::over(Tree::disk_from(&top), config.as_deref())?;
    let mut versions = Versions::open(&mut workspace, revision)?;
    let pairs = base::pairs(&mut versions, &options.paths)?;
    let checks = checks::loosened(&mut versions, &pairs, &options, config.as_deref())?;
    let against = Against::MergeBaseOf(revision.to_owned());
    let compared = compare_all(workspace, &pairs, &options, against)?;
    Ok(Compared { checks, ..compared })
}

/// The paths of `options` are as the workspace names them.
fn compare_all(
    mut workspace: Workspace,
    pairs: &[Pair],
    options: &Options,
    against: Against,
) -> Result<Compared> {
    let traces = workspace.traces(&options.traces, false)?;
    let impacts = impacts(&mut workspace, pairs, &traces, options)?;
    let mut tasks = Vec::new();
    for (pair, impact) in pairs.iter().zip(&impacts) {
        let setting = workspace.setting(&pair.path, options.catalog.as_deref())?;
        // They only choose among witnesses, so a file that cannot be read is left for `policy test` to report.
        let guarantees = workspace.guarantees_of(&pair.path).written;
        let claims = guarantees.iter().map(|written| &written.guarantee.claim);
        let forbidden = Vec::from_iter(claims.flat_map(|claim| claim.forbidden_values()));
        tasks.push((pair, setting, impact.as_ref(), forbidden));
    }
    let mut comparisons = work::each(&tasks, |(pair, setting, impact, forbidden)| {
        let impact = *impact;
        compare(pair, setting, Hints { impact, forbidden })
    });
    let catalogs = Vec::from_iter(tasks.into_iter().map(|task| task.1.catalog));
    for (index, impact) in impacts.into_iter().enumerate() {
        let comparison = &mut comparisons[index];
        if let Some(impact) = impact {
            comparison.add_impact(impact);
        }
        let (old, new) = pairs[index].policies();
        explain(
            &mut comparison.changes,
            old,
            new,
            catalogs[index].as_deref(),
        );
    }

    let mut read = [workspace.inputs(), options.paths.clone(), traces].concat();
    read.extend(pairs.iter().map(|pair| pair.path.clone()));
    Ok(Compared {
        verdict: Verdict::of(&comparisons),
        comparisons,
        against,
        checks: Vec::new(),
        all_witnesses: options.witnesses,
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

fn compare(pair: &Pair, setting: &Setting, hints: Hints) -> Comparison {
    let (comparison, findings) = rayon::join(
        || changes(pair, setting, hints),
        || new_findings(pair, setting),
    );
    Comparison {
        file: files::name_of(&pair.path),
        history: pair.history.clone(),
        findings,
        ..comparison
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
