//! Keeping secrets out of traces, which get committed.

use std::borrow::Cow;

use foldhash::HashSet;

use super::draft::storable;
use super::escapes::{self, Replaced};
use super::named_secret::is_secret_name;
use super::secrets;
use crate::model::ArgPath;
use crate::text::json::{Json, JsonBuf, Kind};
use crate::text::words::json_string;

pub const MARK: &str = "[REDACTED]";

/// Shorter text is not searched.
const SHORTEST_SEARCHED: usize = 8;

pub struct Redactor {
    /// False if only the given paths are to be redacted.
    is_automatic: bool,
    paths: Vec<ArgPath>,
    known: Vec<String>,
}

pub struct Redacted {
    /// On one line. Numbers keep their spelling.
    pub json: JsonBuf,
    /// How many values were replaced.
    pub replaced: usize,
}

impl Redactor {
    /// Redacts `paths` and whatever looks like a secret.
    pub fn automatic(paths: Vec<ArgPath>) -> Self {
        Self {
            is_automatic: true,
            ..Self::only(paths)
        }
    }

    /// Redacts `paths` and nothing else.
    pub fn only(paths: Vec<ArgPath>) -> Self {
        Self {
            is_automatic: false,
            paths,
            known: Vec::new(),
        }
    }

    /// Also redacts this text, wherever it is in a string.
    pub fn add_secret(&mut self, secret: &str) {
        self.known.push(secret.to_owned());
    }

    pub fn paths(&self) -> &[ArgPath] {
        &self.paths
    }

    /// For a text that is no argument, such as a tool's name.
    pub fn apply_to_text<'t>(&self, text: &'t str) -> Replaced<'t> {
        escapes::replace(text, MARK, |text| {
            let mut places = escapes::occurrences(text, self.known.iter().map(String::as_str));
            if self.is_automatic && text.len() >= SHORTEST_SEARCHED {
                places.extend(secrets::find(text));
            }
            places
        })
    }

    /// Fails if no line could hold the arguments. A mark can be longer than its secret, so they may grow too large.
    pub fn apply_to_arguments(&self, args: Json) -> Result<Redacted, &'static str> {
        storable(args)?;
        let redacted = self.apply(args);
        if redacted.json.view().raw().len() > args.raw().len() {
            storable(redacted.json.view())?;
        }
        Ok(redacted)
    }

    pub fn apply(&self, json: Json) -> Redacted {
        let mut writer = RedactingWriter {
            redactor: self,
            text: String::with_capacity(json.raw().len()),
            replaced: 0,
            is_beside_curl: false,
        };
        let paths: Vec<&[String]> = self.paths.iter().map(ArgPath::keys).collect();
        writer.value(json, &paths, false);
        Redacted {
            json: JsonBuf::checked(writer.text),
            replaced: writer.replaced,
        }
    }
}

struct RedactingWriter<'r> {
    redactor: &'r Redactor,
    text: String,
    replaced: usize,
    /// Whether the nearest object names the program, as in `{"command": "curl", "args": […]}`.
    is_beside_curl: bool,
}

impl RedactingWriter<'_> {
    /// `paths` are what is left of each given path. `is_secret` is set below a secret-looking key.
    fn value(&mut self, json: Json, paths: &[&[String]], is_secret: bool) {
        let is_given = paths.iter().any(|path| path.is_empty());
        let has_text = json.kind() == Kind::String && json.raw() != "\"\"";
        if is_given || (is_secret && has_text) {
            if json.as_str().as_deref() != Some(MARK) {
                self.replaced += 1;
            }
            self.text.push_str(&json_string(MARK));
            return;
        }
        match json.kind() {
            Kind::Object => self.object(json, paths, is_secret),
            Kind::Array => self.array(json, paths, is_secret),
            Kind::String => {
                let text = json.as_str().unwrap_or_default();
                let text = self.without_secrets(&text);
                self.text.push_str(&json_string(&text));
            }
            _ => self.text.push_str(json.raw()),
        }
    }

    fn array(&mut self, json: Json, paths: &[&[String]], is_secret: bool) {
        let mut is_announced = false;
        let is_curl = self.is_beside_curl || json.items().any(names_curl);
        self.text.push('[');
        for (index, item) in json.items().enumerate() {
            if index > 0 {
                self.text.push(',');
            }
            self.value(item, paths, is_secret || is_announced);
            is_announced = self.redactor.is_automatic
                && (announces_secret(item) || (is_curl && announces_login(item)));
        }
        self.text.push(']');
    }

    fn object(&mut self, json: Json, paths: &[&[String]], is_secret: bool) {
        let mut written = HashSet::default();
        let has_curl = json.members().any(|member| names_curl(member.value));
        let outer = std::mem::replace(&mut self.is_beside_curl, has_curl);
        self.text.push('{');
        for member in json.members() {
            if !written.is_empty() {
                self.text.push(',');
            }
            let name = member.name();
            // Two keys can be redacted to the same text, and a trace may not repeat a key.
            let mut key = self.without_secrets(&name).into_owned();
            while !written.insert(key.clone()) {
                key.push_str(&written.len().to_string());
            }
            self.text.push_str(&json_string(&key));
            self.text.push(':');

            let below: Vec<&[String]> = paths
                .iter()
                .filter(|path| path[0] == name)
                .map(|path| &path[1..])
                .collect();
            let is_secret = is_secret || (self.redactor.is_automatic && holds_secret(json, &name));
            self.value(member.value, &below, is_secret);
        }
        self.text.push('}');
        self.is_beside_curl = outer;
    }

    fn without_secrets<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let redacted = self.redactor.apply_to_text(text);
        self.replaced += redacted.count;
        redacted.text
    }
}

/// Whether the next item of a list is a secret, as in `["--password", "…"]` or a header as a pair.
fn announces_secret(item: Json) -> bool {
    let Some(word) = item.as_str() else {
        return false;
    };
    let lower = word.to_ascii_lowercase();
    let is_flag_or_header = lower.starts_with('-') || lower.starts_with("x-");
    (is_flag_or_header && !word.contains(['=', ':', ' ']) && is_secret_name(&word))
        || matches!(&*lower, "authorization" | "proxy-authorization" | "api-key")
}

fn names_curl(value: Json) -> bool {
    let raw = value.raw();
    raw == "\"curl\"" || raw.ends_with("bin/curl\"")
}

fn announces_login(curl_argument: Json) -> bool {
    let flag = curl_argument.as_str().unwrap_or_default();
    matches!(&*flag, "-u" | "--user" | "-U" | "--proxy-user")
}

/// Whether `key` holds a secret, as in `{"token": "…"}` or `{"name": "API_KEY", "value": "…"}`.
fn holds_secret(object: Json, key: &str) -> bool {
    let names_secret = |key| object.text(key).is_some_and(|name| is_secret_name(&name));
    is_secret_name(key) || (key == "value" && (names_secret("name") || names_secret("key")))
}
