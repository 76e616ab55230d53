//! Text, and places in it.

use std::sync::{Arc, OnceLock};

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    #[inline]
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position after `text`. LF, CRLF and a lone CR each end a line.
    pub fn after(self, text: &str) -> Self {
        let bytes = text.as_bytes();
        let Some(last) = memchr::memrchr2(b'\n', b'\r', bytes) else {
            return Self {
                line: self.line,
                column: self.column + text.chars().count(),
            };
        };
        let lone_returns = memchr::memchr_iter(b'\r', bytes)
            .filter(|at| bytes.get(at + 1) != Some(&b'\n'))
            .count();
        let breaks = memchr::memchr_iter(b'\n', bytes).count() + lone_returns;
        Self {
            line: self.line + breaks,
            column: 1 + text[last + 1..].chars().count(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Checkpoint {
    offset: usize,
    position: Position,
}

/// A named text: a whole file, or a piece of one that starts at `origin`.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    origin: Position,
    checkpoints: OnceLock<Vec<Checkpoint>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::piece(name, text, Position::START)
    }

    pub fn piece(name: impl Into<String>, text: impl Into<String>, origin: Position) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            origin,
            checkpoints: OnceLock::new(),
        })
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = floor_boundary(&self.text, offset);
        let checkpoints = self.checkpoints.get_or_init(|| self.find_checkpoints());
        let passed = checkpoints.partition_point(|checkpoint| checkpoint.offset <= offset);
        let nearest = checkpoints[passed - 1];
        nearest.position.after(&self.text[nearest.offset..offset])
    }

    /// Positions at regular distances, so that many findings on one minified line stay cheap.
    fn find_checkpoints(&self) -> Vec<Checkpoint> {
        const STRIDE: usize = 1024;
        let mut last = Checkpoint {
            offset: 0,
            position: self.origin,
        };
        let mut checkpoints = vec![last];
        while last.offset + STRIDE < self.text.len() {
            let mut offset = floor_boundary(&self.text, last.offset + STRIDE);
            // A CRLF stays in one piece, or it would count as two line ends.
            if self.text[..offset].ends_with('\r') && self.text[offset..].starts_with('\n') {
                offset += 1;
            }
            let position = last.position.after(&self.text[last.offset..offset]);
            last = Checkpoint { offset, position };
            checkpoints.push(last);
        }
        checkpoints
    }
}

/// The last character boundary of `text` at or before `offset`.
pub fn floor_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len()))
        .rev()
        .find(|at| text.is_char_boundary(*at))
        .unwrap_or(0)
}

/// The offset at which the line holding `offset` starts.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset.min(text.len())])
        .map_or(0, |at| at + 1)
}

/// The line end that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
