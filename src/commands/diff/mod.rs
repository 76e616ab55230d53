//! What a change to a policy newly allows and denies.

mod alarming;
mod allowance;
mod approval;
mod base;
mod catalog;
mod caveat;
mod change;
mod checks;
mod comparison;
mod edits;
mod explain;
mod impact;
mod job;
#[cfg(test)]
mod laws;
mod likeness;
mod loosenings;
mod options;
mod pair;
mod renames;
mod servers;
mod summary;
mod versions;

pub use allowance::Allowance;
pub use approval::Approval;
pub use change::{Change, Direction, Group, grouped};
pub use checks::Loosened;
pub use comparison::{Comparison, Verdict};
pub use edits::{Edit, Remaining, RuleText, Section, clipped};
pub use impact::Shift;
pub use job::{Against, Compared, run};
pub use options::Options;
