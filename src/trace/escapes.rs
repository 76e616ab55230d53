//! Searching a text through its escapes, so that `%3D` or `\n` beside or inside a secret does not hide it.

use std::borrow::Cow;
use std::ops::Range;

/// How often a text may have been escaped, as a link in a link in JSON is.
const MOST_LAYERS: usize = 3;

/// `text` with `mark` in each place that `find` gives, in the text as it stands or with its escapes undone.
pub fn replace<'t>(
    text: &'t str,
    mark: &str,
    find: impl Fn(&str) -> Vec<Range<usize>>,
) -> Replaced<'t> {
    let mut places = find_in_layers(text, &find, MOST_LAYERS);
    places.sort_by_key(|place| place.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for place in places {
        match merged.last_mut() {
            Some(last) if place.start <= last.end => last.end = last.end.max(place.end),
            _ => merged.push(place),
        }
    }
    merged.retain(|place| text[place.clone()] != *mark);
    let mut clean = String::new();
    let mut copied = 0;
    for place in &merged {
        clean.extend([&text[copied..place.start], mark]);
        copied = place.end;
    }
    Replaced {
        text: match copied {
            0 => Cow::Borrowed(text),
            _ => Cow::Owned(clean + &text[copied..]),
        },
        count: merged.len(),
    }
}

pub struct Replaced<'t> {
    pub text: Cow<'t, str>,
    pub count: usize,
}

/// Each place where `text` holds one of `values`.
pub fn occurrences<'v>(text: &str, values: impl Iterator<Item = &'v str>) -> Vec<Range<usize>> {
    let matches = values.flat_map(|value| text.match_indices(value));
    matches.map(|(at, value)| at..at + value.len()).collect()
}

fn find_in_layers(
    text: &str,
    find: &impl Fn(&str) -> Vec<Range<usize>>,
    layers: usize,
) -> Vec<Range<usize>> {
    let mut places = find(text);
    if layers == 0 {
        return places;
    }
    let mut plain = String::new();
    let mut copied = 0;
    // Where each escape ends: in `plain`, and in `text`.
    let mut ends = vec![(0, 0)];
    for at in memchr::memchr2_iter(b'%', b'\\', text.as_bytes()) {
        if at >= copied
            && let Some((character, length)) = escape(&text[at..])
        {
            plain.push_str(&text[copied..at]);
            plain.push(character);
            copied = at + length;
            ends.push((plain.len(), copied));
        }
    }
    if copied > 0 {
        plain.push_str(&text[copied..]);
        let in_text = |at: usize| {
            let (in_plain, in_text) = ends[ends.partition_point(|(end, _)| *end <= at) - 1];
            in_text + (at - in_plain)
        };
        let inner = find_in_layers(&plain, find, layers - 1).into_iter();
        places.extend(inner.map(|place| in_text(place.start)..in_text(place.end)));
    }
    places
}

/// What the escape at the start of `text` stands for, and its length. A byte past ASCII is read as Latin-1.
fn escape(text: &str) -> Option<(char, usize)> {
    let digits = match text.as_bytes() {
        [b'%', ..] => 1..3,
        [_, b'x', ..] => 2..4,
        [_, b'u', ..] => 2..6,
        [_, b'n' | b'r' | b'f' | b'v', ..] => return Some(('\n', 2)),
        [_, b't', ..] => return Some(('\t', 2)),
        [_, same @ (b'\\' | b'/'), ..] => return Some((char::from(*same), 2)),
        _ => return None,
    };
    let code = u32::from_str_radix(text.get(digits.clone())?, 16).ok()?;
    Some((char::from_u32(code).unwrap_or('\u{fffd}'), digits.end))
}
