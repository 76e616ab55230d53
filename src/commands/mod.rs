//! The job of each command, under the name that users type. A job takes options and returns a typed result.

pub mod catalog;
pub mod chosen;
pub mod classify;
pub mod diff;
pub mod eval;
pub mod explain;
pub mod import;
pub mod init;
pub mod lint;
pub mod schema;
pub mod show;
pub mod test;
