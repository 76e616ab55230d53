//! Lists of words, and the splitting of names into words.

/// A list that `build.rs` makes.
pub struct Words {
    /// With one space between two words.
    pub(super) text: &'static str,
    /// A `match` on the same words, which the compiler makes into a quick search.
    pub(super) matches: fn(&[u8]) -> bool,
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.split_ascii_whitespace()
    }

    pub fn has(&self, word: &str) -> bool {
        (self.matches)(word.as_bytes())
    }

    /// The word, or its singular.
    pub fn has_noun(&self, word: &str) -> bool {
        self.has(word)
            || word
                .strip_suffix('s')
                .is_some_and(|singular| self.has(singular))
    }

    /// Whether `word` starts with one of these.
    pub fn starts(&self, word: &str) -> bool {
        self.iter().any(|start| word.starts_with(start))
    }

    /// Whether `word` ends in one of these.
    pub fn ends(&self, word: &str) -> bool {
        self.iter().any(|ending| word.ends_with(ending))
    }

    pub fn find<'a>(&self, words: &'a [String]) -> Option<&'a String> {
        words.iter().find(|word| self.has(word))
    }
}

/// The lower-case words of a name in snake, kebab, camel or dotted case, or of a sentence.
pub fn split(text: &str) -> Vec<String> {
    const MOST: usize = 64;
    const LONGEST: usize = 256;
    let mut words = Vec::new();
    for run in text
        .split(|c: char| !c.is_alphabetic())
        .filter(|run| !run.is_empty())
        .take(MOST)
    {
        if run.len() <= LONGEST && run.bytes().all(|letter| letter.is_ascii_lowercase()) {
            words.push(run.to_owned());
            continue;
        }
        let letters: Vec<char> = run.chars().take(LONGEST).collect();
        let mut start = 0;
        for at in 1..=letters.len() {
            let lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
            // `getURLInfo` breaks before `U` and before `I`; the `s` of `URLs` starts no word.
            let word_follows = lower(at + 1) && (letters[at + 1] != 's' || lower(at + 2));
            if at == letters.len()
                || (letters[at].is_uppercase() && (lower(at - 1) || word_follows))
            {
                words.push(
                    letters[start..at]
                        .iter()
                        .flat_map(|letter| letter.to_lowercase())
                        .collect(),
                );
                start = at;
            }
        }
    }
    words.truncate(MOST);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_separators_and_humps() {
        assert_eq!(
            split("API-getURLsFor.HTMLPage_v2"),
            ["api", "get", "urls", "for", "html", "page", "v"]
        );
    }
}
