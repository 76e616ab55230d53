//! What the rules for holes share. A hole is a call that a policy allows, although its own rules show that the author meant to stop it.

mod boundary;
mod domains;
mod finding;
mod folders;
mod guards;
mod lists;
mod mend;
mod misread;
mod search;
mod slips;
mod slots;

pub use boundary::{Boundary, boundary};
pub use finding::Hole;
pub use folders::{Folder, folders};
pub use guards::{Guard, Guards, Purpose};
pub use mend::Mend;
pub use search::{matching, regex};
pub use slips::{Slip, slip};
pub use slots::{Shape, Slot, slots};
