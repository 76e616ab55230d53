use super::prelude::*;
use crate::lint::holes::{Fix, Hole, Mistake, mistake};
use crate::text::diagnostic::Edit;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        for placed in &argument.conditions {
            if let Some(mistake) = mistake(tool, argument, placed)
                && let Some(hole) = dead(facts, tool, argument, placed, mistake)
            {
                findings.push(facts.hole(tool, hole));
            }
        }
    }
    findings
}

/// None if other rules deny what was meant.
fn dead(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    placed: &ConditionFacts,
    mistake: Mistake,
) -> Option<Hole> {
    let mut hole = Hole {
        place: Place::ConditionValue(placed.id),
        message: format!(
            "{} of {} does not deny what it seems to",
            quote(&placed.condition.to_string()),
            quote(tool.name)
        ),
        label: mistake.cause,
        help: mistake.advice.to_owned(),
        mistake: placed.condition.to_string(),
        witness: Vec::new(),
        fix: None,
    };
    if mistake.meant.is_none() && mistake.examples.is_empty() {
        return Some(hole);
    }
    let mut conditions = facts.other_conditions(placed);
    let others = Formula::conditions(&conditions);
    hole.witness = facts
        .allowed_among(tool, argument, &others, &mistake.examples)
        .unwrap_or_default();
    if let Some(meant) = mistake.meant {
        conditions.push(Condition {
            path: argument.path.clone(),
            test: meant.clone(),
        });
        let hazard = Formula::conditions(&conditions);
        if hole.witness.is_empty() {
            hole.witness = facts.allowed(tool, &hazard)?;
        }
        let mut candidates = vec![Fix::Add {
            kind: EntryKind::DenyIf,
            conditions,
        }];
        if meant.operator() == placed.condition.test.operator() {
            candidates.insert(
                0,
                Fix::Rewrite {
                    id: placed.id,
                    test: meant,
                },
            );
        }
        hole.help = format!("{} {}.", hole.help, candidates[0].advice());
        hole.fix = first_safe(facts, tool, &candidates, &hazard);
    }
    (!hole.witness.is_empty()).then_some(hole)
}

/// A corrected value may stop denying some odd text, and a fix must allow nothing new. Then the old entry has to stay.
fn first_safe(
    facts: &Facts,
    tool: &ToolFacts,
    candidates: &[Fix],
    hazard: &Formula,
) -> Option<Edit> {
    let rest = !hazard.clone();
    candidates
        .iter()
        .find_map(|candidate| facts.safe_fix(tool, candidate, hazard, &rest))
}
