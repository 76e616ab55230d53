//! The changes of a diff, for a terminal and in Markdown.

mod page;
mod terminal;
mod wording;

pub use page::{folds, table};
pub use terminal::{block, line};
pub use wording::approved;
