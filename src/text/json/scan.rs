//! The one place that decides what is JSON.

use super::fault::{Fault, FaultKind, MAX_DEPTH};
use super::skip::{skip_space, string_stop};
use super::view::Json;
use crate::text::source::Span;

/// A key that occurs twice in one object. JSON's grammar allows that.
#[derive(Clone, Copy, Debug)]
pub struct RepeatedKey {
    pub first: Span,
    pub later: Span,
}

/// A string with its quotes.
#[derive(Clone, Copy)]
struct Quoted {
    span: Span,
    has_escape: bool,
}

impl Quoted {
    /// One bit, which is the same for strings that are spelt alike.
    #[inline]
    fn mark(self, bytes: &[u8]) -> u64 {
        let first = usize::from(bytes[self.span.start + 1]);
        1 << ((first + 11 * self.span.len()) % 64)
    }
}

#[derive(Default)]
pub struct Scanner {
    /// The keys of every open object.
    keys: Vec<Quoted>,
    /// Those of the value that was scanned last.
    pub repeats: Vec<RepeatedKey>,
}

/// By default, the offset after what was scanned.
type Scanned<T = usize> = Result<T, Fault>;

/// At the end of the text, every fault means that the text is cut short.
#[cold]
fn fault<T>(kind: FaultKind, bytes: &[u8], at: usize) -> Scanned<T> {
    Err(Fault {
        kind: if at >= bytes.len() {
            FaultKind::CutShort
        } else {
            kind
        },
        at: at.min(bytes.len()),
    })
}

impl Scanner {
    /// Checks that `text` is exactly one value.
    pub fn document<'a>(&mut self, text: &'a str) -> Scanned<Json<'a>> {
        let start = skip_space(text.as_bytes(), 0);
        if start == text.len() {
            return Err(Fault {
                kind: FaultKind::Empty,
                at: 0,
            });
        }
        let value = self.prefix(text, start, |_, _| {})?;
        match skip_space(text.as_bytes(), value.span().end) {
            end if end == text.len() => Ok(value),
            at => Err(Fault {
                kind: FaultKind::Trailing,
                at,
            }),
        }
    }

    /// Checks the value that starts at `start`. If it is an object, `visit` gets each key and value.
    pub fn prefix<'a>(
        &mut self,
        text: &'a str,
        start: usize,
        mut visit: impl FnMut(Json<'a>, Json<'a>),
    ) -> Scanned<Json<'a>> {
        self.keys.clear();
        self.repeats.clear();
        let end = if text.as_bytes().get(start) == Some(&b'{') {
            self.object(text, start, 1, |key, value| {
                visit(Json::checked(text, key), Json::checked(text, value))
            })
        } else {
            self.value(text, start, 0)
        }?;
        Ok(Json::checked(text, Span::new(start, end)))
    }

    #[inline(always)]
    fn value(&mut self, text: &str, at: usize, depth: usize) -> Scanned {
        let bytes = text.as_bytes();
        match bytes.get(at) {
            Some(b'"') => Ok(string(bytes, at)?.span.end),
            Some(b'{' | b'[') => self.container(text, at, depth + 1),
            Some(b'-' | b'0'..=b'9') => number(text, at),
            Some(b't') => word(bytes, at, b"true"),
            Some(b'f') => word(bytes, at, b"false"),
            Some(b'n') => word(bytes, at, b"null"),
            _ => fault(FaultKind::Value, bytes, at),
        }
    }

    fn container(&mut self, text: &str, open: usize, depth: usize) -> Scanned {
        let bytes = text.as_bytes();
        if depth > MAX_DEPTH {
            return fault(FaultKind::TooDeep, bytes, open);
        }
        if bytes[open] == b'{' {
            return self.object(text, open, depth, |_, _| {});
        }
        let mut at = skip_space(bytes, open + 1);
        while bytes.get(at) != Some(&b']') {
            at = separator(bytes, self.value(text, at, depth)?, b']')?;
        }
        Ok(at + 1)
    }

    #[inline]
    fn object(
        &mut self,
        text: &str,
        open: usize,
        depth: usize,
        mut visit: impl FnMut(Span, Span),
    ) -> Scanned {
        let (bytes, first_key) = (text.as_bytes(), self.keys.len());
        let (mut marks, mut may_repeat) = (0, false);
        let mut at = skip_space(bytes, open + 1);
        while bytes.get(at) != Some(&b'}') {
            if bytes.get(at) != Some(&b'"') {
                return fault(FaultKind::Key, bytes, at);
            }
            let key = string(bytes, at)?;
            let colon = skip_space(bytes, key.span.end);
            if bytes.get(colon) != Some(&b':') {
                return fault(FaultKind::Colon, bytes, colon);
            }
            let start = skip_space(bytes, colon + 1);
            let end = self.value(text, start, depth)?;
            let mark = key.mark(bytes);
            may_repeat |= key.has_escape || marks & mark != 0;
            marks |= mark;
            self.keys.push(key);
            visit(key.span, Span::new(start, end));
            at = separator(bytes, end, b'}')?;
        }
        if may_repeat {
            self.note_repeats(text, first_key);
        }
        self.keys.truncate(first_key);
        Ok(at + 1)
    }

    fn note_repeats(&mut self, text: &str, first_key: usize) {
        let keys = &self.keys[first_key..];
        if are_plainly_distinct(keys, text) {
            return;
        }
        let name = |key: &Quoted| Json::checked(text, key.span).as_str();
        let mut names: Vec<_> = keys.iter().map(|key| (name(key), key.span)).collect();
        names.sort_unstable();
        for same in names.chunk_by(|(a, _), (b, _)| a == b) {
            let (_, first) = same[0];
            for &(_, later) in &same[1..] {
                self.repeats.push(RepeatedKey { first, later });
            }
        }
    }
}

