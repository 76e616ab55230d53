//! A pattern for the texts that open in none of some ways.
//!
//! `require` denies a missing argument, so an optional one needs a `deny_if`, and that has no "does not match".

use std::collections::BTreeMap;

use crate::model::Pattern;
use crate::model::pattern::{Outline, Part, escape};

/// The pattern nests once for each character.
const LONGEST_OPENING: usize = 100;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    Whole(String),
    Prefix(String),
}

/// None unless `pattern` is only fixed texts at the start.
pub fn openings(pattern: &Pattern) -> Option<Vec<Opening>> {
    let opening = |outline: &Outline| {
        let is_fixed = outline
            .parts
            .iter()
            .all(|part| matches!(part, Part::Char(_)));
        let opening = if outline.ends {
            Opening::Whole
        } else {
            Opening::Prefix
        };
        (is_fixed && outline.starts && !outline.ignores_case).then(|| opening(outline.example()))
    };
    let all: Option<Vec<Opening>> = pattern.outlines().iter().map(opening).collect();
    all.filter(|all| !all.is_empty())
}

/// A tree of the openings, by character.
#[derive(Default)]
struct Node {
    may_end: bool,
    may_go_anywhere: bool,
    next: BTreeMap<char, Node>,
}

impl Node {
    /// None if no text can go wrong from here.
    fn strays(&self) -> Option<String> {
        if self.may_go_anywhere {
            return None;
        }
        let mut class = String::new();
        let mut choices = Vec::new();
        for (character, node) in &self.next {
            let literal = escape(&character.to_string());
            class += if *character == '-' { r"\-" } else { &literal };
            if let Some(rest) = node.strays() {
                choices.push(literal + &rest);
            }
        }
        let other = if class.is_empty() {
            r"[\s\S]".to_owned()
        } else {
            format!("[^{class}]")
        };
        choices.insert(0, other);
        if !self.may_end {
            choices.insert(0, "$".to_owned());
        }
        Some(format!("({})", choices.join("|")))
    }
}

/// None if the openings allow any text, or one is too long.
pub fn none_of(openings: &[Opening]) -> Option<String> {
    let mut root = Node::default();
    for opening in openings {
        let (Opening::Whole(text) | Opening::Prefix(text)) = opening;
        if text.len() > LONGEST_OPENING {
            return None;
        }
        let mut node = &mut root;
        for character in text.chars() {
            node = node.next.entry(character).or_default();
        }
        match opening {
            Opening::Whole(_) => node.may_end = true,
            Opening::Prefix(_) => node.may_go_anywhere = true,
        }
    }
    Some(format!("^{}", root.strays()?))
}
