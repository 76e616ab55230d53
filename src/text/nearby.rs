//! Finding the names that are spelt almost like a word, without trying each of them.

use super::words::fold;

/// Names, sorted without case and separators, so that those with one start are ruled out together.
pub struct NameIndex<'a> {
    sorted: Vec<Entry<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry<'a> {
    letters: Vec<char>,
    name: &'a str,
}

/// The names that share their first `depth` letters, and how far that start is from each start of the word.
struct Branch<'e, 'a> {
    entries: &'e [Entry<'a>],
    depth: usize,
    distances: Vec<usize>,
    /// The same for one letter less.
    earlier: Vec<usize>,
}

impl<'a> NameIndex<'a> {
    /// Nobody mistypes a longer word by hand.
    pub const LONGEST: usize = 256;

    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let entry = |name| Entry {
            letters: fold(name).chars().collect(),
            name,
        };
        let mut sorted = Vec::from_iter(names.into_iter().map(entry));
        sorted.sort_unstable();
        Self { sorted }
    }

    /// The names within `most` typing slips of `word`, case and separators aside.
    pub fn within(&self, word: &str, most: usize) -> Vec<&'a str> {
        let mut found = Vec::new();
        if word.len() > Self::LONGEST {
            return found;
        }
        let word: Vec<char> = fold(word).chars().collect();
        let mut branches = vec![Branch {
            entries: &self.sorted,
            depth: 0,
            distances: (0..=word.len()).collect(),
            earlier: Vec::new(),
        }];
        while let Some(branch) = branches.pop() {
            let mut rest = branch.entries;
            while let Some(first) = rest.first() {
                let letter = first.letters.get(branch.depth);
                let alike = rest.partition_point(|one| one.letters.get(branch.depth) == letter);
                let (entries, others) = rest.split_at(alike);
                rest = others;
                if letter.is_some() {
                    let next = branch.then(entries, &word);
                    if next.distances.iter().any(|distance| *distance <= most) {
                        branches.push(next);
                    }
                } else if branch.distances[word.len()] <= most {
                    found.extend(entries.iter().map(|one| one.name));
                }
            }
        }
        found.sort_unstable();
        found
    }
}

impl<'e, 'a> Branch<'e, 'a> {
    /// The branch of `entries`, which share one more letter.
    fn then(&self, entries: &'e [Entry<'a>], word: &[char]) -> Self {
        let start = &entries[0].letters[..=self.depth];
        let mut distances = vec![self.depth + 1];
        for (at, letter) in word.iter().enumerate() {
            let replaced = self.distances[at] + usize::from(*letter != start[self.depth]);
            let mut least = replaced.min(distances[at].min(self.distances[at + 1]) + 1);
            if at > 0 && start.ends_with(&[*letter, word[at - 1]]) {
                least = least.min(self.earlier[at - 1] + 1);
            }
            distances.push(least);
        }
        Self {
            entries,
            depth: self.depth + 1,
            distances,
            earlier: self.distances.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::check;
    use crate::text::words::edits;

    #[test]
    fn finds_what_trying_each_name_finds() {
        let names = prop::collection::btree_set(word(), 0..20);
        check(500, (names, word(), 0..3_usize), |(names, word, most)| {
            let all = || names.iter().map(String::as_str);
            let near = all().filter(|name| edits(&fold(&word), &fold(name), most).is_some());
            assert_eq!(
                NameIndex::new(all()).within(&word, most),
                Vec::from_iter(near)
            );
        });
    }

    fn word() -> impl Strategy<Value = String> {
        let letter = prop::sample::select(&['a', 'b', 'B', 'c', '_']);
        prop::collection::vec(letter, 0..7).prop_map(String::from_iter)
    }
}
