//! The JSON values in a log: one to a line, behind a prefix, or printed over many lines.

use super::cut;
use super::wire::SENDER_MARK;
use crate::text::Position;
use crate::text::json::{FaultKind, Json, JsonBuf, Scanner};

pub enum LogItem<'a> {
    /// With the text before it on its line.
    Value { prefix: &'a str, value: Json<'a> },
    /// What is left of a message whose middle the log dropped.
    Cut { prefix: &'a str, message: JsonBuf },
    /// A line on which a value starts and goes wrong.
    Broken(&'a str),
    /// A line without JSON.
    Text(&'a str),
}

/// Each item, with its line number.
pub struct LogItems<'a> {
    rest: &'a str,
    line: usize,
    scanner: Scanner,
    /// How much of `rest` is on the present line. It is kept, since one line may hold many values.
    width: Option<usize>,
    /// If the log goes on: how much of the text's end could belong to the opening of a value.
    open_end: Option<usize>,
}

impl<'a> LogItems<'a> {
    /// `text` starts on `line`, and ends with a line. Unless the log has `ended` there,
    /// the items stop before the first that more text could change.
    pub fn new(text: &'a str, line: usize, ended: bool) -> Self {
        let closed = text.trim_end();
        let closed = closed.strip_suffix('{').map_or(closed, str::trim_end);
        Self {
            rest: text,
            line,
            scanner: Scanner::default(),
            width: None,
            open_end: (!ended).then_some(text.len() - closed.len()),
        }
    }

    /// The text that gave no item yet.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// The line on which `rest` starts.
    pub fn line(&self) -> usize {
        self.line
    }

    fn advance(&mut self, length: usize) {
        self.line += Position::START.after(&self.rest[..length]).line - 1;
        self.width = self.width.and_then(|width| width.checked_sub(length));
        self.rest = &self.rest[length..];
    }

    /// None if the value goes on in text that is yet to be read.
    fn item_at(&mut self, line: &'a str, start: usize) -> Option<LogItem<'a>> {
        let (prefix, text) = line.split_at(start);
        // This comes first, since the two ends of a cut message can join into other, valid JSON.
        if prefix.contains(SENDER_MARK)
            && let Some(message) = cut::remains(text)
        {
            return Some(LogItem::Cut { prefix, message });
        }
        match self.scanner.prefix(self.rest, start, |_, _| {}) {
            Ok(value) => Some(LogItem::Value { prefix, value }),
            Err(fault) if fault.kind == FaultKind::CutShort && self.open_end.is_some() => None,
            Err(_) => Some(LogItem::Broken(line)),
        }
    }

    /// Where an object with a key, or a list of them, starts. `[info]` and `{ a: 1 }` are neither.
    fn start(&self, line: &str) -> Option<usize> {
        let opens_object = |text: &str| {
            text.strip_prefix('{')
                .is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        memchr::memchr2_iter(b'{', b'[', line.as_bytes()).find(|at| {
            let text = &self.rest[*at..];
            opens_object(text.strip_prefix('[').map_or(text, str::trim_start))
        })
    }
}

impl<'a> Iterator for LogItems<'a> {
    type Item = (usize, LogItem<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.advance(self.rest.len() - self.rest.trim_start().len());
        let rest = self.rest;
        if rest.is_empty() {
            return None;
        }
        let number = self.line;
        let width = *self.width.get_or_insert_with(|| {
            memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())
        });
        if self.open_end.is_some_and(|open| rest.len() - width <= open) {
            return None;
        }
        let line = &rest[..width];
        let is_comment =
            line.starts_with("# ") || line.starts_with("#\"") || line.starts_with("//");
        let item = match self.start(line) {
            Some(start) if !is_comment => self.item_at(line, start)?,
            _ => LogItem::Text(line),
        };
        self.advance(match item {
            LogItem::Value { value, .. } => value.span().end,
            LogItem::Cut { .. } | LogItem::Broken(_) | LogItem::Text(_) => width,
        });
        Some((number, item))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe((line, item): (usize, LogItem)) -> String {
        match item {
            LogItem::Value { prefix, value } => format!("{line} {prefix}|{}", value.raw()),
            LogItem::Cut { .. } => format!("{line} cut"),
            LogItem::Broken(text) => format!("{line} broken {text}"),
            LogItem::Text(text) => format!("{line} text {text}"),
        }
    }

    #[test]
    fn a_log_gives_the_same_items_wherever_a_piece_ends() {
        let log = "note\r\nat [\n\n{\n \n\"a\": [1,\n2]}\n] {\"b\":1} {\n\"c\":\n{\"d\":2}\nlost\n{\n{\n\"e\":tr\n{\"f\":\n";
        let whole: Vec<String> = LogItems::new(log, 1, true).map(describe).collect();
        assert!(whole[1].starts_with("2 at |["), "{whole:?}");
        for (end, _) in log.match_indices('\n') {
            let mut first = LogItems::new(&log[..=end], 1, false);
            let mut items: Vec<String> = first.by_ref().map(describe).collect();
            let rest = &log[end + 1 - first.rest().len()..];
            items.extend(LogItems::new(rest, first.line(), true).map(describe));
            assert_eq!(items, whole, "after byte {end}");
        }
    }
}
