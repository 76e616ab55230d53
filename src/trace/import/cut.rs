//! Messages that Claude Desktop logs as `START...[900 chars truncated]...END`, cut wherever that falls.

use serde_json::{Map, Value};

use crate::text::json::{JsonBuf, Scanner};

pub const MARK: &str = " chars truncated]";
/// How much of each end is searched. The log keeps 256 characters, of up to four bytes.
const MOST_BYTES: usize = 1024;

type Members = Map<String, Value>;

/// The message, with the members that its two ends hold whole. None if it was not cut, or too little is left.
pub fn remains(text: &str) -> Option<JsonBuf> {
    if !text.contains(MARK) {
        return None;
    }
    let text = text
        .rsplit_once(" { metadata:")
        .map_or(text, |(text, _)| text);
    let (start, _) = text.split_once(MARK)?;
    let (_, end) = text.rsplit_once(MARK)?;
    let mut message = leading_members(start)?;
    let mut trailing = trailing_members(end).unwrap_or_default();

    let body = if message.contains_key("method") || trailing.contains_key("method") {
        "params"
    } else if message.contains_key("error") {
        "error"
    } else {
        "result"
    };
    let mut members = Members::new();
    for part in [message.remove(body), trailing.remove("cut")] {
        if let Some(Value::Object(part)) = part {
            members.extend(part);
        }
    }
    message.extend(trailing);
    message.insert(body.to_owned(), members.into());
    message
        .contains_key("id")
        .then(|| JsonBuf::from(&Value::Object(message)))
}

/// The longest start that braces can close, in the message itself or one level down.
fn leading_members(start: &str) -> Option<Members> {
    let mut ends = start
        .rmatch_indices([',', '{'])
        .filter(|(at, _)| *at <= MOST_BYTES);
    ends.find_map(|(at, sign)| {
        let whole = if sign == "{" {
            &start[..=at]
        } else {
            &start[..at]
        };
        object(&format!("{whole}}}")).or_else(|| object(&format!("{whole}}}}}")))
    })
}

/// The longest end that braces can open. The members one level down are put under `cut`.
fn trailing_members(end: &str) -> Option<Members> {
    let mut commas = end
        .match_indices(',')
        .filter(|(at, _)| end.len() - at <= MOST_BYTES);
    commas.find_map(|(at, _)| {
        let whole = &end[at + 1..];
        object(&format!("{{\"cut\":{{{whole}")).or_else(|| object(&format!("{{{whole}")))
    })
}

fn object(text: &str) -> Option<Members> {
    match Scanner::default().document(text).ok()?.build() {
        Value::Object(members) => Some(members),
        _ => None,
    }
}
