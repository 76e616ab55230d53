//! Changing a JSON text into one for another value. What is the same in both keeps its bytes, and no comment is lost.

use serde_json::Value;
use similar::DiffTag;
use similar::algorithms::{Capture, Replace, myers};

use super::comments;
use super::edit::{Layout, Style};
use super::view::{Json, Kind, Member};
use crate::text::source::Span;

/// `text` changed to say `wanted`. `root` is its value, parsed from it or from `comments::strict` of it.
///
/// To make any number of changes: `root.build()` a value, change that, and pass it here. Members keep the order of `wanted`.
pub fn rewrite(text: &str, root: Json, wanted: &Value) -> String {
    let layout = Layout::of(text, root);
    let Span { start, end } = root.span();
    let changed = Style::new(text, &layout).changed(root, start, wanted);
    [&text[..start], &changed, &text[end..]].concat()
}

/// Sets, adds or (with `None`) removes one member of an object that is the whole of `text`.
/// Unlike `rewrite` it builds no value, since it runs on each line of a trace.
pub fn set_member(text: &str, key: &str, value: Option<&Value>) -> String {
    let object = Json::checked(text, Span::new(0, text.len()));
    let own = object.member(key);
    if own.is_none() && value.is_none() {
        return text.to_owned();
    }
    let layout = Layout::of(text, object);
    let style = Style::new(text, &layout);
    let mut children = Vec::new();
    for (index, member) in object.members().enumerate() {
        let value = match value {
            _ if own.map(Member::span) != Some(member.span()) => member.value.raw().to_owned(),
            Some(value) => value.to_string(),
            None => continue,
        };
        children.push(Child::Kept { index, value });
    }
    if let (None, Some(value)) = (own, value) {
        children.push(Child::New(Some(key), value));
    }
    style.refilled(object, 0, &children)
}

/// A member or an item of a container that is being written.
enum Child<'a> {
    /// One that the container has, with the text that its value gets.
    Kept {
        index: usize,
        value: String,
    },
    New(Option<&'a str>, &'a Value),
}

/// A member or an item as it stands in the text.
struct Row<'a> {
    /// The blanks and comments before it.
    lead: &'a str,
    /// With its key.
    span: Span,
    value_start: usize,
    /// Its comma, and the comment that ends its line.
    tail: &'a str,
}

/// Each member or item of `container`, with the span that includes its key.
fn children_of(container: Json<'_>) -> impl Iterator<Item = (Span, Json<'_>)> {
    let members = container
        .members()
        .map(|member| (member.span(), member.value));
    members.chain(container.items().map(|item| (item.span(), item)))
}

/// Children that agree in this are taken for the same one. Members go by their key, and items by their value.
fn identity(key: Option<&str>, value: &Value) -> (String, bool, bool) {
    let name = key.map_or_else(|| value.to_string(), str::to_owned);
    (name, value.is_array(), value.is_object())
}

/// Splits what lies between two children into the tail of the first and the lead of the second.
fn split_gap(gap: &str) -> (&str, &str) {
    let bare = comments::blanked(gap);
    let past_comma = bare.find(',').map_or(0, |comma| comma + 1);
    let rest = bare[past_comma..].trim_start_matches([' ', '\t']);
    let ends_line = rest.starts_with(['\r', '\n']);
    gap.split_at(if ends_line {
        gap.len() - rest.len()
    } else {
        past_comma
    })
}

