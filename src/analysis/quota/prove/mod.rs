//! Proofs that a strict limit cannot be overrun. Where one fails, nothing follows.

mod bound;
mod cover;
mod plain;

pub use bound::most_gain;
pub use plain::targets;
