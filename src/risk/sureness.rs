//! Whether a guessed category can be relied on: enough speaks for it, and nothing against.

use super::arguments::takes_any_request;
use super::category::Category;
use super::name::{self, Basis};
use super::vocabulary::VOCABULARY;
use super::words::split;
use super::{description, evidence};
use crate::model::Catalog;

pub fn is_sure(name: &str, catalog: Option<&Catalog>, category: Category) -> bool {
    let tool = catalog.and_then(|catalog| catalog.get(name));
    let words = split(name);
    let named = evidence::named(name, catalog).filter(|guess| guess.category == category);
    let opening = description::opening(tool.map_or("", |tool| &tool.description));
    let described = description::read(&opening);
    let is_read = category == Category::Read;
    let hint_agrees = tool
        .and_then(|tool| tool.read_only_hint)
        .map(|hint| hint == is_read);

    // `list` or `set` may be a noun, but not where it opens a name.
    let is_clear = named.as_ref().is_some_and(|guess| {
        guess.basis == Basis::Verb
            || (guess.basis == Basis::NounVerb
                && words.len() > 1
                && words[0] == guess.words
                && VOCABULARY.words.plain_openers.has(&guess.words))
    });
    let is_described_so = described
        .as_ref()
        .is_some_and(|guess| guess.category == category);
    let signs = [named.is_some(), is_described_so, hint_agrees == Some(true)];
    let is_supported = is_clear || signs.iter().filter(|sign| **sign).count() > 1;

    let is_described_as_more = described.is_some_and(|guess| {
        guess.category > category && !VOCABULARY.words.loose.has(&guess.words)
    });
    let is_contradicted = hint_agrees == Some(false)
        || is_described_as_more
        || names_a_riskier_action(&words, category)
        || (category < Category::Execute && tool.is_some_and(takes_any_request));
    category != Category::Other && is_supported && !is_contradicted
}

/// A risky verb with its object, anywhere after the start: `query_engine_drop_table`.
fn names_a_riskier_action(words: &[String], category: Category) -> bool {
    let known = &VOCABULARY.words;
    let is_of_a_thing = words
        .first()
        .is_some_and(|first| known.never_prefixes.has(first));
    words.iter().enumerate().skip(1).any(|(at, word)| {
        name::verb(word, words).is_some_and(|guess| {
            let is_action =
                guess.basis == Basis::Verb || (known.leading.has(word) && at + 1 < words.len());
            guess.category > category && is_action && !is_of_a_thing
        })
    })
}
