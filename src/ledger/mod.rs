//! Deciding live calls and logging them. The log holds the counters, so every hook and recorder that writes to it shares them.

mod charges;
mod checkpoint;
mod flights;
mod gateway;
mod journal;
mod log;
mod request;

pub use log::{Ledger, OpenCall};
pub use request::Request;
