//! Conditions on a call's arguments.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::keyword::Keyword;
use super::pattern::{Outline, Pattern};
use super::value::{Number, Value};
use crate::text::json::{Build, Json, Kind};
use crate::text::words::{quote, shorten};

/// `args.` and one or more keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArgPath(Arc<[String]>);

impl ArgPath {
    pub fn parse(text: &str) -> Option<Self> {
        let keys: Arc<[String]> = text
            .strip_prefix("args.")?
            .split('.')
            .map(str::to_owned)
            .collect();
        keys.iter().all(|key| !key.is_empty()).then_some(Self(keys))
    }

    /// With no keys, it stands for the arguments as a whole.
    pub fn of(keys: impl IntoIterator<Item = String>) -> Self {
        Self(keys.into_iter().collect())
    }

    /// `args`, with `value` at this path. What is in the way is replaced.
    pub fn set_in(&self, args: Value, value: Value) -> Value {
        fn set(keys: &[String], old: Value, value: Value) -> Value {
            let Some((key, rest)) = keys.split_first() else {
                return value;
            };
            let mut members = match old {
                Value::Object(members) => members.into_vec(),
                _ => Vec::new(),
            };
            let place = members.iter().position(|(name, _)| name == key);
            let inner = place.map_or(Value::Null, |place| members.remove(place).1);
            members.push((key.clone(), set(rest, inner, value)));
            Value::object(members)
        }
        set(&self.0, args, value)
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }

    /// The path of its first `length` keys.
    pub fn prefix(&self, length: usize) -> Self {
        Self(self.0.iter().take(length).cloned().collect())
    }

    pub fn find<'a>(&self, args: Json<'a>) -> Option<Json<'a>> {
        args.path(&self.0)
    }

    /// `` `args.env` is "prod" ``.
    pub fn describe_in(&self, args: Json) -> String {
        let value = self
            .find(args)
            .map_or("missing".to_owned(), |value| shorten(value.raw(), 120));
        format!("{} is {value}", quote(&self.to_string()))
    }
}

impl Display for ArgPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "args.{}", self.0.join("."))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Lt,
    Lte,
    Gt,
    Gte,
}

impl Keyword for Comparison {
    const ALL: &[(&str, Self)] = &[
        ("lt", Self::Lt),
        ("lte", Self::Lte),
        ("gt", Self::Gt),
        ("gte", Self::Gte),
    ];
}

impl Comparison {
    /// Holds for exactly the numbers for which this does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Lt => Self::Gte,
            Self::Lte => Self::Gt,
            Self::Gt => Self::Lte,
            Self::Gte => Self::Lt,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Lt => "below",
            Self::Lte => "at most",
            Self::Gt => "above",
            Self::Gte => "at least",
        }
    }

    pub fn holds(self, number: f64, bound: f64) -> bool {
        match self {
            Self::Lt => number < bound,
            Self::Lte => number <= bound,
            Self::Gt => number > bound,
            Self::Gte => number >= bound,
        }
    }
}

/// The list of an `in` or `not_in`, indexed so that a long one costs no more than a short one.
#[derive(Debug, PartialEq, Eq)]
pub struct Choices {
    values: Vec<Value>,
    texts: BTreeSet<String>,
    numbers: BTreeSet<Number>,
    /// The indexes of the values that are null, lists or objects.
    others: Vec<usize>,
}

impl Choices {
    pub fn new(values: Vec<Value>) -> Arc<Self> {
        let (mut texts, mut numbers, mut others) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (index, value) in values.iter().enumerate() {
            match value {
                Value::Text(text) => {
                    numbers.extend(Number::spelt(text));
                    texts.insert(text.clone());
                }
                Value::Number(number) => {
                    if numbers.insert(*number) {
                        texts.insert(number.plain());
                    }
                }
                Value::Bool(flag) => {
                    texts.insert(flag.to_string());
                }
                _ => others.push(index),
            }
        }
        Arc::new(Self {
            values,
            texts,
            numbers,
            others,
        })
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    fn has(&self, argument: Json) -> bool {
        match argument.kind() {
            Kind::String => argument
                .as_str()
                .is_some_and(|text| self.texts.contains(&*text)),
            Kind::Bool => self.texts.contains(argument.raw()),
            Kind::Number => argument
                .as_f64()
                .is_some_and(|number| self.numbers.contains(&Number::new(number))),
            _ => self
                .others
                .iter()
                .any(|index| self.values[*index].equals(argument)),
        }
    }
}

/// An operator with its own kind of value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Exists(bool),
    Eq(Value),
    Neq(Value),
    In(Arc<Choices>),
    NotIn(Arc<Choices>),
    Compare(Comparison, Number),
    Regex(Pattern),
    Contains(Value),
}

