//! Reading what stands for one character of a pattern: a literal, an escape or a class.

use regex_syntax::hir::ClassUnicode;

use super::bounds::{Parsed, refuse};
use super::class;
use super::parser::{ESCAPE_IT, Parser};
use crate::text::words::quote;

impl Parser<'_> {
    /// What follows a `[`.
    pub fn bracketed(&mut self) -> Parsed<ClassUnicode> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        // A `]` in first place is a literal, so the end is looked for only after a part.
        loop {
            self.spend(1)?;
            if self.rest.is_empty() {
                return refuse("a `[` is never closed", ESCAPE_IT);
            }
            let part = if let Some(class) = self.posix_class()? {
                class
            } else if let Some(class) = self.named_class()? {
                class
            } else {
                self.class_range()?
            };
            ranges.extend(part.iter().copied());
            if self.eat("]") {
                break;
            }
        }
        let mut class = ClassUnicode::new(ranges);
        if negated {
            class.negate();
        }
        Ok(class)
    }

    fn class_range(&mut self) -> Parsed<ClassUnicode> {
        let low = self.character()?;
        let ranged = self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-");
        let high = if ranged { self.character()? } else { low };
        if high < low {
            return refuse(
                "a range in `[…]` runs backward",
                "Put a literal `-` last in the class.",
            );
        }
        // Folding visits every character of the range.
        if self.flags.fold {
            self.spend((high - low) as usize / 256)?;
        }
        Ok(self.range(low, high))
    }

    fn posix_class(&mut self) -> Parsed<Option<ClassUnicode>> {
        let Some((name, rest)) = self
            .rest
            .strip_prefix("[:")
            .and_then(|rest| rest.split_once(":]"))
        else {
            return Ok(None);
        };
        let Some(class) = class::posix(name.strip_prefix('^').unwrap_or(name)) else {
            return refuse(
                format!("there is no class {}", quote(&format!("[:{name}:]"))),
                "Try `[:alpha:]` or `[:digit:]`.",
            );
        };
        self.rest = rest;
        Ok(Some(self.finish(class, name.starts_with('^'))))
    }

    /// `\d`, `\W`, `\pL`, `\p{^Greek}` and their like.
    pub fn named_class(&mut self) -> Parsed<Option<ClassUnicode>> {
        let Some(letter) = self
            .rest
            .strip_prefix('\\')
            .and_then(|rest| rest.chars().next())
        else {
            return Ok(None);
        };
        if let Some(class) = class::perl(letter) {
            self.rest = &self.rest[2..];
            return Ok(Some(self.finish(class, letter.is_ascii_uppercase())));
        }
        if !(self.eat(r"\p") || self.eat(r"\P")) {
            return Ok(None);
        }
        let name = match self
            .rest
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
        {
            Some((name, rest)) => {
                self.rest = rest;
                name.to_owned()
            }
            None => self.next().into_iter().collect(),
        };
        let Some(class) = class::unicode(name.strip_prefix('^').unwrap_or(&name)) else {
            return refuse(
                format!("there is no Unicode class {}", quote(&name)),
                "Name a category or a script: `L`, `Greek`.",
            );
        };
        self.spend(if self.flags.fold {
            4000
        } else {
            class.ranges().len()
        })?;
        Ok(Some(
            self.finish(class, (letter == 'P') != name.starts_with('^')),
        ))
    }

    pub fn range(&self, low: u32, high: u32) -> ClassUnicode {
        self.finish(class::between(low, high), false)
    }

    fn finish(&self, mut class: ClassUnicode, negated: bool) -> ClassUnicode {
        if self.flags.fold {
            class.case_fold_simple();
        }
        if negated {
            class.negate();
        }
        class
    }

    /// One literal or escaped character, as a code point.
    pub fn character(&mut self) -> Parsed<u32> {
        if !self.eat("\\") {
            return Ok(self.next().map_or(0, u32::from));
        }
        let Some(letter) = self.next() else {
            return refuse("it ends in a backslash", ESCAPE_IT);
        };
        let octal = self
            .rest
            .bytes()
            .take(2)
            .take_while(|byte| matches!(byte, b'0'..=b'7'))
            .count();
        Ok(match letter {
            '0'..='7' if letter == '0' || octal > 0 => {
                let (digits, rest) = self.rest.split_at(octal);
                self.rest = rest;
                [letter]
                    .into_iter()
                    .chain(digits.chars())
                    .filter_map(|digit| digit.to_digit(8))
                    .fold(0, |code, digit| code * 8 + digit)
            }
            '1'..='9' => return refuse("RE2 has no backreferences", "Spell the alternatives out."),
            'x' => return self.hexadecimal(),
            'a' => 0x07,
            'f' => 0x0c,
            'n' => 0x0a,
            'r' => 0x0d,
            't' => 0x09,
            'v' => 0x0b,
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => letter.into(),
            _ => {
                let help = "A code point is `\\\\x{41}`, the end of the text `\\\\z`, and a backslash `\\\\\\\\`.";
                return refuse(
                    format!("RE2 has no escape {}", quote(&format!("\\{letter}"))),
                    help,
                );
            }
        })
    }

    fn hexadecimal(&mut self) -> Parsed<u32> {
        let split = match self.rest.strip_prefix('{') {
            Some(opened) => opened.split_once('}'),
            None => self.rest.split_at_checked(2),
        };
        if let Some((digits, rest)) = split
            && !digits.starts_with('+')
            && let Ok(code) = u32::from_str_radix(digits, 16)
            && code <= u32::from(char::MAX)
        {
            self.rest = rest;
            return Ok(code);
        }
        refuse(
            "a `\\x` escape is malformed",
            "Write `\\\\x41` or `\\\\x{1F600}`.",
        )
    }
}
