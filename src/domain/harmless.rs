//! A harmless text for an argument. Hosts are under `example.test`, which never resolves.

use crate::risk::split;

const URL: &str = "https://example.test/";
const EMAIL: &str = "someone@example.test";
const TIME: &str = "2026-01-01T00:00:00Z";
const UUID: &str = "00000000-0000-4000-8000-000000000000";

/// The most natural first: by the schema's `format`, by the last word of the argument's name, and then any.
pub fn harmless(format: &str, name: &str) -> Vec<&'static str> {
    if let Some(text) = by_format(format) {
        return vec![text];
    }
    let word = split(name).pop().unwrap_or_default();
    let singular = word.strip_suffix('s').unwrap_or(&word);
    let named = by_word(&word).or(by_word(singular));
    named.into_iter().chain(["example", "sample"]).collect()
}

fn by_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "uri" | "url" | "iri" | "uri-reference" => URL,
        "email" | "idn-email" => EMAIL,
        "hostname" | "idn-hostname" => "example.test",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "date-time" => TIME,
        "date" => "2026-01-01",
        "time" => "00:00:00Z",
        "duration" => "PT1M",
        "uuid" => UUID,
        "json" => "{}",
        _ => return None,
    })
}

fn by_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "url" | "uri" | "link" | "endpoint" | "webhook" => URL,
        "email" | "recipient" | "cc" | "bcc" => EMAIL,
        "host" | "hostname" | "domain" => "example.test",
        "path" | "file" | "filename" | "filepath" => "example.txt",
        "sql" => "SELECT 1",
        "command" | "cmd" => "true",
        "date" => "2026-01-01",
        "timestamp" => TIME,
        "time" => "12:00",
        "timezone" => "UTC",
        "currency" => "USD",
        "uuid" => UUID,
        _ => return None,
    })
}
