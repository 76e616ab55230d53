//! Helpers for messages: quoting users' text, counting, and guessing the word that was meant.

use std::borrow::Cow;

use super::source::floor_boundary;

/// Whether a terminal would act on `character`, or hide it, instead of showing it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        )
        || matches!(
            character,
            '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// `text` on one line, with unprintable characters as JSON escapes.
pub fn visible(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\n' => shown.push_str("\\n"),
            '\r' => shown.push_str("\\r"),
            '\t' => shown.push_str("\\t"),
            _ if is_unprintable(character) => {
                shown.push_str(&format!("\\u{:04x}", u32::from(character)))
            }
            _ => shown.push(character),
        }
    }
    Cow::Owned(shown)
}

/// `text` made visible and cut to about `most` bytes.
pub fn shorten(text: &str, most: usize) -> String {
    let end = floor_boundary(text, most);
    let mark = if end < text.len() { "…" } else { "" };
    [&visible(&text[..end]), mark].concat()
}

/// A user's text inside a sentence.
pub fn quote(text: &str) -> String {
    ["`", &shorten(text, 120), "`"].concat()
}

/// `text` as one word of a POSIX shell, in quotes only if it needs them.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=/.,:@%^~".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
}

pub fn json_string(text: &str) -> String {
    // Writing a string to memory cannot fail.
    serde_json::to_string(text).unwrap_or_default()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if (digits.len() - index).is_multiple_of(3)
            && text.ends_with(|last: char| last.is_ascii_digit())
        {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 call`, `2 calls`, `3 policies`.
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = grouped(number);
    match noun.strip_suffix('y') {
        _ if number == "1" => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e']) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// `` `a`, `b` or `c` ``; a long list is cut.
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    const MOST: usize = 12;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(MOST)
        .map(|item| quote(item.as_ref()))
        .collect();
    let more = items.count();
    if more > 0 {
        shown.push(format!("{} more", grouped(more)));
    }
    match shown.pop() {
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", shown.join(", ")),
        None => String::new(),
    }
}

/// `word` without case and separators, which people vary freely.
pub fn fold(word: &str) -> String {
    word.chars()
        .filter(|c| !matches!(c, '_' | '-') && !c.is_whitespace())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The number of typing slips between two words, if it is at most `most`.
pub fn edits(a: &str, b: &str, most: usize) -> Option<usize> {
    // The distance is quadratic, and nobody mistypes a very long word by hand.
    if a.len().abs_diff(b.len()) > most * 4
        || a.len() > 256
        || a.chars().count().abs_diff(b.chars().count()) > most
    {
        return None;
    }
    let distance = strsim::osa_distance(a, b);
    (distance <= most).then_some(distance)
}

pub struct NearMiss<'a> {
    pub word: &'a str,
    /// No other candidate is as close.
    pub alone: bool,
}

/// The candidate that `word` is most likely a misspelling of.
pub fn near_miss<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<NearMiss<'a>> {
    if word.len() > 256 {
        return None;
    }
    let folded = fold(word);
    let most = if folded.len() <= 4 { 1 } else { 2 };
    let mut close: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 8)
        .filter_map(|candidate| Some((edits(&folded, &fold(candidate), most)?, candidate)))
        .collect();
    close.sort_by_key(|(distance, _)| *distance);
    let (best, word) = *close.first()?;
    Some(NearMiss {
        word,
        alone: close.get(1).is_none_or(|(next, _)| *next > best),
    })
}

/// The help for a word that is not among `candidates`.
pub fn suggest(word: &str, candidates: &[&str]) -> String {
    match near_miss(word, candidates.iter().copied()) {
        Some(near) => format!("Did you mean {}?", quote(near.word)),
        None => format!("Write {}.", list(candidates, "or")),
    }
}

/// A hash that is the same in every release and on every machine (FNV-1a), for fingerprints that users store.
pub fn stable_hash(text: &str) -> String {
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0000_0100_0000_01b3)
    });
    format!("{hash:016x}")
}
