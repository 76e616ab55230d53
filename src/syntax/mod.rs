//! Strict JSON with spans.
//!
//! Text is checked once by the [`Scanner`] and then read in place through [`Json`]. No tree is built, so the same code
//! serves a policy, where every span matters, and a trace, where a call must cost no allocation.

mod document;
pub mod edit;
mod fault;
mod json;
#[cfg(test)]
mod laws;
mod scan;

pub use document::{Document, Pointer};
pub use fault::{Fault, FaultKind, debris};
pub use json::{Build, Json, JsonBuf, Kind, Member};
pub use scan::{MAX_DEPTH, Scanner};
