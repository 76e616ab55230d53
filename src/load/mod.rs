//! From text to the model. Everything that is wrong with a file is found here, and said in plain words.

pub mod catalog;
mod conditions;
mod damage;
mod fields;
mod habits;
#[cfg(test)]
mod laws;
mod limits;
mod loaded;
mod patterns;
mod policy;
mod problems;
mod reader;
mod rewriting;
pub mod schema;
mod shapes;
mod synonyms;

use std::sync::Arc;

use crate::finding::INVALID_JSON;
use crate::model::Policy;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::Document;
use crate::text::words::{count, quote};
pub use conditions::likely_path;
pub use damage::Damage;
pub use loaded::Loaded;
pub use patterns::PatternBudget;
use reader::Reader;
pub use synonyms::synonym;

pub struct Inspected {
    /// In the order of the file.
    pub problems: Vec<Diagnostic>,
    /// None if the file is no policy at all.
    pub salvage: Option<Salvage>,
}

/// What could be read of a policy. It is fit to decide calls only if there were no problems.
pub struct Salvage {
    pub loaded: Loaded,
    pub damage: Damage,
}

pub fn read(source: &Arc<Source>) -> Inspected {
    let document = match Document::parse(source) {
        Ok(document) => document,
        Err(fault) => {
            let problem = Diagnostic {
                rule: Some(INVALID_JSON),
                ..fault.diagnose(source)
            };
            return Inspected {
                problems: vec![problem],
                salvage: None,
            };
        }
    };
    let mut reader = Reader::new(&document);
    let content = reader.policy();
    let mut problems = reader.problems.finish();
    if problems.is_empty() {
        problems = schema::breaches(&document);
    }
    let salvage = content.map(|content| Salvage {
        loaded: Loaded {
            document,
            policy: Policy::new(content.rules),
        },
        damage: content.damage,
    });
    Inspected { problems, salvage }
}

/// A policy that must be valid.
pub fn policy(source: &Arc<Source>) -> Result<Loaded> {
    let Inspected { problems, salvage } = read(source);
    if problems.is_empty()
        && let Some(salvage) = salvage
    {
        return Ok(salvage.loaded);
    }
    let mut problems = problems.into_iter();
    let mut error = problems
        .next()
        .unwrap_or_else(|| Diagnostic::error("it cannot be read", ""));
    let name = quote(&source.name);
    error.message = format!("the policy {name} is invalid: {}", error.message);
    if problems.len() > 0 {
        let more = count(problems.len(), "more problem");
        error.help += &format!("\n`policy lint` shows {more}.");
    }
    Err(error.into())
}

#[cfg(test)]
pub fn from_value(value: &serde_json::Value) -> Policy {
    policy(&Source::new("policy.json", value.to_string()))
        .unwrap()
        .policy
}
