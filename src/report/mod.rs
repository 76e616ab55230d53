//! Results as text, with a file for each job's wording and for each output format.
//! Every renderer returns text that is safe to print in a CI log.

mod catalog;
mod change;
mod checks;
mod classify;
mod diff;
pub mod drawing;
pub mod escape;
mod eval;
mod excerpt;
mod findings;
mod format;
mod github;
mod guarantees;
mod human;
mod json;
mod junit;
pub mod lcov;
pub mod lint;
mod markdown;
mod paint;
mod plain;
mod render;
mod repeats;
mod root;
mod sarif;
mod short;
mod show;
pub mod test;

pub use findings::Report;
pub use format::Format;
pub use paint::Paint;
pub use render::Render;
