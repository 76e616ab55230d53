//! Tools whose job is to return credentials or the environment.

use super::category::Category;
use super::vocabulary::VOCABULARY;
use super::words::{Words, split};
use super::{description, name};

#[derive(Clone, Copy)]
pub enum Exposure {
    Credentials,
    Environment,
}

/// None unless that is plain: `list_secrets` may give only names, and `get_environment` may mean a place to deploy to.
pub fn of(name: &str, description: &str) -> Option<Exposure> {
    let known = &VOCABULARY.exposure;
    let opening = description::opening(description);
    if known.withheld.find(&opening).is_some() {
        return None;
    }
    let words = split(name.rsplit("__").next()?);
    let mut head = words
        .split(|word| VOCABULARY.words.prepositions.has(word))
        .next()?;
    if let [rest @ .., last] = head
        && matches!(last.as_str(), "value" | "values")
    {
        head = rest;
    }
    let hands_out = known.verbs.find(head).is_some();
    if hands_out && ends_in(head, &known.secrets) {
        return Some(Exposure::Credentials);
    }

    let is_bare = head.len() == 1;
    let lists_variables = head.len() > 2 && head.iter().any(|word| word == "list");
    let is_named = (hands_out || is_bare || lists_variables) && ends_in(head, &known.environment);
    // An `env` may also be a sandbox or a stage.
    let may_be_variables = opening.is_empty()
        || opening
            .iter()
            .any(|word| word.starts_with("var") || word == "process");
    let is_described = description::read(&opening)
        .is_some_and(|verb| verb.category == Category::Read)
        && (hands_out || name::read(name).is_none())
        && opening
            .windows(2)
            .take(4)
            .any(|pair| pair == ["environment", "variables"]);
    ((is_named && may_be_variables) || is_described).then_some(Exposure::Environment)
}

/// Whether the last word, or the last two run together, are among `nouns`.
fn ends_in(words: &[String], nouns: &Words) -> bool {
    words.last().is_some_and(|last| nouns.has_noun(last))
        || words
            .last_chunk::<2>()
            .is_some_and(|pair| nouns.has_noun(&pair.concat()))
}
