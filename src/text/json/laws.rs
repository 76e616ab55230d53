//! The scanner and `rewrite` against serde_json.

use proptest::prelude::*;
use serde_json::Value;

use super::scan::Scanner;
use super::view::{Json, Kind};
use super::{comments, rewrite};
use crate::testing::{check, damaged, json};

fn text() -> impl Strategy<Value = String> {
    (json(), any::<bool>()).prop_map(|(value, pretty)| {
        if pretty {
            format!("{value:#}")
        } else {
            value.to_string()
        }
    })
}

/// The tree by way of the cursor that the evaluator uses.
fn walked(json: Json) -> Value {
    match json.kind() {
        Kind::Array => json.items().map(walked).collect(),
        Kind::Object => json
            .members()
            .map(|member| (member.name(), walked(member.value)))
            .collect(),
        _ => json.build(),
    }
}

#[test]
fn the_scanner_accepts_and_reads_exactly_what_serde_json_does() {
    check(3000, damaged(text()), |text| {
        let ours = Scanner::default().document(&text).ok();
        let theirs = serde_json::from_str::<Value>(&text);
        // A lone surrogate is the one thing that only the gateway, and so the scanner, takes.
        if theirs.as_ref().is_err_and(|error| {
            ["surrogate", "end of hex escape"]
                .iter()
                .any(|cause| error.to_string().contains(cause))
        }) {
            return;
        }
        assert_eq!(ours.map(Json::build::<Value>), theirs.ok());
        assert_eq!(ours.map(walked), ours.map(Json::build));
    });
}

#[test]
fn a_repeated_key_is_found_however_it_is_spelt() {
    let key = proptest::sample::select(vec!["a", "\\u0061", "b", "ab", "\\/", "/"]);
    check(
        300,
        (proptest::collection::vec(key, 0..5), 0..20_usize),
        |(keys, padding)| {
            let members = keys
                .iter()
                .map(|key| format!("\"{key}\":0"))
                .chain((0..padding).map(|number| format!("\"{number}\":0")));
            let text = format!("{{{}}}", members.collect::<Vec<_>>().join(","));
            let mut scanner = Scanner::default();
            scanner.document(&text).unwrap();
            let distinct = serde_json::from_str::<Value>(&text)
                .unwrap()
                .as_object()
                .unwrap()
                .len();
            assert_eq!(scanner.repeats.len(), keys.len() + padding - distinct);
        },
    );
}

fn rewritten(text: &str, wanted: &Value) -> String {
    let strict = comments::strict(text);
    rewrite(text, Scanner::default().document(&strict).unwrap(), wanted)
}

/// Values from so few keys and scalars that two of them have much in common.
fn alike() -> impl Strategy<Value = Value> {
    use proptest::{collection::vec, sample::select};
    let scalar = select(vec![Value::from(1), Value::from("//"), Value::Null]);
    scalar.prop_recursive(3, 20, 4, |inner| {
        let member = (select(vec!["a", "b", "c", "d"]), inner.clone());
        prop_oneof![
            vec(inner, 0..4).prop_map(Value::from),
            vec(member, 0..4).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn a_rewritten_text_says_what_is_wanted_and_keeps_every_comment() {
    let gaps = vec!["", "", " ", "\n  ", "\r\n", " // c, \"\n", "/* c, */"];
    let gaps = proptest::collection::vec(proptest::sample::select(gaps), 1..12);
    let count = |text: &str| comments::find(text).len();
    check(
        3000,
        (alike(), alike(), gaps, any::<bool>()),
        |(old, new, gaps, trailing)| {
            let [old, new] = [old, new].map(|value| Value::from_iter([("k", value)]));
            let (mut text, mut gaps, mut previous) = (String::new(), gaps.iter().cycle(), ' ');
            for letter in old.to_string().chars() {
                if trailing && "]}".contains(letter) && !"[{".contains(previous) {
                    text.push(',');
                }
                if "]},".contains(letter) || "[{,".contains(previous) {
                    text.push_str(gaps.next().unwrap());
                }
                text.push(letter);
                previous = letter;
            }
            assert_eq!(rewritten(&text, &old), text);
            let after = rewritten(&text, &new);
            let read: Value = serde_json::from_str(&comments::strict(&after)).expect(&after);
            assert_eq!(read.to_string(), new.to_string(), "{text}\n{after}");
            assert_eq!(count(&after), count(&text), "{text}\n{after}");
        },
    );
}

#[test]
fn many_changes_follow_the_layout_around_them() {
    let text = "{\n\t\"hide\": [\"a\", \"b\"],\n\t\"limits\": [\n\t\t{ \"max\": 1, \"n\": 1.50 }\n\t],\n\t\"gone\": 1,\n\t\"tools\": {}\n}\n";
    let wanted = serde_json::json!({ "hide": ["b", "c"], "limits": [{ "max": 2, "n": 1.5 }, 3], "tools": { "t": [] } });
    assert_eq!(
        rewritten(text, &wanted),
        "{\n\t\"hide\": [\"b\", \"c\"],\n\t\"limits\": [\n\t\t{ \"max\": 2, \"n\": 1.50 },\n\t\t3\n\t],\n\t\"tools\": {\n\t\t\"t\": []\n\t}\n}\n"
    );
}
