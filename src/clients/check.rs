//! Holding a client's file to a policy.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::names::{has_name, is_glob, is_kept, name_is_among, sanitise};
use super::permissions::{Access, Answer, Permissions, Rule, Ruling, Tools};
use super::target::{Target, needs_catalog};
use super::{file, opencode};
use crate::analysis::Solver;
use crate::files;
use crate::finding::{EXPORT_DEAD_RULE, EXPORT_WIDER};
use crate::model::{Client, Glob};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::quote;
use crate::text::{Source, Span};

/// Tools that one rule gives something other than the policy does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mismatch {
    /// None if no rule matches them.
    pub rule: Option<Span>,
    pub granted: Access,
    pub wanted: Access,
    /// They may ask after all, by a model, a hook, or hints that are not known.
    is_assumed: bool,
    pub answer: Option<Answer>,
}

/// Errors where the file is wider than the policy, and warnings for its dead rules.
pub fn check_file(path: &Path, target: &Target) -> Result<Vec<Diagnostic>> {
    let source = files::read_text(path)?.source;
    let servers = file::servers(path, &source, target)?;
    let findings = check(&source, target)?;
    // A server may be declared in another file, but then a pass says nothing of this one.
    if findings.is_empty() && !servers.is_empty() && !servers.contains(&sanitise(target.server)) {
        return Err(file::no_such_server(&source, target, &servers));
    }
    Ok(findings)
}

pub fn check(source: &Arc<Source>, target: &Target) -> Result<Vec<Diagnostic>> {
    let permissions = file::read(target.client, source, target.server)?;
    let mut by_rule = BTreeMap::<_, Vec<String>>::new();
    for (mismatch, tools) in file_mismatches(source, &permissions, target)? {
        if mismatch.granted > mismatch.wanted && !permissions.is_off {
            by_rule
                .entry(mismatch.rule)
                .or_default()
                .push(describe(mismatch, &tools));
        }
    }
    let lasting = if by_rule.is_empty() {
        Vec::new()
    } else {
        rules_that_outlast_an_export(source, target).unwrap_or_default()
    };
    let mut findings = Vec::new();
    for (rule, clauses) in by_rule {
        let message = format!("in {}, {}", target.client.title(), clauses.join("; and "));
        let finding = Diagnostic::new(EXPORT_WIDER, message);
        let finding = match rule {
            Some(span) => finding.label(source, span, "this decides"),
            None => finding.label(source, permissions.home, "no rule matches"),
        };
        let help = if rule
            .is_some_and(|span| lasting.iter().any(|text| text == span.of(&source.text)))
        {
            "Remove this, or narrow it so that it leaves out this server. `policy export -o` cannot overrule it."
        } else {
            "Write the policy's rules into this file with `policy export -o`, or widen the policy."
        };
        findings.push(finding.help(help));
    }
    if findings.is_empty()
        && target.must_name_denials()
        && target.catalog.is_none()
        && permissions.grants_other_than(Access::Deny, &[])?
    {
        return Err(needs_catalog());
    }
    for rule in permissions.rules.iter().filter(|rule| rule.is_own) {
        if let Some(reason) = why_dead(rule, target) {
            let message = format!("{} matches nothing", quote(rule.span.of(&source.text)));
            let finding = Diagnostic::new(EXPORT_DEAD_RULE, message).label(
                source,
                rule.span,
                "has no effect",
            );
            findings.push(finding.help(reason));
        }
    }
    findings.sort_by_key(Diagnostic::offset);
    Ok(findings)
}

/// The text of each rule that would still be too wide after an export.
fn rules_that_outlast_an_export(source: &Arc<Source>, target: &Target) -> Result<Vec<String>> {
    let merged = file::merge(source, target)?;
    let after = file::read(target.client, &merged, target.server)?;
    let all = file_mismatches(&merged, &after, target)?.into_keys();
    let wider = all.filter(|mismatch| mismatch.granted > mismatch.wanted);
    Ok(wider
        .filter_map(|mismatch| Some(mismatch.rule?.of(&merged.text).to_owned()))
        .collect())
}

