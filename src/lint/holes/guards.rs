//! The arguments that a policy restricts, filed by what they are for, so that an open one finds its likes at once.

use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;

use crate::domain;
use crate::lint::argument::Argument;
use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::pattern::Outline;
use crate::model::{EntryKind, Test, Value};
use crate::risk::{Reach, Role, System, Usage, leads_elsewhere, split};
use crate::schema::Property;
use crate::text::json::{Build, JsonBuf, Kind};

/// How many guards with different rules are kept for each purpose and reach.
const MOST_GUARDS: usize = 4;

/// Arguments with the same purpose can stand in for each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Purpose {
    /// Set where the tool's name tells what it does with the argument.
    role: Option<Discriminant<Role>>,
    /// Otherwise, the words of the argument's name.
    name: Vec<String>,
    is_elsewhere: bool,
}

impl Purpose {
    pub fn of(tool: &ToolFacts, keys: &[String], role: Option<Role>) -> (Self, Reach) {
        let usage = Usage::new(tool.name, tool.class.category, keys);
        let is_path = matches!(role, Some(Role::Path(_)));
        let is_elsewhere = is_path
            && tool
                .entry
                .is_some_and(|entry| entry.root().keys().into_iter().any(leads_elsewhere));
        if let Some((role, reach)) = role.and_then(|role| Some((role, usage.reach(role)?))) {
            return (
                Self {
                    role: Some(discriminant(&role)),
                    name: Vec::new(),
                    is_elsewhere,
                },
                reach,
            );
        }
        // A listing of files shows their names, and a listing of records shows the records.
        let reach = usage
            .rough_reach()
            .max(if is_path { Reach::Glance } else { Reach::Read });
        (
            Self {
                role: None,
                name: keys.last().map(|key| split(key)).unwrap_or_default(),
                is_elsewhere,
            },
            reach,
        )
    }

    pub fn is_clear(&self) -> bool {
        self.role.is_some()
    }
}

#[derive(Clone)]
pub struct Guard<'f, 'a> {
    pub tool: &'f ToolFacts<'a>,
    pub argument: &'f Argument<'a>,
    pub purpose: Purpose,
    pub reach: Reach,
    /// It says what is allowed, and not only what is denied.
    pub is_allowlist: bool,
    /// Ordinary values that it denies.
    pub denied: Vec<Value>,
}

/// Harmless values of an argument, which an allowlist is unlikely to have. Of a choice or a flag, all.
pub fn strangers(role: Option<Role>, property: Option<&Property>) -> Vec<Value> {
    const MOST_CHOICES: usize = 32;
    let texts = || {
        Vec::from_iter(
            role.map_or(&["other"][..], |role| domain::of(role).examples().strangers)
                .iter()
                .map(|text| Value::Text((*text).to_owned())),
        )
    };
    let Some(property) = property else {
        return texts();
    };
    if let Some(choices) = property.choices() {
        return choices
            .into_iter()
            .take(MOST_CHOICES)
            .map(|choice| JsonBuf::from(choice).view().build())
            .collect();
    }
    match property.kinds().as_slice() {
        [Kind::Bool] => [true, false].map(Value::Bool).into(),
        [Kind::Number] => vec![Value::number(4242.0)],
        [Kind::Object] => vec![Value::object(Vec::new())],
        [Kind::Array] => texts()
            .into_iter()
            .map(|text| Value::Array(vec![text]))
            .collect(),
        _ => texts(),
    }
}

