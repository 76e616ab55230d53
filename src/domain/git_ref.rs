//! A branch, or another ref of git.

use super::kind::{Domain, Examples, Families, Family, Fixed, Spellings, is_made_of};
use super::openings::Opening;
use crate::model::pattern::{Outline, escape};

const HEADS: &str = "refs/heads/";
/// What may stand before a ref's own name.
const QUALIFIERS: [&str; 5] = ["refs/", "heads/", "tags/", "remotes/", "origin/"];

pub struct GitRef;

impl Domain for GitRef {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["main", "other"],
            alarming: &["main", "master", "refs/heads/main", "production"],
            endings: &[],
        }
    }

    fn values_with(&self, part: &str) -> Vec<String> {
        let rest = if part.ends_with(['/', '-']) {
            "example"
        } else {
            ""
        };
        vec![format!("{part}{rest}")]
    }

    fn spellings(&self, value: &str, named: &Outline) -> Spellings {
        let padded = match value.strip_prefix(HEADS) {
            Some(short) if named.example().len() > HEADS.len() => vec![short.to_owned()],
            _ if is_branch(value) => vec![format!("{HEADS}{value}")],
            _ => Vec::new(),
        };
        Spellings {
            padded,
            ..Spellings::default()
        }
    }

    fn padded(&self, named: &Fixed) -> Option<String> {
        let short = named.text.strip_prefix(HEADS).unwrap_or(named.text);
        named
            .starts
            .then(|| format!("((refs/)?heads/)?{}", escape(short)))
    }

    fn families(&self) -> Option<Families> {
        Some(Families {
            noun: "prefix",
            of: same_prefix,
            way_out: Some(r"[^\w./-]|\.\."),
        })
    }
}

/// Not a full ref, a tag, a remote's branch or `HEAD`.
fn is_branch(name: &str) -> bool {
    let first = format!("{}/", name.split('/').next().unwrap_or_default());
    let is_version = name
        .trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit())
        || name == "v";
    !QUALIFIERS.contains(&first.as_str())
        && first != "HEAD/"
        && !is_version
        && name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "/-_.".contains(c))
}

/// The prefix ends at the first `/`, or else at the first `-`. A branch with neither stands for itself.
fn same_prefix(branch: &str) -> Option<Family> {
    if !is_made_of(branch, "_./-") || branch.contains("..") {
        return None;
    }
    let mut name = branch;
    for qualifier in QUALIFIERS {
        name = name.strip_prefix(qualifier).unwrap_or(name);
    }
    let Some((_, rest)) = name.split_once('/').or_else(|| name.split_once('-')) else {
        return Some(Family {
            pattern: escape(branch) + "$",
            opening: Some(Opening::Whole(branch.to_owned())),
        });
    };
    let prefix = branch.strip_suffix(rest)?;
    let is_plain = rest.split(['.', '/']).all(|word| !word.is_empty());
    is_plain.then(|| Family {
        pattern: format!(r"{}[\w-]+([./][\w-]+)*$", escape(prefix)),
        opening: Some(Opening::Prefix(prefix.to_owned())),
    })
}
