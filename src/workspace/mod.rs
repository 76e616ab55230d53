//! Which files there are, and which belong together: policies, catalogs, traces, guarantees and configuration.
//!
//! A [`Workspace`] sees files only through a [`Tree`], so the same code searches the disk and a git commit.

mod commit;
mod config;
mod config_file;
mod disk;
pub mod git;
mod glob;
mod guarantees;
mod lookup;
mod names;
mod policies;
mod search;
mod setting;
mod traces;
mod tree;

pub use commit::Commit;
pub use config::{Config, Ignore};
pub use config_file::config_schema;
pub use glob::SPECIAL;
pub use guarantees::{is_guarantees, serves_no_policy};
pub use lookup::Workspace;
pub use names::{CONFIG, POLICY, TRACES, is_conventional};
pub use policies::Binding;
pub use setting::Setting;
pub use traces::no_traces;
pub use tree::{Tree, load_policy};
