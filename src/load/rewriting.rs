//! A policy's text, changed to say other rules. What both have keeps its bytes and its place.

use serde_json::{Value, json};

use super::loaded::Loaded;
use crate::model::{Keyword, Policy, Tool};
use crate::text::json::rewrite;

impl Loaded {
    /// `wanted` differs in its default, in what it hides, and in its tools' rules.
    pub fn rewritten(&self, wanted: &Policy) -> String {
        let old = &self.policy;
        let mut json: Value = self.document.root().build();
        if wanted.default != old.default {
            json["default"] = json!(wanted.default.name());
        }
        if wanted.hide != old.hide {
            // It goes above the tools, where a reader looks for it.
            if let Some(members) = json.as_object_mut().filter(|all| !all.contains_key("hide")) {
                let place = members
                    .keys()
                    .position(|key| key == "tools")
                    .unwrap_or(members.len());
                members.shift_insert(place, "hide".to_owned(), Value::Null);
            }
            json["hide"] = json!(wanted.hide);
        }
        if let Some(tools) = json.get_mut("tools").and_then(Value::as_object_mut) {
            tools.retain(|name, _| wanted.standing(name).listed.is_some());
        }
        let nothing = Tool::default();
        for tool in &wanted.tools {
            let before = old
                .standing(&tool.name)
                .listed
                .map_or(&nothing, |index| &old.tools[index]);
            let own = &mut json["tools"][&tool.name];
            if own.is_null() {
                *own = json!({});
            }
            update(own, "require", &before.require, &tool.require);
            update(own, "deny_if", &before.deny_if, &tool.deny_if);
            update(own, "limits", &before.limits, &tool.limits);
        }
        rewrite(&self.document.source.text, self.document.root(), &json)
    }
}

/// Makes the list at `key`, which says `before`, hold the items of `after`. New ones go last.
fn update<T: PartialEq>(tool: &mut Value, key: &str, before: &[T], after: &[T])
where
    for<'a> &'a T: Into<Value>,
{
    let mut added = Vec::from_iter(after);
    let mut items = Vec::new();
    for (written, item) in tool
        .get(key)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .zip(before)
    {
        if let Some(place) = added.iter().position(|other| *other == item) {
            added.remove(place);
            items.push(written.clone());
        }
    }
    let is_same = added.is_empty() && items.len() == before.len();
    items.extend(added.into_iter().map(Into::into));
    match tool.as_object_mut() {
        Some(members) if !is_same && items.is_empty() => drop(members.shift_remove(key)),
        Some(members) if !is_same => drop(members.insert(key.to_owned(), items.into())),
        _ => {}
    }
}