impl Style<'_> {
    /// The text for `wanted`, in the place of `old`. `anchor` is where its key starts, or else `old` itself.
    fn changed(&self, old: Json, anchor: usize, wanted: &Value) -> String {
        let before: Value = old.build();
        let new: Vec<(Option<&str>, &Value)> = match (old.kind(), wanted) {
            (Kind::Array, Value::Array(items)) => items.iter().map(|item| (None, item)).collect(),
            (Kind::Object, Value::Object(members)) => {
                let members = members.iter();
                members
                    .map(|(key, value)| (Some(key.as_str()), value))
                    .collect()
            }
            _ if before == *wanted => return old.span().of(self.text).to_owned(),
            _ => return self.entry(None, wanted, None),
        };
        // Values are equal whatever the order of their members, and their texts are not.
        let [said, to_say] = [&before, wanted].map(Value::to_string);
        if said == to_say {
            return old.span().of(self.text).to_owned();
        }
        let members = old
            .members()
            .map(|member| identity(Some(&member.name()), &member.value.build()));
        let items = old.items().map(|item| identity(None, &item.build()));
        let old_ids = Vec::from_iter(members.chain(items));
        let new_ids = Vec::from_iter(new.iter().map(|(key, value)| identity(*key, value)));
        let old_children = Vec::from_iter(children_of(old));
        let mut children = Vec::new();
        // Called by name, since a choice of algorithms would compile them all into this crate.
        let mut steps = Replace::new(Capture::new());
        let Ok(()) = myers::diff(
            &mut steps,
            &old_ids,
            0..old_ids.len(),
            &new_ids,
            0..new_ids.len(),
        );
        for step in steps.into_inner().into_ops() {
            let (tag, mut gone, came) = step.as_tag_tuple();
            for &(key, value) in &new[came] {
                // An object that takes the place of another in a list is an edit of it.
                let is_edit = |index: &usize| {
                    key.is_none()
                        && value.is_object()
                        && old_children[*index].1.kind() == Kind::Object
                };
                let kept = gone
                    .next()
                    .filter(|index| tag == DiffTag::Equal || is_edit(index));
                children.push(kept.map_or(Child::New(key, value), |index| {
                    let (span, old) = old_children[index];
                    let value = self.changed(old, span.start, value);
                    Child::Kept { index, value }
                }));
            }
        }
        self.refilled(old, anchor, &children)
    }

    /// The text of `container` with `children` in it. Those that are kept must be in their old order.
    fn refilled(&self, container: Json, anchor: usize, children: &[Child]) -> String {
        let Span { start, end } = container.span();
        let spans = Vec::from_iter(children_of(container));
        let gap_to = |from: usize, next: usize| {
            let to = spans.get(next).map_or(end - 1, |(span, _)| span.start);
            split_gap(&self.text[from..to])
        };
        let (opening, mut lead) = gap_to(start + 1, 0);
        let mut rows = Vec::new();
        for (index, (span, value)) in spans.iter().enumerate() {
            let (tail, next_lead) = gap_to(span.end, index + 1);
            rows.push(Row {
                lead,
                span: *span,
                value_start: value.span().start,
                tail,
            });
            lead = next_lead;
        }
        let closing = lead;
        let mut out = Writer {
            text: self.text[start..=start].to_owned(),
            newline: self.newline,
            in_comment: false,
        };
        let Some(last) = rows.last() else {
            out.push_gap([opening, closing].concat().trim_end());
            let new = children.iter().filter_map(|child| match child {
                Child::New(key, value) => Some((*key, *value)),
                Child::Kept { .. } => None,
            });
            out.push(&self.filling(anchor, new));
            out.push(&self.text[end - 1..end]);
            return out.text;
        };
        out.push_gap(opening);
        let comma_in = |tail: &str| comments::blanked(tail).find(',');
        let has_trailing_comma = comma_in(last.tail).is_some();
        // The first row that has been neither written nor dropped.
        let mut next = 0;
        for (place, child) in children.iter().enumerate() {
            // What goes before a child that has no lead of its own, or cannot keep it.
            let gap_like = |row: &Row| match self.indent_at(row.span.start) {
                Some(indent) => format!("{}{indent}", self.newline),
                None if place > 0 => self.space.to_owned(),
                None => rows[0].lead.chars().take_while(|c| *c == ' ').collect(),
            };
            let mut tail = String::new();
            match child {
                Child::Kept { index, value } => {
                    self.keep_comments(&rows[next..*index], &mut out);
                    next = index + 1;
                    let row = &rows[*index];
                    let has_moved = (place == 0) != (*index == 0);
                    if has_moved && row.lead.trim_matches(' ').is_empty() {
                        out.push(&gap_like(row));
                    } else {
                        out.push(row.lead);
                    }
                    out.push(&self.text[row.span.start..row.value_start]);
                    out.push(value);
                    tail.push_str(row.tail);
                }
                Child::New(key, value) => {
                    let neighbour = &rows[next.saturating_sub(1)];
                    out.push(&gap_like(neighbour));
                    out.push(&self.entry(*key, value, self.indent_at(neighbour.span.start)));
                }
            }
            match (
                comma_in(&tail),
                has_trailing_comma || place + 1 < children.len(),
            ) {
                (None, true) => tail.insert(0, ','),
                (Some(comma), false) => drop(tail.remove(comma)),
                _ => {}
            }
            out.push_gap(&tail);
        }
        self.keep_comments(&rows[next..], &mut out);
        out.push(closing);
        out.push(&self.text[end - 1..end]);
        out.text
    }

    /// Writes the comments in and around `dropped`, each on a line of its own.
    fn keep_comments(&self, dropped: &[Row], out: &mut Writer) {
        for row in dropped {
            let text = &self.text[row.span.start - row.lead.len()..row.span.end + row.tail.len()];
            let indent = self.indent_at(row.span.start).unwrap_or_default();
            for comment in comments::find(text) {
                out.push_gap(&[self.newline, indent, comment.of(text)].concat());
            }
        }
    }
}

/// Never lets a `//` comment swallow what is written after it.
struct Writer {
    text: String,
    newline: &'static str,
    in_comment: bool,
}

impl Writer {
    fn push(&mut self, part: &str) {
        if part.is_empty() {
            return;
        }
        if std::mem::take(&mut self.in_comment) && !part.starts_with(['\r', '\n']) {
            self.text.push_str(self.newline);
        }
        self.text.push_str(part);
    }

    /// As `push`, for a part that may end in a comment.
    fn push_gap(&mut self, gap: &str) {
        self.push(gap);
        let last = comments::find(gap).pop();
        self.in_comment |=
            last.is_some_and(|last| last.end == gap.len() && last.of(gap).starts_with("//"));
    }
}
