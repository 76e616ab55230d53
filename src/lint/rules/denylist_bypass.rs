use super::prelude::*;
use crate::domain::shell::Command;
use crate::domain::{self, Domain, Evasion};
use crate::lint::holes::{Hole, argument_of};
use crate::model::Value;
use crate::risk::Shell;
use crate::text::diagnostic::Severity;

/// How many of a condition's alternatives are tried.
const MOST_DENIED: usize = 32;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        // The hook has split the line and taken its quotes off, so only some ways round are left.
        let is_split = tool.entry.is_some_and(|entry| entry.is_resolved)
            && argument.path.keys() == ["command"];
        let kind = match argument.role {
            Some(role) => domain::of(role),
            None if is_split => Box::new(Command(Shell::Posix)),
            None => continue,
        };
        let found = argument
            .conditions
            .iter()
            .find_map(|placed| hole(facts, tool, argument, placed, kind.as_ref(), is_split));
        if let Some(hole) = found {
            let finding = facts.hole(tool, hole);
            findings.push(if is_split {
                Diagnostic {
                    severity: Severity::Note,
                    ..finding
                }
            } else {
                finding
            });
        }
    }
    findings
}

fn hole(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    placed: &ConditionFacts,
    kind: &dyn Domain,
    is_split: bool,
) -> Option<Hole> {
    let test = &placed.condition.test;
    if !placed.kind.denies_named(test) || facts.policy.entry(placed.id.entry)?.asks {
        return None;
    }
    let others = Formula::conditions(&facts.other_conditions(placed));
    for outline in test.outlines().iter().take(MOST_DENIED) {
        let part = outline.example();
        for Evasion {
            denied,
            text,
            outlasts_splitting,
        } in kind.evasions(&part)
        {
            let is_denied =
                placed.condition.holds(argument.alone(&denied).view()) != test.is_negative();
            if !is_denied || (is_split && !outlasts_splitting) {
                continue;
            }
            if let Some(witness) =
                facts.allowed_among(tool, argument, &others, &[Value::Text(text.clone())])
            {
                return Some(Hole {
                    place: Place::ConditionValue(placed.id),
                    message: format!(
                        "{} can get round the list of what is denied",
                        argument_of(argument.path, tool)
                    ),
                    label: format!("this misses {}", quote(&text)),
                    help: format!(
                        "Such a value does the same as {}, and no such list is ever complete. {}",
                        quote(&denied),
                        kind.allowlist_advice()
                    ),
                    mistake: test.value().to_string(),
                    witness,
                    fix: None,
                });
            }
        }
    }
    None
}
