//! Checking the keys of one call of a trace.

use super::flaw::Flaw;
use super::rule_name;
use crate::model::{Call, Expectation, Instant, Keyword, Outcome};
use crate::text::Span;
use crate::text::json::{Json, Kind};
use crate::text::words::{grouped, list, near_miss, quote, shorten, suggest};

const KEYS: [&str; 13] = [
    "tool",
    "args",
    "at",
    "grant",
    "repeat",
    "outcome",
    "expect",
    "rule",
    "message",
    "locked",
    "args_recorded",
    "name",
    "meta",
];
/// In milliseconds. Time may step back this far, since concurrent logging puts lines out of order.
const TOLERATED_STEP_BACK: i64 = 5_000;

/// A call as places in its batch's text. An empty span is an absent key.
#[derive(Clone, Copy, Default)]
pub struct CallRecord {
    pub span: Span,
    pub(super) tool: Span,
    pub(super) args: Span,
    pub(super) grant: Span,
    pub(super) rule: Span,
    pub(super) message: Span,
    pub(super) meta: Span,
    pub(super) at: Instant,
    pub(super) repeat: u32,
    pub(super) outcome: Outcome,
    pub(super) expect: Option<Expectation>,
    pub(super) locked: bool,
    pub(super) args_lost: bool,
    pub in_array: bool,
}

#[cold]
fn flaw<T>(json: Json, cause: impl Into<String>, help: impl Into<String>) -> Result<T, Box<Flaw>> {
    Err(Box::new(Flaw::new(json.span(), cause, help)))
}

impl CallRecord {
    /// `clock` is the time of the line before.
    pub fn after(clock: Instant) -> Self {
        Self {
            at: clock,
            repeat: 1,
            ..Self::default()
        }
    }

    #[inline]
    pub fn set(&mut self, key: Json, value: Json) -> Result<(), Box<Flaw>> {
        self.set_named(key.as_written().unwrap_or_default(), key, value)
    }

    fn set_named(&mut self, name: &str, key: Json, value: Json) -> Result<(), Box<Flaw>> {
        match name {
            "tool" => self.tool = text(value, name)?,
            "grant" => self.grant = text(value, name)?,
            "message" => self.message = text(value, name)?,
            "rule" => {
                text(value, name)?;
                self.rule = pointer(value)?;
            }
            "name" => {
                text(value, name)?;
            }
            "meta" => self.meta = value.span(),
            "args" => match value.kind() {
                Kind::Object => self.args = value.span(),
                Kind::Null => {}
                other => flaw(
                    value,
                    format!("`args` must be an object, not {}", other.described()),
                    "Write `\"args\": {\"name\": …}`.",
                )?,
            },
            "at" => self.at = time(value, self.at)?,
            "repeat" => self.repeat = repeat(value)?,
            "outcome" => self.outcome = keyword(value, "outcome")?,
            "expect" => self.expect = Some(keyword(value, "expect")?),
            "locked" => match value.as_bool() {
                Some(locked) => self.locked = locked,
                None => flaw(
                    value,
                    "`locked` must be a boolean",
                    "Write `true`, without quotes.",
                )?,
            },
            "args_recorded" => match value.as_bool() {
                Some(recorded) => self.args_lost = !recorded,
                None => flaw(
                    value,
                    "`args_recorded` must be a boolean",
                    "Write `false`, without quotes.",
                )?,
            },
            _ => self.set_unknown(key, value)?,
        }
        Ok(())
    }

    /// It may yet be a known key that is written with escapes.
    #[cold]
    fn set_unknown(&mut self, key: Json, value: Json) -> Result<(), Box<Flaw>> {
        let name = key.as_str().unwrap_or_default();
        if KEYS.contains(&&*name) {
            return self.set_named(&name, key, value);
        }
        let cause = format!("a call has no key {}", quote(&name));
        flaw(key, cause, unknown_key_help(&name))
    }

    /// Checks the keys against each other, once all are set.
    #[inline]
    pub fn finish(&mut self, text: &str, whole: Json) -> Result<(), Box<Flaw>> {
        self.span = whole.span();
        let at = |span| Json::checked(text, span);
        if self.tool.len() == 0 {
            return flaw(
                whole,
                "a call needs a `tool`",
                "Add `\"tool\": \"tool_name\"`.",
            );
        }
        let about_denial = if self.rule.len() > 0 {
            self.rule
        } else {
            self.message
        };
        if about_denial.len() > 0
            && self
                .expect
                .is_none_or(|expect| expect == Expectation::Allow)
        {
            return flaw(
                at(about_denial),
                "`rule` and `message` describe a denial, and none is expected",
                "Add `\"expect\": \"deny\"`, or remove the key.",
            );
        }
        if self.locked && self.expect.is_none() {
            return flaw(
                whole,
                "the call is locked, but expects nothing",
                "Add `\"expect\": \"allow\"` or `\"deny\"`, or remove `locked`.",
            );
        }
        if self.args_lost && at(self.args).members().next().is_some() {
            return flaw(
                at(self.args),
                "the call has arguments, but `args_recorded` is false",
                "Remove one of the two.",
            );
        }
        Ok(())
    }
}

