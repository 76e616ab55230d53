//! Statements about all calls, which are proved of a policy or broken by a witness.

mod advice;
mod budgets;
mod claim;
mod conditions;
mod file;
mod finding;
mod holding;
mod impossible;
mod judge;
#[cfg(test)]
mod laws;
mod lists;
mod prove;
mod prover;
mod repair;
mod rules;
mod select;
mod statement;
mod strength;
mod uncovered;
mod violation;

pub use claim::{Claim, Guarantee};
pub use file::{SCHEMA, Written, read};
pub use finding::finding;
pub use holding::told;
pub use impossible::impossible;
pub use prove::{Proof, Status, is_broken, prove};
pub use prover::Subject;
pub use repair::repair;
pub use select::known_tools;
pub use uncovered::{Gap, Uncovered};
