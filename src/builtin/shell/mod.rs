//! What the simple commands of one line do: the programs that they start, and the files that they name.

mod commands;
mod expansion;
mod files;
mod state;

pub use commands::SYSTEM_FOLDERS;
pub use state::Shell;
