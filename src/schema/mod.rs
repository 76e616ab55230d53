//! The only reader of a tool's input schema: does it take this path, as what, and with which default?
//!
//! `Property` joins all that a value may be, and errs towards "maybe", so a proof can rest on it.
//! `Shape` takes the alternatives one at a time, and may miss some, so it only helps to make values up.

mod changes;
mod declared;
mod forms;
mod lookup;
mod path;
mod property;
mod shape;

pub use changes::{How, Opened};
pub use declared::{Declared, Level, Presence};
pub use lookup::Lookup;
pub use path::{ItemPath, Segment};
pub use property::Property;
pub use shape::Shape;
