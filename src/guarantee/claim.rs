//! What a guarantee says.

use super::statement::{Check, Sense, Statement};
use crate::model::{ArgPath, Globs, Policy, Value, Window};
use crate::risk::Category;
use crate::schema::ItemPath;

#[derive(Clone, Debug)]
pub struct Guarantee {
    pub name: String,
    pub selection: Selection,
    pub claim: Claim,
    /// A call that a person is asked about does not count.
    pub unless_asked: bool,
}

impl Guarantee {
    /// The policy whose allowed calls it is about.
    pub fn view<'p>(&self, policy: &'p Policy) -> &'p Policy {
        if self.unless_asked {
            policy
        } else {
            policy.without_questions()
        }
    }
}

/// An empty list restricts nothing.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub tools: Globs,
    pub categories: Vec<Category>,
    pub except: Globs,
    /// Arguments that the guarantee is knowingly not about.
    pub except_args: Vec<ItemPath>,
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// No allowed call meets all of these.
    Never(Vec<Statement>),
    /// Every allowed call meets all of these.
    Always(Vec<Statement>),
    Callable(bool),
    AtMost(Total),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    /// From 0 to `Claim::HIGHEST_MAX`.
    pub max: f64,
    pub window: Window,
    /// With none, calls are counted.
    pub of: Option<ArgPath>,
    /// The amount of a call that leaves it out, where the schema does not say.
    pub default: Option<f64>,
    /// It is of all callers together, and not of each grant.
    pub is_pooled: bool,
}

impl Claim {
    /// Whole numbers up to this are exact as doubles, with room to spare.
    pub const HIGHEST_MAX: f64 = 1e15;

    /// The arguments that it speaks of: those of each statement, or the one that is summed.
    pub fn paths(&self) -> Vec<ItemPath> {
        match self {
            Self::AtMost(total) => total
                .of
                .iter()
                .map(|path| ItemPath::of(path.keys()))
                .collect(),
            _ => self
                .statements()
                .iter()
                .flat_map(|one| one.paths.clone())
                .collect(),
        }
    }

    /// Which way its statements are broken.
    pub fn sense(&self) -> Sense {
        match self {
            Self::Always(_) => Sense::Always,
            _ => Sense::Never,
        }
    }

    /// Values that it names as ones that an argument must not have.
    pub fn forbidden_values(&self) -> Vec<(ArgPath, Value)> {
        let mut forbidden = Vec::new();
        for Statement { paths, check, .. } in self.statements() {
            let values = match check {
                _ if !check.forbids(self.sense()) => continue,
                Check::Test(test) if !test.constants().is_empty() => test.constants().to_vec(),
                _ => check.examples().into_iter().map(Value::Text).collect(),
            };
            for path in paths.iter().filter(|path| !path.has_items()) {
                forbidden.extend(values.iter().map(|value| (path.outer(), value.clone())));
            }
        }
        forbidden
    }

    pub fn statements(&self) -> &[Statement] {
        match self {
            Self::Never(statements) | Self::Always(statements) => statements,
            Self::Callable(_) | Self::AtMost(_) => &[],
        }
    }
}
