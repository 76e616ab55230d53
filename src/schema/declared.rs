//! What a tool's schema says along one path, for a proof.

use super::lookup::Lookup;
use super::path::{ItemPath, Segment};
use crate::model::{CatalogTool, Value};
use crate::text::json::{JsonBuf, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Named,
    /// There is no schema, or it leaves room for more than it names.
    Open,
    Lacking,
}

#[derive(Clone)]
pub struct Declared {
    pub presence: Presence,
    /// One for each segment.
    pub levels: Vec<Level>,
    /// What the value at the end may be, other than null. Empty if the schema does not say.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Default)]
pub struct Level {
    /// What stands for it when it is left out. Each branch of a schema may have its own.
    pub defaults: Vec<JsonBuf>,
    /// The object around it must have it.
    pub is_required: bool,
    /// None if the schema gives no type.
    pub takes_null: Option<bool>,
    /// It takes null and has another default, so the two are not the same to the server.
    pub keeps_null: bool,
    /// The schema names it, and lets it be a text.
    pub takes_text: bool,
}

impl Declared {
    pub fn of(path: &ItemPath, tool: Option<&CatalogTool>) -> Self {
        let mut declared = Self {
            presence: Presence::Open,
            levels: vec![Level::default(); path.segments().len()],
            kinds: Vec::new(),
        };
        let Some(tool) = tool else {
            return declared;
        };
        let mut parent = tool.root();
        for (segment, level) in path.segments().iter().zip(&mut declared.levels) {
            level.is_required = matches!(segment, Segment::Key(key) if parent.requires(key));
            let Some(property) = parent.child(segment) else {
                break;
            };
            level
                .defaults
                .extend(property.defaults().map(JsonBuf::from));
            level.takes_null = property
                .declared_kinds()
                .map(|kinds| kinds.contains(&Kind::Null));
            level.keeps_null = level.takes_null == Some(true) && !level.defaults.is_empty();
            level.takes_text = property.may_be(Kind::String);
            parent = property;
        }
        match tool.lookup(path) {
            Lookup::Yes(property) => {
                declared.presence = Presence::Named;
                declared.kinds = property.kinds();
            }
            Lookup::Maybe if !tool.takes_no_arguments() => {}
            Lookup::Maybe | Lookup::No { .. } => declared.presence = Presence::Lacking,
        }
        declared
    }

    /// An empty text or list is no default either.
    pub fn has_no_default(&self) -> bool {
        let mut defaults = self.levels.iter().flat_map(|level| &level.defaults);
        defaults
            .all(|default| matches!(&*default.view().build::<Value>().to_string(), "\"\"" | "[]"))
    }

    /// Whether a list or an object may stand at the end. Where one value is wanted, we assume that a server refuses them.
    pub fn takes_containers(&self) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|kind| kind.is_container())
    }
}
