use super::prelude::*;
use crate::text::json::Json;

/// Every integer with fewer digits is a double.
const DIGITS: usize = 16;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // The text is searched, since the model holds only the doubles.
    let mut pending = vec![facts.loaded.document.root()];
    while let Some(json) = pending.pop() {
        if facts.has_too_many_findings() {
            break;
        }
        if !may_have_long_number(json.raw()) {
            continue;
        }
        if let Some(rounded) = rounded(json) {
            findings.push(finding(facts, json, &rounded));
        }
        let children = json
            .members()
            .map(|member| member.value)
            .chain(json.items());
        pending.extend(Vec::from_iter(children).into_iter().rev());
    }
    findings
}

/// Wherever a long number starts, it fills a whole block of half its length.
fn may_have_long_number(text: &str) -> bool {
    let mut blocks = text.as_bytes().chunks_exact(DIGITS / 2);
    blocks.any(|block| block.iter().all(u8::is_ascii_digit))
}

/// What an integer becomes as a double, if that is another integer.
fn rounded(json: Json) -> Option<String> {
    let number = json.as_f64()?;
    if json.raw().contains(['.', 'e', 'E']) {
        return None;
    }
    let rounded = format!("{number:.0}");
    (rounded != json.raw()).then_some(rounded)
}

fn finding(facts: &Facts, json: Json, rounded: &str) -> Diagnostic {
    let place = Place::Offset(json.span().start);
    let pointer = facts.loaded.pointer(place);
    let tool = if pointer.starts_with("/tools") {
        pointer.segments().nth(1)
    } else {
        None
    };
    let message = format!(
        "the gateway reads {} as {}",
        shorten(json.raw(), 40),
        shorten(rounded, 40)
    );
    facts
        .finding(place, tool.as_deref(), message, "too long for a double")
        .help("Write an identifier as a string, and have callers send it as one. Round a bound.")
}
