//! Lists of words, and the splitting of names into words.

/// Words that are separated by white space, with a hash table that the compiler fills, so that no run builds one.
pub struct Words {
    pub(super) text: &'static str,
    pub(super) table: &'static [Slot],
}

/// Where a word starts and ends in the text.
type Slot = (u16, u16);
const FREE: Slot = (0, 0);

/// The [`Words`] of a text. A word and its space take two bytes or more, so the table always has a free slot.
macro_rules! words {
    ($text:literal) => {
        $crate::risk::words::Words {
            text: $text,
            table: &const { $crate::risk::words::table::<{ $text.len() / 2 + 2 }>($text) },
        }
    };
}

/// Declares a struct of [`Words`], and its one value.
macro_rules! word_lists {
    ($(#[$doc:meta])* $visibility:vis const $value:ident: $name:ident { $($(#[$list_doc:meta])* $list:ident: $text:literal,)* }) => {
        $(#[$doc])*
        $visibility struct $name {
            $($(#[$list_doc])* $visibility $list: $crate::risk::words::Words,)*
        }

        const $value: $name = $name { $($list: $crate::risk::words::words!($text),)* };
    };
}

pub(super) use {word_lists, words};

/// Each word is in the first free slot from its hash on.
pub const fn table<const SLOTS: usize>(text: &str) -> [Slot; SLOTS] {
    assert!(text.len() <= u16::MAX as usize);
    let text = text.as_bytes();
    let mut table = [FREE; SLOTS];
    let (mut start, mut end) = (0, 0);
    while end <= text.len() {
        if end == text.len() || text[end].is_ascii_whitespace() {
            if start < end {
                let mut slot = hash(text.split_at(end).0.split_at(start).1) % SLOTS;
                while table[slot].1 != FREE.1 {
                    slot = (slot + 1) % SLOTS;
                }
                table[slot] = (start as u16, end as u16);
            }
            start = end + 1;
        }
        end += 1;
    }
    table
}

const fn hash(word: &[u8]) -> usize {
    match *word {
        [first, .., last] => word.len() * 961 + first as usize * 31 + last as usize,
        _ => 0,
    }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.split_ascii_whitespace()
    }

    pub fn has(&self, word: &str) -> bool {
        let mut slot = hash(word.as_bytes());
        loop {
            match self.table[slot % self.table.len()] {
                FREE => return false,
                (start, end) if self.text[start.into()..end.into()] == *word => return true,
                _ => slot += 1,
            }
        }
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
    fn a_list_has_each_of_its_words_and_no_other() {
        const CROWDED: Words = words!("a b c d\n   ab axb ayb 删除");
        assert!(CROWDED.iter().all(|word| CROWDED.has(word)));
        for other in ["", "e", "azb", "a b", "ax", "删"] {
            assert!(!CROWDED.has(other) && !words!("").has(other), "{other}");
        }
    }

    #[test]
    fn names_split_at_separators_and_humps() {
        assert_eq!(
            split("API-getURLsFor.HTMLPage_v2"),
            ["api", "get", "urls", "for", "html", "page", "v"]
        );
    }
}