/// Those of the file's own `permissions`, and those where an OpenCode agent's rules are wider than the policy.
pub fn file_mismatches(
    source: &Arc<Source>,
    permissions: &Permissions,
    target: &Target,
) -> Result<BTreeMap<Mismatch, Vec<String>>> {
    let mut all = mismatches(permissions, target)?;
    if target.client == Client::Opencode {
        for agent in opencode::read_agents(source, target.server)? {
            for (mismatch, tools) in mismatches(&agent, target)? {
                if mismatch.granted > mismatch.wanted {
                    all.entry(mismatch).or_insert(tools);
                }
            }
        }
    }
    Ok(all)
}

/// Each with its tools, worded for a message. Tools that are not known count only where the file is wider.
fn mismatches(
    permissions: &Permissions,
    target: &Target,
) -> Result<BTreeMap<Mismatch, Vec<String>>> {
    let mut all = BTreeMap::<Mismatch, Vec<String>>::new();
    let decider = permissions.decider();
    let decide = |name| decider.decide(name, target.catalog.and_then(|catalog| catalog.get(name)));
    let compare = |Ruling {
                       access,
                       rule,
                       answer,
                   },
                   wanted| Mismatch {
        answer,
        rule,
        granted: access.unwrap_or(Access::Allow),
        wanted,
        is_assumed: access.is_none(),
    };
    for (name, wanted) in &target.tools {
        let mismatch = compare(decide(name), *wanted);
        if mismatch.granted != mismatch.wanted {
            all.entry(mismatch).or_default().push(quote(name));
        }
    }
    // A tool that the server adds later may ask, since Claude Code can do no better.
    let may_ask = target.catalog.is_some() || target.must_name_denials();
    let most = if may_ask {
        target.others.max(Access::Ask)
    } else {
        target.others
    };
    for name in permissions.named() {
        let mismatch = compare(decide(name), target.others);
        if mismatch.granted > most && !target.tools.contains_key(name) {
            all.entry(mismatch).or_default().push(quote(name));
        }
    }
    let unlisted = !name_is_among(target.tools.keys().map(String::as_str));
    let solver = &mut Solver::thorough();
    for group in permissions.unnamed() {
        let mismatch = compare(group.ruling, target.others);
        if mismatch.granted > most && has_name(&group.names.and(unlisted.clone()), solver)? {
            let name = "a tool that the policy does not list".to_owned();
            all.entry(mismatch).or_default().push(name);
        }
    }
    Ok(all)
}

pub fn describe(mismatch: Mismatch, tools: &[String]) -> String {
    let granted = match mismatch.answer {
        Some(Answer::Model) => "runs once a model agrees, with no person asked",
        Some(Answer::Hook) => "runs unasked if a hook says so",
        None if mismatch.is_assumed => "runs unasked if its hints say so",
        _ => mismatch.granted.verb(),
    };
    let wanted = match mismatch.wanted {
        Access::Deny => "denies it",
        Access::Ask => "puts a condition or limit on it",
        Access::Allow => "allows it",
    };
    let (first, others) = tools.split_at(tools.len().min(1));
    let mut text = format!("{} {granted}, but the policy {wanted}", first.concat());
    if !others.is_empty() {
        text += &format!("; the same goes for {}", others.join(", "));
    }
    text
}

pub fn why_dead(rule: &Rule, target: &Target) -> Option<String> {
    let is_spellable = |glob: &Glob| {
        glob.source
            .chars()
            .all(|c| is_kept(c) || c == '*' || c == '?')
    };
    if rule.tools.are_all() || target.tools.keys().any(|name| rule.tools.hold(name)) {
        return None;
    }
    Some(match &rule.tools {
        Tools::AllBut(_) | Tools::ByArguments => return None,
        Tools::Skipped(reason) => (*reason).to_owned(),
        Tools::Globs(globs) if !globs.iter().any(is_spellable) => format!(
            "{} turns each character of a name but letters, digits and `-` into `_`. Write it so.",
            target.client.title()
        ),
        Tools::Named(name) if target.client == Client::Codex && is_glob(name) => {
            "Codex takes exact names, and no globs. Name each tool.".to_owned()
        }
        _ if target.catalog.is_some() => {
            "The catalog has no such tool. Check the spelling and the case.".to_owned()
        }
        _ => return None,
    })
}
