use super::prelude::*;
use crate::lint::holes::{Fix, Guard, Hole, argument_of, shown, strangers};
use crate::model::Value;
use crate::risk::{Defeat, Slot};
use crate::schema::ItemPath;
use crate::text::json::Kind;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts
        .ruled()
        .filter(|tool| tool.open && tool.has_argument_rule && !facts.damage.hide)
    {
        let (described, mut told) = (tool.described(), Vec::new());
        let all = described.arguments();
        for argument in tool.arguments() {
            for (rival, how) in described.rivals(&all, &ItemPath::of(argument.path.keys())) {
                if !told.contains(&&rival.path)
                    && !tool.reads(&rival.path.outer())
                    && is_defeated(tool, argument, rival, how)
                {
                    told.push(&rival.path);
                    findings.extend(
                        hole(facts, tool, argument, rival, how).map(|hole| facts.hole(tool, hole)),
                    );
                }
            }
        }
    }
    findings
}

/// Whether the rules on `argument` are of the kind that `how` undoes.
fn is_defeated<'a>(
    tool: &ToolFacts<'a>,
    argument: &Argument<'a>,
    rival: &Slot,
    how: Defeat,
) -> bool {
    let guard = Guard::new(tool, argument);
    match how {
        Defeat::Prices => {
            !argument.takes(&Value::number(1e12))
                && argument
                    .conditions
                    .iter()
                    .any(|placed| matches!(placed.condition.test, Test::Compare(..)))
        }
        Defeat::Contains => guard.is_some_and(|guard| guard.is_allowlist),
        Defeat::Doubles if rival.property.kinds() == [Kind::Bool] => {
            !argument.takes(&Value::Bool(true))
        }
        // Whoever lets a tool be called means to let it have what it requires.
        Defeat::Replaces if rival.property.is_required => false,
        Defeat::Doubles | Defeat::Lifts | Defeat::Replaces | Defeat::Extends => guard.is_some(),
    }
}

fn hole(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    rival: &Slot,
    how: Defeat,
) -> Option<Hole> {
    let path = rival.path.outer();
    let role = rival.role.or(tool.described().role(&rival.path, &[]));
    let mut values = strangers(role, Some(&rival.property));
    values.retain(|value| *value != Value::Bool(false));
    let (value, witness) = facts.allowed_at(tool, &path, values)?;
    let does = match how {
        Defeat::Doubles => "does the same job",
        Defeat::Lifts => "switches it off",
        Defeat::Replaces => "can take its place",
        Defeat::Contains => "says where that name is looked up",
        Defeat::Extends => "is added to it",
        Defeat::Prices => "says where the amount goes, or what it is worth",
    };
    let advice = if rival.property.is_required || how == Defeat::Prices {
        let listed =
            json!([{ "conditions": [{ "path": path.to_string(), "op": "in", "value": ["…"] }] }]);
        format!("List its values: `{}`", snippet("require", &listed))
    } else {
        Fix::deny(&path, Test::Exists(true)).advice()
    };
    let guarded = quote(&argument.path.to_string());
    Some(Hole {
        place: Place::Condition(argument.conditions.first()?.id),
        message: format!(
            "{} is open, and defeats the rule on {guarded}",
            argument_of(&path, tool)
        ),
        label: format!(
            "this does not stop {} in {}",
            shown(&value),
            quote(&path.to_string())
        ),
        help: format!("{} {does}. {advice}.", quote(&path.to_string())),
        mistake: format!("{guarded} {path}"),
        witness,
        fix: None,
    })
}
