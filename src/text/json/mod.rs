//! Strict JSON with spans.
//!
//! Text is checked once by the [`Scanner`] and then read in place through [`Json`]. No tree is built, so the same code
//! serves a policy, where every span matters, and a trace, where a call must cost no allocation.

mod build;
pub mod comments;
mod document;
pub mod edit;
mod fault;
#[cfg(test)]
mod laws;
mod pointer;
mod rewrite;
mod scan;
mod skip;
mod view;

pub use build::Build;
pub use document::Document;
pub use fault::{Fault, FaultKind, MAX_DEPTH};
pub use pointer::Pointer;
pub use rewrite::{rewrite, set_member};
pub use scan::Scanner;
pub use view::{Json, JsonBuf, Kind, Member};
