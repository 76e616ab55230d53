//! Policies, calls and catalogs, as types that cannot be invalid.

mod call;
mod catalog;
mod client;
mod condition;
mod decision;
mod formula;
mod glob;
mod instant;
mod keyword;
mod limit;
pub mod pattern;
mod place;
mod policy;
mod rules;
mod value;
mod wording;
mod writing;

pub use call::{Call, Outcome};
pub use catalog::{Catalog, CatalogTool};
pub use client::{Client, HookClient};
pub use condition::{ArgPath, Choices, Comparison, Condition, Test};
pub use decision::{Decision, Denial, Doubt, Expectation, Shortfall};
pub use formula::{Formula, Node};
pub use glob::{Glob, Globs};
pub use instant::Instant;
pub use keyword::Keyword;
pub use limit::{Cost, Counter, Limit, LimitName, Scope, Window};
pub use pattern::Pattern;
pub use place::{ConditionId, LimitKey, Place, ToolKey};
pub use policy::{PlacedLimit, Policy, Standing};
pub use rules::{Effect, Entry, EntryKind, PlacedEntry, RuleId, Rules, Tool};
pub use value::{Number, Value};
pub use wording::any_of;
