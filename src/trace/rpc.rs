//! Reading single JSON-RPC messages of MCP.

use std::borrow::Cow;

use crate::model::Outcome;
use crate::text::json::{Json, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Client,
    Server,
}

pub struct ToolCall<'a> {
    pub tool: Cow<'a, str>,
    pub args: Json<'a>,
}

/// The items of a batch, and then the value itself, which may be a lone message.
pub fn messages(value: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    value.items().chain([value])
}

pub fn is_tool_call(message: Json) -> bool {
    message.text("method").as_deref() == Some("tools/call")
}

/// The call in a `tools/call` request, or what is wrong with it.
pub fn tool_call(message: Json<'_>) -> Result<ToolCall<'_>, &'static str> {
    let params = message.get("params").unwrap_or(Json::EMPTY_OBJECT);
    let tool = params.text("name").unwrap_or_default();
    if tool.is_empty() {
        return Err("the call names no tool");
    }
    let args = arguments(params.get("arguments"))?;
    Ok(ToolCall { tool, args })
}

pub fn arguments(given: Option<Json<'_>>) -> Result<Json<'_>, &'static str> {
    match non_null(given) {
        None => Ok(Json::EMPTY_OBJECT),
        Some(args) if args.kind() == Kind::Object => Ok(args),
        Some(_) => Err("the call's arguments are not an object"),
    }
}

pub fn non_null(value: Option<Json<'_>>) -> Option<Json<'_>> {
    value.filter(|value| value.kind() != Kind::Null)
}

/// The id as a key: the same for `1` and `1.0`, but not for `1` and `"1"`.
pub fn id_of(message: Json) -> Option<String> {
    id_key(message.get("id")?)
}

pub fn id_key(id: Json) -> Option<String> {
    /// A whole number of up to this many digits is written as a double would be.
    const EXACT_DIGITS: usize = 15;
    let raw = id.raw();
    let is_plain =
        (1..=EXACT_DIGITS).contains(&raw.len()) && raw.bytes().all(|byte| byte.is_ascii_digit());
    match id.as_str() {
        Some(text) => Some(format!("\"{text}")),
        None if is_plain => Some(raw.to_owned()),
        // Adding zero turns -0 into 0.
        None => Some((id.as_f64()? + 0.0).to_string()),
    }
}

pub fn outcome_of_result(result: Json) -> Outcome {
    let is_set = |key| result.get(key).and_then(Json::as_bool) == Some(true);
    if is_set("isError") || is_set("is_error") {
        Outcome::ToolError
    } else {
        Outcome::Ok
    }
}
