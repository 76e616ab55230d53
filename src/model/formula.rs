//! What is asked of a call's arguments: conditions, joined by and, or and not.

use std::ops::Not;
use std::sync::Arc;

use super::condition::{ArgPath, Choices, Comparison, Condition, Test};
use super::pattern::{Pattern, PatternError};
use super::value::{Number, Value};
use crate::text::json::Json;

/// Cheap to clone. A negation is pushed down to the conditions as it is made.
#[derive(Clone, Debug)]
pub struct Formula(Arc<Node>);

#[derive(Clone, Debug)]
pub enum Node {
    /// The condition comes out as `wanted`.
    Condition {
        condition: Condition,
        wanted: bool,
    },
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    pub fn always() -> Self {
        Self(Arc::new(Node::All(Vec::new())))
    }

    pub fn never() -> Self {
        Self(Arc::new(Node::Any(Vec::new())))
    }

    pub fn condition(condition: &Condition) -> Self {
        Self(Arc::new(Node::Condition {
            condition: condition.clone(),
            wanted: true,
        }))
    }

    /// All of them hold, as in an entry of a policy.
    pub fn conditions(conditions: &[Condition]) -> Self {
        Self::all(conditions.iter().map(Self::condition))
    }

    pub fn test(path: &ArgPath, test: Test) -> Self {
        let path = path.clone();
        Self::condition(&Condition { path, test })
    }

    pub fn present(path: &ArgPath) -> Self {
        Self::test(path, Test::Exists(true))
    }

    /// The argument is left out. For `exists`, a null is missing too.
    pub fn absent(path: &ArgPath) -> Self {
        !Self::any([Self::present(path), Self::null(path)])
    }

    pub fn text(path: &ArgPath) -> Self {
        Self::test(path, Test::Regex(Pattern::any()))
    }

    /// The argument is a text that matches `source`, a pattern that we made. It can only be too large.
    pub fn matching(path: &ArgPath, source: &str) -> Result<Self, PatternError> {
        Ok(Self::test(path, Test::Regex(Pattern::new(source)?)))
    }

    pub fn compared(path: &ArgPath, comparison: Comparison, bound: f64) -> Self {
        Self::test(path, Test::Compare(comparison, Number::new(bound)))
    }

    pub fn number(path: &ArgPath) -> Self {
        Self::test(path, Test::Compare(Comparison::Gte, Number::new(f64::MIN)))
    }

    pub fn null(path: &ArgPath) -> Self {
        Self::test(path, Test::Eq(Value::Null))
    }

    /// The argument is a list or an object. A policy cannot say so, since it has no "not a text".
    pub fn container(path: &ArgPath) -> Self {
        let flag = Self::among(path, [true, false].map(Value::Bool));
        Self::present(path).and(!Self::any([Self::text(path), Self::number(path), flag]))
    }

    /// The argument equals one of `values`.
    pub fn among(path: &ArgPath, values: impl IntoIterator<Item = Value>) -> Self {
        match Vec::from_iter(values) {
            values if values.is_empty() => Self::never(),
            values => Self::test(path, Test::In(Choices::new(values))),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part.node() {
                Node::All(inner) => flat.extend_from_slice(inner),
                Node::Any(inner) if inner.is_empty() => return part,
                _ => flat.push(part),
            }
        }
        Self::joined(flat, Node::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part.node() {
                Node::Any(inner) => flat.extend_from_slice(inner),
                Node::All(inner) if inner.is_empty() => return part,
                _ => flat.push(part),
            }
        }
        Self::joined(flat, Node::Any)
    }

    fn joined(parts: Vec<Self>, join: fn(Vec<Self>) -> Node) -> Self {
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Self(Arc::new(join(parts))),
        }
    }

    pub fn and(&self, other: Self) -> Self {
        Self::all([self.clone(), other])
    }

    /// A formula that holds wherever this one does, and has none of the conditions that `is_dropped` picks.
    pub fn without(&self, is_dropped: &impl Fn(&Condition) -> bool) -> Self {
        match self.node() {
            Node::Condition { condition, .. } if is_dropped(condition) => Self::always(),
            Node::Condition { .. } => self.clone(),
            Node::All(parts) => Self::all(parts.iter().map(|part| part.without(is_dropped))),
            Node::Any(parts) => Self::any(parts.iter().map(|part| part.without(is_dropped))),
        }
    }

    /// The arguments that it reads, each once.
    pub fn paths(&self) -> Vec<ArgPath> {
        let mut paths = match self.node() {
            Node::Condition { condition, .. } => vec![condition.path.clone()],
            Node::All(parts) | Node::Any(parts) => parts.iter().flat_map(Self::paths).collect(),
        };
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn holds(&self, args: Json) -> bool {
        match self.node() {
            Node::Condition { condition, wanted } => condition.holds(args) == *wanted,
            Node::All(parts) => parts.iter().all(|part| part.holds(args)),
            Node::Any(parts) => parts.iter().any(|part| part.holds(args)),
        }
    }

    pub fn node(&self) -> &Node {
        &self.0
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match Arc::unwrap_or_clone(self.0) {
            Node::Condition { condition, wanted } => Self(Arc::new(Node::Condition {
                condition,
                wanted: !wanted,
            })),
            Node::All(parts) => Self::any(parts.into_iter().map(Self::not)),
            Node::Any(parts) => Self::all(parts.into_iter().map(Self::not)),
        }
    }
}
