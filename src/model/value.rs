//! The values that conditions compare with, and the gateway's idea of equality.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use crate::text::json::{Build, Json, JsonBuf, Kind, Member};
use crate::text::words::json_string;

/// A finite double with one zero, and so with a total order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(f64);

impl Number {
    pub fn new(number: f64) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self(number.clamp(f64::MIN, f64::MAX) + 0.0)
    }

    pub fn get(self) -> f64 {
        self.0
    }

    /// The number whose plain text is `text`: `5` for `"5"`, but none for `"5.0"`.
    pub fn spelt(text: &str) -> Option<Self> {
        let parsed: f64 = text.parse().ok()?;
        if !parsed.is_finite() {
            return None;
        }
        let number = Self::new(parsed);
        (number.plain() == text).then_some(number)
    }

    pub fn plain(self) -> String {
        self.0.to_string()
    }
}

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-7..1e21).contains(&self.0.abs());
        if plain {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{:e}", self.0)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    Array(Vec<Value>),
    /// Sorted by key. A map would take ten times the memory for the small objects that are usual.
    Object(Box<[(String, Value)]>),
}

impl Value {
    pub fn number(number: f64) -> Self {
        Self::Number(Number::new(number))
    }

    /// Equality as the gateway has it: a string equals the number or boolean whose plain text it is.
    pub fn equals(&self, other: Json) -> bool {
        match (self, other.kind()) {
            (Self::Null, Kind::Null) => true,
            (Self::Bool(own), Kind::Bool) => other.as_bool() == Some(*own),
            (Self::Bool(own), Kind::String) => {
                other.as_str().is_some_and(|text| text.parse() == Ok(*own))
            }
            (Self::Number(own), Kind::Number) => other.as_f64() == Some(own.get()),
            (Self::Number(own), Kind::String) => other
                .as_str()
                .is_some_and(|text| Number::spelt(&text) == Some(*own)),
            (Self::Text(own), Kind::String) => {
                other.as_str().is_some_and(|text| text == own.as_str())
            }
            (Self::Text(own), Kind::Bool) => own == other.raw(),
            (Self::Text(own), Kind::Number) => {
                Number::spelt(own).is_some_and(|own| other.as_f64() == Some(own.get()))
            }
            (Self::Array(own), Kind::Array) => {
                let mut items = other.items();
                own.iter()
                    .all(|own| items.next().is_some_and(|item| own.equals(item)))
                    && items.next().is_none()
            }
            (Self::Object(own), Kind::Object) => {
                let has = |member: Member| {
                    let name = member.name();
                    let Ok(place) = own.binary_search_by(|(key, _)| key.as_str().cmp(&name)) else {
                        return false;
                    };
                    let (_, value) = &own[place];
                    value.equals(member.value)
                };
                other.members().all(has) && other.members().count() == own.len()
            }
            _ => false,
        }
    }

    /// The other scalar that equals this one: `"5"` for `5`, `true` for `"true"`.
    pub fn twin(&self) -> Option<Self> {
        match self {
            Self::Bool(own) => Some(Self::Text(own.to_string())),
            Self::Number(own) => Some(Self::Text(own.plain())),
            Self::Text(own) => own
                .parse()
                .ok()
                .map(Self::Bool)
                .or_else(|| Number::spelt(own).map(Self::Number)),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .iter()
            .find(|(own, _)| own == key)
            .map(|(_, member)| member)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Number(_) => Kind::Number,
            Self::Text(_) => Kind::String,
            Self::Array(_) => Kind::Array,
            Self::Object(_) => Kind::Object,
        }
    }

    pub fn to_json(&self) -> JsonBuf {
        // Most values are short, and this saves growing the text step by step.
        let mut json = String::with_capacity(64);
        self.write_to(&mut json);
        JsonBuf::checked(json)
    }

    fn write_to(&self, json: &mut String) {
        match self {
            Self::Null => json.push_str("null"),
            Self::Bool(own) => json.push_str(&own.to_string()),
            Self::Number(own) => json.push_str(&own.to_string()),
            Self::Text(own) => json.push_str(&json_string(own)),
            Self::Array(items) => {
                json.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        json.push(',');
                    }
                    item.write_to(json);
                }
                json.push(']');
            }
            Self::Object(members) => {
                json.push('{');
                for (index, (key, item)) in members.iter().enumerate() {
                    if index > 0 {
                        json.push(',');
                    }
                    json.push_str(&json_string(key));
                    json.push(':');
                    item.write_to(json);
                }
                json.push('}');
            }
        }
    }
}

impl Build for Value {
    fn scalar(json: Json) -> Self {
        if let Some(text) = json.as_str() {
            Self::Text(text.into_owned())
        } else if let Some(number) = json.as_f64() {
            Self::number(number)
        } else {
            json.as_bool().map_or(Self::Null, Self::Bool)
        }
    }

    fn array(mut items: Vec<Self>) -> Self {
        items.shrink_to_fit();
        Self::Array(items)
    }

    fn object(mut members: Vec<(String, Self)>) -> Self {
        members.sort_by(|(a, _), (b, _)| a.cmp(b));
        members.dedup_by(|(a, _), (b, _)| a == b);
        Self::Object(members.into())
    }
}

/// Compact JSON.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_json().view().raw())
    }
}
