//! The folders that an allowlist was written for, in a path or in a URL.

use crate::domain::path;
use crate::model::pattern::{Outline, Part, escape};
use crate::risk::{Role, System, is_on_disk};

pub struct AllowedFolder {
    /// As the author would write it, with no closing slash. In a URL it starts with the scheme.
    pub text: String,
    /// A pattern for it, without anchors.
    pub source: String,
    /// The slash that the author uses.
    pub slash: char,
    /// A pattern for the slashes that the server takes.
    pub any_slash: &'static str,
    /// It lies below a root, a drive or a host, so `..` can leave it.
    pub has_parent: bool,
    /// The allowlist names this one path, and nothing below it.
    pub is_exact: bool,
    /// What follows the folder and its slash in an example of the allowlist.
    pub rest: String,
}

/// One for each alternative. None unless each names a folder.
pub fn folders(outlines: &[Outline], role: Role) -> Option<Vec<AllowedFolder>> {
    let folders: Option<Vec<AllowedFolder>> = outlines
        .iter()
        .map(|outline| folder(outline, role))
        .collect();
    folders.filter(|folders| !folders.is_empty())
}

fn folder(outline: &Outline, role: Role) -> Option<AllowedFolder> {
    let is_open = |part: &Part| matches!(part, Part::Gap(gap) if gap.takes_slash);
    let mut parts = outline.parts.as_slice();
    if !outline.starts || parts.first().is_some_and(is_open) {
        // `/docs/` anywhere in a path may be meant so, but `/srv/app` is meant from the start.
        parts = &parts[parts.iter().take_while(|part| is_open(part)).count()..];
        let text = Part::example(parts);
        if !is_on_disk(&text) && !text.contains("://") {
            return None;
        }
    }
    let ends_path = |part: &Part| {
        is_open(part) || (role == Role::Url && matches!(part.written(), Some('?' | '#')))
    };
    let head = &parts[..parts.iter().position(ends_path).unwrap_or(parts.len())];
    let root = root_length(head, role)?;
    let is_exact = outline.ends
        && head.len() == parts.len()
        && !head[root..].iter().any(|part| part.written().is_none());
    let is_closed = outline.ends && head.len() == parts.len();
    let length = folder_length(head, root, is_closed && !is_exact);
    let named = &head[..length];
    let any_slash = path::any_slash(match role {
        Role::Path(system) => system,
        _ => System::Unix,
    });
    let mut source = String::new();
    for part in named {
        match part.written() {
            _ if part.is_slash() => source.push_str(any_slash),
            Some(character) => source.push_str(&escape(&character.to_string())),
            None => source.push_str(r"[^/\\]*"),
        }
    }
    let is_rooted = role == Role::Url || parts.first().is_some_and(Part::is_slash);
    let rest = Part::example(&parts[length..]);
    (length > 0 || is_rooted).then(|| AllowedFolder {
        text: Part::example(named),
        source: if outline.ignores_case {
            format!("(?i:{source})")
        } else {
            source
        },
        slash: if parts.contains(&Part::Char('\\')) {
            '\\'
        } else {
            '/'
        },
        any_slash,
        has_parent: length > root && !matches!(Part::example(named).as_str(), "." | ".."),
        is_exact,
        rest: rest.trim_start_matches(['/', '\\']).to_owned(),
    })
}

/// How many parts make up the scheme and host of a URL, or the drive of a path.
fn root_length(head: &[Part], role: Role) -> Option<usize> {
    let written: Vec<Option<char>> = head.iter().map(Part::written).collect();
    if role != Role::Url {
        return Some(if written.get(1) == Some(&Some(':')) {
            2
        } else {
            0
        });
    }
    let host = 3 + written
        .windows(3)
        .position(|three| three == [':', '/', '/'].map(Some))?;
    let slash = head[host..].iter().position(Part::is_slash);
    Some(slash.map_or(head.len(), |slash| host + slash))
}

/// Up to the end of the last segment that is a whole name. `/tmp/job-` and `/logs/[0-9]+` name `/tmp` and `/logs`.
fn folder_length(head: &[Part], root: usize, ends_in_a_file: bool) -> usize {
    let mut end = head.len();
    let mut is_last = true;
    while end > root {
        let start = head[root..end]
            .iter()
            .rposition(Part::is_slash)
            .map_or(root, |slash| root + slash + 1);
        let segment = &head[start..end];
        let is_fixed = !segment.is_empty() && segment.iter().all(|part| part.written().is_some());
        let is_whole = segment
            .last()
            .and_then(Part::written)
            .is_some_and(char::is_alphanumeric);
        if is_fixed && (!is_last || (is_whole && !ends_in_a_file)) {
            break;
        }
        end = start.saturating_sub(1).max(root);
        is_last = false;
    }
    end
}
