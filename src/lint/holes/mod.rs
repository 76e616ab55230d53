//! What the rules for holes share. A hole is a call that a policy allows, although its own rules show that the author meant to stop it.

mod boundary;
mod domains;
mod finding;
mod fix;
mod folders;
mod guards;
mod lists;
mod misread;
mod mistakes;
mod search;

pub use boundary::{Boundary, boundary};
pub use finding::{Hole, argument_of, shown};
pub use fix::Fix;
pub use folders::{AllowedFolder, folders};
pub use guards::{Guard, Guards, Purpose, strangers};
pub use mistakes::{Mistake, mistake};
pub use search::{matching, regex};
