//! Text: its sources and spans, diagnostics about it, wording, and JSON read in place.

pub mod diagnostic;
pub mod encoding;
pub mod json;
pub mod nearby;
mod patch;
mod source;
mod stray;
pub mod toml;
pub mod words;

pub use patch::patch;
pub use source::{Position, Source, Span, floor_boundary, line_start, newline_of};
pub use stray::stray_text;
