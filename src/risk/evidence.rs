//! Weighing what a tool's name, description, arguments and hints say of its category.

use super::arguments::{freeform_arguments, riskiest_choice};
use super::category::Category;
use super::description;
use super::name::{self, Basis, Guess};
use super::prefix;
use super::vocabulary::VOCABULARY;
use crate::model::{Catalog, CatalogTool};
use crate::text::words::quote;

pub struct Evidence {
    pub category: Category,
    /// As in "its name says `delete`".
    pub reason: String,
}

impl Evidence {
    fn new(category: Category, reason: impl Into<String>) -> Self {
        Self {
            category,
            reason: reason.into(),
        }
    }
}

/// The evidence that decides. The name leads. The catalog settles what the name leaves open and
/// can raise a category, but never clears a risky verb.
pub fn weigh(name: &str, catalog: Option<&Catalog>) -> Evidence {
    let tool = catalog.and_then(|catalog| catalog.get(name));
    let named = named(name, catalog);
    let found = match tool {
        Some(tool) => riskiest([
            from_wording(named, tool),
            from_choices(tool),
            from_hints(tool),
        ])
        .or_else(|| description::read_loosely(&tool.description).map(described_by)),
        None => named.map(from_name),
    };
    found.unwrap_or_else(|| Evidence::new(Category::Other, "nothing known of it names an action"))
}

/// What the name says, without a prefix that names the server.
pub fn named(name: &str, catalog: Option<&Catalog>) -> Option<Guess> {
    let own = catalog.filter(|catalog| catalog.get(name).is_some());
    match own.and_then(prefix::length) {
        Some(length) => name::read_after(name, length),
        None => name::read(name),
    }
}

/// The name, against the description and any argument that takes code.
fn from_wording(named: Option<Guess>, tool: &CatalogTool) -> Option<Evidence> {
    let opening = description::opening(&tool.description);
    let harmless = VOCABULARY.words.harmless.find(&opening).is_some();
    let described = from_description(&opening, harmless);
    let described_as = described.as_ref().map(|evidence| evidence.category);
    let described_as_read = described_as == Some(Category::Read);
    let marked_read_only = tool.read_only_hint == Some(true);
    let code = if harmless || described_as_read {
        None
    } else {
        from_code_argument(tool)
    };

    let Some(named) = named else {
        return riskiest([described, code]);
    };
    let verb = description::read(&opening);
    let is_loose = verb
        .as_ref()
        .is_some_and(|guess| VOCABULARY.words.loose.has(&guess.words));
    let is_plain = !is_loose && verb.is_some_and(|guess| guess.basis == Basis::Verb);
    if named.basis == Basis::Verb {
        return match named.category {
            Category::Write if described_as_read && marked_read_only => described,
            Category::Write if described_as > Some(Category::Execute) && is_plain => described,
            _ => Some(from_name(named)),
        };
    }
    match named.category {
        // "Generate a chart" describes a read.
        Category::Read if described_as == Some(Category::Write) && is_loose => {
            riskiest([Some(from_name(named)), code])
        }
        // The server's mark settles a word that may be a noun.
        Category::Write if marked_read_only && described_as <= Some(Category::Write) => {
            from_hints(tool)
        }
        // "Call a read-only function", unless it is handed code.
        Category::Execute
            if described_as_read
                && opening.iter().any(|word| word == "readonly")
                && !tool.root().keys().is_empty()
                && freeform_arguments(tool).is_empty() =>
        {
            described
        }
        Category::Read if marked_read_only => Some(from_name(named)),
        // "Run a search" describes a read.
        Category::Read if described_as == Some(Category::Execute) => {
            riskiest([Some(from_name(named)), code])
        }
        Category::Read => riskiest([Some(from_name(named)), described, code]),
        // The word in the name was a noun after all: `git_branch`, "List Git branches".
        category if described_as_read && (category == Category::Write || marked_read_only) => {
            described
        }
        _ => riskiest([Some(from_name(named)), described]),
    }
}

fn from_name(guess: Guess) -> Evidence {
    let reason = format!("its name says {}", quote(&guess.words));
    Evidence::new(guess.category, reason)
}

fn from_description(opening: &[String], harmless: bool) -> Option<Evidence> {
    let guess = description::read(opening)?;
    if guess.category == Category::Execute && harmless {
        let reason = "its description speaks of reading only";
        return Some(Evidence::new(Category::Read, reason));
    }
    Some(described_by(guess))
}

fn described_by(guess: Guess) -> Evidence {
    let reason = format!("its description says {}", quote(&guess.words));
    Evidence::new(guess.category, reason)
}

fn from_code_argument(tool: &CatalogTool) -> Option<Evidence> {
    let argument = quote(freeform_arguments(tool).first()?);
    let reason = format!("its argument {argument} takes code");
    Some(Evidence::new(Category::Execute, reason))
}

fn from_choices(tool: &CatalogTool) -> Option<Evidence> {
    let choice = riskiest_choice(tool)?;
    let (argument, value) = (quote(choice.argument), quote(&choice.guess.words));
    let reason = format!("its argument {argument} can be {value}");
    Some(Evidence::new(choice.guess.category, reason))
}

fn from_hints(tool: &CatalogTool) -> Option<Evidence> {
    let is_described_as_read = || {
        let described = description::read(&description::opening(&tool.description));
        described.is_some_and(|guess| guess.category == Category::Read)
    };
    match (tool.read_only_hint, tool.destructive_hint) {
        // These are the protocol's defaults, which some SDKs write out for every tool.
        (Some(false), Some(true)) if is_described_as_read() => None,
        (Some(true), _) => Some(Evidence::new(
            Category::Read,
            "the server marks it read-only",
        )),
        // `destructiveHint` shows only "not a read": servers set it on anything that overwrites.
        (Some(false), _) | (_, Some(true)) => Some(Evidence::new(
            Category::Write,
            "the server marks it as not read-only",
        )),
        _ => None,
    }
}

/// Among equals, the first.
fn riskiest<const N: usize>(evidence: [Option<Evidence>; N]) -> Option<Evidence> {
    evidence
        .into_iter()
        .flatten()
        .rev()
        .max_by_key(|evidence| evidence.category)
}
