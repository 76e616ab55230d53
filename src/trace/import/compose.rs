//! From the calls of some logs to one trace: chosen, sorted, redacted, and with expectations.

use super::calls::LoggedCall;
use super::choose::calls_to_server;
use super::expect::Expectations;
use super::importer::Importer;
use crate::model::{Call, Instant, Outcome, Policy};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::{Json, JsonBuf};
use crate::text::words::{count, quote};
use crate::trace::draft::{Draft, Expect, Time};
use crate::trace::reader::CALL_LIMIT;
use crate::trace::redact::{Redacted, Redactor};

pub struct ImportOptions<'a> {
    pub server: Option<&'a str>,
    pub policy: Option<&'a Policy>,
    /// Milliseconds between calls that have no time.
    pub interval: Option<i64>,
    pub redactor: Redactor,
}

pub struct Composed {
    pub text: String,
    pub calls: usize,
    /// What the user should know.
    pub notes: Vec<String>,
}

pub fn compose(importer: Importer, options: &ImportOptions) -> Result<Composed> {
    let mut calls = importer.finish();
    let locked = |calls: &[LoggedCall]| calls.iter().filter(|call| is_locked(call)).count();
    let locked_before = locked(&calls.found);
    let chosen = calls_to_server(std::mem::take(&mut calls.found), options.server)?;
    if locked(&chosen) < locked_before {
        return fail(
            "`--server` would leave out a locked line, which names no server",
            "Import the logs first, then merge the two traces.",
        );
    }
    let mut notes = unused_options(&chosen, options);
    let untimed = chosen.iter().filter(|call| call.at.is_none()).count();
    let mut chosen = in_order_of_time(chosen, options.interval);

    let mut expectations = options.policy.map(Expectations::new);
    let mut text = String::new();
    let mut replaced = 0;
    for call in &mut chosen {
        let args = call.args.as_ref().map(JsonBuf::view);
        let args = args.map(|args| options.redactor.apply_to_arguments(args));
        let args = args.transpose().unwrap_or_else(|reason| {
            calls.caveat(reason);
            call.args = None;
            None
        });
        let line = write_line(call, args, &options.redactor, expectations.as_mut());
        if line.text.len() > CALL_LIMIT {
            return fail(
                "a call would make a line larger than the limit of 64 MiB",
                "Take that call out of the log.",
            );
        }
        if line.replaced > 0 && is_locked(call) {
            return fail(
                format!(
                    "redaction would change a locked call to {}",
                    quote(&call.tool)
                ),
                "Take the secret out of that line by hand, or keep it with `--no-redact`.",
            );
        }
        text.push_str(&line.text);
        text.push('\n');
        replaced += line.replaced;
        if let Some(caveat) = line.caveat {
            calls.caveat(caveat);
        }
    }

    notes.extend(calls.notes());
    if chosen.is_empty() {
        notes.push("A call is a `tools/call` request with a tool's name.".to_owned());
        return fail("the logs hold no tool call", notes.join("\n"));
    }
    let without_args = chosen.iter().filter(|call| call.args.is_none()).count();
    if without_args > 0 {
        notes.push(format!(
            "The log has no arguments for {}, marked `args_recorded: false`.",
            count(without_args, "call")
        ));
    }
    if untimed > 0 && options.interval.is_none() {
        notes.push(format!(
            "The log has no times for {}, so limits will see them in a single instant; `--interval 1s` spaces them out.",
            count(untimed, "call")
        ));
    }
    if replaced > 0 {
        notes.push(format!(
            "Redacted {}; `--no-redact` keeps secrets.",
            count(replaced, "value")
        ));
    }
    Ok(Composed {
        text,
        calls: chosen.len(),
        notes,
    })
}

fn is_locked(call: &LoggedCall) -> bool {
    let locked = call
        .line
        .as_ref()
        .and_then(|line| line.view().get("locked"));
    locked.and_then(Json::as_bool) == Some(true)
}

