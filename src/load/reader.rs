//! Inspected the simple values of a policy. The other files add a method for each kind of object.

use super::patterns::PatternBudget;
use super::problems::Problems;
use super::synonyms::{Guess, guess};
use crate::finding::SCHEMA;
use crate::model::Keyword;
use crate::text::diagnostic::{Diagnostic, Edit};
use crate::text::json::{Document, Json, Kind};
use crate::text::words::{json_string, list, shorten};

/// Its methods report what is wrong and return None, so that one run finds every problem.
pub struct Reader<'a> {
    pub document: &'a Document,
    pub problems: Problems<'a>,
    pub patterns: PatternBudget,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            problems: Problems::new(document),
            patterns: PatternBudget::default(),
        }
    }

    /// Reports `json`. Always None, for the caller to return.
    pub fn invalid<T>(
        &mut self,
        json: Json,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        let problem = Diagnostic::new(SCHEMA, message).help(help);
        self.problems.report(json.span(), "here", problem);
        None
    }

    /// `json`, if it is of `kind`. `what` names it, and `example` is what to write instead.
    pub fn of_kind(
        &mut self,
        json: Json<'a>,
        kind: Kind,
        what: &str,
        example: &str,
    ) -> Option<Json<'a>> {
        if json.kind() == kind {
            return Some(json);
        }
        self.wrong_kind(json, kind, what, example)
    }

    /// As `invalid`, for a value that is not of `kind`.
    pub fn wrong_kind<T>(
        &mut self,
        json: Json,
        kind: Kind,
        what: &str,
        example: &str,
    ) -> Option<T> {
        let (wanted, found) = (kind.described(), json.kind().described());
        let message = format!("{what} must be {wanted}, not {found}");
        self.invalid(json, message, format!("Write {example}."))
    }

    /// The items that could be read of the list under `key`, which may be absent.
    pub fn items<T>(
        &mut self,
        json: Option<Json<'a>>,
        key: &str,
        mut read: impl FnMut(&mut Self, Json<'a>) -> Option<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let Some(json) = json else { return items };
        if json.kind() != Kind::Array {
            let item = if key == "hide" {
                "\"tool_name\""
            } else {
                "{…}"
            };
            let example = format!("`\"{key}\": [{item}]`");
            self.wrong_kind::<()>(json, Kind::Array, &format!("`{key}`"), &example);
        }
        for item in json.items() {
            if self.problems.are_too_many() {
                break;
            }
            items.extend(read(self, item));
        }
        items
    }

    pub fn keyword<K: Keyword>(&mut self, json: Json, key: &str) -> Option<K> {
        K::named(self.word(json, key, &K::names())?)
    }

    /// The value of `key`, which must be one of `words`.
    pub fn word(&mut self, json: Json, key: &str, words: &[&'static str]) -> Option<&'static str> {
        let text = json.as_str();
        if let Some(word) = words.iter().find(|word| text.as_deref() == Some(word)) {
            return Some(word);
        }
        let label = format!("one of {}", words.join(", "));
        self.problems
            .report(json.span(), &label, unknown_word(json, key, words));
        None
    }
}

fn unknown_word(json: Json, key: &str, words: &[&'static str]) -> Diagnostic {
    let text = json.as_str().unwrap_or_default();
    let message = format!("`{key}` cannot be {}", shorten(json.raw(), 60));
    let mut problem = Diagnostic::new(SCHEMA, message);
    let Some(Guess {
        word: meant,
        is_sure,
    }) = guess(&text, words)
    else {
        let choices = list(words.iter().map(|word| json_string(word)), "or");
        return problem.help(format!("Write {choices}."));
    };
    if is_sure {
        problem.fix = Some(Edit {
            span: json.span(),
            text: json_string(meant),
        });
    }
    problem.help(format!("Did you mean `\"{key}\": \"{meant}\"`?"))
}
