//! RE2 syntax to the `regex-syntax` tree. That crate's own parser reads a different dialect.

use std::ops::Range;

use regex_syntax::hir::{Dot, Hir, Look, Repetition};

use super::alphabet::{Alphabet, Classes};
use super::bounds::{
    MAX_REPEAT, MAX_SIZE, Parsed, PatternError, refuse, within_depth, within_limit,
};
use super::marks::{Alternative, Mark};
use super::parser::{ESCAPE_IT, Parser};
use super::piece::{Piece, Repeat, size_of_classes};
use crate::text::words::quote;

#[derive(Debug)]
pub struct Tree {
    pub hir: Hir,
    /// What is compiled in place of a pattern with wide classes.
    pub shrunk: Option<Shrunk>,
    pub size: usize,
    /// Some way through the pattern passes no anchor to the start or the end of the text.
    pub floats: bool,
    pub anchors: Vec<Range<usize>>,
    pub marks: Vec<Mark>,
}

#[derive(Debug)]
pub struct Shrunk {
    pub hir: Hir,
    pub alphabet: Alphabet,
}

pub fn parse(source: &str) -> Parsed<Tree> {
    let mut parser = Parser::new(source);
    let whole = parser.alternation(0).map_err(|error| PatternError {
        effort: parser.spent,
        ..error
    })?;
    if !parser.rest.is_empty() {
        return Err(PatternError {
            cause: "a `)` closes nothing".into(),
            help: ESCAPE_IT,
            effort: parser.spent,
        });
    }
    let mut size = within_limit(whole.size.max(parser.spent))?;
    let mut hir = whole.hir;
    // `\B` holds between the bytes of one character too, so step from the start by whole characters.
    if hir.properties().look_set().contains(Look::WordAsciiNegate) {
        let skip = Repetition {
            min: 0,
            max: None,
            greedy: false,
            sub: Box::new(Hir::dot(Dot::AnyChar)),
        };
        hir = Hir::concat(vec![Hir::look(Look::Start), Hir::repetition(skip), hir]);
    }
    let mut shrunk = None;
    if whole.has_wide_class {
        let classes = Classes::of([&hir]);
        // Shrinking must cost less than it can save.
        if classes.work() < size_of_classes(&hir).min(MAX_SIZE) {
            let alphabet = classes.alphabet();
            let hir = alphabet.shrink(&hir);
            shrunk = Some(Shrunk { hir, alphabet });
        }
        let compiled = shrunk.as_ref().map_or(&hir, |shrunk| &shrunk.hir);
        size = within_limit(size.max(size_of_classes(compiled))).map_err(|error| PatternError {
            effort: MAX_SIZE,
            ..error
        })?;
    }
    Ok(Tree {
        hir,
        shrunk,
        size,
        floats: whole.floats,
        anchors: parser.anchors,
        marks: parser.marks,
    })
}

