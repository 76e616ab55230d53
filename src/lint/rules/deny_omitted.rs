use super::prelude::*;
use crate::lint::holes::{Fix, Hole};
use crate::model::{ArgPath, Value};
use crate::risk::{Wording, split, stem};
use crate::schema::ItemPath;
use crate::text::json::{JsonBuf, Kind};

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        let hole = argument
            .conditions
            .iter()
            .filter(|placed| placed.kind == EntryKind::DenyIf)
            .find_map(|placed| omitted(facts, tool, placed));
        findings.extend(hole.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn omitted(facts: &Facts, tool: &ToolFacts, placed: &ConditionFacts) -> Option<Hole> {
    let Condition { path, test } = placed.condition;
    if matches!(test, Test::Exists(_)) {
        return None;
    }
    let property = tool.entry.and_then(|entry| entry.property(path.keys()));
    if property
        .as_ref()
        .is_some_and(|property| property.is_required)
        || tool.entry.is_some_and(|entry| entry.lacks(path.keys()))
    {
        return None;
    }
    let conditions = facts
        .policy
        .entry(placed.id.entry)?
        .conditions
        .iter()
        .cloned();
    let (own, mut guard): (Vec<Condition>, Vec<Condition>) =
        conditions.partition(|other| other.path == *path);
    let consequence = consequence(tool, path, &own)?;

    guard.push(Condition {
        path: path.clone(),
        test: Test::Exists(false),
    });
    let hazard = Formula::conditions(&guard);
    let is_null = Formula::test(path, Test::Eq(Value::Null));
    let witness = facts.allowed(tool, &hazard.and(!is_null))?;
    let candidate = Fix::Add {
        kind: EntryKind::DenyIf,
        conditions: guard,
    };
    // Without a schema the default may be an allowed value, which the fix would deny.
    let fix =
        property.and_then(|_| facts.safe_fix(tool, &candidate, &hazard, &Formula::present(path)));
    Some(Hole {
        place: Place::Condition(placed.id),
        message: format!(
            "{} of {} is not denied when it is left out",
            quote(&path.to_string()),
            quote(tool.name)
        ),
        label: "never holds for a missing argument".to_owned(),
        help: format!("{consequence} {}.", candidate.advice()),
        mistake: placed.condition.to_string(),
        witness,
        fix,
    })
}

/// Why a call without the argument is one that the conditions in `own` were meant to deny. None if it may be harmless.
fn consequence(tool: &ToolFacts, path: &ArgPath, own: &[Condition]) -> Option<String> {
    let denies = |value: &JsonBuf| {
        own.iter()
            .all(|condition| condition.test.holds(Some(value.view())))
    };
    let wording = Wording::new(tool.name, tool.entry, path.keys());
    let declared = tool.entry.and_then(|entry| {
        let defaults = entry.defaults(path.keys()).into_iter().map(JsonBuf::from);
        // Each branch of a schema may have its own, and one that is denied is enough.
        defaults.min_by_key(|default| !denies(default))
    });
    // A word picked from a description may be no value at all, so it counts only against conditions that name what they deny.
    let is_sure = declared.is_some() || !own.iter().any(|condition| condition.test.is_negative());
    let is_allowlist = own.iter().all(|condition| is_allowlist(&condition.test));
    if let Some(default) = declared.or_else(|| wording.stated_default().map(as_json)) {
        // Conditions that deny every value mean "leave it to the server".
        let names_a_value = own
            .iter()
            .any(|condition| !denies_any_text(&condition.test));
        let is_nothing = matches!(default.view().raw(), "\"\"" | "[]" | "\"none\"" | "null");
        if !denies(&default) || !names_a_value || (is_nothing && wording.is_an_extra()) {
            return None;
        }
        if is_sure {
            return Some(format!(
                "The server then uses {}, which this entry denies.",
                quote(default.view().raw())
            ));
        }
    }
    let property = tool.entry.and_then(|entry| entry.property(path.keys()));
    if property
        .as_ref()
        .is_some_and(|property| property.kinds() == [Kind::Bool])
        && denies(&as_json("false"))
        && !denies(&as_json("true"))
    {
        return Some(
            "A flag is mostly off unless it is given, and this entry denies that.".to_owned(),
        );
    }
    // What is denied is the very thing that a server falls back on.
    let is_usual = |text: &str| {
        split(text)
            .iter()
            .any(|word| matches!(&**word, "main" | "master" | "default"))
    };
    let names_the_usual = own
        .iter()
        .all(|condition| !condition.test.is_negative() && condition.test.texts().any(is_usual));
    let is_a_place = stem(&ItemPath::of(path.keys()))
        .last()
        .is_some_and(|word| matches!(&**word, "branch" | "namespace" | "database"));
    let falls_back = property.is_some()
        && names_the_usual
        && is_a_place
        && tool.class.category > Category::Other;
    if !(is_allowlist || falls_back) || wording.is_an_extra() {
        return None;
    }
    Some("The server then picks the value, and may pick one that this entry denies.".to_owned())
}

fn as_json(word: &str) -> JsonBuf {
    let value = serde_json::from_str(&word.to_lowercase()).unwrap_or_else(|_| json!(word));
    JsonBuf::from(&value)
}

/// `neq false` and `not_in ["", "none"]` only forbid switching something on, which a missing argument does not.
fn is_allowlist(test: &Test) -> bool {
    let is_off = |value: &Value| match value {
        Value::Null | Value::Bool(false) => true,
        Value::Bool(true) => false,
        Value::Number(number) => number.get() == 0.0,
        Value::Text(text) => matches!(text.as_str(), "" | "none" | "off" | "false" | "default"),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    };
    test.is_negative() && !test.constants().iter().any(is_off)
}

fn denies_any_text(test: &Test) -> bool {
    match test {
        Test::Exists(_) => true,
        Test::Regex(pattern) => ["a", "Z", "0"].iter().all(|text| pattern.is_match(text)),
        Test::Neq(value) => *value == Value::Null || *value == Value::Text(String::new()),
        _ => false,
    }
}
