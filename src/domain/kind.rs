//! What every kind of value says of itself.

use std::ops::Range;

use super::openings::Opening;
use crate::model::Formula;
use crate::model::pattern::{Outline, PatternError};
use crate::risk::Category;

/// The only error is a pattern that is too large, which only a user's own huge text can make it.
pub type Built<T> = Result<T, PatternError>;

/// A kind of text that a server reads, where the gateway only compares it.
pub trait Domain {
    fn examples(&self) -> Examples;

    /// Values that make a reviewer look twice, the most alarming first.
    fn alarming(&self) -> Vec<String> {
        self.examples()
            .alarming
            .iter()
            .map(|text| (*text).to_owned())
            .collect()
    }

    /// What a call with this value does, if the value tells.
    fn category(&self, _value: &str) -> Option<Category> {
        None
    }

    /// Whole values that hold `part`, a text that a rule names.
    fn values_with(&self, part: &str) -> Vec<String> {
        vec![part.to_owned()]
    }

    /// Other texts that the server reads as `value`, which a rule denies for holding `named`.
    fn spellings(&self, _value: &str, _named: &Outline) -> Spellings {
        Spellings::default()
    }

    /// Ways to do what a list of denied texts names as `part`, where no such list can be complete.
    fn evasions(&self, _part: &str) -> Vec<Evasion> {
        Vec::new()
    }

    /// What to write in the place of such a list.
    fn allowlist_advice(&self) -> &'static str {
        ""
    }

    fn ignores_case(&self) -> bool {
        false
    }

    /// A pattern for `named` with any padding, without anchors.
    fn padded(&self, _named: &Fixed) -> Option<String> {
        None
    }

    /// How its values fall into families, if they do.
    fn families(&self) -> Option<Families> {
        None
    }
}

#[derive(Default)]
pub struct Examples {
    /// Harmless values that an allowlist is unlikely to have.
    pub strangers: &'static [&'static str],
    /// Values that make a reviewer look twice, the most alarming first.
    pub alarming: &'static [&'static str],
    /// What makes a value alarming when it follows an allowed one.
    pub endings: &'static [&'static str],
}

/// The most natural first, in each list.
#[derive(Default)]
pub struct Spellings {
    pub recased: Vec<String>,
    /// With a slash, a dot, a space or a prefix that changes nothing.
    pub padded: Vec<String>,
    /// Down into a folder, and up again.
    pub detours: Vec<String>,
}

/// A text that does what a denied one does.
pub struct Evasion {
    pub denied: String,
    pub text: String,
    /// It is more than a matter of quotes, spaces and wrappers, which the hook takes off a command.
    pub outlasts_splitting: bool,
}

impl Evasion {
    pub fn each(denied: &str, texts: impl IntoIterator<Item = String>) -> Vec<Self> {
        let others = texts.into_iter().filter(|text| text != denied);
        others
            .map(|text| Self {
                denied: denied.to_owned(),
                text,
                outlasts_splitting: false,
            })
            .collect()
    }
}

/// A text without gaps that a rule names.
pub struct Fixed<'a> {
    pub text: &'a str,
    /// It is tied to the start of the value.
    pub starts: bool,
    pub ends: bool,
}

/// Values that the server reads as something else than a rule meant.
pub struct Hazard {
    /// All of them, so that the analysis can find any or prove that there is none.
    pub values: Formula,
    /// Some that an agent might really send, the most natural first. Those that are not among `values` are passed over.
    pub examples: Vec<String>,
}

/// What is sure of a property that no pattern can state exactly. Nothing is claimed of a value that meets neither formula.
pub struct Known {
    pub met: Formula,
    pub unmet: Formula,
}

/// How a sound rule is made from values that are allowed.
#[derive(Clone, Copy)]
pub struct Families {
    /// What the members of a family share, such as "host".
    pub noun: &'static str,
    /// None for an odd value, which no sound pattern would match.
    pub of: fn(&str) -> Option<Family>,
    /// Matches what leads out again after a good start.
    pub way_out: Option<&'static str>,
}

pub struct Family {
    /// Without the opening `^`.
    pub pattern: String,
    /// None if its members are not known by how they start.
    pub opening: Option<Opening>,
}

/// Whether `text` is ASCII letters, digits and `marks`, and is not empty.
pub fn is_made_of(text: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}

pub fn inserted(value: &str, at: usize, text: &str) -> String {
    format!("{}{text}{}", &value[..at], &value[at..])
}

/// `value` with the text at `range` in lower case, in upper case, and with one capital.
pub fn recased(value: &str, range: Range<usize>) -> Vec<String> {
    let text = &value[range.clone()];
    let mut capital = text.to_ascii_lowercase();
    if let Some(first) = capital.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    [
        text.to_ascii_lowercase(),
        text.to_ascii_uppercase(),
        capital,
    ]
    .map(|other| format!("{}{other}{}", &value[..range.start], &value[range.end..]))
    .into()
}

/// All of `value` in lower case, or else only `part` in another case, as an allowlist may hold the rest to one.
pub fn recased_part(value: &str, part: &str) -> Vec<String> {
    let mut others = vec![value.to_ascii_lowercase()];
    if let Some(at) = value.find(part) {
        others.extend(recased(value, at..at + part.len()));
    }
    others
}
