//! Running traces through the evaluator: to check them, update them, and measure what they would catch.

mod caveat;
mod check;
pub mod coverage;
pub mod explain;
mod failure;
mod failure_kind;
pub mod generate;
pub mod goals;
mod items;
pub mod mutate;
mod mutations;
mod parts;
mod pattern_mutations;
mod real_traffic;
mod recorded;
mod target;
pub mod update;

pub use check::{CallCounts, Replay};
pub use failure::Failure;
pub use failure_kind::FailureKind;
pub use pattern_mutations::MOST_OF_A_KIND;
pub use real_traffic::RealTraffic;
pub use target::ReplayTarget;
