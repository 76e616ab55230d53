//! The JSON that scripts read, as structs whose fields are the keys, in order.
//!
//! Keys may be added, but none may go or change its meaning. `docs/ci.md` lists them.

mod check;
mod classify;
mod diff;
mod eval;
mod finding;
mod guarantee;
mod lint;
mod loosened;
mod show;
mod test;

use serde::Serialize;

pub use check::{CheckOutput, Details};
pub use classify::ClassifyOutput;
pub use diff::DiffOutput;
pub use eval::EvalOutput;
pub use lint::LintDetails;
pub use show::ShowOutput;
pub use test::TestDetails;

use super::escape;

pub fn text(output: &impl Serialize) -> String {
    // Only a map whose keys are not strings can fail, and these structs have none.
    let json = serde_json::to_string_pretty(output).unwrap_or_default();
    escape::json(&(json + "\n"))
}
