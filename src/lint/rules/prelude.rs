//! What nearly every rule needs.

pub use serde_json::json;

pub use crate::analysis::Range;
pub use crate::lint::argument::{Argument, ConditionFacts};
pub use crate::lint::facts::{Facts, PlacedName};
pub use crate::lint::tool_facts::{EntryFacts, PlacedPath, ToolFacts};
pub use crate::model::{Condition, EntryKind, Formula, Place, RuleId, Test};
pub use crate::risk::{Category, Role};
pub use crate::text::diagnostic::Diagnostic;
pub use crate::text::json::edit::snippet;
pub use crate::text::words::{list, quote, shorten};
