//! The job of `policy show`: what a grant can do under a policy, and what its recorded calls never use.

mod job;
mod reach;
mod survey;
mod usage;

pub use job::{Options, Shown, run};
pub use reach::{Access, Most, Total};
pub use survey::{Peak, ShownGuarantee, ShownPolicy, ShownRule, ShownTool, UnusedValues};
