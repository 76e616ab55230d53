//! The published schema. No policy is accepted without passing it, so it cannot drift from the loader unnoticed.

use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value;

use super::SCHEMA;
use crate::diagnostic::Diagnostic;
use crate::source::words::quote;
use crate::syntax::{Document, Json, Kind, Pointer};

pub const POLICY: &str = include_str!("../../schema/policy.schema.json");
pub const TRACE: &str = include_str!("../../schema/trace.schema.json");
pub const CONFIG: &str = include_str!("../../schema/config.schema.json");

static VALIDATOR: LazyLock<Option<Validator>> =
    LazyLock::new(|| jsonschema::draft202012::new(&serde_json::from_str(POLICY).ok()?).ok());

/// The loader words every breach that it knows of, so these are the ones that it let through.
pub fn breaches(document: &Document) -> Vec<Diagnostic> {
    let breach = |pointer: Pointer, keyword: &str| {
        let message = format!("this breaks the schema's {} constraint", quote(keyword));
        let problem = Diagnostic::new(SCHEMA, message).help("`policy schema` prints the schema.");
        Diagnostic { pointer: pointer.to_string(), ..problem.label(&document.source, document.span(&pointer), "here") }
    };
    let Some(validator) = &*VALIDATOR else { return vec![breach(Pointer::root(), "$schema")] };
    let instance = outline(document.root(), 0);
    if validator.is_valid(&instance) {
        return Vec::new();
    }
    validator
        .iter_errors(&instance)
        .map(|error| breach(Pointer::escaped(error.instance_path().as_str()), error.kind().keyword()))
        .collect()
}

/// The document down to the depth of a condition's `value`, whose content the schema never looks at and may be huge.
fn outline(json: Json, depth: usize) -> Value {
    const VALUE_DEPTH: usize = 7;
    let shown = if depth < VALUE_DEPTH { usize::MAX } else { 0 };
    match json.kind() {
        Kind::Array => json.items().take(shown).map(|item| outline(item, depth + 1)).collect(),
        Kind::Object => {
            json.members().take(shown).map(|member| (member.name(), outline(member.value, depth + 1))).collect()
        }
        _ => json.build(),
    }
}
