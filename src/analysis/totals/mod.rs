//! How much one grant can do in one window: a number of calls, or the sum of an argument's positive amounts.
//!
//! `search` bounds that from above, `repeats` from below, and `budget` gives the limits for a wanted bound.
//!
//! A counter cuts fractions and cannot read a number in quotes, and a true sum does neither. So a sum is bracketed by questions
//! about whole numbers: one that rounds up proves, and one that rounds down finds witnesses.

mod amounts;
mod budget;
mod measure;
mod pooled;
mod quoted;
mod repeats;
mod search;

pub use budget::{Budget, has_fractions};
pub use measure::{Measure, UNBOUNDED};
pub use repeats::{most_repeats, repeated};
