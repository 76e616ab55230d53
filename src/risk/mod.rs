//! What a tool can do, judged offline from its name and its catalog entry, and what rule that calls for.

mod arguments;
mod category;
mod clues;
mod description;
mod evidence;
mod exposure;
mod looks;
mod name;
mod power;
mod prefix;
mod reach;
pub mod recommend;
mod rivals;
mod role;
mod role_words;
mod secrets;
mod signals;
mod slots;
mod sureness;
mod vocabulary;
mod wording;
mod words;

pub use arguments::{freeform_arguments, has_nothing_to_restrict, is_amount, may_be_amount};
pub use category::Category;
pub use clues::Clues;
use evidence::Evidence;
pub use exposure::Exposure;
pub use looks::{is_file_extension, is_on_disk};
pub use power::Power;
pub use prefix::may_name_a_server;
pub use reach::{Reach, Removal, Usage, leads_elsewhere};
pub use rivals::{Defeat, stem};
pub use role::{Database, Role, Shell, System};
pub use secrets::is_secret_key;
pub use signals::Signal;
pub use slots::{Described, Kinship, Slot};
pub use wording::Wording;
pub use words::split;

use crate::model::{Catalog, CatalogTool, Glob};
use crate::text::words::quote;

#[derive(Clone, Debug)]
pub struct Classification {
    pub category: Category,
    /// One line that names the evidence.
    pub reason: String,
    /// The user has not confirmed it.
    pub guessed: bool,
}

/// What is known of one server: its tools, and the categories that the user has set.
#[derive(Clone, Copy, Default)]
pub struct Classifier<'a> {
    pub catalog: Option<&'a Catalog>,
    /// The first match counts.
    pub overrides: &'a [(Glob, Category)],
}

impl<'a> Classifier<'a> {
    pub fn entry(&self, name: &str) -> Option<&'a CatalogTool> {
        self.catalog?.get(name)
    }

    pub fn classify(&self, name: &str) -> Classification {
        if let Some((glob, category)) = self.overrides.iter().find(|(glob, _)| glob.names(name)) {
            let reason = format!("the configuration sets {}", quote(&glob.source));
            return Classification {
                category: *category,
                reason,
                guessed: false,
            };
        }
        let Evidence { category, reason } = evidence::weigh(name, self.catalog);
        Classification {
            category,
            reason,
            guessed: true,
        }
    }

    /// Whether its category is configured, or so well founded that a guarantee may go by it.
    pub fn is_sure(&self, name: &str) -> bool {
        let Classification {
            category, guessed, ..
        } = self.classify(name);
        let saves = || {
            category == Category::Read
                && self
                    .described(name)
                    .powers()
                    .iter()
                    .any(|(_, power)| *power == Power::WritesFile)
        };
        !guessed || (sureness::is_sure(name, self.catalog, category) && !saves())
    }

    pub fn described(&self, name: &'a str) -> Described<'a> {
        let (entry, category) = (self.entry(name), self.classify(name).category);
        Described {
            name,
            entry,
            category,
            is_on_windows: false,
        }
    }

    /// What the tool hands out, if that is its job.
    pub fn exposure(&self, name: &str) -> Option<Exposure> {
        let entry = self.entry(name);
        let exposure = exposure::of(name, entry.map_or("", |tool| &tool.description))?;
        (self.classify(name).category <= Category::Other).then_some(exposure)
    }

    pub fn signals(&self, name: &str) -> Vec<Signal> {
        signals::of(name, self.entry(name))
    }
}
