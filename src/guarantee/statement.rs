//! One condition of a guarantee, and what it says of a given call.

use std::fmt::{self, Display};

use crate::domain::folder::Folder;
use crate::domain::hosts::Hosts;
use crate::model::{CatalogTool, Glob, Test, Value};
use crate::schema::{ItemPath, Lookup, Segment};
use crate::text::json::{Json, JsonBuf, Kind};

#[derive(Clone, Debug)]
pub struct Statement {
    pub path: ItemPath,
    pub check: Check,
}

#[derive(Clone, Debug)]
pub enum Check {
    /// One of a policy's own operators.
    Test(Test),
    Under(Folder),
    Host(Hosts),
    Glob(Glob),
}

#[derive(Clone)]
pub struct Declared {
    /// For each segment, what stands for it when it is left out. Each branch of a schema may have its own.
    pub defaults: Vec<Vec<JsonBuf>>,
    /// What the value at the end may be. Empty if the schema does not say.
    pub kinds: Vec<Kind>,
    /// The schema names the tool's arguments, and this is not among them.
    pub is_lacking: bool,
    pub is_required: bool,
}

impl Declared {
    /// What a tool's schema says along `path`.
    pub fn of(path: &ItemPath, tool: Option<&CatalogTool>) -> Self {
        let mut declared = Self {
            defaults: vec![Vec::new(); path.segments().len()],
            kinds: Vec::new(),
            is_lacking: false,
            is_required: false,
        };
        let Some(tool) = tool else {
            return declared;
        };
        let mut reached = Some(tool.root());
        for (segment, defaults) in path.segments().iter().zip(&mut declared.defaults) {
            reached = reached.and_then(|parent| parent.child(segment));
            if let (Some(property), Segment::Key(_)) = (&reached, segment) {
                defaults.extend(property.defaults().map(JsonBuf::from));
            }
        }
        match tool.lookup(path) {
            Lookup::Yes(property) => {
                declared.kinds = property.kinds();
                declared.is_required = property.is_required;
            }
            Lookup::Maybe => declared.is_lacking = tool.takes_no_arguments(),
            // A value of another kind may hold it all the same, since a gateway checks no schema.
            Lookup::No { depth, parent } => {
                declared.is_lacking =
                    path.segments()[depth] != Segment::Items && parent.may_be(Kind::Object);
            }
        }
        declared
    }
}

/// Which way a statement is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// By some value at the path that meets the check.
    Never,
    /// By some value that does not, or by there being none.
    Always,
}

/// A statement as it applies to one tool.
pub struct Applied<'a> {
    pub statement: &'a Statement,
    pub sense: Sense,
    pub declared: Declared,
}

impl Applied<'_> {
    /// What stands for the segment at `depth` when it is left out. `exists` asks what was sent, so for it nothing does.
    pub fn defaults(&self, depth: usize) -> &[JsonBuf] {
        if matches!(self.statement.check, Check::Test(Test::Exists(_))) {
            return &[];
        }
        &self.declared.defaults[depth]
    }

    /// Whether leaving out the key at `depth` counts against the guarantee.
    pub fn is_violated_without(&self, depth: usize) -> bool {
        match self.defaults(depth) {
            [] => self.is_violated_by(None, depth + 1),
            defaults => defaults
                .iter()
                .any(|default| self.is_violated_by(Some(default.view()), depth + 1)),
        }
    }

    /// Whether `value`, which stands `depth` segments along the path, counts against the guarantee.
    pub fn is_violated_by(&self, value: Option<Json>, depth: usize) -> bool {
        match self.statement.path.segments().get(depth) {
            None => self.statement.check.holds(value) == (self.sense == Sense::Never),
            Some(Segment::Key(key)) => {
                let given = value.and_then(|value| value.path(std::slice::from_ref(key)));
                match given {
                    Some(_) => self.is_violated_by(given, depth + 1),
                    None => self.is_violated_without(depth),
                }
            }
            Some(Segment::Items) => match value {
                Some(list) if list.kind() == Kind::Array => list
                    .items()
                    .any(|item| self.is_violated_by(Some(item), depth + 1)),
                _ => self.sense == Sense::Always,
            },
        }
    }
}

impl Check {
    /// Whether no value of `kind` can count against the guarantee, whatever it holds.
    pub fn is_blind_to(&self, kind: Kind, sense: Sense) -> bool {
        let is_scalar = |kind: Kind| !matches!(kind, Kind::Array | Kind::Object);
        match (sense, self) {
            (
                Sense::Never,
                Self::Under(_) | Self::Host(_) | Self::Glob(_) | Self::Test(Test::Regex(_)),
            ) => kind != Kind::String,
            (Sense::Never, Self::Test(Test::Compare(..))) => kind != Kind::Number,
            (Sense::Never, Self::Test(test @ (Test::Eq(_) | Test::In(_))))
            | (Sense::Always, Self::Test(test @ (Test::Neq(_) | Test::NotIn(_)))) => {
                !is_scalar(kind) && test.constants().iter().all(|value| is_scalar(value.kind()))
            }
            _ => false,
        }
    }

    pub fn holds(&self, value: Option<Json>) -> bool {
        let text = value.and_then(Json::as_str);
        match self {
            Self::Test(test) => test.holds(value),
            Self::Under(folder) => text.is_some_and(|path| folder.holds(&path)),
            Self::Host(hosts) => text.is_some_and(|url| hosts.holds(&url)),
            Self::Glob(glob) => text.is_some_and(|text| glob.pattern.is_match(&text)),
        }
    }
}

/// `args.path under "/workspace"`.
impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |text: &str| Value::Text(text.to_owned());
        let (operator, value) = match &self.check {
            Check::Test(test) => (test.operator(), test.value()),
            Check::Under(folder) => ("under", text(&folder.source)),
            Check::Host(hosts) => (
                "host",
                Value::Array(hosts.names().into_iter().map(Value::Text).collect()),
            ),
            Check::Glob(glob) => ("glob", text(&glob.source)),
        };
        write!(f, "{} {operator} {value}", self.path)
    }
}
