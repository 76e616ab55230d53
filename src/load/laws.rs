//! The loader against the published schema.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::reader::Reader;
use super::schema;
use crate::finding::INVALID_REGEX;
use crate::testing::{check, policy_with_conditions, policy_with_limits};
use crate::text::Source;
use crate::text::json::{Document, Pointer};

/// The pointers of everything inside `value`, then its own.
fn places(value: &Value, pointer: Pointer) -> Vec<String> {
    let mut all = Vec::new();
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        all.extend(places(item, pointer.item(index)));
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        all.extend(places(item, pointer.key(key)));
    }
    all.push(pointer.to_string());
    all
}

/// A valid policy with one value replaced, or one key added or removed.
fn altered() -> impl Strategy<Value = Value> {
    let values = json!([null, true, 0, 1, -1, 2.0, 1.5, 1e30, "", " ", "1", "allow", "day", "global", "eq", "in", "regex", "args.x", "args.", "args", "args.x..y", "args.x\n", [], [1], ["a"], [{}], {}, { "conditions": [] }]);
    let keys = vec![
        "version",
        "default",
        "hide",
        "tools",
        "limits",
        "require",
        "on_deny",
        "value",
        "op",
        "path",
        "max",
        "scope",
        "window",
        "counter",
        "increment",
        "increment_from",
        "description",
        "$schema",
        "x",
        "",
    ];
    let valid = prop_oneof![policy_with_conditions(), policy_with_limits(true)];
    (
        valid,
        any::<Index>(),
        0..3,
        select(keys),
        select(values.as_array().unwrap().clone()),
    )
        .prop_map(|(mut policy, place, how, key, value)| {
            let all = places(&policy, Pointer::root());
            match (policy.pointer_mut(place.get::<String>(&all)).unwrap(), how) {
                (Value::Object(members), 0) => drop(members.insert(key.to_owned(), value)),
                (Value::Object(members), 1) if !members.is_empty() => {
                    let index = place.index(1000) % members.len();
                    let key = members.keys().nth(index).unwrap().clone();
                    members.remove(&key);
                }
                (other, _) => *other = value,
            }
            policy
        })
}

#[test]
fn the_schema_and_the_loader_accept_the_same_documents() {
    let validator =
        jsonschema::draft202012::new(&serde_json::from_str(schema::POLICY).unwrap()).unwrap();
    check(3000, altered(), |policy| {
        let document = Document::parse(&Source::new("policy.json", policy.to_string())).unwrap();
        let mut reader = Reader::new(&document);
        reader.policy();
        // A schema cannot say that a pattern is RE2, or that counters differ.
        let problems: Vec<_> = reader
            .problems
            .finish()
            .into_iter()
            .filter(|problem| problem.rule != Some(INVALID_REGEX) && problem.labels.len() == 1)
            .collect();
        assert_eq!(
            schema::breaches(&document).is_empty(),
            validator.is_valid(&policy),
            "{policy}"
        );
        assert_eq!(
            problems.is_empty(),
            validator.is_valid(&policy),
            "{policy}\n{:?}",
            problems.first().map(|problem| &problem.message)
        );
    });
}
