//! Edits that follow the formatting around them and leave every other byte alone.

use serde_json::Value;

use super::view::{Json, Kind, Member};
use crate::text::diagnostic::Edit;
use crate::text::source::{Span, newline_of};
use crate::text::words::json_string;

/// How a text is laid out.
pub struct Layout {
    newline: &'static str,
    /// One level of indentation; none in a text on one line.
    unit: Option<String>,
    /// What follows a colon or a comma within a line.
    space: &'static str,
}

impl Layout {
    pub fn of(text: &str, root: Json) -> Self {
        let tight = root
            .members()
            .next()
            .is_some_and(|first| first.value.span().start == first.key.span().end + 1);
        let outer = indent_at(text, root.span().start).unwrap_or_default();
        let inner = root
            .members()
            .find_map(|member| indent_at(text, member.key.span().start));
        Self {
            newline: newline_of(root.raw()),
            unit: inner.map(|inner| inner.strip_prefix(outer).unwrap_or(inner).to_owned()),
            space: if tight { "" } else { " " },
        }
    }
}

/// The indentation before `offset`, if nothing else precedes it on its line.
fn indent_at(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[before.len()..offset])
}

/// Writes into a text in its own layout.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    text: &'a str,
    newline: &'static str,
    unit: Option<&'a str>,
    space: &'static str,
}

impl<'a> Style<'a> {
    pub fn new(text: &'a str, layout: &'a Layout) -> Self {
        Self {
            text,
            newline: layout.newline,
            unit: layout.unit.as_deref(),
            space: layout.space,
        }
    }

    /// Adds a member (with `key`) or an item (without) at the end of `container`.
    /// `anchor` is where the container's own key starts.
    pub fn append(&self, container: Json, anchor: usize, key: Option<&str>, value: &Value) -> Edit {
        let last = container
            .members()
            .last()
            .map(|member| member.span())
            .or(container.items().last().map(Json::span));
        let Some(last) = last else {
            let inside = Span::new(container.span().start + 1, container.span().end - 1);
            let text = match (self.unit, indent_at(self.text, anchor)) {
                (Some(unit), Some(outer)) => {
                    let (inner, newline) = (format!("{outer}{unit}"), self.newline);
                    format!(
                        "{newline}{inner}{}{newline}{outer}",
                        self.entry(key, value, Some(&inner))
                    )
                }
                _ => self.entry(key, value, None),
            };
            return Edit { span: inside, text };
        };
        let text = match indent_at(self.text, last.start) {
            Some(indent) => format!(
                ",{}{indent}{}",
                self.newline,
                self.entry(key, value, Some(indent))
            ),
            None => format!(",{}{}", self.space, self.entry(key, value, None)),
        };
        Edit {
            span: Span::at(last.end),
            text,
        }
    }

    /// Replaces the member at `span` with another.
    pub fn replace(&self, span: Span, key: &str, value: &Value) -> Edit {
        Edit {
            span,
            text: self.entry(Some(key), value, indent_at(self.text, span.start)),
        }
    }

    fn entry(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let mut text = String::with_capacity(128);
        self.write(&mut text, key, value, indent);
        text
    }

    fn write(&self, text: &mut String, key: Option<&str>, value: &Value, indent: Option<&str>) {
        if let Some(key) = key {
            text.extend([&json_string(key), ":", self.space]);
        }
        let (open, close, children): (_, _, Vec<_>) = match value {
            Value::Array(items) => ('[', ']', items.iter().map(|item| (None, item)).collect()),
            Value::Object(members) => (
                '{',
                '}',
                members
                    .iter()
                    .map(|(key, item)| (Some(key.as_str()), item))
                    .collect(),
            ),
            Value::String(string) => return text.push_str(&json_string(string)),
            scalar => return text.push_str(&scalar.to_string()),
        };
        let inner = match (indent, self.unit) {
            (Some(outer), Some(unit)) if !children.is_empty() => Some(format!("{outer}{unit}")),
            _ => None,
        };
        text.push(open);
        for (index, (key, child)) in children.into_iter().enumerate() {
            if index > 0 {
                text.push(',');
            }
            match &inner {
                Some(inner) => text.extend([self.newline, inner]),
                None if index > 0 => text.push_str(self.space),
                None => {}
            }
            self.write(text, key, child, inner.as_deref());
        }
        if let (Some(outer), Some(_)) = (indent, inner) {
            text.extend([self.newline, outer]);
        }
        text.push(close);
    }
}

/// `"key": value` on one line, for a help text.
pub fn snippet(key: &str, value: &Value) -> String {
    Style {
        text: "",
        newline: "\n",
        unit: None,
        space: " ",
    }
    .entry(Some(key), value, None)
}

/// Sets, adds or (with `None`) removes one member of an object that is the whole of `text`.
pub fn set_member(text: &str, key: &str, value: Option<&Value>) -> String {
    let object = Json::checked(text, Span::new(0, text.len()));
    let edit = match (object.member(key), value) {
        (Some(member), Some(value)) => Edit {
            span: member.value.span(),
            text: value.to_string(),
        },
        (None, Some(value)) if object.kind() == Kind::Object => {
            Style::new(text, &Layout::of(text, object)).append(object, 0, Some(key), value)
        }
        (Some(member), None) => removal(object, member),
        _ => return text.to_owned(),
    };
    apply(text, vec![edit]).text
}

/// Removes `member` together with one comma: the one before it, or for a first member the one after.
fn removal(object: Json, member: Member) -> Edit {
    let own = member.span();
    let spans = || object.members().map(Member::span);
    let span = if let Some(previous) = spans().take_while(|span| span.end <= own.start).last() {
        Span::new(previous.end, own.end)
    } else if let Some(next) = spans().find(|span| span.start >= own.end) {
        Span::new(own.start, next.start)
    } else {
        own
    };
    Edit {
        span,
        text: String::new(),
    }
}

pub struct Edited {
    pub text: String,
    /// How many of the edits were made.
    pub applied: usize,
}

/// Makes each edit that does not touch an earlier one. Additions to the end of one list do touch,
/// but cannot clash, so they are all made.
pub fn apply(original: &str, mut edits: Vec<Edit>) -> Edited {
    edits.sort_by_key(|edit| edit.span);
    let mut text = String::with_capacity(original.len());
    let mut applied = 0;
    let mut copied_to = 0;
    let mut last_appended = false;
    for edit in edits {
        let appends = edit.span.len() == 0 && edit.text.starts_with(',');
        let touches = applied > 0 && edit.span.start <= copied_to;
        let appends_again = last_appended && appends && edit.span.start == copied_to;
        if touches && !appends_again {
            continue;
        }
        text.push_str(Span::new(copied_to, edit.span.start).of(original));
        text.push_str(&edit.text);
        applied += 1;
        copied_to = edit.span.end;
        last_appended = appends;
    }
    text.push_str(Span::new(copied_to, original.len()).of(original));
    Edited { text, applied }
}
