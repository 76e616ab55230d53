//! Which files there are, and which belong together: policies, catalogs, traces, guarantees and configuration.
//!
//! A [`Workspace`] sees files only through a [`Tree`], so the same code searches the disk and a git commit.

mod chosen;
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
mod selected;
mod selection;
mod setting;
mod traces;
mod tree;

pub use chosen::ChosenTools;
pub use commit::Commit;
pub use config::{Config, Guarded, Ignore};
pub use config_file::{config_schema, parse as parse_config};
pub use glob::SPECIAL;
pub use guarantees::Guarantees;
pub use lookup::Workspace;
pub use names::{CONFIG, POLICY, TRACES, has_extension, is_conventional};
pub use policies::{Binding, Mark};
pub use selected::{FileIndex, SelectedPolicy};
pub use selection::{GuaranteeFile, Named, SelectedTrace, Selection};
pub use setting::Setting;
pub use tree::{Tree, load_policy};
