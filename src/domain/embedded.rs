//! A list or an object that is sent as JSON in a text, which the official Python SDK parses.

use crate::model::Value;
use crate::text::json::JsonBuf;

/// Matches every text that holds a list or an object.
pub const CONTAINER: &str = r"^\s*[\[{]";
/// The SDK parses this too, for an argument that takes null.
pub const NULL: &str = r"^\s*null\s*$";

pub fn parsed(value: &Value) -> Option<Value> {
    let json: serde_json::Value = serde_json::from_str(value.as_text()?).ok()?;
    Some(JsonBuf::from(&json).view().build())
}

/// Texts that hold `value`. In the second, no pattern finds the words of its strings.
pub fn spellings(value: &Value) -> [Value; 2] {
    let plain = value.to_string();
    let mut escaped = String::new();
    let (mut is_quoted, mut is_escape) = (false, false);
    for character in plain.chars() {
        if is_quoted
            && !is_escape
            && character.is_ascii_alphabetic()
            && !escaped.ends_with(char::is_numeric)
        {
            escaped += &format!(r"\u{:04x}", u32::from(character));
            continue;
        }
        escaped.push(character);
        is_quoted ^= character == '"' && !is_escape;
        is_escape = character == '\\' && !is_escape;
    }
    [plain, escaped].map(Value::Text)
}
