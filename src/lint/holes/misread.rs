//! Values that the gateway reads otherwise than their author: lost or doubled backslashes, and one notation for another.

use crate::model::pattern::{Outline, Part, Pattern, escape};

/// What a value was meant to say.
pub struct Correction {
    pub cause: &'static str,
    pub meant: String,
}

fn correction(cause: &'static str, meant: String) -> Option<Correction> {
    Some(Correction { cause, meant })
}

const JSON_ESCAPE: &str = "JSON reads a backslash and a letter here as a control character";

/// What follows the colon of the first drive, such as `C:`.
pub fn after_drive(text: &str) -> Option<&str> {
    text.match_indices(':').find_map(|(at, _)| {
        let before = &text[..at];
        let is_class = before.ends_with("-Z]") || before.ends_with("-z]");
        let name = before.rsplit(|c: char| !c.is_alphanumeric()).next()?;
        let is_letter = name.len() == 1 && name.chars().all(|c| c.is_ascii_alphabetic());
        let is_escaped = before[..at - name.len()].ends_with('\\');
        let rest = &text[at + 1..];
        let is_path = rest.starts_with(|c: char| c == '\\' || c.is_control());
        ((is_letter || is_class) && !is_escaped && is_path).then_some(rest)
    })
}

/// `text` as it was typed, with `backslash` for each one that JSON took for an escape.
fn as_typed(text: &str, backslash: &str) -> String {
    let escapes = [
        ('\u{8}', 'b'),
        ('\u{c}', 'f'),
        ('\n', 'n'),
        ('\r', 'r'),
        ('\t', 't'),
    ];
    escapes
        .iter()
        .fold(text.to_owned(), |text, (control, letter)| {
            text.replace(*control, &format!("{backslash}{letter}"))
        })
}

