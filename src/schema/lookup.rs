//! Whether a tool takes an argument.

use serde_json::Value;

use super::path::{ItemPath, Segment};
use super::property::Property;
use crate::model::CatalogTool;
use crate::text::json::Kind;

pub enum Lookup<'a> {
    Yes(Property<'a>),
    /// The schema does not name it, and leaves room for it.
    Maybe,
    /// The path leaves the schema at the segment `depth`, which `parent` does not have.
    No {
        depth: usize,
        parent: Property<'a>,
    },
}

impl CatalogTool {
    /// The arguments as a whole.
    pub fn root(&self) -> Property<'_> {
        Property::new(&self.input_schema, vec![&self.input_schema], true)
    }

    pub fn has_schema(&self) -> bool {
        self.input_schema.is_object()
    }

    /// Whether its schema has an empty table of arguments, and provides for no others.
    pub fn takes_no_arguments(&self) -> bool {
        let root = self.root();
        root.keyword("properties").is_some()
            && root.keys().is_empty()
            && !root.provides_for_others()
    }

    pub fn lookup(&self, path: &ItemPath) -> Lookup<'_> {
        let mut parent = self.root();
        for (depth, segment) in path.segments().iter().enumerate() {
            if let Some(child) = parent.child(segment) {
                parent = child;
                continue;
            }
            let leaves_room = match segment {
                Segment::Key(key) => {
                    parent.may_be(Kind::Object)
                        && (parent.may_take_others() || parent.requires(key))
                }
                Segment::Items => parent.may_be(Kind::Array),
            };
            return if leaves_room {
                Lookup::Maybe
            } else {
                Lookup::No { depth, parent }
            };
        }
        Lookup::Yes(parent)
    }

    /// Whether the schema rules the argument at `keys` out.
    pub fn lacks(&self, keys: &[String]) -> bool {
        matches!(self.lookup(&ItemPath::of(keys)), Lookup::No { .. })
    }

    /// The argument at `keys`, if the schema names one.
    pub fn property(&self, keys: &[String]) -> Option<Property<'_>> {
        keys.iter()
            .try_fold(self.root(), |parent, key| parent.member(key))
    }

    /// What may stand at `keys` when a call leaves it out: its own defaults, and then its part in those of the objects around it.
    pub fn defaults(&self, keys: &[String]) -> Vec<&Value> {
        let mut defaults = Vec::new();
        let mut parent = self.root();
        for (depth, key) in keys.iter().enumerate() {
            let Some(property) = parent.member(key) else {
                break;
            };
            let part = |default| {
                let mut rest = keys[depth + 1..].iter();
                rest.try_fold(default, |value: &Value, key| value.get(key))
            };
            let parts = property.defaults().filter_map(part);
            defaults.splice(0..0, parts.filter(|part| !part.is_null()));
            parent = property;
        }
        defaults
    }

    /// Each argument that it names, the outer ones first, down to `deepest` segments. A schema may refer to itself, so there are at most `most`.
    pub fn all_arguments(&self, deepest: usize, most: usize) -> Vec<(ItemPath, Property<'_>)> {
        let mut found = vec![(ItemPath::of(&[]), self.root())];
        let mut next = 0;
        while let Some((path, parent)) = found.get(next).cloned() {
            next += 1;
            if path.segments().len() == deepest {
                break;
            }
            // A path cannot name a key that is empty or has a dot.
            let members = parent.members();
            let members = members.filter(|(key, _)| !key.is_empty() && !key.contains('.'));
            let members = members.map(|(key, member)| (Segment::Key(key.to_owned()), member));
            let children = members.chain(parent.items().map(|items| (Segment::Items, items)));
            for (segment, child) in children.take(most + 1 - found.len()) {
                found.push((path.joined(segment), child));
            }
        }
        found.split_off(1)
    }
}
