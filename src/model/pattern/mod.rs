//! Patterns in Go's RE2 syntax, translated once for the evaluator and the analysis alike.

mod alphabet;
mod automaton;
mod bounds;
mod characters;
mod class;
#[cfg(test)]
mod laws;
mod marks;
mod matcher;
mod nfa;
mod outline;
mod parse;
mod parser;
mod parts;
mod piece;
mod shortening;
mod widening;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use regex_syntax::hir::Hir;

pub use alphabet::{Classes, oddness, plainest};
pub use automaton::{Automaton, State};
pub use bounds::{MAX_REPEAT, MAX_TOTAL_SIZE, PatternError};
pub use marks::{Alternative, Mark};
use matcher::Matcher;
pub use outline::{Outline, Part};
pub use parts::{Parts, either};
pub use shortening::{Shortening, Where};
pub use widening::Widening;

#[derive(Clone, Debug)]
pub struct Pattern(Arc<Translated>);

#[derive(Debug)]
struct Translated {
    source: String,
    tree: parse::Tree,
    matcher: Matcher,
}

/// Patterns that are already translated. Policies in one repository repeat their patterns, and a diff reads each twice.
static KNOWN: LazyLock<Mutex<HashMap<String, Pattern>>> = LazyLock::new(Mutex::default);

impl Pattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        const KEPT: usize = 1024;
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pattern) = known().get(source) {
            return Ok(pattern.clone());
        }
        let pattern = Self(Arc::new(Translated {
            source: source.to_owned(),
            tree: parse::parse(source)?,
            matcher: Matcher::default(),
        }));
        let mut known = known();
        if known.len() >= KEPT {
            known.clear();
        }
        known.insert(source.to_owned(), pattern.clone());
        Ok(pattern)
    }

    /// Matches every text.
    pub fn any() -> Self {
        static ANY: LazyLock<Pattern> = LazyLock::new(|| {
            Pattern(Arc::new(Translated {
                source: String::new(),
                tree: parse::Tree {
                    marks: Vec::new(),
                    hir: Hir::empty(),
                    shrunk: None,
                    size: 1,
                    floats: true,
                    anchors: Vec::new(),
                },
                matcher: Matcher::default(),
            }))
        });
        ANY.clone()
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn hir(&self) -> &Hir {
        &self.0.tree.hir
    }

    pub fn size(&self) -> usize {
        self.0.tree.size
    }

    /// Whether some alternative can match with anything before it and anything after it.
    pub fn floats(&self) -> bool {
        self.0.tree.floats
    }

    /// Where the anchors are in the source, in order.
    pub fn anchors(&self) -> &[std::ops::Range<usize>] {
        &self.0.tree.anchors
    }

    pub fn marks(&self) -> &[Mark] {
        &self.0.tree.marks
    }

    /// Its alternatives as a person reads them. Empty if there are hundreds.
    pub fn outlines(&self) -> Vec<Outline> {
        outline::outlines(self.hir(), self.source())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.matcher.is_match(&self.0.tree, text)
    }
}

/// A pattern for exactly `text`.
pub fn escape(text: &str) -> String {
    let mut source = String::new();
    for character in text.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            source.push('\\');
        }
        source.push(character);
    }
    source
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Eq for Pattern {}
