//! Lists of words, and the splitting of names into words.

/// A list that is made at compile time.
pub struct Words {
    /// With one space between two words.
    text: &'static str,
    /// Has the `bit` of each word. That rules out most other words without a search of `text`.
    filter: [u64; FILTER_BITS / 64],
}

const FILTER_BITS: usize = 512;

const fn bit(length: usize, first: u8, last: u8) -> usize {
    (length * 101 + first as usize * 37 + last as usize * 7) % FILTER_BITS
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        let bytes = text.as_bytes();
        let mut filter = [0; FILTER_BITS / 64];
        let (mut start, mut end) = (0, 1);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                let bit = bit(end - start, bytes[start], bytes[end - 1]);
                filter[bit / 64] |= 1 << (bit % 64);
                start = end + 1;
            }
            end += 1;
        }
        Self { text, filter }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.split_ascii_whitespace()
    }

    pub fn has(&self, word: &str) -> bool {
        let (text, word) = (self.text.as_bytes(), word.as_bytes());
        let (Some(first), Some(last)) = (word.first(), word.last()) else {
            return false;
        };
        let bit = bit(word.len(), *first, *last);
        if self.filter[bit / 64] & (1 << (bit % 64)) == 0 || word.contains(&b' ') {
            return false;
        }
        memchr::memchr_iter(*first, text).any(|at| {
            (at == 0 || text[at - 1] == b' ')
                && matches!(text.get(at + word.len()), None | Some(b' '))
                && text[at..].starts_with(word)
        })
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
    use crate::testing::check;

    #[test]
    fn a_list_has_its_words_and_no_others() {
        check(
            2000,
            ("([abé]{1,4}( [abé]{1,4}){0,20})?", "[abé ]{0,4}"),
            |(text, word)| {
                let words = Words::new(text.leak());
                assert_eq!(words.has(&word), words.iter().any(|own| own == word));
            },
        );
    }

    #[test]
    fn names_split_at_separators_and_humps() {
        assert_eq!(
            split("API-getURLsFor.HTMLPage_v2"),
            ["api", "get", "urls", "for", "html", "page", "v"]
        );
    }
}
