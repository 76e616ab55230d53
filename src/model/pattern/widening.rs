//! A pattern for the longer spellings of what another matches, made by replacing its anchors and some of its characters.

use std::fmt::Write;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::{Pattern, escape};

/// Each field is the source of a pattern.
pub struct Widening<'a> {
    pub start: &'a str,
    pub end: &'a str,
    pub characters: &'a [(char, &'a str)],
}

impl Pattern {
    /// The source of the wider pattern.
    pub fn widened(&self, widening: &Widening) -> String {
        format!("(?s){}", widening.print(self.hir()))
    }
}

impl Widening<'_> {
    fn print(&self, hir: &Hir) -> String {
        match hir.kind() {
            HirKind::Empty => "(?:)".to_owned(),
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0);
                text.chars().map(|one| self.character(one)).collect()
            }
            HirKind::Class(Class::Unicode(class)) => self.class(class),
            HirKind::Class(Class::Bytes(class)) => {
                self.class(&class.to_unicode_class().unwrap_or_else(ClassUnicode::empty))
            }
            HirKind::Look(Look::Start) => format!("(?:{})", self.start),
            HirKind::Look(Look::End) => format!("(?:{})", self.end),
            HirKind::Look(Look::StartLF) => format!("(?:(?m:^)|{})", self.start),
            HirKind::Look(Look::EndLF) => format!("(?:(?m:$)|{})", self.end),
            HirKind::Look(Look::WordAscii) => r"\b".to_owned(),
            // The parser makes no other.
            HirKind::Look(_) => r"\B".to_owned(),
            HirKind::Repetition(repeat) => {
                let most = repeat.max.map(|max| max.to_string()).unwrap_or_default();
                format!("(?:{}){{{},{most}}}", self.print(&repeat.sub), repeat.min)
            }
            HirKind::Capture(capture) => self.print(&capture.sub),
            HirKind::Concat(parts) => parts.iter().map(|part| self.print(part)).collect(),
            HirKind::Alternation(branches) => {
                let branches = Vec::from_iter(branches.iter().map(|one| self.print(one)));
                format!("(?:{})", branches.join("|"))
            }
        }
    }

    fn character(&self, character: char) -> String {
        match self.characters.iter().find(|(own, _)| *own == character) {
            Some((_, wider)) => format!("(?:{wider})"),
            None => escape(&character.to_string()),
        }
    }

    fn class(&self, class: &ClassUnicode) -> String {
        let mut source = String::new();
        for range in class.iter() {
            let (start, end) = (u32::from(range.start()), u32::from(range.end()));
            write!(source, r"\x{{{start:x}}}-\x{{{end:x}}}").ok();
        }
        if source.is_empty() {
            return r"[^\s\S]".to_owned();
        }
        let mut choices = vec![format!("[{source}]")];
        // Where any text will do, so will a longer one.
        if class.ranges() != [ClassUnicodeRange::new('\0', char::MAX)] {
            let has = |own: char| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(&own))
            };
            let replaced = self.characters.iter().filter(|(own, _)| has(*own));
            choices.extend(replaced.map(|(_, wider)| (*wider).to_owned()));
        }
        format!("(?:{})", choices.join("|"))
    }
}
