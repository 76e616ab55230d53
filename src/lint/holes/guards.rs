//! The arguments that a policy restricts, filed by what they are for, so that an open one finds its likes at once.

use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;

use crate::domain;
use crate::lint::argument::Argument;
use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::pattern::Outline;
use crate::model::{EntryKind, Test};
use crate::risk::{Reach, Role, System, Usage, leads_elsewhere};

/// How many guards with different rules are kept for each purpose and reach.
const MOST_GUARDS: usize = 4;

/// Arguments with the same purpose can stand in for each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Purpose {
    role: Discriminant<Role>,
    /// The argument's name, where the tool's name does not tell what it is for.
    name: Option<String>,
    is_elsewhere: bool,
}

impl Purpose {
    pub fn of(tool: &ToolFacts, keys: &[String], role: Role) -> (Self, Reach) {
        let usage = Usage::new(tool.name, tool.class.category, keys);
        let reach = usage.reach(role);
        let is_elsewhere = matches!(role, Role::Path(_))
            && tool
                .entry
                .is_some_and(|entry| entry.root().keys().into_iter().any(leads_elsewhere));
        let purpose = Self {
            role: discriminant(&role),
            name: if reach.is_some() {
                None
            } else {
                keys.last().cloned()
            },
            is_elsewhere,
        };
        (purpose, reach.unwrap_or_else(|| usage.rough_reach()))
    }

    pub fn is_clear(&self) -> bool {
        self.name.is_none()
    }
}

#[derive(Clone)]
pub struct Guard<'f, 'a> {
    pub tool: &'f ToolFacts<'a>,
    pub argument: &'f Argument<'a>,
    pub role: Role,
    pub purpose: Purpose,
    pub reach: Reach,
    /// It says what is allowed, and not only what is denied.
    pub is_allowlist: bool,
    /// Ordinary values that it denies.
    pub denied: Vec<String>,
}

impl<'f, 'a> Guard<'f, 'a> {
    /// None unless the argument has a role, and its rules deny an ordinary value.
    pub fn new(tool: &'f ToolFacts<'a>, argument: &'f Argument<'a>) -> Option<Self> {
        let role = argument.role?;
        let (mut allowed, mut named) = (Vec::new(), Vec::new());
        for placed in &argument.conditions {
            let test = &placed.condition.test;
            let is_negative = matches!(test, Test::Neq(_) | Test::NotIn(_));
            let examples = test.outlines().into_iter().take(8);
            if is_negative == (placed.kind == EntryKind::DenyIf) {
                allowed.extend(examples.map(|outline| outline.example()));
            } else {
                named.extend(examples.filter_map(|outline| ordinary(&outline, role)));
            }
        }
        let strangers = domain::of(role).examples().strangers.iter();
        let mut denied: Vec<String> = strangers.map(|text| (*text).to_owned()).collect();
        // Beside absolute paths, a relative one may well lead to the same folder.
        if role == Role::Path(System::Unix) && allowed.iter().any(|text| text.starts_with('/')) {
            denied.retain(|text| text.starts_with('/'));
        }
        denied.retain(|text| !argument.passes(text));
        let is_allowlist = !allowed.is_empty() && !denied.is_empty();
        denied.extend(named.into_iter().filter(|text| !argument.passes(text)));
        let (purpose, reach) = Purpose::of(tool, argument.path.keys(), role);
        (!denied.is_empty()).then_some(Self {
            tool,
            argument,
            role,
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

/// A whole value that a denying condition names.
fn ordinary(outline: &Outline, role: Role) -> Option<String> {
    let text = outline.example();
    let has_word = outline
        .parts
        .iter()
        .any(|part| part.written().is_some_and(char::is_alphanumeric));
    if !has_word {
        return None;
    }
    Some(match role {
        Role::Url if !text.contains("://") => format!("https://{}/", text.trim_matches(['/', '.'])),
        Role::Mail { .. } if text.starts_with('@') => format!("example{text}"),
        _ if text.ends_with(['/', '\\']) => format!("{text}example"),
        _ => text,
    })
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
