//! Making the calls that the analysis finds fit their tools' input schemas.
//!
//! A gateway does not validate arguments, so a schema only chooses among witnesses and never enters a proof.

mod arguments;
mod calls;
mod constraint;
mod plausible;

pub use arguments::Schemas;
pub use calls::{fitting_call, fitting_sequence, fitting_step};
