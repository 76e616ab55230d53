//! `policy hook`: deciding the calls of a coding agent before its client runs them.

mod event;
mod job;
mod names;

#[cfg(fuzzing)]
pub use event::Event;
pub use job::{Answer, Options, decide, install};
