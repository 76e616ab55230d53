//! An agent client's own tools, as the calls of one more server: its shell, its files and its web tool.

mod action;
#[cfg(all(test, unix))]
mod laws;
mod operands;
mod patch;
mod places;
mod programs;
mod shell;
mod syntax;
mod variables;
mod word;

pub use action::{Action, NAME, catalog, categories};
pub use patch::of_patch;
pub use places::{Places, resolved};
pub use shell::SYSTEM_FOLDERS;
pub use syntax::of_line;
