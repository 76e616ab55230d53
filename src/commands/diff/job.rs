//! One run of `policy diff`: pair the policies, compare each pair, and replay the traces.

use std::path::{Path, PathBuf};

use super::alarming::Leads;
use super::base;
use super::change::Change;
use super::checks::{self, Loosened};
use super::comparison::{Comparison, Verdict};
use super::explain::explain;
use super::impact::Impact;
use super::pair::{Old, Pair};
use super::versions::Versions;
use crate::lint::{Scope, brought_in};
use crate::load::Loaded;
use crate::model::{ArgPath, Policy, Rules, Value};
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::trace::TraceReader;
use crate::workspace::{Setting, Tree, Workspace, git};
use crate::{files, work};

/// What to compare.
#[derive(Clone, Copy)]
pub enum Sides<'a> {
    Files {
        old: &'a Path,
        new: &'a Path,
    },
    /// The policies in `places`, or else all, with what they were at the merge base of `revision`.
    Base {
        revision: &'a str,
        places: &'a [PathBuf],
    },
}

/// Paths are as the user typed them.
pub struct Request<'a> {
    pub sides: Sides<'a>,
    pub config: Option<&'a Path>,
    pub catalog: Option<&'a Path>,
    pub traces: &'a [PathBuf],
    /// The report is to show the witnesses of narrowings too.
    pub all_witnesses: bool,
}

/// Where the old versions came from, as the user named it.
pub enum Against {
    File(String),
    MergeBaseOf(String),
}

pub struct Compared {
    /// With `Sides::Base`, files are named from the top of the repository.
    pub comparisons: Vec<Comparison>,
    pub verdict: Verdict,
    pub against: Against,
    /// Empty without `Sides::Base`.
    pub checks: Vec<Loosened>,
    /// Absolute paths, which a report must not replace.
    pub files_read: Vec<PathBuf>,
    pub all_witnesses: bool,
}

pub fn run(request: &Request) -> Result<Compared> {
    work::start_pool();
    match request.sides {
        Sides::Files { old, new } => compare_files(request, old, new),
        Sides::Base { revision, places } => compare_with_base(request, revision, places),
    }
}

fn compare_files(request: &Request, old: &Path, new: &Path) -> Result<Compared> {
    let workspace = Workspace::open(request.config)?;
    let tree = &workspace.tree;
    let (before, after) = rayon::join(|| tree.load_policy(old), || tree.load_policy(new));
    let pair = Pair {
        path: new.to_owned(),
        old: Old::Present(Box::new(before?)),
        new: Some(after?),
        history: None,
        sources: Vec::new(),
    };
    let job = Job {
        workspace,
        pairs: vec![pair],
        named: vec![old.to_owned(), new.to_owned()],
        catalog: request.catalog.map(Path::to_owned),
        traces: request.traces.to_vec(),
        against: Against::File(files::name_of(old)),
        all_witnesses: request.all_witnesses,
    };
    job.run()
}

fn compare_with_base(request: &Request, revision: &str, places: &[PathBuf]) -> Result<Compared> {
    let top = git::top()?;
    let from_top = |path: &Path| base::from_top(path, &top);
    let config = request.config.map(from_top);
    let catalog = request.catalog.map(from_top);
    let traces = request.traces.iter().map(|path| from_top(path)).collect();
    let places: Vec<PathBuf> = places.iter().map(|path| from_top(path)).collect();
    base::check_inside(&places)?;
    let mut workspace = Workspace::over(Tree::disk_from(&top), config.as_deref())?;
    let mut versions = Versions::open(&mut workspace, revision)?;
    let pairs = base::pairs(&mut versions, &places)?;
    let checks = checks::loosened(
        &mut versions,
        &pairs,
        &places,
        config.as_deref(),
        catalog.as_deref(),
    )?;
    let job = Job {
        pairs,
        workspace,
        named: places,
        catalog,
        traces,
        against: Against::MergeBaseOf(revision.to_owned()),
        all_witnesses: request.all_witnesses,
    };
    Ok(Compared {
        checks,
        ..job.run()?
    })
}

/// A request with its policies paired, and its paths as the workspace names them.
struct Job {
    workspace: Workspace,
    pairs: Vec<Pair>,
    named: Vec<PathBuf>,
    catalog: Option<PathBuf>,
    traces: Vec<PathBuf>,
    against: Against,
    all_witnesses: bool,
}

