//! One condition of a guarantee.

use std::fmt::{self, Display};

use crate::domain::folder::Folder;
use crate::domain::hosts::Hosts;
use crate::model::pattern::Outline;
use crate::model::{Glob, Test, Value};
use crate::schema::ItemPath;
use crate::text::json::Kind;

#[derive(Clone, Debug)]
pub struct Statement {
    /// It is about each of these that a tool takes.
    pub paths: Vec<ItemPath>,
    pub check: Check,
    /// What the server takes for an argument that is left out, where the schema does not say.
    pub default: Option<Value>,
}

#[derive(Clone, Debug)]
pub enum Check {
    /// One of a policy's own operators.
    Test(Test),
    Under(Vec<Folder>),
    Host(Hosts),
    Glob(Vec<Glob>),
    ReadOnlySql,
}

/// Which way a statement is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// By some value at a path that meets the check.
    Never,
    /// By some value that does not.
    Always,
}

impl Check {
    pub const READ_ONLY: &str = "read-only";

    /// Whether it tells one value of `kind` from another.
    pub fn reads(&self, kind: Kind) -> bool {
        match self {
            Self::Test(Test::Exists(_)) => true,
            Self::Test(Test::Compare(..)) => kind == Kind::Number,
            Self::Test(Test::Contains(_)) => matches!(kind, Kind::String | Kind::Array),
            Self::Test(test) if !test.constants().is_empty() => {
                !kind.is_container() || test.constants().iter().any(|one| one.kind() == kind)
            }
            _ => kind == Kind::String,
        }
    }

    /// Whether the values that it names are the ones that break it.
    pub fn forbids(&self, sense: Sense) -> bool {
        matches!(self, Self::Test(test) if test.is_negative()) == (sense == Sense::Always)
    }

    /// Texts that it names.
    pub fn examples(&self) -> Vec<String> {
        let of = |outlines: Vec<Outline>| Vec::from_iter(outlines.iter().map(Outline::example));
        match self {
            Self::Test(test) => of(test.outlines()),
            Self::Glob(globs) => globs
                .iter()
                .flat_map(|glob| of(glob.pattern.outlines()))
                .collect(),
            Self::Under(folders) => folders.iter().map(|folder| folder.source.clone()).collect(),
            Self::Host(hosts) => hosts
                .names()
                .iter()
                .map(|name| format!("https://{name}/"))
                .collect(),
            Self::ReadOnlySql => Vec::new(),
        }
    }

    pub fn operator(&self) -> &'static str {
        match self {
            Self::Test(test) => test.operator(),
            Self::Under(_) => "under",
            Self::Host(_) => "host",
            Self::Glob(_) => "glob",
            Self::ReadOnlySql => "sql",
        }
    }

    /// As the file has it.
    pub fn value(&self) -> Value {
        let texts = |mut texts: Vec<String>| match texts.len() {
            1 => Value::Text(texts.remove(0)),
            _ => Value::Array(texts.into_iter().map(Value::Text).collect()),
        };
        match self {
            Self::Test(test) => test.value(),
            Self::Under(folders) => texts(folders.iter().map(|one| one.source.clone()).collect()),
            Self::Host(hosts) => Value::Array(hosts.names().into_iter().map(Value::Text).collect()),
            Self::Glob(globs) => texts(globs.iter().map(|one| one.source.clone()).collect()),
            Self::ReadOnlySql => Value::Text(Self::READ_ONLY.to_owned()),
        }
    }
}

/// `args.path under "/workspace"`.
impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let paths = Vec::from_iter(self.paths.iter().map(ItemPath::to_string));
        write!(
            f,
            "{} {} {}",
            paths.join(", "),
            self.check.operator(),
            self.check.value()
        )?;
        self.default
            .iter()
            .try_for_each(|default| write!(f, " (default {default})"))
    }
}
