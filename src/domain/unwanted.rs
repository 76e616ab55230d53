//! The texts that break one condition of a guarantee, as a server reads them.

use super::kind::Built;
use crate::model::{ArgPath, Formula, Pattern};
use crate::text::words::{json_string, quote};

/// Why a value breaks a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    AsWritten,
    /// A sentence on what the server makes of it.
    Because(String),
}

impl Reading {
    /// Both are JSON.
    pub fn of_json(sent: &str, read: &str) -> Self {
        if sent == read {
            return Self::AsWritten;
        }
        Self::Because(format!(
            "The server may read {} as {}.",
            quote(sent),
            quote(read)
        ))
    }

    pub fn of_text(sent: &str, read: &str) -> Self {
        Self::of_json(&json_string(sent), &json_string(read))
    }
}

pub trait Unwanted: Send + Sync {
    /// None if `text` keeps the condition. This is the definition, and each witness is checked against it.
    fn reading(&self, text: &str) -> Option<Reading>;

    /// Texts that an agent might send, the most alarming first. Not all need be unwanted.
    fn examples(&self) -> Vec<String>;

    /// No pattern can say exactly what a path or a URL resolves to. A higher `level` comes closer, and costs more.
    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects>;

    /// Patterns that together keep all of them out.
    fn rule(&self) -> TextRule;
}

pub struct Suspects {
    /// Texts among which to look for a witness.
    pub likely: Formula,
    /// Every unwanted text is among these, so a policy that allows none of them is proved.
    pub possible: Formula,
}

impl Suspects {
    pub fn exactly(formula: Formula) -> Self {
        Self {
            likely: formula.clone(),
            possible: formula,
        }
    }
}

#[derive(Default)]
pub struct TextRule {
    /// What a text must match.
    pub require: Option<String>,
    /// Matches the texts that `require` does not, or enough of them, for an argument that may be left out.
    pub unless: Option<String>,
    /// A sentence for a call that fails `require`, if the condition itself does not say what is wrong.
    pub advice: Option<&'static str>,
    pub deny: Vec<Denial>,
}

#[derive(Clone)]
pub struct Denial {
    pub pattern: String,
    /// Completes a sentence about the argument, if the condition itself does not say what is wrong.
    pub advice: Option<&'static str>,
}

impl Denial {
    pub fn plain(pattern: impl Into<String>) -> Self {
        let (pattern, advice) = (pattern.into(), None);
        Self { pattern, advice }
    }

    pub fn advising(pattern: impl Into<String>, advice: &'static str) -> Self {
        let (pattern, advice) = (pattern.into(), Some(advice));
        Self { pattern, advice }
    }
}

/// The texts that match a pattern in some mix of upper and lower case.
pub struct AnyCase(pub Pattern);

impl Unwanted for AnyCase {
    fn reading(&self, text: &str) -> Option<Reading> {
        let why = "The server may ignore its case.";
        self.0
            .is_match(text)
            .then(|| Reading::Because(why.to_owned()))
    }

    fn examples(&self) -> Vec<String> {
        let outlines = self.0.outlines().into_iter().take(8);
        let texts = outlines.map(|outline| outline.example());
        texts
            .flat_map(|text| [text.to_uppercase(), text.to_lowercase()])
            .collect()
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        Formula::matching(at, self.0.source()).map(Suspects::exactly)
    }

    fn rule(&self) -> TextRule {
        TextRule {
            deny: vec![Denial::plain(self.0.source())],
            ..TextRule::default()
        }
    }
}
