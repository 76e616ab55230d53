//! Talking to an MCP server: to list its tools, and to stand between it and its client.
//!
//! Only `stdio` knows about processes, and only `http` about the network. The other files deal in whole messages.

mod client;
pub mod drift;
pub mod http;
mod lines;
mod listing;
mod recorder;
mod reply;
mod secrets;
mod server;
mod shared;
pub mod stdio;
mod strict;

pub use recorder::Recorder;
pub use server::Server;
