//! Which of the format's own words another one stands for.

use crate::text::words::{fold, near_miss};

/// The format's words, each with others that people use for it.
const SYNONYMS: &[(&str, &[&str])] = &[
    (
        "hide",
        &[
            "hidden",
            "hiddentools",
            "deny",
            "denied",
            "block",
            "blocked",
            "blocklist",
            "denylist",
        ],
    ),
    ("default", &["defaultaction", "defaultpolicy"]),
    ("all_tools", &["all", "global"]),
    ("require", &["requirements", "allowif", "when"]),
    ("deny_if", &["deny", "denywhen", "blockif"]),
    ("on_deny", &["message", "reason", "error"]),
    ("op", &["operator", "operation"]),
    ("path", &["field", "arg", "argument", "key"]),
    ("counter", &["name", "id", "key"]),
    ("window", &["per", "period", "interval"]),
    ("max", &["maximum", "limit", "count", "maxcalls"]),
    ("increment", &["cost", "weight"]),
    // Not `m`, which may be a month.
    ("minute", &["min", "60s", "perminute"]),
    ("hour", &["hourly", "h", "hr", "1h", "perhour"]),
    ("day", &["daily", "d", "1d", "24h", "perday"]),
    ("grant", &["user", "caller", "agent", "client"]),
    ("deny", &["block", "reject", "denied"]),
    ("eq", &["=", "==", "equal", "equals", "is"]),
    ("neq", &["!=", "ne", "noteq", "notequal", "notequals"]),
    ("not_in", &["nin"]),
    ("in", &["oneof"]),
    ("lt", &["<"]),
    ("lte", &["<=", "le"]),
    ("gt", &[">"]),
    ("gte", &[">=", "ge"]),
    ("regex", &["match", "matches", "pattern"]),
    ("contains", &["includes"]),
];

pub fn synonym(word: &str, among: &[&'static str]) -> Option<&'static str> {
    let folded = fold(word);
    SYNONYMS
        .iter()
        .find(|(own, others)| among.contains(own) && others.contains(&&*folded))
        .map(|(own, _)| *own)
}

pub struct Guess {
    pub word: &'static str,
    /// The text is a typing error that can mean only this word, so `--fix` may rewrite it.
    pub is_sure: bool,
}

/// Which of `words` was meant by `text`, which is none of them.
pub fn guess(text: &str, words: &[&'static str]) -> Option<Guess> {
    let near = near_miss(text, words.iter().copied());
    let word = synonym(text, words).or(near.as_ref().map(|near| near.word))?;
    let is_only = near.is_some_and(|near| near.alone && near.word == word);
    // `24hour` is not an hour, nor `nregex` a `regex`, so such a word is not even suggested.
    let is_other = text.contains(|c: char| c.is_ascii_digit()) || may_negate(text, word);
    (!is_other || synonym(text, words).is_some()).then(|| Guess {
        word,
        is_sure: is_only && is_typing_error(text, word),
    })
}

fn may_negate(text: &str, word: &str) -> bool {
    fold(text)
        .strip_suffix(&fold(word))
        .is_some_and(|prefix| matches!(prefix, "n" | "no" | "un" | "!" | "~" | "i"))
}

/// Whether `text`, which is near `word`, differs only as fingers err. What is put before or after a word
/// is put there on purpose: `//tools` and `_tools` are switched off, and `regexi` is another operator.
fn is_typing_error(text: &str, word: &str) -> bool {
    let (typed, word) = (fold(text), fold(word));
    // A plural, a past tense or a key held too long adds no meaning.
    let is_extended = typed.split_once(&word).is_some_and(|(before, after)| {
        !before.is_empty() || !(matches!(after, "s" | "d" | "ed" | "ly") || word.ends_with(after))
    });
    let starts_alike = word.chars().take(2).any(|c| typed.starts_with(c));
    is_plain(text) && starts_alike && !is_extended
}

/// Letters, with separators only between them.
pub fn is_plain(text: &str) -> bool {
    let mut parts = text.trim().split(['_', '-', ' ']);
    parts.all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphabetic()))
}
