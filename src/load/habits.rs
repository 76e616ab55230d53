//! What people write because a FAQ, an older dialect or another tool taught them to, and what it should be.

use serde_json::json;

use super::shapes::{ALL_TOOLS, ENTRY, POLICY, Shape, TOOL};
use super::synonyms::{is_plain, synonym};
use crate::finding::SCHEMA;
use crate::model::{Keyword, Window};
use crate::text::diagnostic::{Diagnostic, Edit};
use crate::text::json::edit::snippet;
use crate::text::json::{Document, Json, Kind, Member, Pointer};
use crate::text::words::{fold, json_string, near_miss, shorten};

pub enum Habit {
    Known {
        help: String,
        fix: Option<Edit>,
    },
    /// Covered by the finding on a neighbouring key.
    PartOfAnother,
}

impl Habit {
    fn help(help: impl Into<String>) -> Self {
        Self::Known {
            help: help.into(),
            fix: None,
        }
    }
}

pub fn window_of_seconds(seconds: f64) -> Option<Window> {
    Window::ALL
        .iter()
        .map(|(_, window)| *window)
        .find(|window| window.millis() as f64 == seconds * 1000.0)
}

pub fn is_rate_limit(key: &str) -> bool {
    matches!(&*fold(key), "ratelimit" | "ratelimits")
}

/// One finding for a file that has none of a policy's structure.
pub fn foreign_document(document: &Document) -> Option<Diagnostic> {
    let root = document.root();
    let resembles = |member: Member, keys: &[&'static str]| {
        near_miss(&member.name(), keys.iter().copied()).is_some()
    };
    // Container tools also read a `policy.json`, whose `default` is a list.
    let is_ours = |member: Member| {
        resembles(member, &["tools", "hide", "all_tools"])
            || (resembles(member, &["default"])
                && (member.value.kind() != Kind::Array || root.get("version").is_some()))
    };
    // Nearly every policy has `tools`, and then no key need be compared for near misses.
    if document.get(&Pointer::root().key("tools")).is_some() || root.members().any(is_ours) {
        return None;
    }
    let first = root
        .members()
        .find(|member| !resembles(*member, POLICY.keys))?;
    let rule_keys = [
        "require",
        "deny_if",
        "limits",
        "rate_limit",
        "action",
        "rules",
    ];
    let is_tool = |json: Json| {
        json.kind() == Kind::Object
            && json
                .members()
                .all(|inner| resembles(inner, &rule_keys) || inner.name() == "reason")
    };
    if is_tool(first.value) {
        let name = json_string(&shorten(&first.name(), 80));
        let help = format!(
            "Wrap it: `{{\"version\": \"1\", \"default\": \"deny\", \"tools\": {{{name}: {{…}}}}}}`."
        );
        return Some(
            Diagnostic::new(SCHEMA, "this is a bare map of tools, not a whole policy").help(help),
        );
    }
    let help = "A policy starts `{\"version\": \"1\", \"default\": \"deny\"`. If this file is something else, add it to `exclude` in `.policy.toml`.";
    Some(Diagnostic::new(SCHEMA, "this is not an MCP gateway policy").help(help))
}

/// The help for a key of `parent` that is no misspelling, but comes from elsewhere.
pub fn foreign_key(
    document: &Document,
    shape: &Shape,
    parent: Json,
    member: Member,
) -> Option<Habit> {
    if is_rate_limit(&member.name()) && [&TOOL, &ALL_TOOLS].contains(&shape) {
        Some(rate_limit(document, parent, member))
    } else if *shape == POLICY {
        misplaced_at_top(member)
    } else if *shape == TOOL {
        foreign_in_tool(parent, member)
    } else if *shape == ENTRY {
        foreign_in_entry(parent, member)
    } else {
        None
    }
}

fn foreign_in_tool(tool: Json, member: Member) -> Option<Habit> {
    Some(match &*member.name() {
        "reason" if tool.get("action").is_some() => Habit::PartOfAnother,
        "reason" => Habit::help(
            "A message is the `on_deny` of the entry or limit that denies: \
             `\"deny_if\": [{\"conditions\": [], \"on_deny\": \"…\"}]`.",
        ),
        "rules" => Habit::help(
            "`rules` is from the YAML dialect. Put conditions that must hold under \
             `\"require\": [{\"conditions\": […]}]`, a denial under `deny_if`, \
             and a rate under `limits`.",
        ),
        "conditions" => {
            Habit::help("Conditions go in an entry: `\"require\": [{\"conditions\": […]}]`.")
        }
        name if name == "action" || fold(name).contains("approval") => {
            Habit::help(action(tool, member.value))
        }
        _ => return None,
    })
}

