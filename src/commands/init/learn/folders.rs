//! The folders that some paths lie in.

use std::collections::{BTreeMap, BTreeSet};

use super::tally::{LONGEST_VALUE, Tally};
use crate::domain::openings::Opening;
use crate::domain::{path, url};
use crate::model::pattern::escape;
use crate::risk::System;
use crate::trace::redact::MARK;

/// A path as its start (nothing, `/`, `./`, `~/`, a drive or `file:///`) and its names.
struct Parts<'a> {
    start: &'a str,
    names: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    /// None for a path that no sound pattern for a folder would match.
    fn of(path: &'a str, separator: char) -> Option<Self> {
        let length = match path.strip_prefix(url::FILE) {
            // An escape may stand for `..` or `/`.
            Some(rest) if rest.contains('%') => return None,
            Some(_) => url::FILE.len(),
            None if path.split(separator).next() == Some(".") => path.len().min(2),
            None => match path::root(path, System::Windows) {
                (path::Root::Other, _) => return None,
                (_, length) => length,
            },
        };
        let (start, rest) = path.split_at(length);
        let rest = rest.strip_suffix(separator).unwrap_or(rest);
        let names: Vec<&str> = rest.split(separator).collect();
        let is_plain = |name: &&str| {
            let stem = name.strip_prefix('.').unwrap_or(name);
            !stem.is_empty()
                && !stem.starts_with(['.', ' ', '~', '%', '$'])
                && !stem.contains(|c: char| c.is_control() || matches!(c, '/' | '\\' | ':'))
        };
        (names.iter().all(is_plain) && !path.contains(MARK)).then_some(Self { start, names })
    }
}

/// Paths that start alike.
#[derive(Clone)]
struct Group {
    start: String,
    /// The names that all of them start with.
    common: Vec<String>,
    fewest_names: usize,
    /// The deepest place of a name that starts with a dot.
    deepest_dot: Option<usize>,
}

impl Group {
    fn new(path: &Parts, depth: usize) -> Self {
        let mut common = Vec::new();
        let mut length = 0;
        for name in path.names.iter().take(if depth == 0 { 0 } else { 32 }) {
            length += name.len();
            if length > LONGEST_VALUE {
                break;
            }
            common.push((*name).to_owned());
        }
        Self {
            start: path.start.to_owned(),
            common,
            fewest_names: usize::MAX,
            deepest_dot: None,
        }
    }

    fn add(&mut self, path: &Parts) {
        let pairs = self.common.iter().zip(&path.names);
        let shared = pairs.take_while(|(own, name)| own == *name).count();
        self.common.truncate(shared);
        self.fewest_names = self.fewest_names.min(path.names.len());
        let dot = path.names.iter().rposition(|name| name.starts_with('.'));
        self.deepest_dot = self.deepest_dot.max(dot);
    }

    fn folder(&self, separator: &str) -> String {
        format!("{}{}", self.start, self.common.join(separator))
    }

    fn pattern(&self, separator: &str, name: &str) -> String {
        let has_dot = self.deepest_dot >= Some(self.common.len());
        let name = format!("{}{name}", if has_dot { r"\.?" } else { "" });
        let folder = escape(&self.folder(separator));
        let below = format!("({}{name})", escape(separator));
        if self.common.is_empty() {
            format!("{folder}{name}{below}*")
        } else if self.fewest_names == self.common.len() {
            format!("{folder}{below}*")
        } else {
            format!("{folder}{below}+")
        }
    }
}

/// The paths, grouped by their first `depth` names.
#[derive(Clone)]
struct Grouping {
    depth: usize,
    calls: Tally,
    groups: BTreeMap<String, Group>,
}

impl Grouping {
    fn add(&mut self, path: &Parts, calls: u64) {
        let first = &path.names[..self.depth.min(path.names.len())];
        let key = format!("{}{}", path.start, first.join("/"));
        self.calls.add(&key, calls);
        if self.calls.has_overflowed() {
            self.groups.clear();
            return;
        }
        let group = self.groups.entry(key);
        group
            .or_insert_with(|| Group::new(path, self.depth))
            .add(path);
    }
}

#[derive(Clone)]
pub struct Folders {
    separator: char,
    /// Narrowest first, so that `/srv/app` and `/srv/docs` do not become `/srv`.
    groupings: [Grouping; 3],
    /// The ASCII characters in names, other than letters, digits, `_`, `.` and `-`.
    marks: BTreeSet<char>,
    has_unicode: bool,
    has_closing_separator: bool,
}

impl Folders {
    pub fn new(separator: char) -> Self {
        Self {
            separator,
            groupings: [2, 1, 0].map(|depth| Grouping {
                depth,
                calls: Tally::default(),
                groups: BTreeMap::new(),
            }),
            marks: BTreeSet::new(),
            has_unicode: false,
            has_closing_separator: false,
        }
    }

    /// False, and nothing is added, if the path is not plain.
    pub fn add(&mut self, path: &str, calls: u64) -> bool {
        let Some(parts) = Parts::of(path, self.separator) else {
            return false;
        };
        for grouping in &mut self.groupings {
            grouping.add(&parts, calls);
        }
        for character in parts.names.iter().flat_map(|name| name.chars()) {
            if !character.is_ascii() {
                self.has_unicode = true;
            } else if !character.is_ascii_alphanumeric() && !"_.-".contains(character) {
                self.marks.insert(character);
            }
        }
        self.has_closing_separator |= path.ends_with(self.separator);
        true
    }

    fn settled(&self) -> Option<&Grouping> {
        let mut groupings = self.groupings.iter();
        groupings.find(|grouping| grouping.calls.is_settled())
    }

    /// None unless each path is in a named folder.
    pub fn openings(&self) -> Option<Vec<Opening>> {
        let separator = self.separator.to_string();
        let mut openings = Vec::new();
        for group in self.settled()?.groups.values() {
            if group.common.is_empty() {
                return None;
            }
            let folder = group.folder(&separator);
            openings.push(Opening::Prefix(format!("{folder}{separator}")));
            openings.push(Opening::Whole(folder));
        }
        Some(openings)
    }

    /// A pattern for each folder. None if the paths may be anywhere.
    pub fn patterns(&self) -> Option<Vec<String>> {
        let grouping = self.settled()?;
        let (separator, name) = (self.separator.to_string(), self.name_pattern());
        let mut patterns = Vec::new();
        for group in grouping.groups.values() {
            let is_relative = group.start.is_empty() || group.start.starts_with('.');
            if group.common.is_empty() && !is_relative {
                return None;
            }
            let mut pattern = group.pattern(&separator, &name);
            if self.has_closing_separator {
                pattern += &format!("{}?", escape(&separator));
            }
            patterns.push(pattern);
        }
        Some(patterns)
    }

    /// A name never starts with a dot, which keeps out `..`.
    fn name_pattern(&self) -> String {
        let class = |barred: &str| {
            let mut class = r"\w".to_owned();
            for mark in self.marks.iter().filter(|mark| !barred.contains(**mark)) {
                class += &escape(&mark.to_string());
            }
            if self.has_unicode {
                class += r"\x{a0}-\x{10ffff}";
            }
            class
        };
        format!("[{}-][{}.-]*", class(" ~%$"), class(""))
    }
}
