//! Names that suggest a secret.

use super::vocabulary::VOCABULARY;
use super::words::split;

/// Whether a key's name suggests that it holds a secret. This errs toward yes, more than the signal does.
pub fn is_secret_key(key: &str) -> bool {
    let (known, mut words) = (&VOCABULARY.arguments, split(key));
    words.pop_if(|last| known.secret_suffix.has(last));
    is_secret(&words)
        || words
            .last()
            .is_some_and(|last| known.secret_key.has(last) || known.secret_ending.ends(last))
}

pub fn is_secret(words: &[String]) -> bool {
    let known = &VOCABULARY.arguments;
    let joined = words.last_chunk::<2>().map(|pair| pair.concat());
    let named = words
        .last()
        .into_iter()
        .chain(&joined)
        .any(|word| known.secret.has_noun(word) && word != "tokens");
    named && known.not_secret.find(words).is_none()
}
