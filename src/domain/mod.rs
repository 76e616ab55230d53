//! What a value means to a server. The file of each kind says how a server resolves it, what its hazards are, which rule holds it,
//! and gives examples. Lint, guarantees, learning and the choice of witnesses all ask here.

pub mod embedded;
pub mod folder;
pub mod git_ref;
mod harmless;
pub mod host;
pub mod hosts;
mod kind;
#[cfg(test)]
mod laws;
pub mod mail;
pub mod name;
pub mod openings;
pub mod path;
pub mod places;
pub mod requests;
pub mod scalar;
pub mod search;
pub mod shell;
pub mod sql;
mod unwanted;
pub mod url;

pub use harmless::harmless;
pub use kind::{Built, Domain, Evasion, Examples, Families, Fixed, Hazard};
pub use unwanted::{AnyCase, Denial, Reading, Unwanted};

use crate::risk::Role;

pub fn of(role: Role) -> Box<dyn Domain> {
    match role {
        Role::Path(system) => Box::new(path::Path {
            system,
            is_folder: false,
        }),
        Role::Url => Box::new(url::Url),
        Role::Host => Box::new(host::Host),
        Role::Bucket => Box::new(name::Bucket),
        Role::Mail { .. } => Box::new(mail::Mail),
        Role::Command(shell) => Box::new(shell::Command(shell)),
        Role::Sql(database) => Box::new(sql::Sql(database)),
        Role::GitRef => Box::new(git_ref::GitRef),
        Role::Scope => Box::new(name::Scope),
    }
}
