//! The change from one text to another.

use similar::Algorithm;
use similar::udiff::unified_diff;

use super::source::Source;
use super::words::{is_unprintable, visible};

/// A unified diff that is safe to print.
pub fn patch(before: &Source, after: &Source) -> String {
    const CONTEXT_LINES: usize = 3;
    let name = visible(&before.name);
    let (old, new) = (format!("a/{name}"), format!("b/{name}"));
    // `TextDiff` is generic, so it would be compiled with this crate, and add a tenth to its code.
    let diff = unified_diff(
        Algorithm::Myers,
        &before.text,
        &after.text,
        CONTEXT_LINES,
        Some((&old, &new)),
    );
    let mut patch = String::new();
    for c in diff.chars() {
        if is_unprintable(c) && !c.is_ascii_whitespace() {
            patch.push_str(&visible(&c.to_string()));
        } else {
            patch.push(c);
        }
    }
    patch
}
