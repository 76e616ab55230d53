//! The job of each command, under the name that users type. A job takes its options and returns a typed result.
//!
//! No job uses another. The comments on the fields of its `Options` are the text of `--help`.

pub mod catalog;
pub mod classify;
pub mod diff;
pub mod eval;
pub mod explain;
pub mod export;
pub mod hook;
pub mod import;
pub mod init;
pub mod lint;
pub mod options;
pub mod record;
pub mod schema;
pub mod show;
pub mod test;
