//! `policy init`: a first policy, from the tools' categories, from recorded calls, or from a client's file.

mod builtin;
mod job;
mod learn;
mod starter;

pub use builtin::for_builtin;
pub use job::{Options, from_client, from_tools, from_traces};
