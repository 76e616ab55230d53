//! A branch, or another ref of git.

use super::kind::{Built, Domain, Examples, Families, Family, Fixed, Spellings, is_made_of};
use super::openings::Opening;
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{Outline, Parts, Shortening, Where, Widening, escape};
use crate::model::{ArgPath, Formula, Pattern};

const HEADS: &str = "refs/heads/";
/// What may stand before a ref's own name.
const QUALIFIERS: [&str; 5] = ["refs/", "heads/", "tags/", "remotes/", "origin/"];

/// All that may stand before the name of the branch that is pushed to, as in `+HEAD:refs/heads/main`.
const BEFORE_NAME: &str = r"(^|:)\+?((refs/)?heads/)?";
const PLAIN_NAME: &str = "must be the branch's plain name, without `refs/heads/`, `+` or `:`";

/// The branch that `written` names, or pushes to.
fn resolve(written: &str) -> &str {
    let target = written.rsplit(':').next().unwrap_or(written);
    let target = target.strip_prefix('+').unwrap_or(target);
    let name = target.strip_prefix(HEADS).or(target.strip_prefix("heads/"));
    Some(name.unwrap_or(target))
        .filter(|name| !name.is_empty())
        .unwrap_or(written)
}

/// The refs whose branch a pattern forbids, or does not meet where it is required.
pub struct Branches {
    parts: Vec<Parts>,
    pattern: Pattern,
    is_forbidden: bool,
}

impl Branches {
    pub fn new(mut parts: Vec<Parts>, is_forbidden: bool) -> Built<Self> {
        for one in &mut parts {
            one.body = one.body.replace(HEADS, &format!("({HEADS})?"));
        }
        let pattern = Pattern::new(&Parts::union(&parts))?;
        Ok(Self {
            parts,
            pattern,
            is_forbidden,
        })
    }

    /// The ways to write a branch that may hide whether it meets the pattern.
    fn odd(&self) -> Vec<Denial> {
        let is_lost_by = |from: &str| {
            let (from, to) = (from.to_owned(), String::new());
            self.is_forbidden
                || !self.pattern.survives(&Shortening {
                    from,
                    to,
                    place: Where::Start,
                })
        };
        let mut odd = Vec::new();
        let has_prefix = [r"\+", "heads/", HEADS].into_iter().any(is_lost_by);
        if has_prefix || is_lost_by("[^:]*:") {
            odd.push(Denial::advising(":", PLAIN_NAME));
        }
        if has_prefix {
            odd.push(Denial::advising(r"^(\+|(refs/)?heads/)", PLAIN_NAME));
        }
        odd
    }
}

impl Unwanted for Branches {
    fn reading(&self, text: &str) -> Option<Reading> {
        let name = resolve(text);
        (self.pattern.is_match(name) == self.is_forbidden).then(|| Reading::of_text(text, name))
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = Vec::new();
        for outline in self.pattern.outlines().iter().take(8) {
            let name = GitRef.values_with(&outline.example()).concat();
            examples.extend(
                ["", HEADS, "heads/", "+", "HEAD:"].map(|before| format!("{before}{name}")),
            );
            examples.push(format!("{name}:main"));
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        if self.is_forbidden {
            let widening = Widening {
                start: BEFORE_NAME,
                end: "$",
                characters: &[],
            };
            return Formula::matching(at, &self.pattern.widened(&widening)).map(Suspects::exactly);
        }
        let mut ways = vec![!Formula::matching(at, self.pattern.source())?];
        for odd in self.odd() {
            ways.push(Formula::matching(at, &odd.pattern)?);
        }
        let possible = Formula::text(at).and(Formula::any(ways));
        Ok(Suspects {
            likely: possible.and(Formula::matching(at, ":main$")?),
            possible,
        })
    }

    fn rule(&self) -> TextRule {
        let mut deny = self.odd();
        if self.is_forbidden {
            let mut parts = self.parts.clone();
            for one in parts.iter_mut().filter(|one| one.start == "^") {
                one.start = BEFORE_NAME;
            }
            // A server may take an empty name for its default branch.
            deny.insert(0, Denial::plain(Parts::union(&parts) + "|^$"));
        }
        TextRule {
            deny,
            ..TextRule::default()
        }
    }
}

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
