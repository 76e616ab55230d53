//! A parsed file, whose places are named by JSON Pointer.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::edit::{Layout, Style};
use super::fault::Fault;
use super::pointer::Pointer;
use super::scan::{RepeatedKey, Scanner};
use super::view::{Json, Kind};
use crate::text::source::{Source, Span};

/// A value, and its key if it has one.
#[derive(Clone, Copy)]
struct Child {
    key: Option<Span>,
    value: Span,
}

struct Children {
    in_order: Vec<Child>,
    by_key: HashMap<String, usize>,
}

impl Children {
    fn of(container: Json) -> Self {
        let mut in_order = Vec::new();
        let mut by_key = HashMap::default();
        for item in container.items() {
            in_order.push(Child {
                key: None,
                value: item.span(),
            });
        }
        for member in container.members() {
            by_key
                .entry(member.name().into_owned())
                .or_insert(in_order.len());
            in_order.push(Child {
                key: Some(member.key.span()),
                value: member.value.span(),
            });
        }
        Self { in_order, by_key }
    }
}

/// Where a pointer leads.
enum Reached {
    Exactly(Child),
    /// The place is not there. This is the last one on the way to it.
    Ancestor(Child),
}

pub struct Document {
    pub source: Arc<Source>,
    /// In the order of their later occurrences.
    pub repeats: Vec<RepeatedKey>,
    root: Span,
    /// The children of each container that was entered, by its offset. They are kept because a
    /// file may have a finding in every tool.
    entered: Mutex<HashMap<usize, Children>>,
    layout: OnceLock<Layout>,
    strings: OnceLock<HashSet<String>>,
}

impl Document {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Fault> {
        let mut scanner = Scanner::default();
        let root = scanner.document(&source.text)?.span();
        scanner.repeats.sort_by_key(|repeat| repeat.later);
        Ok(Self {
            source: Arc::clone(source),
            repeats: scanner.repeats,
            root,
            entered: Mutex::default(),
            layout: OnceLock::new(),
            strings: OnceLock::new(),
        })
    }

    /// Whether a key inside `span` repeats an earlier one.
    pub fn repeats_within(&self, span: Span) -> bool {
        let before = self
            .repeats
            .partition_point(|repeat| repeat.later.start < span.start);
        let next = self.repeats.get(before);
        next.is_some_and(|repeat| repeat.later.start < span.end)
    }

    pub fn style(&self) -> Style<'_> {
        Style::new(
            &self.source.text,
            self.layout
                .get_or_init(|| Layout::of(&self.source.text, self.root())),
        )
    }

    /// Whether `text` is the value of some member that lies no deeper than a limit's `counter`.
    pub fn holds_string(&self, text: &str) -> bool {
        let strings = self.strings.get_or_init(|| member_strings(self.root()));
        strings.contains(text)
    }

    pub fn root(&self) -> Json<'_> {
        self.at(self.root)
    }

    pub fn at(&self, span: Span) -> Json<'_> {
        Json::checked(&self.source.text, span)
    }

    pub fn get(&self, pointer: &Pointer) -> Option<Json<'_>> {
        match self.walk(pointer) {
            Reached::Exactly(child) => Some(self.at(child.value)),
            Reached::Ancestor(_) => None,
        }
    }

    /// What to underline for a place: a container's key, a scalar with its key, or a list's item.
    /// For a place that is not there, its nearest ancestor is underlined.
    pub fn span(&self, pointer: &Pointer) -> Span {
        let (Reached::Exactly(child) | Reached::Ancestor(child)) = self.walk(pointer);
        match (child.key, self.at(child.value).kind()) {
            (Some(key), Kind::Array | Kind::Object) => key,
            (Some(key), _) => Span::new(key.start, child.value.end),
            (None, _) if child.value == self.root => {
                Span::new(self.root.start, self.root.start + 1)
            }
            (None, _) => child.value,
        }
    }

    /// The pointer of the innermost value or key at `offset`.
    pub fn pointer_at(&self, offset: usize) -> Pointer {
        let (mut pointer, mut container) = (Pointer::root(), self.root);
        loop {
            let found = self.enter(container, |children| {
                let index = children
                    .in_order
                    .partition_point(|child| child.value.end <= offset);
                let child = *children.in_order.get(index)?;
                (child.key.unwrap_or(child.value).start <= offset).then_some((index, child))
            });
            let Some((index, child)) = found else {
                return pointer;
            };
            pointer = match child.key {
                Some(key) => pointer.key(&self.at(key).as_str().unwrap_or_default()),
                None => pointer.item(index),
            };
            container = child.value;
        }
    }

    fn walk(&self, pointer: &Pointer) -> Reached {
        let mut place = Child {
            key: None,
            value: self.root,
        };
        for segment in pointer.segments() {
            let is_list = self.at(place.value).kind() == Kind::Array;
            let child = self.enter(place.value, |children| {
                let index = if is_list {
                    segment.parse().ok()?
                } else {
                    *children.by_key.get(&*segment)?
                };
                children.in_order.get(index).copied()
            });
            match child {
                Some(child) => place = child,
                None => return Reached::Ancestor(place),
            }
        }
        Reached::Exactly(place)
    }

    fn enter<T>(&self, container: Span, look: impl FnOnce(&Children) -> T) -> T {
        let mut entered = self.entered.lock().unwrap_or_else(PoisonError::into_inner);
        let children = entered
            .entry(container.start)
            .or_insert_with(|| Children::of(self.at(container)));
        look(children)
    }
}

fn member_strings(root: Json) -> HashSet<String> {
    /// The depth of `/tools/NAME/limits/0`.
    const LIMIT_DEPTH: usize = 4;
    let mut strings = HashSet::default();
    let mut pending = vec![(root, 0)];
    while let Some((json, depth)) = pending.pop() {
        let values = || json.members().map(|member| member.value);
        strings.extend(values().filter_map(Json::as_str).map(String::from));
        if depth < LIMIT_DEPTH {
            let children = values().chain(json.items());
            let containers =
                children.filter(|child| matches!(child.kind(), Kind::Array | Kind::Object));
            pending.extend(containers.map(|child| (child, depth + 1)));
        }
    }
    strings
}
