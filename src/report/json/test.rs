//! `policy test --format json`.

use serde::Serialize;

use super::finding::FindingEntry;
use super::guarantee::{self, GuaranteeEntry};
use crate::commands::test::{
    MissedGoal, MissedMutant, MutantResult, MutationScore, PolicyCoverage, Share, TestRun,
};
use crate::model::Keyword;
use crate::replay::Failure;
use crate::trace::Mismatch;

#[derive(Default, Serialize)]
pub struct TestDetails<'a> {
    passed: u64,
    failed: u64,
    unchecked: u64,
    undecidable: u64,
    failures: Vec<FailureEntry<'a>>,
    guarantees: Vec<GuaranteeEntry<'a>>,
    /// They join the report's notes.
    #[serde(skip)]
    pub(super) guarantee_notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files_without_expectations: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<CoverageEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutation: Option<MutationEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    misfits: Vec<FindingEntry<'a>>,
}

#[derive(Serialize)]
struct FailureEntry<'a> {
    file: Option<&'a str>,
    line: usize,
    tool: Option<&'a str>,
    expected: &'a str,
    actual: &'a str,
    rule: Option<&'a str>,
    message: String,
    explanation: &'a str,
    help: &'a str,
    name: Option<&'a str>,
    calls: u64,
    locked: bool,
}

#[derive(Serialize)]
struct CoverageEntry<'a> {
    percent: f64,
    covered: usize,
    total: usize,
    policies: Vec<PolicyCoverageEntry<'a>>,
    uncovered: Vec<UncoveredEntry<'a>>,
}

#[derive(Serialize)]
struct PolicyCoverageEntry<'a> {
    file: &'a str,
    percent: f64,
    covered: usize,
    total: usize,
}

#[derive(Serialize)]
struct UncoveredEntry<'a> {
    file: &'a str,
    line: usize,
    pointer: &'a str,
    tool: Option<&'a str>,
    kind: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct MutationEntry<'a> {
    killed: usize,
    survived: usize,
    equivalent: usize,
    not_tried: usize,
    survivors: Vec<MutantEntry<'a>>,
    undecided: Vec<MutantEntry<'a>>,
}

#[derive(Serialize)]
struct MutantEntry<'a> {
    #[serde(flatten)]
    finding: FindingEntry<'a>,
    direction: &'a str,
    kind: &'a str,
}

impl<'a> TestDetails<'a> {
    pub fn new(run: &'a TestRun) -> Self {
        let Some(replayed) = &run.replayed else {
            return Self::default();
        };
        Self {
            passed: replayed.total.passed,
            failed: replayed.total.failed,
            unchecked: replayed.total.unchecked,
            undecidable: replayed.total.undecidable,
            failures: replayed.failures.iter().map(FailureEntry::new).collect(),
            guarantees: run.guarantees.iter().map(GuaranteeEntry::new).collect(),
            guarantee_notes: run.guarantees.iter().filter_map(guarantee::note).collect(),
            files_without_expectations: Some(replayed.without_expectations()),
            coverage: run.coverage.as_deref().map(CoverageEntry::new),
            mutation: match &run.mutants {
                Some(MutantResult::Scored(score)) => Some(MutationEntry::new(score)),
                _ => None,
            },
            misfits: run
                .misfit_notes()
                .into_iter()
                .map(FindingEntry::new)
                .collect(),
            generated: match &run.mutants {
                Some(MutantResult::Generated(generated)) if generated.error.is_none() => {
                    Some(generated.present())
                }
                _ => None,
            },
        }
    }
}

impl<'a> FailureEntry<'a> {
    fn new(failure: &'a Failure) -> Self {
        let diagnostic = &failure.diagnostic;
        // As in a trace line, `message` is the denial's text, unless that would hide why the line fails.
        let message = match (&failure.denial, &failure.mismatch) {
            (Some(denial), Mismatch::Effect | Mismatch::Rule | Mismatch::Message) => {
                denial.message.clone()
            }
            _ => format!("{}. {}", diagnostic.message, diagnostic.help),
        };
        Self {
            file: diagnostic.file.as_deref(),
            line: diagnostic.start().line,
            tool: diagnostic.tool.as_deref(),
            expected: failure.expected.name(),
            actual: failure.actual.name(),
            rule: failure.denial.as_ref().map(|denial| denial.rule.as_str()),
            message,
            explanation: &diagnostic.message,
            help: &diagnostic.help,
            name: failure.name.as_deref(),
            calls: failure.calls,
            locked: failure.cause.locked,
        }
    }
}

impl<'a> CoverageEntry<'a> {
    fn new(policies: &'a [PolicyCoverage]) -> Self {
        let mut uncovered = Vec::new();
        for policy in policies {
            let missed = policy.missed.iter();
            uncovered.extend(missed.map(|goal| UncoveredEntry::new(&policy.file, goal)));
        }
        let share = Share::of_all(policies);
        Self {
            percent: share.percent(),
            covered: share.covered,
            total: share.total,
            policies: policies.iter().map(PolicyCoverageEntry::new).collect(),
            uncovered,
        }
    }
}

impl<'a> PolicyCoverageEntry<'a> {
    fn new(PolicyCoverage { file, share, .. }: &'a PolicyCoverage) -> Self {
        Self {
            file,
            percent: share.percent(),
            covered: share.covered,
            total: share.total,
        }
    }
}

impl<'a> UncoveredEntry<'a> {
    fn new(file: &'a str, goal: &'a MissedGoal) -> Self {
        Self {
            file,
            line: goal.line,
            pointer: &goal.finding.pointer,
            tool: goal.finding.tool.as_deref(),
            kind: goal.kind,
            message: &goal.finding.message,
        }
    }
}

impl<'a> MutationEntry<'a> {
    fn new(score: &'a MutationScore) -> Self {
        Self {
            killed: score.killed,
            survived: score.survivors.len(),
            equivalent: score.equivalent,
            not_tried: score.left_out,
            survivors: score.survivors.iter().map(MutantEntry::new).collect(),
            undecided: score.undecided.iter().map(MutantEntry::new).collect(),
        }
    }
}

impl<'a> MutantEntry<'a> {
    fn new(mutant: &'a MissedMutant) -> Self {
        Self {
            finding: FindingEntry::new(&mutant.finding),
            direction: mutant.effect.name(),
            kind: mutant.kind,
        }
    }
}
