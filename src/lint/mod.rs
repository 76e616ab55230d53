//! Validity, risk and mistakes in one policy. `policy lint` and `policy diff` both stand on this.

mod advice;
mod argument;
mod check;
mod facts;
mod fix;
mod holes;
mod identity;
mod introduced;
#[cfg(test)]
mod laws;
mod levels;
mod rules;
pub mod snapshot;
mod tool_facts;
mod unchecked;

pub use check::{Linted, lint};
pub use fix::fix;
pub use identity::identity;
pub use introduced::brought_in;
pub use levels::Levels;
