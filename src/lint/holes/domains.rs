//! The hosts and mail domains that an allowlist was written for.

use crate::domain::host;
use crate::model::pattern::{Outline, Part, escape};
use crate::risk::Role;

pub struct Site {
    pub name: String,
    /// The allowlist leaves the start of the host open.
    pub has_subdomains: bool,
    /// A host that the allowlist was written for.
    pub example: String,
    /// What comes before the host in an example of the allowlist, such as `https://` or `example@`.
    pub before: String,
    pub after: String,
}

impl Site {
    /// As a guarantee's `host` lists them.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let below = self.has_subdomains.then(|| format!("*.{}", self.name));
        below.into_iter().chain([self.name.clone()])
    }

    /// A pattern for the hosts that are meant, without anchors.
    pub fn source(&self) -> String {
        let subdomains = if self.has_subdomains {
            r"([\w-]+\.)*"
        } else {
            ""
        };
        format!("{subdomains}{}", escape(&self.name))
    }
}

/// One for each alternative. None unless each names a domain.
pub fn domains(outlines: &[Outline], role: Role) -> Option<Vec<Site>> {
    let domains: Option<Vec<Site>> = outlines
        .iter()
        .map(|outline| domain(outline, role))
        .collect();
    domains.filter(|domains| !domains.is_empty())
}

fn domain(outline: &Outline, role: Role) -> Option<Site> {
    let parts = outline.parts.as_slice();
    let written: Vec<Option<char>> = parts.iter().map(Part::written).collect();
    let find = |from: usize, marks: &str| {
        let is_mark =
            |character: &Option<char>| character.is_some_and(|character| marks.contains(character));
        written[from..]
            .iter()
            .position(is_mark)
            .map_or(parts.len(), |at| from + at)
    };
    let scheme = written
        .windows(3)
        .position(|three| three == [':', '/', '/'].map(Some));
    let authority = scheme.map_or(0, |at| at + 3);
    let ends_authority = if matches!(role, Role::Mail { .. }) {
        ""
    } else {
        "/?#"
    };
    let at_sign = written[..find(authority, ends_authority)]
        .iter()
        .rposition(|character| *character == Some('@'));
    let start = at_sign.map_or(authority, |at| at + 1);
    let mut end = find(start, "/?#:,;> ");
    // A closing gap that takes anything is no part of the name.
    while end > start
        && matches!(&parts[end - 1], Part::Gap(gap) if gap.takes_dot || gap.takes_slash || gap.example.is_empty())
    {
        end -= 1;
    }
    let fixed = parts[start..end]
        .iter()
        .rposition(|part| part.written().is_none())
        .map_or(start, |gap| start + gap + 1);
    let text = Part::example(&parts[fixed..end]).to_lowercase();
    let has_subdomains = fixed > start || (start == 0 && !outline.starts) || text.starts_with('.');
    let before = match (start, role) {
        (0, Role::Url) => "https://".to_owned(),
        (0, Role::Mail { .. }) => "example@".to_owned(),
        (1, Role::Mail { .. }) => "example@".to_owned(),
        _ if scheme == Some(0) => format!("https{}", Part::example(&parts[..start])),
        _ => Part::example(&parts[..start]),
    };
    let is_bucket = role == Role::Bucket
        || ["s3:", "gs:", "az:"]
            .iter()
            .any(|scheme| before.starts_with(scheme));
    let name = if has_subdomains {
        host::owned_part(&text)?.to_owned()
    } else {
        text.clone()
    };
    let example = if !has_subdomains || (text != name && text.starts_with(char::is_alphanumeric)) {
        text
    } else {
        format!("www.{name}")
    };
    let is_clear = if is_bucket {
        !has_subdomains && name.ends_with(char::is_alphanumeric)
    } else {
        host::looks_like_one(&name)
            || (!has_subdomains
                && role == Role::Url
                && written.get(end).is_some_and(Option::is_some))
    };
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_clear && is_plain).then(|| Site {
        name,
        has_subdomains,
        example,
        before,
        after: Part::example(&parts[find(start, "/?#:")..]),
    })
}
