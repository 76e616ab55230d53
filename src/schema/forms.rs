//! What one schema object says by itself. A *form* is such an object, before its `$ref` and its branches are followed.

use serde_json::Value;

use crate::text::json::Kind;

const MOST_FORMS: usize = 256;
const JUNCTIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// `schemas`, and all that they refer to or branch into, each once. None if some of that cannot be followed.
pub fn reached<'a>(root: &'a Value, schemas: &[&'a Value]) -> Option<Vec<&'a Value>> {
    let mut forms = schemas.to_vec();
    let mut next = 0;
    while let Some(form) = forms.get(next).copied() {
        next += 1;
        let branches = JUNCTIONS.iter().flat_map(|key| list(&form[key]));
        let target = match form.get("$ref") {
            Some(_) => Some(target(root, form)?),
            None => None,
        };
        for other in target.into_iter().chain(branches) {
            if forms.len() >= MOST_FORMS {
                return None;
            }
            if !is_among(&forms, other) {
                forms.push(other);
            }
        }
    }
    Some(forms)
}

/// Whether every object that fits one of the first `heads` of `forms` has `key`.
pub fn always_require(root: &Value, forms: &[&Value], heads: usize, key: &str) -> bool {
    let mut requiring: Vec<&Value> = Vec::new();
    loop {
        let is_known = |other: &Value| is_among(&requiring, other);
        let in_each = |branches: &[Value]| !branches.is_empty() && branches.iter().all(is_known);
        let requires = |form: &Value| {
            list(&form["required"]).iter().any(|name| name == key)
                || !may_be(form, Kind::Object)
                || target(root, form).is_some_and(is_known)
                || list(&form["allOf"]).iter().any(is_known)
                || in_each(list(&form["anyOf"]))
                || in_each(list(&form["oneOf"]))
        };
        let unknown = forms.iter().copied().filter(|form| !is_known(form));
        let found: Vec<&Value> = unknown.filter(|form| requires(form)).collect();
        if found.is_empty() {
            return forms.iter().take(heads).all(|head| is_known(head));
        }
        requiring.extend(found);
    }
}

fn is_among(forms: &[&Value], form: &Value) -> bool {
    forms.iter().any(|other| std::ptr::eq(*other, form))
}

/// What its `$ref` points at within `root`. Nothing is fetched.
pub fn target<'a>(root: &'a Value, form: &Value) -> Option<&'a Value> {
    root.pointer(form["$ref"].as_str()?.strip_prefix('#')?)
}

pub fn is_junction(form: &Value) -> bool {
    form.get("$ref").is_some() || JUNCTIONS.iter().any(|key| form.get(key).is_some())
}

/// Whether it says that an object may have members that its `properties` do not name.
pub fn provides_for_others(form: &Value) -> bool {
    const KEYWORDS: [&str; 6] = [
        "additionalProperties",
        "unevaluatedProperties",
        "patternProperties",
        "dependentSchemas",
        "then",
        "else",
    ];
    let is_given = |keyword: &&str| form.get(keyword).is_some_and(|value| value != false);
    KEYWORDS.iter().any(is_given)
}

/// Whether it names no member and forbids none, which is how servers write a free-form object.
pub fn is_free_form(form: &Value) -> bool {
    let names_none = match form["properties"].as_object() {
        Some(table) => table.is_empty(),
        None => !is_junction(form),
    };
    names_none && form["additionalProperties"] != false
}

/// What its `type` names.
pub fn types(form: &Value) -> impl Iterator<Item = &str> {
    let one = form["type"].as_str();
    one.into_iter()
        .chain(list(&form["type"]).iter().filter_map(Value::as_str))
}

/// None if any kind will do.
pub fn kinds(form: &Value) -> Option<Vec<Kind>> {
    let kind = |name| {
        Some(match name {
            "null" => Kind::Null,
            "boolean" => Kind::Bool,
            "number" | "integer" => Kind::Number,
            "string" => Kind::String,
            "array" => Kind::Array,
            "object" => Kind::Object,
            _ => return None,
        })
    };
    let kinds: Vec<Kind> = types(form).map(kind).collect::<Option<_>>()?;
    (!kinds.is_empty()).then_some(kinds)
}

pub fn may_be(form: &Value, kind: Kind) -> bool {
    kinds(form).is_none_or(|kinds| kinds.contains(&kind))
}

/// What its `const` or `enum` lists.
pub fn choices(form: &Value) -> Option<&[Value]> {
    let only = form.get("const").map(std::slice::from_ref);
    only.or(form["enum"].as_array().map(Vec::as_slice))
}

/// The items of a list, or none for any other value.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
