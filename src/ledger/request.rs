//! A call that an agent wants to make.

use std::borrow::Cow;

use crate::model::{Call, Instant};
use crate::text::json::{Json, JsonBuf};
use crate::trace::redact::Redactor;

pub struct Request<'a> {
    tool: &'a str,
    args: Json<'a>,
    grant: &'a str,
    /// As the log will have them. The error says why no line can hold the arguments.
    pub written_tool: Cow<'a, str>,
    pub written_args: Result<JsonBuf, &'static str>,
}

impl<'a> Request<'a> {
    pub fn new(tool: &'a str, args: Json<'a>, grant: &'a str, redactor: &Redactor) -> Self {
        Self {
            tool,
            args,
            grant,
            written_tool: redactor.apply_to_text(tool).text,
            written_args: redactor
                .apply_to_arguments(args)
                .map(|redacted| redacted.json),
        }
    }

    pub(super) fn call(&self, at: Instant) -> Call<'_> {
        Call {
            tool: self.tool,
            args: Some(self.args),
            grant: self.grant,
            at,
        }
    }

    pub(super) fn written(&self, at: Instant) -> Call<'_> {
        Call {
            tool: &self.written_tool,
            args: self.written_args.as_ref().ok().map(JsonBuf::view),
            ..self.call(at)
        }
    }
}
