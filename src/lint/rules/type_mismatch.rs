use super::prelude::*;
use crate::model::{ArgPath, Value};
use crate::text::json::Kind;
use crate::trace::step_lines;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        for ConditionFacts {
            id,
            condition,
            kind,
            ..
        } in tool.conditions()
        {
            let Condition { path, test } = condition;
            if kind == EntryKind::DenyIf && matches_a_whole_kind(test) {
                continue;
            }
            if let Some(finding) = mismatch(facts, tool, Place::Condition(id), path, Some(test)) {
                let steps = facts.allowed_in_list(tool, id).unwrap_or_default();
                let witness = step_lines(&steps).iter().map(ToString::to_string).collect();
                findings.push(Diagnostic { witness, ..finding });
            }
        }
        for PlacedPath { place, path } in tool.weights() {
            findings.extend(mismatch(facts, tool, place, path, None));
        }
    }
    findings
}

/// Denying every text, number or boolean is how a policy keeps out a value of the wrong type, such as a number in quotes.
fn matches_a_whole_kind(test: &Test) -> bool {
    let texts = ["", "a", "0"].map(|text| Value::Text(text.to_owned()));
    let kinds = [
        &texts[..],
        &[f64::MIN, f64::MAX].map(Value::number),
        &[true, false].map(Value::Bool),
    ];
    !test.is_negative()
        && kinds.iter().any(|values| {
            values
                .iter()
                .all(|value| test.holds(Some(value.to_json().view())))
        })
}

/// With no test, the argument is an `increment_from`.
fn mismatch(
    facts: &Facts,
    tool: &ToolFacts,
    place: Place,
    path: &ArgPath,
    test: Option<&Test>,
) -> Option<Diagnostic> {
    let kinds = tool.entry?.property(path.keys())?.declared_kinds()?;
    let needed = unmet(test, &kinds)?;
    let actual = kinds
        .iter()
        .find(|kind| **kind != Kind::Null)
        .unwrap_or(&Kind::Null)
        .described();
    let operator = test.map_or("increment_from", Test::operator);
    let message = format!(
        "{} is {actual}, but `{operator}` here needs {needed}",
        quote(&path.to_string())
    );
    let help = match test {
        Some(Test::Eq(Value::Array(_)) | Test::Neq(Value::Array(_))) => {
            "To compare with each of several values, use `in` or `not_in`."
        }
        _ => {
            "Use `regex` or `in` for a string, `lt` to `gte` for a number, and `contains` for a list."
        }
    };
    let label = "the catalog gives another type";
    Some(
        facts
            .finding(place, Some(tool.name), message, label)
            .help(help),
    )
}

/// What the test needs and `kinds` lack.
fn unmet(test: Option<&Test>, kinds: &[Kind]) -> Option<&'static str> {
    let lacking = |kind: Kind| (!kinds.contains(&kind)).then(|| kind.described());
    match test {
        None | Some(Test::Compare(..)) => lacking(Kind::Number),
        Some(Test::Regex(_)) => lacking(Kind::String),
        Some(Test::Contains(Value::Text(_))) => lacking(Kind::Array)
            .and(lacking(Kind::String))
            .map(|_| "a string or a list"),
        Some(Test::Contains(_)) => lacking(Kind::Array),
        Some(test) => {
            let has_twin = |constant: &Value| {
                constant
                    .twin()
                    .is_some_and(|twin| kinds.contains(&twin.kind()))
            };
            test.constants()
                .iter()
                .filter(|constant| **constant != Value::Null && !has_twin(constant))
                .find_map(|constant| lacking(constant.kind()))
        }
    }
}
