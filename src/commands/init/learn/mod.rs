//! The job of `policy init --traces`: the least policy that allows the recorded calls.
//!
//! One pass sums the calls up in bounded memory, and the policy is drafted from those sums.
//! A second pass replays the calls under it.

mod argument;
mod calls;
mod draft;
mod folders;
mod forms;
mod guard;
mod job;
mod limits;
mod peaks;
mod tally;
mod traffic;

pub use job::{Options, run};
