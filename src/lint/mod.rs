//! Validity, risk and mistakes in one policy file.

mod accepted;
mod advice;
mod argument;
mod check;
mod config_schema;
mod exports;
mod facts;
mod file;
mod fix;
mod holes;
mod identity;
mod introduced;
#[cfg(test)]
mod laws;
mod options;
mod rule;
pub mod rules;
mod run;
mod settings;
pub mod snapshot;
mod tool_facts;
mod unchecked;
mod unused;

pub use config_schema::config_schema;
#[cfg(fuzzing)]
pub use fix::fix;
pub use identity::identity;
pub use introduced::brought_in;
pub use options::{FixMode, Options, SnapshotOptions};
pub use rule::Group;
pub use rules::known_rules;
pub use run::{LintRun, run};
pub use settings::Settings;
