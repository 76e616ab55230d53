//! What the paths of a deleted and an added policy say about their being one.

use std::collections::BTreeSet;
use std::path::Path;

/// These are in too many paths to tell one policy from another.
const COMMON_WORDS: [&str; 3] = ["policy", "policies", "json"];

/// The fewest letters that may stand for a longer word, as `dev` does.
const SHORTEST_STEM: usize = 3;

#[derive(Clone, Copy)]
pub enum Spelling {
    Exact,
    /// `prod` matches `production`.
    Shortened,
}

/// The telling words of a path, in order.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(path: &Path) -> Self {
        let text = path.to_string_lossy().to_lowercase();
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let telling = words.filter(|word| !word.is_empty() && !COMMON_WORDS.contains(word));
        Self(telling.map(str::to_owned).collect())
    }

    /// Those of its own words, and of its pairs of words in a row, that `other` has too. Pairs tell `eu-to-us` from `us-to-eu`.
    pub fn shared(&self, other: &Self, spelling: Spelling) -> BTreeSet<&[String]> {
        let words = self
            .0
            .windows(1)
            .filter(|word| other.has(&word[0], spelling));
        let pairs = self
            .0
            .windows(2)
            .filter(|pair| other.0.windows(2).any(|own| own == *pair));
        words.chain(pairs).collect()
    }

    /// Whether either path has the last word of the other. A shared outer folder alone says nothing.
    pub fn is_like(&self, other: &Self, spelling: Spelling) -> bool {
        let ends_in = |a: &Self, b: &Self| a.0.last().is_some_and(|last| b.has(last, spelling));
        ends_in(self, other) || ends_in(other, self)
    }

    fn has(&self, word: &str, spelling: Spelling) -> bool {
        let shortens =
            |stem: &str, long: &str| stem.len() >= SHORTEST_STEM && long.starts_with(stem);
        self.0.iter().any(|own| match spelling {
            Spelling::Exact => own == word,
            Spelling::Shortened => own == word || shortens(own, word) || shortens(word, own),
        })
    }
}
