//! A client's TOML file. Edits go by spans, since printing a parsed document would change its line ends.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use toml_edit::{Array, Document, Item, Value};

use crate::text::diagnostic::{Error, Result};
use crate::text::toml::{self, span};
use crate::text::{Source, Span, line_start, newline_of};

const BLANKS: [char; 2] = [' ', '\t'];

pub struct TomlFile {
    pub source: Arc<Source>,
    document: Document<String>,
}

/// An edit that sets one value.
struct Setting {
    old: Span,
    new: String,
    /// It adds a table at the end, and so goes after a key that is added there.
    is_table: bool,
}

impl Setting {
    fn order(&self) -> (usize, bool) {
        (self.old.start, self.is_table)
    }
}

impl TomlFile {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let document = Document::parse(source.text.clone()).map_err(|error| {
            let place = span(error.span().unwrap_or_default());
            malformed(source, place, error.message(), "Correct the TOML here.")
        })?;
        Ok(Self {
            source: Arc::clone(source),
            document,
        })
    }

    pub fn get(&self, path: &[&str]) -> Option<&Item> {
        path.iter()
            .try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub fn key_span(&self, path: &[&str]) -> Option<Span> {
        let (key, parent) = path.split_last()?;
        self.get(parent)?
            .as_table_like()?
            .key(key)?
            .span()
            .map(span)
    }

    pub fn malformed(&self, path: &[&str], cause: &str, help: &str) -> Error {
        malformed(
            &self.source,
            self.key_span(path).unwrap_or_default(),
            cause,
            help,
        )
    }

    /// Those of the table at `path`, if it is there.
    pub fn keys(&self, path: &[&str]) -> Result<Vec<&str>> {
        match self.get(path).map(Item::as_table_like) {
            None => Ok(Vec::new()),
            Some(Some(table)) => Ok(table.iter().map(|(key, _)| key).collect()),
            Some(None) => Err(self.malformed(path, "expected a table", "Write a table here.")),
        }
    }

    /// `value` is TOML.
    pub fn with(&self, path: &[&str], value: &str) -> Result<Self> {
        self.with_all(&[(path.to_vec(), value.to_owned())])
    }

    /// As `with` for each, but parsed once. No two of them may need the same new table.
    pub fn with_all(&self, values: &[(Vec<&str>, String)]) -> Result<Self> {
        let mut taken = HashSet::default();
        let mut edits = Vec::new();
        for (path, value) in values {
            let edit = self.setting(path, value, &taken);
            taken.insert(edit.order());
            edits.push(edit);
        }
        edits.sort_by_key(Setting::order);
        let (mut text, mut copied) = (String::new(), 0);
        for edit in edits {
            text += &self.source.text[copied..edit.old.start];
            text += &edit.new;
            copied = edit.old.end;
        }
        text += &self.source.text[copied..];
        Self::parse(&Source::new(&self.source.name, text))
    }

    /// `taken` has the `order` of the edits that come before it.
    fn setting(&self, path: &[&str], value: &str, taken: &HashSet<(usize, bool)>) -> Setting {
        let text = &self.source.text;
        let in_place = |old, new| Setting {
            old,
            new,
            is_table: false,
        };
        if let Some(old) = self.get(path).and_then(Item::span) {
            return in_place(span(old), value.to_owned());
        }
        let newline = newline_of(text);
        let parent = path.len().saturating_sub(1);
        let entry = |depth: usize| format!("{} = {value}", dotted(&path[depth..]));
        // The innermost table that has a place of its own: a header, braces or the top of the file.
        for depth in (0..=parent).rev() {
            let Some(item) = self.get(&path[..depth]) else {
                continue;
            };
            let Some(table) = item.as_table_like().filter(|table| !table.is_dotted()) else {
                continue;
            };
            let start = item.span().unwrap_or_default().start;
            if item.is_inline_table() {
                let (before, after) = match table.is_empty() {
                    true if taken.contains(&(start + 1, false)) => (",", " "),
                    true => ("", " "),
                    false => ("", ","),
                };
                return in_place(
                    Span::at(start + 1),
                    format!("{before} {}{after}", entry(depth)),
                );
            }
            if self.get(&path[..parent]).is_none() {
                break;
            }
            if depth == 0 {
                return in_place(Span::at(0), format!("{}{newline}", entry(0)));
            }
            if item.as_table().is_some_and(|table| table.is_implicit()) {
                break;
            }
            let values = table.iter().filter_map(|(_, item)| item.as_value()?.span());
            let end = self.line_end(values.map(|value| value.end).max().unwrap_or(start));
            return in_place(Span::at(end), format!("{newline}{}", entry(depth)));
        }
        let gap = match text.chars().last() {
            _ if taken.contains(&(text.len(), true)) => 1,
            None => 0,
            Some('\n') => 1,
            Some(_) => 2,
        };
        let table = format!(
            "{}[{}]{newline}{}{newline}",
            newline.repeat(gap),
            dotted(&path[..parent]),
            entry(parent)
        );
        Setting {
            old: Span::at(text.len()),
            new: table,
            is_table: true,
        }
    }

    /// A list of several lines keeps its order, layout and comments.
    pub fn with_list(&self, path: &[&str], names: &[&str]) -> Result<Self> {
        let text = &self.source.text;
        let old = self.get(path).and_then(Item::as_array);
        let Some(old) = old.filter(|old| self.text_of(old.span()).contains('\n')) else {
            let items: Vec<String> = names.iter().copied().map(string).collect();
            return self.with(path, &format!("[{}]", items.join(", ")));
        };
        let newline = newline_of(text);
        let gaps = self.gaps(old);
        let wanted: HashSet<&str> = names.iter().copied().collect();
        let present: HashSet<&str> = old.iter().filter_map(Value::as_str).collect();
        let mut list = gaps[0].to_owned();
        for (item, gap) in old.iter().zip(&gaps[1..]) {
            let gap = without_comma(gap);
            if item.as_str().is_some_and(|name| wanted.contains(name)) {
                list += &format!("{},{gap}", self.text_of(item.span()));
                continue;
            }
            let gap = gap.trim_start_matches(BLANKS);
            if gap.starts_with(newline) {
                list.truncate(list.trim_end_matches(BLANKS).len());
                list.truncate(list.strip_suffix(newline).unwrap_or(&list).len());
            }
            list += gap;
        }
        let second_line = list.lines().nth(1).unwrap_or_default();
        let indent = second_line.strip_suffix(second_line.trim_start());
        let indent = indent.filter(|indent| !indent.is_empty()).unwrap_or("  ");
        let mut added = String::new();
        for name in names {
            if !present.contains(name) {
                added += &format!("{newline}{indent}{},", string(name));
            }
        }
        let inside = list
            .strip_suffix(']')
            .unwrap_or(&list)
            .trim_end_matches(BLANKS);
        let end = inside.trim_end_matches(['\r', '\n']).len();
        list.insert_str(end, &added);
        self.with(path, &list)
    }

    /// The text before, between and after the items, brackets included.
    fn gaps(&self, list: &Array) -> Vec<&str> {
        let whole = list.span().unwrap_or_default();
        let (mut gaps, mut start) = (Vec::new(), whole.start);
        for item in list.iter().filter_map(Value::span) {
            gaps.push(&self.source.text[start..item.start]);
            start = item.end;
        }
        gaps.push(&self.source.text[start..whole.end]);
        gaps
    }

    fn text_of(&self, range: Option<Range<usize>>) -> &str {
        &self.source.text[range.unwrap_or_default()]
    }

    /// The comments inside the list stay.
    pub fn without_list(self, path: &[&str]) -> Result<Self> {
        let (Some(key), Some(list)) =
            (self.key_span(path), self.get(path).and_then(Item::as_array))
        else {
            return Ok(self);
        };
        let text = &self.source.text;
        let newline = newline_of(text);
        let mut comments = String::new();
        for line in self.gaps(list).into_iter().flat_map(str::lines) {
            if let Some(start) = line.find('#') {
                comments += &format!("{}{newline}", &line[start..]);
            }
        }
        let end = list.span().unwrap_or_default().end;
        let rest = text[end..].trim_start_matches([' ', '\t', ',']);
        let start = line_start(text, key.start);
        let before = &text[start..key.start];
        let old = match before.rfind(['{', ',']).filter(|_| before.contains('=')) {
            Some(brace) if before[brace..].starts_with('{') => {
                Span::new(start + brace + 1, text.len() - rest.len())
            }
            Some(comma) => Span::new(start + comma, end),
            None => Span::new(
                start,
                text.len() - rest.strip_prefix(newline).unwrap_or(rest).len(),
            ),
        };
        self.edited(old, &comments)
    }

    fn line_end(&self, offset: usize) -> usize {
        let rest = &self.source.text[offset..];
        offset + rest.find(['\r', '\n']).unwrap_or(rest.len())
    }

    fn edited(&self, old: Span, new: &str) -> Result<Self> {
        let mut text = self.source.text.clone();
        text.replace_range(old.start..old.end, new);
        Self::parse(&Source::new(&self.source.name, text))
    }
}

/// What follows an item of a list, without the comma. One in a comment stays.
fn without_comma(gap: &str) -> String {
    let mut text = String::new();
    for line in gap.split_inclusive('\n') {
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        text += &code.replace(',', "");
        text += comment;
    }
    text
}

fn malformed(source: &Arc<Source>, place: Span, cause: &str, help: &str) -> Error {
    toml::TomlFile {
        source,
        noun: "file",
    }
    .error(place.start..place.end, cause, help)
}

/// A JSON string is a TOML string, but for DEL.
pub fn string(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{7f}', "\\u007f")
}

fn dotted(path: &[&str]) -> String {
    let key = |key: &&str| {
        let is_bare = !key.is_empty() && key.chars().all(super::names::is_kept);
        if is_bare {
            (*key).to_owned()
        } else {
            string(key)
        }
    };
    path.iter().map(key).collect::<Vec<_>>().join(".")
}
