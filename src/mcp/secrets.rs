//! Expanding `${VAR}`, and keeping what it held out of messages and files.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::text::diagnostic::{Result, fail};
use crate::text::json::Scanner;
use crate::text::words::quote;
use crate::trace::escapes;

const MASK: &str = "[hidden]";
/// A shorter value would be found in ordinary words.
const SHORTEST: usize = 6;
const LONGEST_WORD: usize = 15;
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "cookie", "cred", "key", "pass", "secret", "sig", "token",
];

#[derive(Clone, PartialEq)]
struct Secret {
    text: String,
    /// Another value, such as a folder or a host, may rightly appear in a catalog.
    is_credential: bool,
}

#[derive(Clone, Default)]
pub struct Secrets(Vec<Secret>);

impl Secrets {
    /// `name` is that of the variable, header or query parameter that holds `text`.
    /// A server may repeat a value decoded, or only a part of it: the token of `Bearer TOKEN`, or one cookie.
    pub fn add(&mut self, name: &str, text: &str) {
        let is_credential = is_credential_name(name);
        self.add_spellings(text, is_credential);
        if let Some((_scheme, token)) = text.split_once(' ') {
            self.add_spellings(token, is_credential);
        }
        self.add_parts(text, is_credential);
    }

    fn add_parts(&mut self, text: &str, is_credential: bool) {
        for part in text.split([' ', ';', ',']) {
            let (key, value) = part.split_once('=').unwrap_or(("", part));
            let value = value.trim_matches('"');
            // Beside a token stand plain words, such as `Bearer` or the cookie `theme=compact`.
            let is_plain = is_word(value.strip_prefix(char::is_uppercase).unwrap_or(value));
            if is_credential_name(key) || (is_credential && !is_plain) {
                self.add_spellings(value, true);
            }
        }
    }

    fn add_spellings(&mut self, text: &str, is_credential: bool) {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        // Base64 is often passed on without its padding.
        for text in [text, &decoded, decoded.trim_end_matches('=')] {
            let secret = Secret {
                text: text.to_owned(),
                is_credential,
            };
            if text.len() >= SHORTEST && !self.0.contains(&secret) {
                self.0.push(secret);
            }
        }
    }

    /// Takes each known value in `sent` for a credential, whatever its name.
    /// A short word is spared, since masking the toolset `issues` would rename `list_issues`.
    pub fn mark_sent(&mut self, sent: &str) {
        let values = self.0.iter().map(|secret| secret.text.clone());
        let tokens: Vec<String> = values
            .filter(|text| !is_word(text) && sent.contains(text.as_str()))
            .collect();
        for token in tokens {
            self.add_spellings(&token, true);
            self.add_parts(&token, true);
        }
    }

    /// Fills in each `${VAR}` and `${VAR:-default}`. An error names `place`, and never quotes the text.
    pub fn expand(&mut self, template: &str, place: &str) -> Result<String> {
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once("${") {
            let (inside, after) = after.split_once('}').unwrap_or_default();
            let (name, default) = match inside.split_once(":-") {
                Some((name, default)) => (name, Some(default)),
                None => (inside, None),
            };
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                return fail(
                    format!("{place} has a `${{` that starts no variable"),
                    "Write `${NAME}` or `${NAME:-default}`.",
                );
            }
            // CI gives an empty value for a secret that it lacks.
            let value = std::env::var(name).ok().filter(|value| !value.is_empty());
            text.push_str(before);
            match (value, default) {
                (Some(value), _) => {
                    self.add(name, value.trim());
                    text.push_str(&value);
                }
                (None, Some(default)) => text.push_str(default),
                (None, None) => {
                    return fail(
                        format!("{place} needs {}, which is unset or empty", quote(name)),
                        "Set that variable in the environment of `policy`.",
                    );
                }
            }
            rest = after;
        }
        Ok(text + rest)
    }

    /// For a message. Call it before the text is shortened.
    pub fn mask(&self, text: &str) -> String {
        masked(text, || self.0.iter().map(|secret| secret.text.as_str()))
    }

    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        let credentials = self.0.iter().filter(|secret| secret.is_credential);
        credentials.map(|secret| secret.text.as_str())
    }

    /// For what a server says, which may repeat what it was sent.
    pub fn mask_credentials(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.without_credentials(text),
            Value::Array(items) => items.iter_mut().for_each(|v| self.mask_credentials(v)),
            Value::Object(map) => {
                for (key, mut member) in std::mem::take(map) {
                    self.mask_credentials(&mut member);
                    map.insert(self.without_credentials(&key), member);
                }
            }
            _ => {}
        }
    }

    /// None if the line of JSON has no credential, so that it can be passed on as it is.
    pub fn masked_line(&self, line: &str) -> Option<String> {
        // An escape may hide one from a plain search.
        let mut credentials = self.credentials();
        if !credentials.any(|credential| line.contains(credential) || line.contains(['\\', '%'])) {
            return None;
        }
        let original: Value = Scanner::default().document(line).ok()?.build();
        let mut masked = original.clone();
        self.mask_credentials(&mut masked);
        (masked != original).then(|| masked.to_string())
    }

    fn without_credentials(&self, text: &str) -> String {
        masked(text, || self.credentials())
    }
}

fn masked<'v, I: Iterator<Item = &'v str>>(text: &str, values: impl Fn() -> I) -> String {
    let find = |text: &str| escapes::occurrences(text, values());
    escapes::replace(text, MASK, find).text.into_owned()
}

fn is_credential_name(name: &str) -> bool {
    let name = name.to_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

fn is_word(text: &str) -> bool {
    text.len() <= LONGEST_WORD && text.chars().all(|c| c.is_ascii_lowercase() || c == '_')
}
