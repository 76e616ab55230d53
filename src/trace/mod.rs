//! Traces: recorded calls, read as a stream and written a line at a time.

mod draft;
mod expectation;
pub mod import;
#[cfg(test)]
mod laws;
mod line;
pub mod pairing;
mod reader;
pub mod redact;

pub use draft::{Draft, Expect, Time, storable, witness_lines};
pub use expectation::{Judge, Mismatch};
pub use line::{Batch, Line, step_millis};
pub use reader::{CALL_LIMIT, Reader, read_ahead};
