//! A JSON Schema, read as a few alternatives. The reading is rough: a validator judges what is built from it.

use serde_json::Value;

use super::forms::{self, list};
use crate::model::CatalogTool;

/// The most alternatives, and the most `$ref`s and branches, that are followed for one value.
const MOST_SHAPES: usize = 16;
const MOST_PARTS: usize = 256;

/// One alternative for a value: schemas that all apply to it, with `$ref`, `allOf`, `anyOf` and `oneOf` followed.
#[derive(Clone)]
pub struct Shape<'a> {
    root: &'a Value,
    parts: Vec<&'a Value>,
}

impl<'a> Shape<'a> {
    pub fn of_arguments(tool: &'a CatalogTool) -> Vec<Self> {
        let root = &tool.input_schema;
        Self::alternatives(root, vec![root])
    }

    pub fn member(&self, key: &str) -> Vec<Self> {
        let schemas = self.parts.iter().filter_map(|part| {
            let named = part["properties"].get(key);
            named.or(part.get("additionalProperties"))
        });
        Self::alternatives(self.root, schemas.collect())
    }

    pub fn item(&self, index: usize) -> Vec<Self> {
        let schemas = self.parts.iter().filter_map(|part| {
            let placed = part["prefixItems"].get(index).or(part["items"].get(index));
            placed.or(part.get("items"))
        });
        Self::alternatives(self.root, schemas.collect())
    }

    fn alternatives(root: &'a Value, schemas: Vec<&'a Value>) -> Vec<Self> {
        let mut shapes = Vec::new();
        let mut open = vec![(Vec::new(), schemas)];
        for _ in 0..MOST_PARTS {
            let Some((mut parts, mut waiting)) = open.pop() else {
                break;
            };
            let Some(schema) = waiting.pop() else {
                shapes.push(Self { root, parts });
                continue;
            };
            if schema == false {
                continue;
            }
            parts.push(schema);
            waiting.extend(forms::target(root, schema));
            waiting.extend(list(&schema["allOf"]).iter().take(MOST_PARTS));
            let branches = list(schema.get("anyOf").unwrap_or(&schema["oneOf"]));
            for branch in branches.iter().take(MOST_SHAPES).rev() {
                open.push((parts.clone(), [&waiting[..], &[branch]].concat()));
            }
            if branches.is_empty() {
                open.push((parts, waiting));
            }
        }
        shapes.truncate(MOST_SHAPES);
        shapes.sort_by_key(|shape| shape.types() == ["null"]);
        shapes
    }

    fn keyword(&self, name: &str) -> Option<&'a Value> {
        self.parts.iter().find_map(|part| part.get(name))
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.keyword(name)?.as_f64()
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.number(name).map(|count| count as usize)
    }

    /// What `type` names, with `null` last. Empty if any type will do.
    pub fn types(&self) -> Vec<&'a str> {
        let typed = self.parts.iter().find(|part| part.get("type").is_some());
        let mut types = Vec::from_iter(typed.into_iter().flat_map(|part| forms::types(part)));
        types.sort_by_key(|name| *name == "null");
        types
    }

    pub fn may_be(&self, name: &str) -> bool {
        let types = self.types();
        types.is_empty() || types.contains(&name)
    }

    /// What `const` or `enum` lists.
    pub fn choices(&self) -> Option<&'a [Value]> {
        self.parts.iter().find_map(|part| forms::choices(part))
    }

    /// Its default, and then a few of its examples and its choices.
    pub fn suggestions(&self) -> Vec<&'a Value> {
        const MOST: usize = 8;
        let mut values = Vec::from_iter(self.keyword("default"));
        let examples = self.keyword("examples").map(list);
        for listed in [examples, self.choices()].into_iter().flatten() {
            values.extend(listed.iter().take(MOST));
        }
        // Servers write `"default": null` or `""` for "not given".
        values.retain(|value| !value.is_null() && *value != "");
        values
    }

    pub fn text(&self, keyword: &str) -> Option<&'a str> {
        self.keyword(keyword)?.as_str()
    }

    pub fn has_members(&self) -> bool {
        self.keyword("properties").is_some()
    }

    pub fn required(&self) -> Vec<&'a str> {
        let names = self.parts.iter().flat_map(|part| list(&part["required"]));
        names.filter_map(Value::as_str).collect()
    }

    pub fn names(&self, key: &str) -> bool {
        let mut tables = self.parts.iter().map(|part| &part["properties"]);
        tables.any(|table| table.get(key).is_some())
    }
}
