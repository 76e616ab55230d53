//! The server's name at the start of all its tools' names.

use super::name::{self, Basis};
use super::vocabulary::VOCABULARY;
use super::words::split;
use crate::model::Catalog;

/// This is asked for each tool, so it looks at only so many others.
const SAMPLE: usize = 16;

/// How many words of each name are the server's: one in `deploy_list_apps` and `deploy_get_logs`.
/// None in `stop_build` and `stop_job`, where no other action follows.
pub fn length(catalog: &Catalog) -> Option<usize> {
    let mut prefix = split(catalog.shared_start());
    if prefix.is_empty() || catalog.tools().len() < 2 {
        return None;
    }
    let sample = catalog.tools().iter().take(SAMPLE);
    let names: Vec<Vec<String>> = sample.map(|tool| split(&tool.name)).collect();
    // The shared text may end inside a word.
    if !names.iter().all(|name| name.starts_with(&prefix)) {
        prefix.pop();
    }
    if prefix.is_empty() || VOCABULARY.words.never_prefixes.find(&prefix).is_some() {
        return None;
    }
    let mut actions = Vec::new();
    for name in &names {
        if let Some([first, _object, ..]) = name.get(prefix.len()..) {
            actions.extend(name::verb(first, name));
        }
    }
    let is_clear = actions.iter().any(|action| action.basis == Basis::Verb);
    (is_clear && actions.len() * 2 > names.len()).then_some(prefix.len())
}

/// Whether `text`, before a tool's whole name, is no action and does not say how to act, as `bulk` does.
pub fn may_name_a_server(text: &str) -> bool {
    const MANNERS: &str =
        "bulk batch force hard soft mass auto admin raw safe unsafe async re un multi quick full";
    let words = split(text);
    let is_plain = |word: &String| {
        name::verb(word, &words).is_none() && !MANNERS.split(' ').any(|manner| manner == word)
    };
    words.iter().all(is_plain) && VOCABULARY.words.never_prefixes.find(&words).is_none()
}
