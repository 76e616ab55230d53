//! Knowing a finding again after the file has changed.

use crate::text::diagnostic::Diagnostic;
use crate::text::words::visible;

/// What makes a finding the same one after lines have moved and lists have been reordered.
///
/// Users store this in snapshots, so a released message must keep its words. Reword the label or the help instead.
pub fn identity(finding: &Diagnostic) -> String {
    let mut place = String::new();
    for (depth, segment) in finding.pointer.split('/').skip(1).enumerate() {
        let is_tool_name = depth == 1 && finding.pointer.starts_with("/tools/");
        let is_index = !is_tool_name && segment.bytes().all(|byte| byte.is_ascii_digit());
        if !is_index {
            place.push('/');
            place.push_str(segment);
        }
    }
    if place.is_empty() {
        place.push('/');
    }
    visible(&format!(
        "{} {place}: {}",
        finding.rule_name(),
        finding.message
    ))
    .into_owned()
}
