//! JSON with comments and trailing commas, as agent clients write it.

use crate::text::source::Span;

/// The comments of `text`, which does not start inside a string.
pub fn find(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let (mut comments, mut at, mut in_string) = (Vec::new(), 0, false);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => at += 1,
            b'/' if !in_string => {
                // What follows is no JSON, and the scanner will say so.
                let Some(length) = comment_length(&text[at..]) else {
                    break;
                };
                comments.push(Span::new(at, at + length));
                at += length - 1;
            }
            _ => {}
        }
        at += 1;
    }
    comments
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\r', '\n']).unwrap_or(text.len()));
    }
    Some(text.strip_prefix("/*")?.find("*/")? + 4)
}

/// `text` with spaces for its comments, so that every offset holds.
pub fn blanked(text: &str) -> String {
    let mut bare = text.to_owned();
    for Span { start, end } in find(text) {
        bare.replace_range(start..end, &" ".repeat(end - start));
    }
    bare
}

/// As `blanked`, with spaces for trailing commas too.
pub fn strict(text: &str) -> String {
    let bare = blanked(text);
    let mut strict = bare.clone();
    let (mut in_string, mut escaped) = (false, false);
    for (at, letter) in bare.char_indices() {
        if in_string {
            in_string = escaped || letter != '"';
            escaped = !escaped && letter == '\\';
        } else if letter == '"' {
            in_string = true;
        } else if matches!(letter, '}' | ']')
            && let Some(before) = bare[..at].trim_end().strip_suffix(',')
            && !before.trim_end().ends_with(['{', '[', ','])
        {
            strict.replace_range(before.len()..=before.len(), " ");
        }
    }
    strict
}