/// Settles an object with a few keys and no escapes, without allocating.
fn are_plainly_distinct(keys: &[Quoted], text: &str) -> bool {
    const FEW: usize = 16;
    let raw = |key: &Quoted| &text.as_bytes()[key.span.start..key.span.end];
    let same = |a: &Quoted, b: &Quoted| a.span.len() == b.span.len() && raw(a) == raw(b);
    if keys.len() > FEW {
        return false;
    }
    for (index, key) in keys.iter().enumerate() {
        if key.has_escape || keys[..index].iter().any(|earlier| same(earlier, key)) {
            return false;
        }
    }
    true
}

/// Steps from the end of an item to the next one, or to the closing bracket.
#[inline(always)]
fn separator(bytes: &[u8], end: usize, close: u8) -> Scanned {
    let at = skip_space(bytes, end);
    match bytes.get(at) {
        Some(b',') => match skip_space(bytes, at + 1) {
            next if bytes.get(next) == Some(&close) => fault(FaultKind::TrailingComma, bytes, at),
            next => Ok(next),
        },
        Some(byte) if *byte == close => Ok(at),
        _ => fault(FaultKind::Separator(char::from(close)), bytes, at),
    }
}

#[inline(always)]
fn string(bytes: &[u8], open: usize) -> Scanned<Quoted> {
    let stop = string_stop(bytes, open + 1);
    let has_escape = bytes.get(stop) != Some(&b'"');
    let end = if has_escape {
        rest_of_string(bytes, stop)?
    } else {
        stop + 1
    };
    let span = Span::new(open, end);
    Ok(Quoted { span, has_escape })
}

fn rest_of_string(bytes: &[u8], mut at: usize) -> Scanned {
    loop {
        at = string_stop(bytes, at);
        match bytes.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') => at = escape(bytes, at)?,
            Some(b'\n' | b'\r') => return fault(FaultKind::OpenString, bytes, at),
            _ => return fault(FaultKind::Control, bytes, at),
        }
    }
}

fn escape(bytes: &[u8], slash: usize) -> Scanned {
    let bad = match bytes.get(slash + 1) {
        Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => return Ok(slash + 2),
        Some(b'u') => match (slash + 2..slash + 6)
            .find(|at| !bytes.get(*at).is_some_and(u8::is_ascii_hexdigit))
        {
            Some(bad) => bad,
            None => return Ok(slash + 6),
        },
        _ => slash + 1,
    };
    fault(
        FaultKind::Escape,
        bytes,
        if bad < bytes.len() { slash } else { bad },
    )
}

fn number(text: &str, start: usize) -> Scanned {
    let bytes = text.as_bytes();
    let digits = |from: usize| {
        let rest = bytes.iter().skip(from);
        match rest.take_while(|byte| byte.is_ascii_digit()).count() {
            0 => fault(FaultKind::Number, bytes, from),
            length => Ok(from + length),
        }
    };
    let first = start + usize::from(bytes[start] == b'-');
    let mut at = digits(first)?;
    if bytes[first] == b'0' && at > first + 1 {
        return fault(FaultKind::Number, bytes, first);
    }
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    let exponent = matches!(bytes.get(at), Some(b'e' | b'E'));
    if exponent {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    // Without an exponent, it takes over 300 digits to overflow a double.
    if (exponent || at - start > 300) && !text[start..at].parse().is_ok_and(f64::is_finite) {
        return fault(FaultKind::HugeNumber, bytes, start);
    }
    Ok(at)
}

fn word(bytes: &[u8], at: usize, word: &[u8]) -> Scanned {
    match &bytes[at..] {
        rest if rest.starts_with(word) => Ok(at + word.len()),
        rest if word.starts_with(rest) => fault(FaultKind::CutShort, bytes, bytes.len()),
        _ => fault(FaultKind::Value, bytes, at),
    }
}