/// A note for each option that had no effect, since the user would otherwise rely on it.
fn unused_options(calls: &[LoggedCall], options: &ImportOptions) -> Vec<String> {
    let mut notes = Vec::new();
    for path in options.redactor.paths() {
        let redactor = Redactor::only(vec![path.clone()]);
        let mut arguments = calls.iter().filter_map(|call| call.args.as_ref());
        if !arguments.any(|args| redactor.apply(args.view()).replaced > 0) {
            let path = quote(&path.to_string());
            notes.push(format!(
                "No call has {path}, so nothing was redacted there."
            ));
        }
    }
    if options.server.is_some() && calls.iter().all(|call| call.server.is_none()) {
        notes.push("The logs name no server, so `--server` had no effect.".to_owned());
    }
    notes
}

/// A call without a time gets that of the call before it, plus `interval`, so it stays behind that call.
fn in_order_of_time(mut calls: Vec<LoggedCall>, interval: Option<i64>) -> Vec<LoggedCall> {
    let mut clock = calls.iter().find_map(|call| call.at).filter(|at| at.0 >= 0);
    for (index, call) in calls.iter_mut().enumerate() {
        let before = clock.unwrap_or_default();
        let at = match (call.at, interval) {
            (Some(at), _) => Some(at),
            (None, Some(_)) if index == 0 => Some(before),
            (None, Some(interval)) => Some(Instant(before.0.saturating_add(interval))),
            (None, None) => None,
        };
        if at.is_some_and(|at| at.0 >= 0 && at.is_writable()) {
            clock = at;
        }
        call.at = clock;
    }
    calls.sort_by_key(|call| call.at);
    calls
}

struct WrittenLine {
    text: String,
    /// How many values of the name and the arguments were redacted.
    replaced: usize,
    caveat: Option<&'static str>,
}

fn write_line(
    call: &LoggedCall,
    args: Option<Redacted>,
    redactor: &Redactor,
    expectations: Option<&mut Expectations>,
) -> WrittenLine {
    let original = call.line.as_ref().map_or(Json::EMPTY_OBJECT, JsonBuf::view);
    let tool = redactor.apply_to_text(&call.tool);
    let meta = original.get("meta").map(|meta| redactor.apply(meta).json);
    let name = original.get("name").map(|name| redactor.apply(name).json);
    let name = name.as_ref().and_then(|name| name.view().as_str());
    let grant = original.text("grant");
    let repeat = original.get("repeat").and_then(Json::as_whole);
    let mut draft = Draft {
        misfit: None,
        name: name.as_deref(),
        at: call.at.map(Time::At),
        grant: grant.as_deref().unwrap_or(Call::DEFAULT_GRANT),
        tool: &tool.text,
        args: args.as_ref().map(|args| args.json.view()),
        repeat: repeat.map_or(1, i64::unsigned_abs),
        expect: None,
        meta: meta.as_ref().map(JsonBuf::view),
        outcome: (call.outcome != Outcome::Ok).then_some(call.outcome),
    };
    let replaced = tool.count + args.as_ref().map_or(0, |args| args.replaced);

    let mut caveat = None;
    // A locked call is decided too, since it uses quota.
    let decided = expectations.map(|expectations| expectations.decide(call, &draft));
    let text = if is_locked(call) {
        with_expectation_of(original, &draft)
    } else if let Some(decided) = decided {
        match decided {
            Ok(expect) => {
                // The outcome says that it ran all the same.
                draft.outcome = draft
                    .outcome
                    .or((expect != Expect::Allow).then_some(call.outcome));
                draft.expect = Some(expect);
            }
            Err(reason) => caveat = Some(reason),
        }
        draft.to_string()
    } else if original.get("expect").is_none() {
        draft.to_string()
    } else if replaced > 0 {
        caveat = Some(
            "redaction may change the decision, so the expectation is dropped; `--policy` works it out",
        );
        draft.to_string()
    } else {
        with_expectation_of(original, &draft)
    };
    WrittenLine {
        text,
        replaced,
        caveat,
    }
}

/// The draft, with what a line of a trace expected, in that line's spelling.
fn with_expectation_of(original: Json, draft: &Draft) -> String {
    let mut text = draft.to_string();
    text.pop(); // The closing brace.
    for key in ["expect", "rule", "message", "locked"] {
        if let Some(value) = original.get(key) {
            text.push_str(&format!(",\"{key}\":{}", value.raw()));
        }
    }
    text + "}"
}
