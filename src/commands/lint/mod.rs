//! The job of `policy lint`: find the policies, lint and fix each, and compare the findings with a snapshot.

mod accepted;
mod file;
mod hook;
mod options;
mod run;
mod unused;

pub use options::Options;
pub use run::{LintRun, run};
