//! Translation between a policy and the permission files of agent clients, which allow, ask or deny by tool name.

mod check;
mod claude_code;
mod codex;
mod export;
mod file;
pub mod hook;
mod import;
mod json_file;
mod launches;
#[cfg(test)]
mod laws;
mod names;
mod opencode;
mod own_rules;
mod permissions;
mod target;
mod toml_file;

pub use check::check_file;
pub use export::{merge_into, notes, rules};
pub use import::{Imported, import, servers_in};
pub use launches::launches;
pub use names::sanitise;
pub use own_rules::{OwnRule, Reach, own_rules};
pub use target::Target;
#[cfg(fuzzing)]
pub use {check::check, export::merge};