impl Test {
    pub const OPERATORS: [&str; 11] = [
        "eq", "neq", "in", "not_in", "lt", "lte", "gt", "gte", "regex", "contains", "exists",
    ];

    pub fn holds(&self, argument: Option<Json>) -> bool {
        let Some(argument) = argument else {
            return matches!(self, Self::Exists(false));
        };
        match self {
            Self::Exists(wanted) => (argument.kind() != Kind::Null) == *wanted,
            Self::Eq(value) => value.equals(argument),
            Self::Neq(value) => !value.equals(argument),
            Self::In(choices) => choices.has(argument),
            Self::NotIn(choices) => !choices.has(argument),
            Self::Compare(comparison, bound) => argument
                .as_f64()
                .is_some_and(|number| comparison.holds(number, bound.get())),
            Self::Regex(pattern) => argument
                .as_str()
                .is_some_and(|text| pattern.is_match(&text)),
            Self::Contains(value) => match (value, argument.as_str()) {
                (Value::Text(part), Some(text)) => text.contains(part.as_str()),
                _ => argument.items().any(|item| value.equals(item)),
            },
        }
    }

    pub fn operator(&self) -> &'static str {
        match self {
            Self::Exists(_) => "exists",
            Self::Eq(_) => "eq",
            Self::Neq(_) => "neq",
            Self::In(_) => "in",
            Self::NotIn(_) => "not_in",
            Self::Compare(comparison, _) => comparison.name(),
            Self::Regex(_) => "regex",
            Self::Contains(_) => "contains",
        }
    }

    /// The texts that it names, as a person reads them. Of a long list, the first few.
    pub fn outlines(&self) -> Vec<Outline> {
        const MOST: usize = 32;
        match self {
            Self::Regex(pattern) => pattern.outlines(),
            Self::Contains(Value::Text(part)) => vec![Outline::of_text(part, false)],
            _ => self
                .texts()
                .take(MOST)
                .map(|text| Outline::of_text(text, true))
                .collect(),
        }
    }

    /// The strings among its constants.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.constants().iter().filter_map(Value::as_text)
    }

    /// Its `value`, as a policy writes it.
    pub fn value(&self) -> Value {
        match self {
            Self::Exists(wanted) => Value::Bool(*wanted),
            Self::Eq(value) | Self::Neq(value) | Self::Contains(value) => value.clone(),
            Self::In(choices) | Self::NotIn(choices) => Value::Array(choices.values.clone()),
            Self::Compare(_, bound) => Value::Number(*bound),
            Self::Regex(pattern) => Value::Text(pattern.source().to_owned()),
        }
    }

    /// Whether it holds of all but the values that it names.
    pub fn is_negative(&self) -> bool {
        matches!(self, Self::Neq(_) | Self::NotIn(_))
    }

    /// The values that the argument as a whole is tested for equality with.
    pub fn constants(&self) -> &[Value] {
        match self {
            Self::Eq(value) | Self::Neq(value) => std::slice::from_ref(value),
            Self::In(choices) | Self::NotIn(choices) => choices.values(),
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub path: ArgPath,
    pub test: Test,
}

impl Condition {
    pub fn holds(&self, args: Json) -> bool {
        self.test.holds(self.path.find(args))
    }
}

/// `args.env in ["dev","staging"]`.
impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} ", self.path, self.test.operator())?;
        match &self.test {
            Test::Exists(wanted) => wanted.fmt(f),
            Test::Eq(value) | Test::Neq(value) | Test::Contains(value) => value.fmt(f),
            // 64 values are enough, because messages cut the text well before that.
            Test::In(choices) | Test::NotIn(choices) => {
                Value::Array(choices.values.iter().take(64).cloned().collect()).fmt(f)
            }
            Test::Compare(_, bound) => bound.fmt(f),
            Test::Regex(pattern) => Value::Text(pattern.source().to_owned()).fmt(f),
        }
    }
}
