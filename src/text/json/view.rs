//! Reading checked JSON in place.

use std::borrow::Cow;

use super::skip::{skip_space, string_stop, value_end};
use crate::text::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    pub fn is_container(self) -> bool {
        matches!(self, Self::Array | Self::Object)
    }

    pub fn described(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "a list",
            Self::Object => "an object",
        }
    }
}

/// One value that the scanner has accepted, and where it starts in its text.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    raw: &'a str,
    start: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub key: Json<'a>,
    pub value: Json<'a>,
}

impl<'a> Member<'a> {
    #[inline]
    pub fn name(self) -> Cow<'a, str> {
        self.key.as_str().unwrap_or_default()
    }

    pub fn span(self) -> Span {
        Span::new(self.key.span().start, self.value.span().end)
    }
}

impl<'a> Json<'a> {
    pub const EMPTY_OBJECT: Json<'static> = Json {
        raw: "{}",
        start: 0,
    };

    /// `span` must be that of a value which the scanner has accepted in `text`.
    #[inline]
    pub fn checked(text: &'a str, span: Span) -> Self {
        Self {
            raw: span.of(text),
            start: span.start,
        }
    }

    pub fn raw(self) -> &'a str {
        self.raw
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.raw.len())
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.raw.as_bytes().first() {
            Some(b'"') => Kind::String,
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.raw.parse().ok()
    }

    pub fn as_f64(self) -> Option<f64> {
        if self.kind() != Kind::Number {
            return None;
        }
        self.raw.parse().ok()
    }

    /// A whole number however it is spelt (`10`, `10.0`, `1e1`), saturated.
    pub fn as_whole(self) -> Option<i64> {
        if let Ok(whole) = self.raw.parse() {
            return Some(whole);
        }
        let number = self.as_f64()?;
        (number.fract() == 0.0).then_some(number as i64)
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.as_written()?;
        let plain = string_stop(self.raw.as_bytes(), 1) > inner.len();
        Some(if plain {
            Cow::Borrowed(inner)
        } else {
            Cow::Owned(unescape(inner))
        })
    }

    /// What stands between a string's quotes, with any escapes. To match it against known words is quicker than `as_str`.
    #[inline]
    pub fn as_written(self) -> Option<&'a str> {
        self.raw.strip_prefix('"')?.strip_suffix('"')
    }

    /// Nothing, unless this is a list.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.children(Kind::Array)
    }

    /// Nothing, unless this is an object.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || {
            Some(Member {
                key: children.next()?,
                value: children.next()?,
            })
        })
    }

    pub fn member(self, key: &str) -> Option<Member<'a>> {
        if self.kind() != Kind::Object {
            return None;
        }
        // This is the most called function of a replay or an import, so it makes no `Member` for the keys that it passes.
        let bytes = self.raw.as_bytes();
        let mut at = skip_space(bytes, 1);
        while bytes.get(at) == Some(&b'"') {
            let key_end = value_end(bytes, at);
            let start = skip_space(bytes, skip_space(bytes, key_end) + 1);
            let end = value_end(bytes, start);
            // An escape makes a key longer than what it stands for.
            if key_end - at >= key.len() + 2 && may_start_alike(bytes[at + 1], key) {
                let member = Member {
                    key: self.part(at, key_end)?,
                    value: self.part(start, end)?,
                };
                if member.name() == key {
                    return Some(member);
                }
            }
            at = skip_space(bytes, skip_space(bytes, end) + 1);
        }
        None
    }

    #[inline]
    fn part(self, start: usize, end: usize) -> Option<Json<'a>> {
        Some(Json {
            raw: self.raw.get(start..end)?,
            start: self.start + start,
        })
    }

    pub fn get(self, key: &str) -> Option<Json<'a>> {
        self.member(key).map(|member| member.value)
    }

    pub fn text(self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.as_str()
    }

    /// Descends through objects only.
    pub fn path<S: AsRef<str>>(self, keys: &[S]) -> Option<Json<'a>> {
        keys.iter()
            .try_fold(self, |value, key| value.get(key.as_ref()))
    }

    fn children(self, kind: Kind) -> impl Iterator<Item = Json<'a>> {
        let bytes = self.raw.as_bytes();
        let mut at = if self.kind() == kind { 1 } else { bytes.len() };
        std::iter::from_fn(move || {
            let start = skip_space(bytes, at);
            if start + 1 >= bytes.len() {
                return None;
            }
            let end = value_end(bytes, start);
            at = skip_space(bytes, end) + 1;
            self.part(start, end)
        })
    }
}

/// Whether a string that is written with `first` after its quote can be `text`.
#[inline]
fn may_start_alike(first: u8, text: &str) -> bool {
    first == b'\\' || text.as_bytes().first().is_none_or(|own| *own == first)
}

/// A lone surrogate reads as U+FFFD, as it does in the gateway.
fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        rest = &rest[plain.len()..];
        if escape.starts_with('u') {
            let units = std::iter::from_fn(|| {
                let unit = u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok()?;
                rest = &rest[6..];
                Some(unit)
            });
            text.extend(
                char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)),
            );
            continue;
        }
        let mut characters = escape.chars();
        text.extend(characters.next().map(|letter| match letter {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }));
        rest = characters.as_str();
    }
    text + rest
}

/// JSON text that is kept after the text that it came from is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonBuf(String);

impl JsonBuf {
    /// `text` must be one JSON value with no space around it.
    pub fn checked(text: String) -> Self {
        Self(text)
    }

    pub fn view(&self) -> Json<'_> {
        Json {
            raw: &self.0,
            start: 0,
        }
    }
}

impl From<Json<'_>> for JsonBuf {
    fn from(json: Json) -> Self {
        Self(json.raw.to_owned())
    }
}

impl From<&serde_json::Value> for JsonBuf {
    fn from(value: &serde_json::Value) -> Self {
        Self(value.to_string())
    }
}
