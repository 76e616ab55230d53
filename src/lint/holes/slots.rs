//! The arguments of a catalog's tool that have a role, whether or not a rule reads them.

use crate::lint::tool_facts::ToolFacts;
use crate::model::{ArgPath, CatalogTool, Value};
use crate::risk::{Clues, Role, System, Usage};
use crate::schema::Property;
use crate::text::json::{Build, Kind};

pub enum Shape {
    Text,
    List,
    /// A list of objects, each with the text under `key`, and with the `others` that it must have.
    Records {
        key: String,
        others: Vec<String>,
    },
}

pub struct Slot {
    pub path: ArgPath,
    pub role: Role,
    pub shape: Shape,
    pub is_required: bool,
}

impl Slot {
    /// The keys down to the text itself.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = self.path.keys().to_vec();
        if let Shape::Records { key, .. } = &self.shape {
            keys.push(key.clone());
        }
        keys
    }

    pub fn holding(&self, text: &str) -> Value {
        let text = Value::Text(text.to_owned());
        match &self.shape {
            Shape::Text => text,
            Shape::List => Value::Array(vec![text]),
            Shape::Records { key, others } => {
                let mut members = vec![(key.clone(), text)];
                for other in others {
                    members.push((other.clone(), Value::Text("example".to_owned())));
                }
                Value::Array(vec![Value::object(members)])
            }
        }
    }
}

/// At the top of the schema, and one object down.
pub fn slots(tool: &ToolFacts, entry: &CatalogTool) -> Vec<Slot> {
    /// A schema with more arguments than this is looked at only so far.
    const MOST: usize = 64;
    let arguments = entry.all_arguments(2, MOST).into_iter();
    let mut slots = Vec::new();
    for (path, property) in arguments.filter(|(path, _)| !path.has_items()) {
        slots.extend(slot(tool, path.outer(), &property));
    }
    slots
}

fn slot(tool: &ToolFacts, path: ArgPath, property: &Property) -> Option<Slot> {
    let (role, shape) = match property.items() {
        _ if property.may_be(Kind::String) => (role(tool, path.keys(), property)?, Shape::Text),
        _ if !property.may_be(Kind::Array) => return None,
        Some(items) if items.is_choice() => return None,
        Some(items) if !items.has_type("string") => records(tool, &items)?,
        _ => (role(tool, path.keys(), property)?, Shape::List),
    };
    Some(Slot {
        role,
        shape,
        is_required: property.is_required,
        path,
    })
}

fn role(tool: &ToolFacts, keys: &[String], property: &Property) -> Option<Role> {
    Clues::of(tool.name, tool.entry, keys, Some(property), &[])
        .role()
        .or_else(|| {
            let usage = Usage::new(tool.name, tool.class.category, keys);
            usage.is_end_of_a_move().then_some(Role::Path(System::Unix))
        })
}

fn records(tool: &ToolFacts, items: &Property) -> Option<(Role, Shape)> {
    let mut texts = items.members().filter(|(_, one)| one.has_type("string"));
    let (key, role) =
        texts.find_map(|(key, one)| Some((key, role(tool, &[key.to_owned()], &one)?)))?;
    let mut others = items.keys();
    others.retain(|other| *other != key && items.requires(other));
    let shape = Shape::Records {
        key: key.to_owned(),
        others: others.into_iter().map(str::to_owned).collect(),
    };
    Some((role, shape))
}