#[inline]
fn text(value: Json, name: &str) -> Result<Span, Box<Flaw>> {
    match value.kind() {
        Kind::String if value.raw().len() > 2 || name == "name" => Ok(value.span()),
        _ => Err(no_text(value, name)),
    }
}

#[cold]
fn no_text(value: Json, name: &str) -> Box<Flaw> {
    let (cause, help) = match value.kind() {
        Kind::String => (
            format!("`{name}` is empty"),
            "Give it a value, or remove the key.",
        ),
        other => (
            format!("`{name}` must be a string, not {}", other.described()),
            "Put it in double quotes.",
        ),
    };
    Box::new(Flaw::new(value.span(), cause, help))
}

fn unknown_key_help(key: &str) -> String {
    let synonym = match key {
        "jsonrpc" | "method" | "params" | "id" | "resourceSpans" | "log" | "parentUuid"
        | "payload" => {
            return "This looks like a log, not a trace. `policy import` converts it.".to_owned();
        }
        "version" | "default" | "tools" | "result" | "inputSchema" => {
            return "This looks like a policy or a catalog. Name it `*.policy.json` or `*.tools.json`, or move it out of the traces.".to_owned();
        }
        "arguments" | "input" => Some("args"),
        "time" | "timestamp" => Some("at"),
        "decision" => Some("expect"),
        _ => near_miss(key, KEYS).map(|near| near.word),
    };
    match synonym {
        Some(key) => format!("Did you mean `{key}`?"),
        None => format!(
            "Put your own data under `meta`. The keys are {}.",
            list(KEYS, "and")
        ),
    }
}

fn keyword<K: Keyword>(value: Json, key: &str) -> Result<K, Box<Flaw>> {
    if let Some(word) = value.as_written().and_then(K::named) {
        return Ok(word);
    }
    let text = value.as_str().unwrap_or_default();
    match K::ALL
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&text))
    {
        Some((_, word)) => Ok(*word),
        None => flaw(
            value,
            format!("`{key}` cannot be {}", shorten(value.raw(), 60)),
            suggest(&text, &K::names()),
        ),
    }
}

fn pointer(value: Json) -> Result<Span, Box<Flaw>> {
    let text = value.as_str().unwrap_or_default();
    if rule_name::is_well_formed(&text) {
        return Ok(value.span());
    }
    let help = "Write a JSON Pointer such as `/default`, `/hide`, `/tools/NAME/require` or `/all_tools/limits`, \
        or else `(hidden)` or `(default deny)`.";
    flaw(
        value,
        format!("{} names no rule of a policy", quote(&text)),
        help,
    )
}

fn repeat(value: Json) -> Result<u32, Box<Flaw>> {
    let most = grouped(Call::MAX_REPEAT);
    match value.as_whole() {
        Some(times @ 1..) if times as u64 <= Call::MAX_REPEAT => Ok(times as u32),
        Some(1..) => flaw(
            value,
            format!("`repeat` is past the limit of {most}"),
            "Split it over several lines.",
        ),
        _ => flaw(
            value,
            format!("`repeat` cannot be {}", shorten(value.raw(), 40)),
            format!("Write a whole number from 1 to {most}."),
        ),
    }
}

fn time(value: Json, clock: Instant) -> Result<Instant, Box<Flaw>> {
    let text = value.as_str().unwrap_or_default();
    let parsed = match text.strip_prefix('+') {
        Some(step) => step_millis(step)
            .map(|step| Instant(clock.0.saturating_add(step)))
            .filter(|at| at.is_writable()),
        None => Instant::parse(&text),
    };
    match parsed {
        Some(at) if at.0 + TOLERATED_STEP_BACK >= clock.0 => Ok(at.max(clock)),
        Some(at) => flaw(
            value,
            format!("time runs backward, from {clock} to {at}"),
            "Put the calls in order of time; `policy import` sorts a trace.",
        ),
        None => {
            let help = "Write a time like `\"2026-01-05T09:00:00Z\"`, or a step like `\"+500ms\"`, `\"+61s\"`, `\"+2m\"`, `\"+1h\"` or `\"+1d\"`.";
            flaw(
                value,
                format!("`at` cannot be {}", shorten(value.raw(), 60)),
                help,
            )
        }
    }
}

/// The milliseconds in a step such as `500ms`, `61s` or `1.5h`.
pub fn step_millis(step: &str) -> Option<i64> {
    let (number, unit) = step.split_at(step.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let units = [
        ("ms", 1.0),
        ("s", 1e3),
        ("m", 6e4),
        ("h", 3.6e6),
        ("d", 8.64e7),
    ];
    let (_, millis) = units.into_iter().find(|(name, _)| *name == unit)?;
    Some((number.parse::<f64>().ok()? * millis).round() as i64)
}