impl Parser<'_> {
    fn alternation(&mut self, depth: usize) -> Parsed<Piece> {
        let mut branches = Vec::new();
        let mut alternatives = Vec::new();
        loop {
            let start = self.offset();
            let (piece, body_start) = self.sequence(depth)?;
            branches.push(piece);
            alternatives.push(Alternative {
                start,
                body: body_start..self.offset(),
            });
            if !self.eat("|") {
                break;
            }
            self.spend(1)?;
        }
        if alternatives.len() > 1 {
            self.marks.push(Mark::Alternatives(alternatives));
        }
        Ok(Piece::alternation(branches))
    }

    /// With the offset at which it starts, past any changes of flags.
    fn sequence(&mut self, depth: usize) -> Parsed<(Piece, usize)> {
        let mut pieces = Vec::new();
        let mut start = self.offset();
        let mut after_repeat = false;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            self.spend(1)?;
            let Some(repeat) = self.repeat()? else {
                after_repeat = false;
                if self.eat(r"\Q") {
                    pieces.extend(self.quoted()?);
                } else if self.eat("(") {
                    pieces.extend(self.group(within_depth(depth + 1)?)?);
                } else {
                    pieces.push(self.atom()?);
                }
                if pieces.is_empty() {
                    start = self.offset();
                }
                continue;
            };
            if after_repeat {
                return refuse(
                    "a repeat follows a repeat",
                    "RE2 has no possessive repeats; write one `*`, `+` or `{n}`.",
                );
            }
            let Some(piece) = pieces.pop() else {
                return refuse(
                    "a repeat has nothing before it",
                    "This is a pattern, not a glob: write `.*` for any text.",
                );
            };
            pieces.push(piece.repeated(repeat)?);
            after_repeat = true;
        }
        Ok((Piece::sequence(pieces), start))
    }

    fn repeat(&mut self) -> Parsed<Option<Repeat>> {
        let uncounted = |min, max| {
            Some(Repeat {
                min,
                max,
                counted: false,
            })
        };
        let start = self.offset();
        let repeat = if self.eat("*") {
            uncounted(0, None)
        } else if self.eat("+") {
            uncounted(1, None)
        } else if self.eat("?") {
            uncounted(0, Some(1))
        } else {
            self.counted_repeat()?
        };
        if let Some(Repeat { min, max, .. }) = repeat {
            let at = start..self.offset();
            self.marks.push(Mark::Count { at, min, max });
            // Laziness changes which match is found, never whether there is one.
            self.eat("?");
        }
        Ok(repeat)
    }

    /// None where a `{` starts no repeat, which makes it a literal.
    fn counted_repeat(&mut self) -> Parsed<Option<Repeat>> {
        let Some(opened) = self.rest.strip_prefix('{') else {
            return Ok(None);
        };
        let after = opened.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        let inner = &opened[..opened.len() - after.len()];
        let (Some(repeat), Some(rest)) = (counts(inner), after.strip_prefix('}')) else {
            return Ok(None);
        };
        let Repeat { min, max, .. } = repeat;
        if min > MAX_REPEAT || max.is_some_and(|max| max > MAX_REPEAT || max < min) {
            let written = quote(&format!("{{{inner}}}"));
            let cause = format!("the repeat count {written} is out of range");
            return refuse(cause, "Counts go from low to high, up to 1000.");
        }
        self.rest = rest;
        Ok(Some(repeat))
    }

    /// The characters after `\Q`, up to `\E`. Each is a piece, as a repeat takes only the last.
    fn quoted(&mut self) -> Parsed<Vec<Piece>> {
        let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
        self.rest = rest;
        self.spend(quoted.len())?;
        let literal = |code: u32| Piece::class(self.range(code, code));
        Ok(quoted.chars().map(u32::from).map(literal).collect())
    }

    fn atom(&mut self) -> Parsed<Piece> {
        if let Some(look) = self.look() {
            return Ok(Piece::look(look));
        }
        if self.eat(".") {
            return Ok(Piece::dot(if self.flags.dot_all {
                Dot::AnyChar
            } else {
                Dot::AnyCharExceptLF
            }));
        }
        let start = self.offset();
        let class = if self.eat("[") {
            Some(self.bracketed()?)
        } else {
            self.named_class()?
        };
        if let Some(class) = class {
            self.marks.push(Mark::Class(start..self.offset()));
            return Ok(Piece::class(class));
        }
        let literal = self.character()?;
        if literal == u32::from('.') {
            self.marks.push(Mark::EscapedDot(start..self.offset()));
        }
        Ok(Piece::class(self.range(literal, literal)))
    }

    /// An anchor or a word boundary.
    fn look(&mut self) -> Option<Look> {
        let start = self.offset();
        let lines = self.flags.lines;
        let anchors = [
            ("^", if lines { Look::StartLF } else { Look::Start }),
            ("$", if lines { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
        ];
        for (text, look) in anchors {
            if self.eat(text) {
                self.anchors.push(start..start + text.len());
                return Some(look);
            }
        }
        if self.eat(r"\b") {
            Some(Look::WordAscii)
        } else if self.eat(r"\B") {
            Some(Look::WordAsciiNegate)
        } else {
            None
        }
    }

    /// None for a bare change of flags, which lasts to the end of the enclosing group.
    fn group(&mut self, depth: usize) -> Parsed<Option<Piece>> {
        let outer = self.flags;
        if ["?=", "?!", "?<=", "?<!"]
            .iter()
            .any(|prefix| self.rest.starts_with(prefix))
        {
            return refuse(
                "RE2 has no lookahead or lookbehind",
                "Put what must not match in a `deny_if` entry of its own.",
            );
        }
        if self.eat("?P<") || self.eat("?<") {
            let named = |name: &str| {
                !name.is_empty()
                    && name
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            match self.rest.split_once('>') {
                Some((name, rest)) if named(name) => self.rest = rest,
                _ => {
                    return refuse(
                        "a group's name is malformed",
                        "Write `(?P<name>…)` with letters, digits and `_`.",
                    );
                }
            }
        } else if self.eat("?") && !self.set_flags()? {
            return Ok(None);
        }
        let inner = self.alternation(depth)?;
        if !self.eat(")") {
            return refuse("a `(` is never closed", ESCAPE_IT);
        }
        self.flags = outer;
        Ok(Some(inner))
    }

    /// Whether a group follows the flags.
    fn set_flags(&mut self) -> Parsed<bool> {
        let start = self.offset() - "(?".len();
        let (mut on, mut dangling) = (true, false);
        let mut ignores_case = false;
        loop {
            match self.next() {
                Some('i') => (self.flags.fold, ignores_case) = (on, on),
                Some('m') => self.flags.lines = on,
                Some('s') => self.flags.dot_all = on,
                Some('U') => {}
                Some('-') if on => {
                    (on, dangling) = (false, true);
                    continue;
                }
                Some(end @ (':' | ')')) if !dangling => {
                    if ignores_case {
                        self.marks.push(Mark::IgnoreCase(start..self.offset()));
                    }
                    return Ok(end == ':');
                }
                _ => {
                    return refuse(
                        "RE2 has no such flag or group after `(?`",
                        "The flags are `i`, `m`, `s` and `U`.",
                    );
                }
            }
            dangling = false;
        }
    }
}

/// The inside of `{2}`, `{2,}` or `{2,5}`.
fn counts(inner: &str) -> Option<Repeat> {
    let count = |digits: &str| {
        let plain = !digits.is_empty()
            && !digits.contains(',')
            && (digits == "0" || !digits.starts_with('0'));
        plain.then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let (min, max) = match inner.split_once(',') {
        None => (count(inner)?, count(inner)),
        Some((min, "")) => (count(min)?, None),
        Some((min, max)) => (count(min)?, Some(count(max)?)),
    };
    Some(Repeat {
        min,
        max,
        counted: true,
    })
}
