//! The published schema. No policy is accepted without passing it, so it cannot drift from the loader unnoticed.

use serde_json::Value;

use crate::finding::SCHEMA;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::{Document, Pointer};
use crate::text::words::quote;

pub const POLICY: &str = include_str!("../../schema/policy.schema.json");
pub const TRACE: &str = include_str!("../../schema/trace.schema.json");

#[jsonschema::validator(path = "schema/policy.schema.json", methods = { validate = false, evaluate = false })]
struct PolicySchema;

/// What breaks the schema. The loader reports every breach that it knows of in better words, so
/// this is asked only about a document that the loader has passed.
pub fn breaches(document: &Document) -> Vec<Diagnostic> {
    let breach = |pointer: Pointer, keyword: &str| {
        let message = format!("this breaks the schema's {} constraint", quote(keyword));
        let problem = Diagnostic::new(SCHEMA, message).help("`policy schema` prints the schema.");
        Diagnostic {
            pointer: pointer.to_string(),
            ..problem.label(&document.source, document.span(&pointer), "here")
        }
    };
    // The schema never looks inside a condition's `value`, which may be huge.
    const VALUE_DEPTH: usize = 7;
    let instance: Value = document.root().build_to(VALUE_DEPTH);
    if PolicySchema::is_valid(&instance) {
        return Vec::new();
    }
    PolicySchema::iter_errors(&instance)
        .map(|error| {
            breach(
                Pointer::escaped(error.instance_path().as_str()),
                error.kind().keyword(),
            )
        })
        .collect()
}
