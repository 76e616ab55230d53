//! Keeping users' text as text.
//!
//! The GitHub Actions runner obeys a line that starts with `::`, and `##[` anywhere in a line, whatever printed it.

use crate::text::words::{is_unprintable, visible};

/// Lines for a terminal or a log. Users' text within them must have been made visible.
pub fn text(text: &str) -> String {
    if !text.contains("::") && !text.contains("##[") {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        // The runner skips spaces, and its comparison skips characters of no width.
        let rest = line.trim_start_matches(|c: char| {
            c.is_whitespace() || !(c.is_ascii() || c.is_alphanumeric())
        });
        safe.push_str(&line[..line.len() - rest.len()]);
        if rest.starts_with("::") {
            safe.push('\\');
        }
        safe.push_str(rest);
    }
    safe.replace("##[", "##\\[")
}

/// The same JSON value, spelt with escapes where a terminal or the runner would act.
pub fn json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for (index, line) in json.split('\n').enumerate() {
        if index > 0 {
            safe.push('\n');
        }
        safe.push_str(&visible(line));
    }
    if safe.contains("##[") {
        return safe.replace("##[", "#\\u0023[");
    }
    safe
}

/// For an attribute or an element.
pub fn xml(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\n' => safe.push_str("&#10;"),
            '#' => safe.push_str("&#35;"),
            _ if is_unprintable(character) => {
                safe.push_str(&visible(character.encode_utf8(&mut [0; 4])))
            }
            _ => safe.push(character),
        }
    }
    safe
}

/// A sentence for one line or table cell of Markdown. Its `quoted` parts become code.
pub fn markdown(sentence: &str) -> String {
    let sentence = visible(sentence);
    if sentence.contains("``") || sentence.matches('`').count() % 2 == 1 {
        return prose(&sentence);
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => prose(part),
        _ if part.contains(['<', '|']) || part.contains("##[") => {
            format!("<code>{}</code>", prose(part))
        }
        _ => format!("`{part}`"),
    };
    sentence.split('`').enumerate().map(part).collect()
}

fn prose(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '|' => safe.push_str("&#124;"),
            '`' => safe.push_str("&#96;"),
            // GitHub finds mentions and references after it has undone escapes.
            '@' | '#' => safe.extend([character, '\u{200d}']),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' | '!' => safe.extend(['\\', character]),
            _ => safe.push(character),
        }
    }
    safe.replace("://", "\\://").replace("www.", "www\\.")
}

/// JSON lines as a fenced block that none of them can close.
pub fn fenced(lines: &[String]) -> String {
    let inert = |line: &String| {
        if line.starts_with('{') {
            line.replace('`', "\\u0060").replace('<', "\\u003c")
        } else {
            line.clone()
        }
    };
    format!(
        "```json\n{}\n```\n",
        lines.iter().map(inert).collect::<Vec<_>>().join("\n")
    )
}