impl Job {
    fn run(mut self) -> Result<Compared> {
        let traces = self.workspace.traces(&self.traces, false)?;
        let impacts = self.impacts(&traces)?;
        let mut tasks = Vec::new();
        for (pair, impact) in self.pairs.iter().zip(&impacts) {
            let setting = self
                .workspace
                .setting(&pair.path, self.catalog.as_deref())?;
            let forbidden = forbidden_values(&mut self.workspace, &pair.path);
            tasks.push((pair, setting, impact.as_ref(), forbidden));
        }
        let mut comparisons = work::each(&tasks, |(pair, setting, impact, forbidden)| {
            let impact = *impact;
            compare(pair, setting, Leads { impact, forbidden })
        });

        let nothing = Policy::new(Rules::DENY_ALL);
        for ((comparison, impact), pair) in comparisons.iter_mut().zip(impacts).zip(&self.pairs) {
            if let Some(impact) = impact {
                comparison.add_impact(impact);
            }
            let setting = self
                .workspace
                .setting(&pair.path, self.catalog.as_deref())?;
            explain(
                &mut comparison.changes,
                policy_or(pair.old.loaded(), &nothing),
                policy_or(pair.new.as_ref(), &nothing),
                setting.classifier().catalog,
            );
        }

        let mut read = self.workspace.inputs();
        read.extend(self.pairs.into_iter().map(|pair| pair.path));
        read.extend(self.named);
        read.extend(traces);
        Ok(Compared {
            verdict: Verdict::of(&comparisons),
            comparisons,
            against: self.against,
            checks: Vec::new(),
            all_witnesses: self.all_witnesses,
            files_read: read
                .iter()
                .map(|path| self.workspace.absolute(path))
                .collect(),
        })
    }

    /// One for each pair; none where it has no trace.
    fn impacts(&mut self, traces: &[PathBuf]) -> Result<Vec<Option<Impact>>> {
        let mut impacts: Vec<Option<Impact>> = self.pairs.iter().map(|_| None).collect();
        let nothing = Policy::new(Rules::DENY_ALL);
        for trace in traces {
            let tree = &self.workspace.tree;
            if self
                .named
                .iter()
                .any(|named| tree.is_same_file(trace, named))
            {
                continue;
            }
            let Some(index) = self.pair_of(trace)? else {
                continue;
            };
            let pair = &self.pairs[index];
            if pair.old.is_unreadable() {
                continue;
            }
            let reader = TraceReader::new(&files::name_of(trace), self.workspace.tree.open(trace)?);
            impacts[index].get_or_insert_default().add(
                policy_or(pair.old.loaded(), &nothing),
                policy_or(pair.new.as_ref(), &nothing),
                reader,
            )?;
        }
        let has_calls = impacts.iter().flatten().any(|impact| impact.calls > 0);
        let has_unreadable = self.pairs.iter().any(|pair| pair.old.is_unreadable());
        if !self.traces.is_empty() && !has_calls && !has_unreadable {
            return fail(
                "`--traces` holds no call for the compared policies",
                "Name their traces, or leave the option out.",
            );
        }
        Ok(impacts)
    }

    /// The index of the pair that a trace belongs to, if its policy is compared.
    fn pair_of(&mut self, trace: &Path) -> Result<Option<usize>> {
        // With two files, every trace is theirs.
        if matches!(self.against, Against::File(_)) {
            return Ok(Some(0));
        }
        match self.workspace.policy_of(trace) {
            Ok(own) => Ok(self
                .pairs
                .iter()
                .position(|pair| self.workspace.tree.is_same_file(&own, &pair.path))),
            // The policy of a trace may be one that the change deletes.
            Err(_) if self.pairs.len() == 1 => Ok(Some(0)),
            Err(error) => Err(error),
        }
    }
}

fn policy_or<'a>(side: Option<&'a Loaded>, nothing: &'a Policy) -> &'a Policy {
    side.map_or(nothing, |loaded| &loaded.policy)
}

/// They only choose among witnesses, so a file that cannot be read is left for `policy test` to report.
fn forbidden_values(workspace: &mut Workspace, policy: &Path) -> Vec<(ArgPath, Value)> {
    let mut values = Vec::new();
    for path in workspace.guarantee_paths(policy).unwrap_or_default() {
        for written in workspace.guarantees(&path).unwrap_or_default() {
            values.extend(written.guarantee.claim.forbidden_values());
        }
    }
    values
}

fn compare(pair: &Pair, setting: &Setting, leads: Leads) -> Comparison {
    let (comparison, findings) = rayon::join(
        || changes(pair, setting, leads),
        || new_findings(pair, setting),
    );
    Comparison {
        file: files::name_of(&pair.path),
        history: pair.history.clone(),
        findings,
        ..comparison
    }
}

fn changes(pair: &Pair, setting: &Setting, leads: Leads) -> Comparison {
    if let Old::Unreadable(cause) = &pair.old {
        let summary = format!("What the old policy allowed is not known: {cause}.");
        return Comparison {
            changes: vec![Change::unknown(summary)],
            ..Comparison::default()
        };
    }
    let nothing = Policy::new(Rules::DENY_ALL);
    Comparison::of(
        policy_or(pair.old.loaded(), &nothing),
        policy_or(pair.new.as_ref(), &nothing),
        setting.classifier(),
        leads,
    )
}

fn new_findings(pair: &Pair, setting: &Setting) -> Vec<Diagnostic> {
    let Some(new) = &pair.new else {
        return Vec::new();
    };
    let old = pair.old.loaded();
    if old.is_some_and(|old| old.document.source.text == new.document.source.text) {
        return Vec::new();
    }
    brought_in(old, new, &Scope::of(setting))
}
