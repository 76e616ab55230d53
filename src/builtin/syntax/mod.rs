//! Finding the simple commands of a shell line.
//!
//! The parser is made for editors, and takes some texts for less than bash does. So each piece that it calls plain text is checked
//! to be so, and whatever is in doubt makes the line a script.

mod line;
mod redirects;
mod statements;
mod walker;
mod words;

pub use line::of_line;
