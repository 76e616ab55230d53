//! A policy with its file, and the way from a place in the one to the text of the other.

use crate::model::{ConditionId, Place, Policy};
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::{Document, Json, Pointer};

/// A policy and the file that it came from.
pub struct Loaded {
    pub document: Document,
    pub policy: Policy,
}

impl Loaded {
    pub fn pointer(&self, place: Place) -> Pointer {
        let policy = &self.policy;
        let of_condition =
            |id: ConditionId| policy.pointer(id.entry).key("conditions").item(id.index);
        match place {
            Place::Root => Pointer::root(),
            Place::AllTools => Pointer::root().key("all_tools"),
            Place::Tools => Pointer::root().key("tools"),
            Place::Tool(tool) => policy.tools[tool].pointer(),
            Place::ToolKey { tool, key } => policy.tools[tool].pointer().key(key.name()),
            Place::Rule(rule) => policy.pointer(rule),
            Place::LimitKey { limit, key } => policy.pointer(limit).key(key.name()),
            Place::Condition(condition) => of_condition(condition),
            Place::ConditionPath(condition) => of_condition(condition).key("path"),
            Place::ConditionValue(condition) => of_condition(condition).key("value"),
            Place::ConditionItem { condition, item } => {
                of_condition(condition).key("value").item(item)
            }
            Place::Offset(offset) => self.document.pointer_at(offset),
        }
    }

    /// What to underline. For a key that the file leaves out, that is its parent.
    pub fn span(&self, place: Place) -> Span {
        self.document.span(&self.pointer(place))
    }

    /// None if the file leaves it out.
    pub fn json_at(&self, place: Place) -> Option<Json<'_>> {
        self.document.get(&self.pointer(place))
    }

    /// `finding`, pointing at `place` with a label.
    pub fn locate(&self, finding: Diagnostic, place: Place, label: &str) -> Diagnostic {
        let pointer = self.pointer(place);
        Diagnostic {
            pointer: pointer.to_string(),
            ..finding.label(&self.document.source, self.document.span(&pointer), label)
        }
    }
}
