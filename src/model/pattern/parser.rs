//! Where the reading of a pattern stands. `parse.rs` adds the methods for its structure, and `characters.rs` the rest.

use std::ops::Range;

use super::bounds::{Parsed, within_limit};
use super::marks::Mark;

pub const ESCAPE_IT: &str = "To match the character itself, put `\\\\` before it.";

#[derive(Clone, Copy, Default)]
pub struct Flags {
    /// `i`: ignore case.
    pub fold: bool,
    /// `m`: `^` and `$` match at every line.
    pub lines: bool,
    /// `s`: `.` matches a line break too.
    pub dot_all: bool,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    length: usize,
    pub flags: Flags,
    /// Effort so far, so that an outsize pattern is refused before it is built.
    pub spent: usize,
    pub anchors: Vec<Range<usize>>,
    pub marks: Vec<Mark>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            rest: source,
            length: source.len(),
            flags: Flags::default(),
            spent: 0,
            anchors: Vec::new(),
            marks: Vec::new(),
        }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    pub fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// How many bytes of the source are read.
    pub fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    pub fn spend(&mut self, effort: usize) -> Parsed<()> {
        self.spent = within_limit(self.spent + effort)?;
        Ok(())
    }
}
