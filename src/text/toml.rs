//! Reading TOML with serde, so that an error keeps its place and says what was probably meant.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::diagnostic::{Diagnostic, Error, Result};
use super::source::{Source, Span, line_start};
use super::stray::stray_text;
use super::words::{quote, shorten, suggest};

#[derive(Clone, Copy)]
pub struct TomlFile<'a> {
    pub source: &'a Arc<Source>,
    /// What errors call the file: "configuration".
    pub noun: &'static str,
}

impl TomlFile<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let mut text = self.source.text.clone();
        // TOML has no lone CR, and a line feed keeps every offset.
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let document =
            toml::Deserializer::parse(&text).map_err(|error| self.syntax_error(&text, &error))?;
        T::deserialize(document).map_err(|error| self.shape_error(&error))
    }

    pub fn error(&self, place: Range<usize>, cause: &str, help: &str) -> Error {
        let name = quote(&self.source.name);
        let message = format!("the {} {name} is malformed: {cause}", self.noun);
        Diagnostic::error(message, help)
            .label(self.source, span(place), "here")
            .into()
    }

    /// A string that is not blank.
    pub fn text<'t>(&self, text: &'t Spanned<String>) -> Result<&'t str> {
        if text.get_ref().trim().is_empty() {
            return Err(self.error(
                text.span(),
                "expected a string that is not blank",
                "Write some text in double quotes.",
            ));
        }
        Ok(text.get_ref())
    }

    /// The one of `words` that `value` is. `noun` says what they are: "level".
    pub fn word<'w>(
        &self,
        value: &Spanned<Value>,
        noun: &str,
        words: &[&'w str],
    ) -> Result<&'w str> {
        let text = value.get_ref().as_str().unwrap_or_default();
        if let Some(word) = words.iter().find(|word| **word == text) {
            return Ok(word);
        }
        let written = span(value.span()).of(&self.source.text);
        let cause = format!("{} is no {noun}", quote(written));
        Err(self.error(value.span(), &cause, &suggest(text, words)))
    }

    fn syntax_error(&self, text: &str, error: &toml::de::Error) -> Error {
        let place = error.span().unwrap_or_default();
        for start in [line_start(text, place.start), place.start] {
            if let Some(stray) = text.get(start..).and_then(stray_text) {
                return self.error(place, &stray.cause, stray.help);
            }
        }
        let help = "Fix the TOML. Text goes in straight quotes, and paths take `/`.";
        self.error(place, error.message(), help)
    }

    /// serde tells what it expected only in its message, so that is taken apart.
    fn shape_error(&self, error: &toml::de::Error) -> Error {
        let place = error.span().unwrap_or_default();
        let message = error.message();
        if let Some(rest) = message.strip_prefix("unknown field `")
            && let Some((key, expected)) = rest.rsplit_once("`, expected ")
        {
            let keys: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
            let cause = format!("there is no key {} here", quote(key));
            return self.error(place, &cause, &suggest(key, &keys));
        }
        if let Some(key) = message.strip_prefix("missing field ") {
            return self.error(
                place,
                &format!("this table needs {key}"),
                &format!("Add {key}."),
            );
        }
        let written = span(place.clone()).of(&self.source.text);
        match message
            .rsplit_once(", expected ")
            .map(|(_, expected)| expected)
        {
            Some("a sequence") if message.starts_with("invalid type: map") => {
                // The place is the table's header, or its name in a dotted key.
                let name = written.trim_matches(['[', ']']);
                let help = if name.starts_with('{') {
                    "Put the table in brackets: `[{ … }]`.".to_owned()
                } else {
                    format!(
                        "Write {}, with double brackets.",
                        quote(&format!("[[{name}]]"))
                    )
                };
                self.error(place, "expected a list of tables", &help)
            }
            Some("a sequence") => self.error(place, "expected a list", "Write `[…]`."),
            // To serde a date is a map, whose key has no place.
            Some("a map" | "a spanned value" | TABLE) => {
                self.error(place, "expected a table", "Write `{ key = \"value\" }`.")
            }
            Some(expected) => self.error(
                place,
                &format!("expected {expected}"),
                "Text goes in double quotes, and a list in brackets.",
            ),
            None => self.error(place, &shorten(message, 200), "Fix the value."),
        }
    }
}

pub fn span(range: Range<usize>) -> Span {
    Span::new(range.start, range.end)
}

const TABLE: &str = "a table";

/// A struct that is written as a table. serde alone would also take a list of its values.
pub struct Table<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor(PhantomData))
    }
}

struct TableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TableVisitor<T> {
    type Value = Table<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(TABLE)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Table<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Table)
    }
}

/// A list of strings, where a single one needs no brackets.
#[derive(Default)]
pub struct Strings(pub Vec<Spanned<String>>);

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Spanned::<OneOrMany>::deserialize(deserializer)?;
        let place = written.span();
        Ok(match written.into_inner() {
            OneOrMany::One(text) => Self(vec![Spanned::new(place, text)]),
            OneOrMany::Many(texts) => Self(texts),
        })
    }
}

/// Not `#[serde(untagged)]`, which loses the places.
enum OneOrMany {
    One(String),
    Many(Vec<Spanned<String>>),
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrManyVisitor)
    }
}

struct OneOrManyVisitor;

impl<'de> Visitor<'de> for OneOrManyVisitor {
    type Value = OneOrMany;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of strings")
    }

    fn visit_str<E>(self, text: &str) -> Result<OneOrMany, E> {
        Ok(OneOrMany::One(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<OneOrMany, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(OneOrMany::Many)
    }
}