impl<'f, 'a> Guard<'f, 'a> {
    /// None unless its rules name some values, and deny an ordinary one. A rule about form or size is no guard.
    pub fn new(tool: &'f ToolFacts<'a>, argument: &'f Argument<'a>) -> Option<Self> {
        let role = argument.role;
        let (mut allowed, mut named) = (Vec::new(), Vec::new());
        for placed in &argument.conditions {
            let test = &placed.condition.test;
            let outlines = test.outlines().into_iter().take(8);
            let others = test
                .constants()
                .iter()
                .filter(|value| value.as_text().is_none() && **value != Value::Null)
                .take(8)
                .cloned();
            if !placed.kind.denies_named(test) {
                let telling = outlines.filter(|outline| role.is_some() || has_word(outline));
                allowed.extend(
                    telling
                        .map(|outline| Value::Text(outline.example()))
                        .chain(others),
                );
            } else {
                named.extend(
                    outlines
                        .filter(has_word)
                        .map(|outline| Value::Text(ordinary(&outline, role)))
                        .chain(others),
                );
            }
        }
        let property = tool
            .entry
            .and_then(|entry| entry.property(argument.path.keys()));
        let mut denied = if role.is_some() || !allowed.is_empty() {
            strangers(role, property.as_ref())
        } else {
            Vec::new()
        };
        // Beside absolute paths, a relative one may well lead to the same folder.
        let is_absolute = |value: &Value| value.as_text().is_some_and(|text| text.starts_with('/'));
        if role == Some(Role::Path(System::Unix)) && allowed.iter().any(is_absolute) {
            denied.retain(is_absolute);
        }
        denied.retain(|value| !argument.takes(value));
        let is_allowlist = !allowed.is_empty() && !denied.is_empty();
        denied.extend(named.into_iter().filter(|value| !argument.takes(value)));
        let (purpose, reach) = Purpose::of(tool, argument.path.keys(), role);
        (!denied.is_empty()).then_some(Self {
            tool,
            argument,
            purpose,
            reach,
            is_allowlist,
            denied,
        })
    }

    pub fn has_test(&self, kind: EntryKind, test: &Test) -> bool {
        let mut conditions = self.argument.conditions.iter();
        conditions.any(|own| own.kind == kind && own.condition.test == *test)
    }

    pub fn has_rules_of(&self, other: &Argument) -> bool {
        let mut conditions = other.conditions.iter();
        conditions.all(|placed| self.has_test(placed.kind, &placed.condition.test))
    }
}

fn has_word(outline: &Outline) -> bool {
    outline
        .parts
        .iter()
        .any(|part| part.written().is_some_and(char::is_alphanumeric))
}

/// A whole value that a denying condition names.
fn ordinary(outline: &Outline, role: Option<Role>) -> String {
    let text = outline.example();
    match role {
        Some(Role::Url) if !text.contains("://") => {
            format!("https://{}/", text.trim_matches(['/', '.']))
        }
        Some(Role::Mail { .. }) if text.starts_with('@') => format!("example{text}"),
        _ if text.ends_with(['/', '\\']) => format!("{text}example"),
        _ => text,
    }
}

#[derive(Default)]
pub struct Guards<'f, 'a> {
    by_purpose: HashMap<Purpose, Vec<Guard<'f, 'a>>>,
    /// The first guard on a tool whose name ends in this word.
    by_object: HashMap<String, Guard<'f, 'a>>,
}

impl<'f, 'a> Guards<'f, 'a> {
    pub fn gather(facts: &'f Facts<'a>) -> Self {
        let mut guards = Self::default();
        for (tool, argument) in facts.arguments() {
            let Some(guard) = Guard::new(tool, argument) else {
                continue;
            };
            let usage = Usage::new(tool.name, tool.class.category, &[]);
            if let Some(object) = usage.object().filter(|_| guard.purpose.is_clear()) {
                guards
                    .by_object
                    .entry(object.to_owned())
                    .or_insert_with(|| guard.clone());
            }
            let kept = guards.by_purpose.entry(guard.purpose.clone()).or_default();
            let peers: Vec<&Guard> = kept
                .iter()
                .filter(|other| other.reach == guard.reach)
                .collect();
            if peers.len() < MOST_GUARDS && !peers.iter().any(|peer| peer.has_rules_of(argument)) {
                kept.push(guard);
            }
        }
        guards
    }

    pub fn is_empty(&self) -> bool {
        self.by_purpose.is_empty()
    }

    pub fn with_purpose(&self, purpose: &Purpose) -> &[Guard<'f, 'a>] {
        self.by_purpose.get(purpose).map_or(&[], Vec::as_slice)
    }

    pub fn on_object(&self, object: &str) -> Option<&Guard<'f, 'a>> {
        self.by_object.get(object)
    }
}
