//! Running the rules over one policy, and choosing the findings to report.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::facts::{Facts, MOST_FINDINGS};
use super::levels::Levels;
use super::rules::CHECKS;
use super::unchecked;
use crate::finding::{Rule, UNUSED_IGNORE};
use crate::load::{self, Damage, Loaded};
use crate::model::{Place, Policy};
use crate::risk::Classifier;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::words::grouped;
use crate::text::{Source, Span};

#[derive(Default)]
pub struct Linted {
    /// In the order of the file.
    pub findings: Vec<Diagnostic>,
    pub valid: bool,
    /// Where the configuration has the ignores that matched.
    pub ignores_used: Vec<Span>,
    /// The configured categories that match a tool, by their globs.
    pub categories_used: Vec<String>,
    /// The tools whose arguments the catalog could not check.
    pub unchecked: Vec<String>,
}

pub fn lint(source: &Arc<Source>, levels: &Levels) -> Linted {
    let load::Inspected { problems, salvage } = load::read(source);
    let mut linted = salvage
        .map(|load::Salvage { loaded, damage }| {
            run_rules(&loaded, &damage, levels, &HashSet::default())
        })
        .unwrap_or_default();
    linted.valid = problems.is_empty();
    linted.findings.extend(problems);
    linted.findings.sort_by_key(Diagnostic::offset);
    linted
}

/// A finding that may or may not be reported.
struct Candidate {
    rule: &'static Rule,
    finding: Diagnostic,
    ignored: bool,
}

/// The caller wants no findings on the tools in `skipped`, so they need not be looked at.
pub fn run_rules(
    loaded: &Loaded,
    damage: &Damage,
    levels: &Levels,
    skipped: &HashSet<&str>,
) -> Linted {
    let facts = Facts::gather(loaded, damage, levels.setting.classifier(), skipped);
    let mut candidates = Vec::new();
    let mut ignores_used = Vec::new();
    for &(rule, check) in CHECKS {
        let Some(severity) = levels.level(rule) else {
            continue;
        };
        // An ignore can be judged only by running its rule.
        let ignores = Vec::from_iter(
            levels
                .setting
                .ignores()
                .filter(|ignore| ignore.rule == rule),
        );
        let judges_ignore = levels.reports(UNUSED_IGNORE) && !ignores.is_empty();
        if !levels.reports(rule) && !judges_ignore {
            continue;
        }
        facts.start_rule();
        let findings = check(&facts);
        if facts.has_too_many_findings() {
            // No ignore covers this finding, since what was not looked at must not pass.
            candidates.push(Candidate {
                rule,
                finding: search_stopped(&facts).under(rule, severity),
                ignored: false,
            });
        }
        for finding in findings {
            // A check may make a finding a mere note.
            let severity = severity.min(finding.severity);
            let finding = finding.under(rule, severity);
            let mut ignored = false;
            for ignore in &ignores {
                if ignore.covers(&finding) {
                    ignores_used.push(ignore.span);
                    ignored = true;
                }
            }
            candidates.push(Candidate {
                rule,
                finding,
                ignored,
            });
        }
    }
    // Before any can yield: a rule that is not reported must hide no other.
    candidates.retain(|candidate| levels.reports(candidate.rule));

    Linted {
        findings: to_report(candidates),
        valid: true,
        ignores_used,
        unchecked: unchecked::tools(&facts),
        categories_used: categories_used(&loaded.policy, levels),
    }
}

fn search_stopped(facts: &Facts) -> Diagnostic {
    let message = format!(
        "the search stopped after {} findings of this rule",
        grouped(MOST_FINDINGS)
    );
    facts
        .finding(Place::Root, None, message, "in this policy")
        .help("Fix those, and run again.")
}

/// Leaves out the ignored findings, and those that yield to another rule's: one mistake gives one finding.
fn to_report(candidates: Vec<Candidate>) -> Vec<Diagnostic> {
    // The highest severity of each rule, on each tool and (under no tool) in the whole policy.
    let mut highest = HashMap::default();
    for Candidate {
        rule,
        finding,
        ignored,
    } in &candidates
    {
        // An ignored finding counts as a note, so that it hides nothing that could fail a run.
        let severity = if *ignored {
            Severity::Note
        } else {
            finding.severity
        };
        for tool in [None, finding.tool.clone()] {
            let level = highest.entry((rule.name, tool)).or_insert(severity);
            *level = severity.max(*level);
        }
    }
    let mut findings = Vec::new();
    let mut spare_witnesses = HashMap::default();
    for Candidate {
        rule,
        finding,
        ignored,
    } in candidates
    {
        let yields_to = rule.yields_to.iter().find(|other| {
            let level = highest.get(&(other.name, finding.tool.clone()));
            level.is_some_and(|level| *level >= finding.severity)
        });
        match yields_to {
            Some(other) => {
                let spare: &mut Vec<String> = spare_witnesses
                    .entry((other.name, finding.pointer))
                    .or_default();
                if spare.is_empty() {
                    *spare = finding.witness;
                }
            }
            None if ignored => {}
            None => findings.push(finding),
        }
    }
    // A finding that yields may still have the call that shows the mistake.
    for finding in &mut findings {
        if finding.witness.is_empty()
            && let Some(witness) =
                spare_witnesses.remove(&(finding.rule_name(), finding.pointer.clone()))
        {
            finding.witness = witness;
        }
    }
    findings.sort_by_key(Diagnostic::offset);
    findings
}

fn categories_used(policy: &Policy, levels: &Levels) -> Vec<String> {
    let Classifier { catalog, overrides } = levels.setting.classifier();
    let offered = catalog
        .into_iter()
        .flat_map(|catalog| catalog.tools())
        .map(|tool| &tool.name);
    let tools = policy
        .tools
        .iter()
        .map(|tool| &tool.name)
        .chain(&policy.hide)
        .chain(offered);
    let used = overrides
        .iter()
        .filter(|(glob, _)| tools.clone().any(|tool| glob.names(tool)));
    used.map(|(glob, _)| glob.source.clone()).collect()
}
