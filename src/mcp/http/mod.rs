//! The streamable HTTP transport: each message is a POST, answered with JSON or a stream of events.

mod connection;
mod deadline;
mod endpoint;
mod failure;
mod link;
mod mirror;
mod outgoing;
mod proxy;
mod relay;
mod session;
mod sse;
mod wire;

pub use connection::catalog;
pub use endpoint::Endpoint;
pub use relay::record;
#[cfg(fuzzing)]
pub use sse::{Bookmark, Events};
