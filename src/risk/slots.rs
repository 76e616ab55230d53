//! The arguments of a tool with their roles, at any depth of its schema.

use std::mem::discriminant;

use super::arguments::is_amount;
use super::category::Category;
use super::clues::Clues;
use super::looks::has_drive;
use super::reach::Usage;
use super::role::{Role, System};
use super::role_words::ROLES;
use super::words::split;
use crate::model::{CatalogTool, Tool, Value};
use crate::schema::{ItemPath, Property, Segment};
use crate::text::json::{Build, Kind};

/// A schema may refer to itself, so it is followed only this far.
const DEEPEST: usize = 4;
const MOST_ARGUMENTS: usize = 512;

/// One tool, and what is known of it.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub name: &'a str,
    pub entry: Option<&'a CatalogTool>,
    pub category: Category,
    /// The policy holds one of its arguments to a drive.
    pub is_on_windows: bool,
}

/// An argument, or the items of one.
pub struct Slot<'a> {
    pub path: ItemPath,
    pub property: Property<'a>,
    pub role: Option<Role>,
}

impl<'a> Described<'a> {
    /// With what its rules tell of it.
    pub fn ruled_by(self, rules: Option<&Tool>) -> Self {
        let required = rules
            .iter()
            .flat_map(|rules| &rules.require)
            .flat_map(|entry| &entry.conditions);
        let mut outlines = required.flat_map(|condition| condition.test.outlines());
        let is_on_windows = outlines.any(|one| one.starts && has_drive(&one.example()));
        Self {
            is_on_windows,
            ..self
        }
    }

    /// Whether its definition says that it works on a hosted repository, which it reaches by a URL made of its arguments.
    pub fn is_hosted(&self) -> bool {
        let keys = self
            .entry
            .map(|entry| entry.root().keys())
            .unwrap_or_default();
        keys.into_iter().any(|key| {
            self.clues(&ItemPath::of(&[key.to_owned()]), &[])
                .owns_a_repository()
        })
    }

    /// `values` are texts that a rule names for the argument.
    pub fn clues<'v>(&self, path: &ItemPath, values: &'v [String]) -> Clues<'v>
    where
        'a: 'v,
    {
        // It is a list that is described, and not its items.
        let segments = path.segments();
        let named = segments.iter().rposition(|one| *one != Segment::Items);
        let mut along = segments.iter().take(named.map_or(0, |last| last + 1));
        let property = self
            .entry
            .and_then(|entry| along.try_fold(entry.root(), |parent, one| parent.child(one)));
        Clues::of(
            self.name,
            self.entry,
            &path.keys(),
            property.as_ref(),
            values,
        )
    }

    pub fn usage(&self, path: &ItemPath) -> Usage<'a> {
        Usage::new(self.name, self.category, &path.keys())
    }

    /// None unless the clues are clear.
    pub fn role(&self, path: &ItemPath, values: &[String]) -> Option<Role> {
        let is_moved = || {
            self.usage(path)
                .is_end_of_a_move()
                .then_some(Role::Path(System::Unix))
        };
        self.clues(path, values).role().or_else(is_moved)
    }

    /// The outer ones first.
    pub fn arguments(&self) -> Vec<Slot<'a>> {
        let all = self
            .entry
            .map(|entry| entry.all_arguments(DEEPEST, MOST_ARGUMENTS));
        let slot = |(path, property): (ItemPath, Property<'a>)| {
            let is_text = property.may_be(Kind::String) && !property.is_choice();
            Slot {
                role: is_text.then(|| self.role(&path, &[])).flatten(),
                path,
                property,
            }
        };
        all.into_iter().flatten().map(slot).collect()
    }

    /// Those that take any text, or a number.
    pub fn slots(&self) -> Vec<Slot<'a>> {
        let mut slots = self.arguments();
        slots.retain(|Slot { property, .. }| {
            (property.may_be(Kind::String) && !property.is_choice())
                || property.may_be(Kind::Number)
        });
        slots
    }

    /// A value for `path.outer()` that has `value` at `path`, and what else the schema requires on the way.
    pub fn holding(&self, path: &ItemPath, mut value: Value) -> Value {
        let segments = path.segments();
        for at in (path.outer().keys().len()..segments.len()).rev() {
            let Segment::Key(key) = &segments[at] else {
                value = Value::Array(vec![value]);
                continue;
            };
            let parent = self.entry.and_then(|entry| {
                segments[..at]
                    .iter()
                    .try_fold(entry.root(), |parent, one| parent.child(one))
            });
            let others = parent.iter().flat_map(|parent| {
                parent
                    .keys()
                    .into_iter()
                    .filter(|other| other != key && parent.requires(other))
            });
            let others = others.map(|other| (other.to_owned(), Value::Text("example".to_owned())));
            value = Value::object(others.chain([(key.clone(), value)]).collect());
        }
        value
    }
}

/// What an argument is for, so that another that does the same job can be found.
#[derive(Clone, PartialEq, Eq)]
pub struct Kinship {
    pub role: Option<Role>,
    /// The last word of its name, as `branch` of `base_branch`.
    pub word: String,
}

impl Kinship {
    pub fn of(path: &ItemPath, role: Option<Role>) -> Self {
        let mut words = path.keys().last().map(|key| split(key)).unwrap_or_default();
        if words.len() > 1 {
            words.pop_if(|last| ROLES.names.endings.has(last) || last == "id");
        }
        let word = words
            .pop()
            .unwrap_or_default()
            .trim_end_matches('s')
            .to_owned();
        Self { role, word }
    }

    pub fn has(&self, slot: &Slot) -> bool {
        let other = Self::of(&slot.path, slot.role);
        match (self.role, slot.role) {
            // A namespace and a table are both scopes, and neither stands in for the other.
            (Some(Role::Scope), Some(Role::Scope)) => self.word == other.word,
            (Some(Role::Url | Role::Host), Some(Role::Url | Role::Host)) => true,
            (Some(own), Some(other)) => discriminant(&own) == discriminant(&other),
            (None, None) => {
                is_amount(&self.word)
                    && self.word == other.word
                    && slot.property.may_be(Kind::Number)
            }
            _ => false,
        }
    }
}
