//! What a tool's description says that it does.

use super::category::Category;
use super::name::{self, Basis, Guess};
use super::vocabulary::VOCABULARY;
use super::words::split;

/// The words of the first sentence, after any `Product |` or `[TAG]` before it.
pub fn opening(description: &str) -> Vec<String> {
    let text = description.trim_start();
    let text = text
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map_or(text, |(_, rest)| rest);
    let line = text
        .lines()
        .find(|line| !line.trim().is_empty())
        .unwrap_or_default();
    let sentence = line.split(". ").next().unwrap_or_default();
    split(
        &sentence
            .split_once(" | ")
            .map_or(sentence, |(_, rest)| rest)
            .replace("ead-only", "eadonly")
            .replace("ead only", "eadonly"),
    )
}

/// The verb that the description opens with, or the riskiest of several: "List, create or close a tab".
pub fn read(words: &[String]) -> Option<Guess> {
    let stems: Vec<String> = words.iter().map(|word| stem(word)).collect();
    let start = stems
        .iter()
        .position(|word| !word.ends_with("ly") && !VOCABULARY.words.openers.has(word))
        .unwrap_or(0);
    let stems = stems.get(start..)?;
    if stems
        .first()
        .is_some_and(|first| VOCABULARY.words.describers.has(first))
    {
        return Some(Guess {
            category: Category::Read,
            words: words[start].clone(),
            basis: Basis::NounVerb,
        });
    }
    let is_link = |word: &&String| VOCABULARY.words.conjunctions.has(word);
    let run = stems
        .iter()
        .take_while(|word| is_link(word) || name::verb(word, stems).is_some())
        .count();
    // Without a conjunction the second word is an object: "Get run details".
    let verbs = stems[..run]
        .iter()
        .rposition(|word| is_link(&word))
        .map_or(1, |link| link + 2)
        .min(run);
    let head = &stems[..stems.len().min(verbs + 2)];
    (0..verbs)
        .filter_map(|at| name::phrase(head, at).or_else(|| name::verb(&stems[at], stems)))
        .max_by_key(|guess| guess.category)
}

/// For a description that opens with no verb: a noun that only reads have, or a verb in Chinese.
pub fn read_loosely(description: &str) -> Option<Guess> {
    let sentence = description.trim_start().split(['。', '\n']).next()?;
    if let Some((category, word)) = VOCABULARY.unspaced.first_in(sentence) {
        return Some(Guess {
            category,
            words: word.to_owned(),
            basis: Basis::NounVerb,
        });
    }
    let words = opening(description);
    let mut verbs = words
        .iter()
        .filter_map(|word| name::verb(&stem(word), &words));
    if verbs.any(|verb| verb.category != Category::Read) {
        return None;
    }
    name::noun(&words).filter(|noun| noun.category == Category::Read)
}

/// "deletes" as "delete", "queries" as "query".
fn stem(word: &str) -> String {
    if VOCABULARY.nouns.of(word).is_some() {
        return word.to_owned();
    }
    // "Listing" opens a read, but "Trading" may open anything.
    if let Some(start) = word.strip_suffix("ing") {
        let reads = |stem: &String| {
            name::verb(stem, &[]).is_some_and(|verb| verb.category == Category::Read)
        };
        let stems = [start.to_owned(), format!("{start}e")];
        return stems
            .into_iter()
            .find(reads)
            .unwrap_or_else(|| word.to_owned());
    }
    let known =
        |stem: &String| name::verb(stem, &[]).is_some() || VOCABULARY.words.describers.has(stem);
    let endings = [("s", ""), ("es", ""), ("ies", "y")].into_iter();
    endings
        .filter_map(|(ending, base)| Some(format!("{}{base}", word.strip_suffix(ending)?)))
        .find(known)
        .unwrap_or_else(|| word.to_owned())
}
