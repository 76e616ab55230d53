//! Rules as a policy file has them.

use serde_json::{Value as Json, json};

use super::condition::Condition;
use super::keyword::Keyword;
use super::limit::{Cost, Limit};
use super::rules::Entry;
use super::value::Value;

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        serde_json::from_str(&value.to_string()).unwrap_or_default()
    }
}

impl From<&Entry> for Json {
    fn from(entry: &Entry) -> Self {
        let condition = |Condition { path, test }: &Condition| json!({ "path": path.to_string(), "op": test.operator(), "value": Self::from(&test.value()) });
        let mut json =
            json!({ "conditions": Vec::from_iter(entry.conditions.iter().map(condition)) });
        if entry.asks {
            json["ask"] = json!(true);
        }
        if let Some(message) = &entry.on_deny {
            json["on_deny"] = json!(message);
        }
        json
    }
}

impl From<&Limit> for Json {
    fn from(
        Limit {
            counter,
            max,
            cost,
            on_deny,
        }: &Limit,
    ) -> Self {
        let mut json = json!({ "counter": counter.name, "window": counter.window.name(), "max": max, "scope": counter.scope.name() });
        match cost {
            Cost::Fixed(1) => {}
            Cost::Fixed(cost) => json["increment"] = json!(cost),
            Cost::From(path) => json["increment_from"] = json!(path.to_string()),
        }
        if let Some(message) = on_deny {
            json["on_deny"] = json!(message);
        }
        json
    }
}
