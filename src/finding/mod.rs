//! Every kind of finding that any command reports, with its name, level, group and explanation.

mod list;
mod rule;

pub use list::*;
pub use rule::{Group, Rule, Severity};

pub fn all() -> impl Iterator<Item = &'static Rule> {
    ALL.iter().copied()
}