/// The pattern that a `regex` was meant to be. On Windows a backslash is ordinary text.
pub fn pattern(pattern: &Pattern, is_windows: bool) -> Option<Correction> {
    let source = pattern.source();
    if let Some(rest) = after_drive(source) {
        return windows_pattern(source, rest);
    }
    // A backspace alone, or in a class, is a guard against control characters.
    let has_word = |outline: &Outline| {
        outline.parts.contains(&Part::Char('\u{8}'))
            && outline.example().contains(char::is_alphanumeric)
    };
    if source.contains('\u{8}') && pattern.outlines().iter().any(has_word) {
        return correction(
            "in JSON, `\\b` is a backspace",
            source.replace('\u{8}', r"\b"),
        );
    }
    if !is_windows && is_escaped_twice(pattern) {
        return correction(
            "escaped twice, so it asks for a backslash",
            source.replace(r"\\", r"\"),
        );
    }
    between_slashes(source).or_else(|| with_glob_stars(source))
}

fn windows_pattern(source: &str, after_drive: &str) -> Option<Correction> {
    if after_drive.starts_with(r"\\\\") {
        return correction(
            "escaped twice, so it asks for two backslashes",
            source.replace(r"\\\\", r"\\"),
        );
    }
    if after_drive.starts_with(r"\\") {
        return None;
    }
    let typed = as_typed(source, r"\");
    let mut meant = String::new();
    let mut rest = typed.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        let starts_name = after.chars().take_while(|c| c.is_alphanumeric()).count() >= 2;
        meant.push_str(before);
        meant.push_str(if starts_name { r"\\" } else { r"\" });
        let mut following = after.chars();
        meant.extend(following.next());
        rest = following.as_str();
    }
    meant.push_str(rest);
    if meant == source {
        return None;
    }
    correction(
        "a backslash and a letter are a class or a control character here",
        meant,
    )
}

fn is_escaped_twice(pattern: &Pattern) -> bool {
    const SIGNS: [&str; 8] = [
        r"\\s+", r"\\s*", r"\\d+", r"\\d{", r"\\w+", r"\\b(", r")\\b", r"\\.(",
    ];
    let source = pattern.source();
    if !source.contains(r"\\") || source.replace(r"\\", "").contains('\\') {
        return false;
    }
    let has_dot = source
        .split(r"\\.")
        .skip(1)
        .any(|after| after.starts_with(char::is_alphabetic));
    let has_sign =
        has_dot || source.ends_with(r"\\b") || SIGNS.iter().any(|sign| source.contains(sign));
    has_sign
        && pattern
            .outlines()
            .iter()
            .any(|outline| outline.parts.contains(&Part::Char('\\')))
}

/// `/drop/i`, as JavaScript writes a pattern.
fn between_slashes(source: &str) -> Option<Correction> {
    let (inner, flags) = source.strip_prefix('/')?.rsplit_once('/')?;
    let meant = match flags {
        "i" | "gi" | "ig" => format!("(?i){inner}"),
        "" if inner.starts_with('^') || inner.ends_with('$') => inner.to_owned(),
        _ => return None,
    };
    correction("the slashes around it are matched as text", meant)
}

/// `^release/*$`, where `.*` was meant.
fn with_glob_stars(source: &str) -> Option<Correction> {
    let mut meant = String::new();
    for (at, character) in source.char_indices() {
        if character == '*' && is_glob_star(&source[..at], &source[at + 1..]) {
            meant.push('.');
        }
        meant.push(character);
    }
    if meant == source {
        return None;
    }
    correction("`*` only repeats the character before it", meant)
}

fn is_glob_star(before: &str, after: &str) -> bool {
    let is_in_class = before.rfind('[') > before.rfind(']');
    let ends = after.starts_with('$') || (after.starts_with([')', '|']) && after.ends_with('$'));
    let stem = before.strip_suffix(['/', '-', '_', ':']);
    let is_after_name = |text: &str| {
        text.chars()
            .rev()
            .take_while(|c| c.is_alphanumeric())
            .count()
            >= 2
    };
    let is_glob = match stem {
        // `etc/*passwd` and `etc//*` allow for doubled slashes.
        Some(stem) => {
            is_after_name(stem)
                && (ends || after.starts_with(['.', '/', '-', '_']) || after.starts_with(r"\."))
        }
        // `secrets*` is a way to write a plural.
        None => {
            ends && is_after_name(before)
                && before.ends_with(|c: char| c.is_alphabetic() && c != 's')
        }
    };
    is_glob && !is_in_class
}

/// The text that a plain value was meant to be.
pub fn text(text: &str, is_whole: bool) -> Option<Correction> {
    if after_drive(text).is_some() && text.contains(char::is_control) {
        return correction(JSON_ESCAPE, as_typed(text, r"\"));
    }
    // A share starts with two backslashes, and has single ones after that.
    let is_doubled = |rest: &str| rest.contains(r"\\") && !rest.replace(r"\\", "").contains('\\');
    let inner = text.trim_matches('\\');
    if (after_drive(text).is_some_and(is_doubled) || is_doubled(inner)) && !is_pattern(text) {
        return correction(
            "this is no pattern, so both backslashes count",
            text.replace(r"\\", r"\"),
        );
    }
    let trimmed = text.trim_matches(' ');
    if is_whole && trimmed != text && !trimmed.is_empty() && !trimmed.contains(' ') {
        return correction("the space is part of the value", trimmed.to_owned());
    }
    None
}

fn is_pattern(text: &str) -> bool {
    let is_anchored = text
        .strip_prefix('^')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || "/(\\".contains(c)));
    let has_class = [r"\s+", r"\s*", r"\d+", r"\w+"]
        .iter()
        .any(|class| text.contains(class));
    let has_only_dot_stars =
        text.contains(".*") && !text.replace(".*", "").contains('*') && !text.starts_with('.');
    is_anchored
        || has_class
        || text.starts_with("(?i)")
        || (text.starts_with(".*") && text.len() > 3)
        || (has_only_dot_stars && !text.ends_with(".*"))
        || (text.contains(r"\.") && text.ends_with('$'))
        || (text.starts_with('\u{8}') && text.ends_with('\u{8}'))
}

/// The pattern that a plain value was meant as. In `prose`, such as a command, `|` and `*` are ordinary text.
pub fn pattern_in_text(text: &str, is_whole: bool, is_prose: bool) -> Option<Correction> {
    if text.chars().filter(|c| c.is_alphanumeric()).count() < 2 {
        return None;
    }
    let (start, end) = if is_whole { ("^", "$") } else { ("", "") };
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_./".contains(c))
    };
    let cause = "only `regex` reads a pattern";
    if is_pattern(text) {
        return correction(cause, text.replace('\u{8}', r"\b"));
    }
    if !is_prose && text.contains('|') && text.split('|').all(is_name) {
        let names: Vec<String> = text.split('|').map(escape).collect();
        return correction(cause, format!("{start}({}){end}", names.join("|")));
    }
    let is_glob = if is_prose {
        // `rm -rf *` and `SELECT *` are typed just so.
        let first = text.split(' ').next()?.to_lowercase();
        is_whole
            && text.ends_with('*')
            && !matches!(first.as_str(), "rm" | "del" | "select" | "keys")
    } else {
        let is_bold = text.starts_with("**") && text.ends_with("**") && !text.contains('/');
        text.contains('*') && !text.contains([' ', '(']) && !text.contains(":*") && !is_bold
    };
    if !is_glob {
        return None;
    }
    // `prod.*` may be a glob or a pattern, so it gets the narrower reading.
    let (start, text) = match text.strip_prefix("**/") {
        Some(rest) => ("(^|/)", rest),
        None => (start, text),
    };
    let pieces: Vec<String> = text.replace("**", "*").split('*').map(escape).collect();
    let meant = format!("{start}{}{end}", pieces.join(".*"));
    let meant = meant.trim_start_matches("^.*").trim_end_matches(".*$");
    correction("`*` is no wildcard here", meant.to_owned())
}
