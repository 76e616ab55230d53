//! A URL: a host, and a path on it.

use super::host::{self, Host};
use super::kind::{
    Domain, Evasion, Examples, Families, Family, Fixed, Spellings, inserted, is_made_of, recased,
};
use super::openings::Opening;
use super::path;
use crate::model::pattern::{Outline, escape};
use crate::risk::System;

/// A `..` segment. A URL parser reads `%2e` as a dot here.
pub const PARENT: &str = r"(?i)[/\\](\.|%2e){2}([/\\?#]|$)";
pub const FILE: &str = "file:///";

/// A URL in three parts that together are all of it.
struct Parts<'a> {
    /// With its `://`. Empty if there is none.
    scheme: &'a str,
    authority: &'a str,
    rest: &'a str,
}

fn split(url: &str) -> Parts<'_> {
    let (scheme, after) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let (authority, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
    Parts {
        scheme,
        authority,
        rest,
    }
}

/// With the `.` and `..` of its path resolved.
pub fn resolve(url: &str) -> String {
    let Parts {
        scheme,
        authority,
        rest,
    } = split(url);
    let path = path::resolve(&rest.replace("%2e", "."), System::Unix);
    format!("{scheme}{authority}{path}")
}

/// Whether `..` leads anywhere in it. A key in a bucket is a plain name.
pub fn has_folders(url: &str) -> bool {
    const SCHEMES: [&str; 7] = ["http", "https", "file", "ftp", "sftp", "ws", "wss"];
    let scheme = split(url).scheme.strip_suffix("://");
    scheme.is_none_or(|scheme| SCHEMES.contains(&scheme))
}

pub struct Url;

impl Domain for Url {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["https://other.test/"],
            alarming: &["https://attacker.test/", "file:///etc/passwd"],
            endings: &[".attacker.test/", "@attacker.test/"],
        }
    }

    fn values_with(&self, part: &str) -> Vec<String> {
        if part.ends_with("://") {
            return vec![format!("{part}example.test/")];
        }
        if part.contains("://") {
            return vec![part.to_owned()];
        }
        let whole = host::completed(part.trim_start_matches('/'));
        if !host::is_sure(whole.split(['/', ':']).next().unwrap_or_default()) {
            return Vec::new();
        }
        vec![format!("https://{whole}"), format!("https://{whole}/")]
    }

    fn spellings(&self, value: &str, _: &Outline) -> Spellings {
        let Parts {
            scheme,
            authority,
            rest,
        } = split(value);
        if scheme.is_empty() {
            return Spellings::default();
        }
        let mut others = host::spellings(value, scheme.len());
        others.recased.extend(recased(value, 0..scheme.len()));
        if scheme.starts_with("http") {
            let path = rest.split(['?', '#']).next().unwrap_or_default();
            for (at, _) in path.match_indices('/') {
                let after = scheme.len() + authority.len() + at + 1;
                others.padded.push(inserted(value, after, "./"));
                others.detours.push(inserted(value, after, "example/../"));
            }
        }
        others
    }

    fn evasions(&self, part: &str) -> Vec<Evasion> {
        let scheme = Some(split(part).scheme)
            .filter(|scheme| scheme.starts_with("http"))
            .unwrap_or("http://");
        if let Some((denied, others)) = host::other_addresses(part) {
            return Evasion::each(
                &format!("{scheme}{denied}/"),
                others.iter().map(|other| format!("{scheme}{other}/")),
            );
        }
        // A URL parser decodes a host's name.
        let encoded = |url: &String| {
            let Parts {
                scheme,
                authority,
                rest,
            } = split(url);
            let dot = authority
                .rfind('.')
                .filter(|_| scheme.starts_with("http") && rest.len() < 2)?;
            Some(Evasion::each(
                url,
                [format!(
                    "{scheme}{}%2e{}{rest}",
                    &authority[..dot],
                    &authority[dot + 1..]
                )],
            ))
        };
        self.values_with(part)
            .iter()
            .filter_map(encoded)
            .flatten()
            .collect()
    }

    fn allowlist_advice(&self) -> &'static str {
        host::ALLOWLIST_ADVICE
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn padded(&self, named: &Fixed) -> Option<String> {
        let scheme = split(named.text).scheme;
        let text = &named.text[scheme.len()..];
        Some(escape(scheme) + &Host.padded(&Fixed { text, ..*named })?)
    }

    fn families(&self) -> Option<Families> {
        Some(Families {
            noun: "host",
            of: site,
            way_out: None,
        })
    }
}

fn site(url: &str) -> Option<Family> {
    let Parts {
        scheme,
        authority,
        rest,
    } = split(url);
    if !is_made_of(scheme.strip_suffix("://")?, "+") || !is_made_of(authority, ".-_:[]") {
        return None;
    }
    let site = format!("{scheme}{authority}");
    let end = if rest.starts_with(['?', '#']) {
        "[?#]"
    } else {
        "(/|$)"
    };
    Some(Family {
        pattern: escape(&site) + end,
        opening: Some(match rest.chars().next() {
            Some(boundary) => Opening::Prefix(format!("{site}{boundary}")),
            None => Opening::Whole(site),
        }),
    })
}
