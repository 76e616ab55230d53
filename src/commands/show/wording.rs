//! Conditions in plain words. No list is cut: a reader must see every value.

use crate::model::{Comparison, Condition, Entry, EntryKind, Test, Value};

/// None for an entry that asks nothing.
pub fn entry(kind: EntryKind, entry: &Entry) -> Option<String> {
    let conditions: Vec<String> = entry.conditions.iter().map(condition).collect();
    let conditions = conditions.join(", and ");
    match kind {
        EntryKind::Require if conditions.is_empty() => None,
        EntryKind::DenyIf if conditions.is_empty() => Some("always denied".to_owned()),
        EntryKind::Require => Some(format!("only if {conditions}")),
        EntryKind::DenyIf => Some(format!("denied if {conditions}")),
    }
}

fn condition(Condition { path, test }: &Condition) -> String {
    let claim = match test {
        Test::Exists(true) => "is given".to_owned(),
        Test::Exists(false) => "is missing or null".to_owned(),
        Test::Eq(_) | Test::In(_) => format!("is {}", any_of(test.constants())),
        Test::Neq(_) | Test::NotIn(_) => {
            format!("is given and is not {}", any_of(test.constants()))
        }
        Test::Compare(Comparison::Lt, bound) => format!("is below {bound}"),
        Test::Compare(Comparison::Lte, bound) => format!("is at most {bound}"),
        Test::Compare(Comparison::Gt, bound) => format!("is above {bound}"),
        Test::Compare(Comparison::Gte, bound) => format!("is at least {bound}"),
        Test::Regex(pattern) => format!("matches `{}`", pattern.source()),
        Test::Contains(value) => format!("contains {value}"),
    };
    format!("`{path}` {claim}")
}

fn any_of(values: &[Value]) -> String {
    let values: Vec<String> = values.iter().map(Value::to_string).collect();
    match values.as_slice() {
        [] => "on an empty list".to_owned(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} or {last}", first.join(", ")),
    }
}
