//! Running traces through the evaluator: to check them, update them, and measure what they would catch.

mod cause;
mod caveat;
mod check;
pub mod coverage;
pub mod explain;
mod failure;
pub mod generate;
pub mod goals;
mod items;
pub mod mutate;
mod mutations;
mod parts;
mod real_traffic;
mod recorded;
mod slips;
mod target;
pub mod update;

pub use cause::Cause;
pub use check::{Replay, Tally};
pub use failure::Failure;
pub use real_traffic::RealTraffic;
pub use slips::MOST_OF_A_KIND;
pub use target::ReplayTarget;
