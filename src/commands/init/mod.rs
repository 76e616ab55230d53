//! `policy init`: a first policy, from the tools' categories, from recorded calls, or from a client's file.

mod job;
mod learn;
mod starter;

pub use job::{Options, from_client, from_tools, from_traces};
