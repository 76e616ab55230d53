//! Is there an allowed call such that …? Every answer is a witness, a proof that there is none, or `Unknown`.
//!
//! `allowed_call` asks that of one policy and a `Formula`. `newly_allowed` asks it of one policy, once for each way in
//! which another denies a call. `fitting_call` is `allowed_call` with calls that fit a catalog. `Measure` asks how much
//! some tools can reach in a window, and `Slicer` cuts a policy down to the tools that a question is about.

mod alarms;
mod allowed;
mod amounts;
mod answer;
mod compare;
mod fit;
#[cfg(test)]
mod laws;
mod quota;
mod range;
mod refusals;
mod rules;
mod slice;
mod solve;
mod solver;
mod totals;
mod witness;

pub use alarms::{Alarms, alarm_rank};
pub use allowed::{allowed_call, may_be_callable};
pub use answer::{Answer, Unknown};
pub use compare::{Difference, Differences, Gap, Subject, newly_allowed};
pub use fit::{Schemas, fitting_call, fitting_sequence, fitting_step};
pub use range::Range;
pub use rules::{reachable, unlisted_name};
pub use slice::Slicer;
pub use solver::Solver;
pub use totals::{Budget, Measure, UNBOUNDED, has_fractions, most_repeats, repeated};
pub use witness::{Step, Witness};
