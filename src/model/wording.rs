//! Conditions in plain words. No list is cut: a reader must see every value.

use super::condition::{Condition, Test};
use super::rules::Entry;
use super::value::Value;

impl Entry {
    /// Empty for an entry with no conditions.
    pub fn in_words(&self) -> String {
        let each = |Condition { path, test }: &Condition| format!("`{path}` {}", in_words(test));
        Vec::from_iter(self.conditions.iter().map(each)).join(", and ")
    }
}

fn in_words(test: &Test) -> String {
    match test {
        Test::Exists(true) => "is given".to_owned(),
        Test::Exists(false) => "is missing or null".to_owned(),
        Test::Eq(_) | Test::In(_) => format!("is {}", any_of(test.constants())),
        Test::Neq(_) | Test::NotIn(_) => {
            format!("is given and is not {}", any_of(test.constants()))
        }
        Test::Compare(comparison, bound) => format!("is {} {bound}", comparison.in_words()),
        Test::Regex(pattern) => format!("matches `{}`", pattern.source()),
        Test::Contains(value) => format!("contains {value}"),
    }
}

/// `"a", "b" or "c"`.
pub fn any_of(values: &[Value]) -> String {
    let values: Vec<String> = values.iter().map(Value::to_string).collect();
    match values.as_slice() {
        [] => "on an empty list".to_owned(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} or {last}", first.join(", ")),
    }
}
