use super::prelude::*;
use crate::lint::holes::{Hole, Mend, Slip, slip};
use crate::text::diagnostic::Edit;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        for placed in &argument.conditions {
            if let Some(slip) = slip(tool, argument, placed)
                && let Some(hole) = dead(facts, tool, argument, placed, slip)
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
    slip: Slip,
) -> Option<Hole> {
    let mut hole = Hole {
        place: Place::ConditionValue(placed.id),
        message: format!(
            "{} of {} does not deny what it seems to",
            quote(&placed.condition.to_string()),
            quote(tool.name)
        ),
        label: slip.cause,
        help: slip.advice.to_owned(),
        mistake: placed.condition.to_string(),
        witness: Vec::new(),
        fix: None,
    };
    if slip.meant.is_none() && slip.examples.is_empty() {
        return Some(hole);
    }
    let mut conditions = facts.other_conditions(placed);
    let others = Formula::conditions(&conditions);
    hole.witness = facts
        .allowed_among(tool, argument, &others, &slip.examples)
        .unwrap_or_default();
    if let Some(meant) = slip.meant {
        conditions.push(Condition {
            path: argument.path.clone(),
            test: meant.clone(),
        });
        let hazard = Formula::conditions(&conditions);
        if hole.witness.is_empty() {
            hole.witness = facts.allowed(tool, &hazard)?;
        }
        let mut mends = vec![Mend::Add {
            kind: EntryKind::DenyIf,
            conditions,
        }];
        if meant.operator() == placed.condition.test.operator() {
            mends.insert(
                0,
                Mend::Rewrite {
                    id: placed.id,
                    test: meant,
                },
            );
        }
        hole.help = format!("{} {}.", hole.help, mends[0].advice());
        hole.fix = first_safe(facts, tool, &mends, &hazard);
    }
    (!hole.witness.is_empty()).then_some(hole)
}

/// A corrected value may stop denying some odd text, and a fix must allow nothing new. Then the old entry has to stay.
fn first_safe(facts: &Facts, tool: &ToolFacts, mends: &[Mend], hazard: &Formula) -> Option<Edit> {
    let rest = !hazard.clone();
    mends
        .iter()
        .find_map(|mend| facts.safe_fix(tool, mend, hazard, &rest))
}
