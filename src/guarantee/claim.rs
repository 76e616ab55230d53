//! What a guarantee says.

use super::statement::{Check, Sense, Statement};
use crate::model::pattern::Outline;
use crate::model::{ArgPath, Glob, Test, Value, Window};
use crate::risk::Category;
use crate::schema::ItemPath;

#[derive(Clone, Debug)]
pub struct Guarantee {
    pub name: String,
    pub selection: Selection,
    pub claim: Claim,
}

/// An empty list restricts nothing.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub tools: Vec<Glob>,
    pub categories: Vec<Category>,
    pub except: Vec<Glob>,
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// No allowed call meets all of these.
    Never(Vec<Statement>),
    /// Every allowed call meets all of these.
    Always(Vec<Statement>),
    Callable(bool),
    /// With no `of`, calls are counted. `max` is from 0 to `Claim::HIGHEST_MAX`.
    AtMost {
        max: f64,
        window: Window,
        of: Option<ArgPath>,
    },
}

impl Claim {
    /// Whole numbers up to this are exact as doubles, with room to spare.
    pub const HIGHEST_MAX: f64 = 1e15;

    /// The arguments that it speaks of: one for each statement, or the one that is summed.
    pub fn paths(&self) -> Vec<ItemPath> {
        match self {
            Self::AtMost { of, .. } => of.iter().map(|path| ItemPath::of(path.keys())).collect(),
            _ => self
                .statements()
                .iter()
                .map(|statement| statement.path.clone())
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
        let is_never = matches!(self, Self::Never(_));
        let mut forbidden = Vec::new();
        for Statement { path, check } in self.statements() {
            let excludes = matches!(check, Check::Test(Test::Neq(_) | Test::NotIn(_)));
            if excludes == is_never || path.has_items() {
                continue;
            }
            let texts = match check {
                Check::Test(test) if !test.constants().is_empty() => {
                    let constants = test.constants().iter();
                    forbidden.extend(constants.map(|value| (path.outer(), value.clone())));
                    continue;
                }
                Check::Test(test) => test.outlines().iter().map(Outline::example).collect(),
                Check::Glob(glob) => glob
                    .pattern
                    .outlines()
                    .iter()
                    .map(Outline::example)
                    .collect(),
                Check::Under(folder) => vec![folder.source.clone()],
                Check::Host(hosts) => hosts
                    .names()
                    .iter()
                    .map(|name| format!("https://{name}/"))
                    .collect(),
            };
            forbidden.extend(
                texts
                    .into_iter()
                    .map(|text| (path.outer(), Value::Text(text))),
            );
        }
        forbidden
    }

    pub fn statements(&self) -> &[Statement] {
        match self {
            Self::Never(statements) | Self::Always(statements) => statements,
            Self::Callable(_) | Self::AtMost { .. } => &[],
        }
    }
}
