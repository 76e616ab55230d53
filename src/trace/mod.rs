//! Traces: recorded calls, read as a stream and written a line at a time.

mod draft;
pub mod escapes;
mod expectation;
mod flaw;
pub mod import;
#[cfg(test)]
mod laws;
mod line;
mod named_secret;
pub mod pairing;
mod reader;
mod record;
pub mod redact;
pub mod rpc;
mod rule_name;
mod secrets;

pub use draft::{
    Draft, Expect, Time, marked_lines, misfit_comment, misfit_of, step_lines, witness_lines,
};
pub use expectation::{Judge, Mismatch};
pub use line::{Batch, Line};
pub use reader::{CALL_LIMIT, TraceReader, read_ahead};
pub use record::step_millis;
