//! `policy init`: a first policy, from the tools' categories or from recorded calls.

pub mod learn;
pub mod starter;