fn foreign_in_entry(entry: Json, member: Member) -> Option<Habit> {
    match &*member.name() {
        "path" => Some(Habit::help(
            "Conditions go in a list: \
             `{\"conditions\": [{\"path\": …, \"op\": …, \"value\": …}]}`.",
        )),
        "op" | "value" if entry.get("path").is_some() => Some(Habit::PartOfAnother),
        _ => None,
    }
}

fn misplaced_at_top(member: Member) -> Option<Habit> {
    let name = member.name();
    let help = if is_rate_limit(&name) || name == "limits" {
        "Limits on every call go under `\"all_tools\": {\"limits\": [{\"counter\": \"calls\", \"window\": \"minute\", \"max\": 60}]}`.".to_owned()
    } else if name == "rules" {
        "Rules go under their tool's name: `\"tools\": {\"tool_name\": {…}}`.".to_owned()
    } else if TOOL.keys.iter().any(|key| member.value.get(key).is_some())
        && near_miss(&name, POLICY.keys.iter().copied()).is_none()
    {
        format!(
            "If this is a tool, move it: `\"tools\": {{{}: {{…}}}}`.",
            json_string(&shorten(&name, 80))
        )
    } else {
        return None;
    };
    Some(Habit::help(help))
}

fn action(parent: Json, action: Json) -> String {
    if action
        .as_str()
        .is_some_and(|action| action.eq_ignore_ascii_case("allow"))
    {
        return "Remove it: a tool that is listed is allowed unless a rule denies the call."
            .to_owned();
    }
    let reason = parent
        .text("reason")
        .map_or("…".to_owned(), |reason| shorten(&reason, 120));
    format!(
        "To deny every call, write `{}`.",
        snippet("deny_if", &json!([{ "conditions": [], "on_deny": reason }]))
    )
}

/// `"rate_limit": {"max": 10, "window": 60}` from the FAQ, or `"rate_limit": "10/minute"` from the YAML dialect.
fn rate_limit(document: &Document, parent: Json, member: Member) -> Habit {
    let pointer = document.pointer_at(parent.span().start);
    let counter = format!("{}_rate", pointer.segments().last().unwrap_or_default());
    let limits = |Rate { max, window }| json!([{ "counter": counter, "window": window.name(), "max": max, "scope": "grant" }]);
    let Some(rate) = Rate::read(member.value) else {
        let example = snippet("limits", &limits(Rate::EXAMPLE));
        return Habit::help(format!(
            "Write your own rate in this form, by the minute, hour or day: `{example}`."
        ));
    };
    let limits = limits(rate);
    let mut limit_keys = parent.members().filter(|other| {
        is_rate_limit(&other.name()) || near_miss(&other.name(), ["limits"]).is_some()
    });
    // The fix must not switch on a `_rate_limit`, repeat the key `limits`, nor share a counter with a limit elsewhere.
    let can_fix =
        is_plain(&member.name()) && limit_keys.nth(1).is_none() && !document.holds_string(&counter);
    Habit::Known {
        help: format!("Write `{}`.", snippet("limits", &limits)),
        fix: can_fix.then(|| document.style().replace(member.span(), "limits", &limits)),
    }
}

struct Rate {
    max: i64,
    window: Window,
}

impl Rate {
    const EXAMPLE: Self = Self {
        max: 10,
        window: Window::Minute,
    };

    fn read(json: Json) -> Option<Self> {
        let rate = match json.as_str() {
            Some(text) => Self::from_text(&text)?,
            None => Self::from_object(json)?,
        };
        (rate.max >= 1).then_some(rate)
    }

    fn from_text(text: &str) -> Option<Self> {
        let (max, window) = text.split_once('/').or(text.split_once(" per "))?;
        Some(Self {
            max: max.trim().parse().ok()?,
            window: window_of_word(window.trim())?,
        })
    }

    fn from_object(json: Json) -> Option<Self> {
        // A third key would be lost in the fix.
        if json.members().count() != 2 {
            return None;
        }
        let window = json.get("window")?;
        Some(Self {
            max: json.get("max")?.as_whole()?,
            window: match window.as_f64() {
                Some(seconds) => window_of_seconds(seconds)?,
                None => window_of_word(&window.as_str()?)?,
            },
        })
    }
}

fn window_of_word(word: &str) -> Option<Window> {
    Window::named(&word.to_lowercase()).or_else(|| Window::named(synonym(word, &Window::names())?))
}
