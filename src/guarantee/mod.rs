//! Statements about all calls, which are proved of a policy or broken by a witness.

mod claim;
mod conditions;
mod file;
mod finding;
#[cfg(test)]
mod laws;
mod lists;
mod prove;
mod select;
mod statement;
mod strength;
mod vacuous;
mod violation;

pub use claim::Claim;
pub use file::{SCHEMA, Written, read};
pub use finding::finding;
pub use prove::{Caveat, Proof, Status, prove};
pub use select::known_tools;
pub use vacuous::{Subject, checks_nothing};
