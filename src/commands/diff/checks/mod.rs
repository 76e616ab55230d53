//! The checks that a change loosens: guarantees, settings, accepted findings and expectations.
//!
//! Relative paths start at the top of the repository.

mod accepted;
mod calls;
mod catalogs;
mod enforcement;
mod expectations;
mod guarantees;
mod hook;
mod loosened;
mod proofs;
mod run;
mod settings;
mod sides;

pub use guarantees::Base;
pub use loosened::Loosened;
pub use run::loosened;
