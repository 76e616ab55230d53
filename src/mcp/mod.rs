//! Talking to a stdio MCP server: to list its tools, and to stand between it and its client.

pub mod drift;
mod gate;
mod journal;
mod lines;
pub mod listing;
mod message;
pub mod proxy;
mod server;
mod session;

pub use session::Session;
