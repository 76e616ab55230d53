//! The word lists of `vocabulary.toml`, which `build.rs` compiles.

use super::category::Category;
use super::words::Words;

pub struct ByCategory {
    read: Words,
    write: Words,
    execute: Words,
    destructive: Words,
    financial: Words,
}

impl ByCategory {
    fn lists(&self) -> [(Category, &Words); 5] {
        [
            (Category::Read, &self.read),
            (Category::Write, &self.write),
            (Category::Execute, &self.execute),
            (Category::Destructive, &self.destructive),
            (Category::Financial, &self.financial),
        ]
    }

    pub fn of(&self, word: &str) -> Option<Category> {
        self.lists()
            .into_iter()
            .filter(|(_, words)| words.has(word))
            .map(|(category, _)| category)
            .max()
    }

    /// The word that comes first in `text`, which has no spaces to split at.
    pub fn first_in(&self, text: &str) -> Option<(Category, &str)> {
        let mut found = Vec::new();
        for (category, words) in self.lists() {
            for word in words.iter() {
                if let Some(at) = text.find(word) {
                    found.push((at, category, word));
                }
            }
        }
        let (_, category, word) = found.into_iter().min()?;
        Some((category, word))
    }
}

pub struct Phrase {
    pub category: Category,
    pub verbs: Words,
    pub objects: Words,
}

pub struct Setting {
    pub category: Category,
    pub near: Words,
    pub words: Words,
}

pub struct Grammar {
    pub conjunctions: Words,
    pub prepositions: Words,
    pub suffixes: Words,
    pub readers: Words,
    pub getters: Words,
    pub leading: Words,
    pub subjects: Words,
    pub never_prefixes: Words,
    pub targets: Words,
    pub attributes: Words,
    pub loose: Words,
    pub gestures: Words,
    pub endings: Words,
    pub openers: Words,
    pub describers: Words,
    pub harmless: Words,
}

pub struct Exposure {
    pub verbs: Words,
    pub secrets: Words,
    pub environment: Words,
    pub withheld: Words,
}

pub struct Arguments {
    pub code: Words,
    pub maybe_code: Words,
    pub languages: Words,
    pub not_code: Words,
    pub action: Words,
    pub url: Words,
    pub markup: Words,
    pub secret: Words,
    pub not_secret: Words,
    pub secret_key: Words,
    pub secret_ending: Words,
    pub secret_suffix: Words,
    pub pointer: Words,
    pub timing: Words,
    pub bulk: Words,
    pub amount: Words,
    pub not_amount: Words,
}

pub struct Vocabulary {
    pub verbs: ByCategory,
    pub noun_verbs: ByCategory,
    pub nouns: ByCategory,
    pub phrases: &'static [Phrase],
    pub settings: &'static [Setting],
    pub unspaced: ByCategory,
    pub words: Grammar,
    pub exposure: Exposure,
    pub arguments: Arguments,
}

pub static VOCABULARY: Vocabulary = include!(concat!(env!("OUT_DIR"), "/vocabulary.rs"));

#[cfg(test)]
mod tests {
    use foldhash::HashSet;

    use super::*;
    use crate::risk::words::split;

    #[test]
    fn each_verb_is_one_word_with_one_meaning() {
        let mut seen = HashSet::default();
        for verbs in [&VOCABULARY.verbs, &VOCABULARY.noun_verbs] {
            for word in verbs
                .lists()
                .into_iter()
                .flat_map(|(_, words)| words.iter())
            {
                assert!(seen.insert(word), "`{word}` is in two lists");
                assert_eq!(split(word), [word]);
                assert!(verbs.of(word).is_some());
                assert_eq!(verbs.of(&format!("{word}_")), None);
            }
        }
    }
}
