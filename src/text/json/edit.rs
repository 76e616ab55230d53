//! Edits that follow the formatting around them and leave every other byte alone.
//!
//! An `Edit` is one change that a finding offers. To make many changes at once, use `rewrite`.

use serde_json::Value;

use super::view::{Json, Member};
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
        let unit = match root.members().next() {
            Some(_) => inner.map(|inner| inner.strip_prefix(outer).unwrap_or(inner)),
            None => Some("  "),
        };
        Self {
            newline: newline_of(text),
            unit: unit.map(str::to_owned),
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
    pub(super) text: &'a str,
    pub(super) newline: &'static str,
    unit: Option<&'a str>,
    pub(super) space: &'static str,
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
        let last_member = container.members().last().map(Member::span);
        let Some(last) = last_member.or(container.items().last().map(Json::span)) else {
            let inside = Span::new(container.span().start + 1, container.span().end - 1);
            let text = self.filling(anchor, [(key, value)]);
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

    pub(super) fn indent_at(&self, offset: usize) -> Option<&'a str> {
        indent_at(self.text, offset)
    }

    /// What goes between the brackets of an empty container whose key starts at `anchor`.
    pub(super) fn filling<'v>(
        &self,
        anchor: usize,
        children: impl IntoIterator<Item = (Option<&'v str>, &'v Value)>,
    ) -> String {
        let mut text = String::new();
        self.write_children(&mut text, children, self.indent_at(anchor));
        text
    }

    pub(super) fn entry(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let mut text = String::with_capacity(128);
        self.write(&mut text, key, value, indent);
        text
    }

    fn write(&self, text: &mut String, key: Option<&str>, value: &Value, indent: Option<&str>) {
        if let Some(key) = key {
            text.extend([&json_string(key), ":", self.space]);
        }
        match value {
            Value::Array(items) => {
                text.push('[');
                self.write_children(text, items.iter().map(|item| (None, item)), indent);
                text.push(']');
            }
            Value::Object(members) => {
                text.push('{');
                let members = members.iter().map(|(key, item)| (Some(key.as_str()), item));
                self.write_children(text, members, indent);
                text.push('}');
            }
            Value::String(string) => text.push_str(&json_string(string)),
            scalar => text.push_str(&scalar.to_string()),
        }
    }

    /// With an `outer` indentation, each child gets a line.
    fn write_children<'v>(
        &self,
        text: &mut String,
        children: impl IntoIterator<Item = (Option<&'v str>, &'v Value)>,
        outer: Option<&str>,
    ) {
        let inner = outer
            .zip(self.unit)
            .map(|(outer, unit)| format!("{outer}{unit}"));
        let mut is_first = true;
        for (key, child) in children {
            if !is_first {
                text.push(',');
            }
            match &inner {
                Some(inner) => text.extend([self.newline, inner]),
                None if !is_first => text.push_str(self.space),
                None => {}
            }
            self.write(text, key, child, inner.as_deref());
            is_first = false;
        }
        if let (Some(outer), Some(_), false) = (outer, inner, is_first) {
            text.extend([self.newline, outer]);
        }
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
