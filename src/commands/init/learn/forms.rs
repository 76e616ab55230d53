//! What the texts of an argument have in common, as a pattern in the form of a recipe.

use std::collections::BTreeSet;

use super::folders::{FILE_URL, Folders};
use super::openings::{Opening, none_of};
use super::tally::Tally;
use crate::model::pattern::escape;
use crate::risk::{Role, System};
use crate::trace::redact::MARK;

/// More odd texts than this, and than one in 100, show that the form is not the rule.
const FEW_EXCEPTIONS: u64 = 3;

/// The texts that are like one that was seen.
struct Family {
    pattern: String,
    /// None if they are not known by how they start.
    opening: Option<Opening>,
}

#[derive(Clone)]
enum Common {
    Folders(Box<Folders>),
    /// The family that `of` gives for each text.
    Patterns {
        of: fn(&str) -> Option<Family>,
        seen: Tally,
        openings: BTreeSet<Opening>,
    },
}

#[derive(Clone)]
pub struct Form {
    /// What the texts share: "folder", "host".
    pub noun: &'static str,
    common: Common,
    calls: u64,
    /// Matches what leads out again after a good start.
    way_out: Option<&'static str>,
    /// Texts that do not have the form, such as a path with `..`. Each is allowed as it stands.
    pub exceptions: Tally,
}

impl Form {
    /// None for a role that has no pattern. `sample` is one of the texts.
    pub fn of(role: Role, sample: &str) -> Option<Self> {
        let patterns = |of| Common::Patterns {
            of,
            seen: Tally::default(),
            openings: BTreeSet::new(),
        };
        let is_file_url = sample.starts_with(FILE_URL);
        let (noun, common) = match role {
            Role::Path(system) => {
                let has_backslash = system == System::Windows && sample.contains('\\');
                let folders = Folders::new(if has_backslash { '\\' } else { '/' });
                ("folder", Common::Folders(Box::new(folders)))
            }
            Role::Url if is_file_url => ("folder", Common::Folders(Box::new(Folders::new('/')))),
            Role::Url => ("host", patterns(host)),
            Role::GitRef => ("prefix", patterns(branch_prefix)),
            Role::Mail { .. } => ("mail domain", patterns(mail_domain)),
            Role::Sql(_) => ("kind of statement", patterns(select)),
            Role::Host | Role::Bucket | Role::Command(_) | Role::Scope => return None,
        };
        let way_out = match role {
            Role::Path(_) | Role::Url if is_file_url => Some(r"[/\\]\.\.|%"),
            Role::Path(_) => Some(r"[/\\]\.\."),
            Role::GitRef => Some(r"[^\w./-]|\.\."),
            _ => None,
        };
        Some(Self {
            noun,
            calls: 0,
            way_out,
            common,
            exceptions: Tally::default(),
        })
    }

    pub fn add(&mut self, text: &str, calls: u64) {
        self.calls += calls;
        match &mut self.common {
            Common::Folders(folders) => {
                if !folders.add(text, calls) {
                    self.exceptions.add(text, calls);
                }
            }
            Common::Patterns { of, seen, openings } => match of(text) {
                Some(family) => {
                    seen.add(&family.pattern, calls);
                    if !seen.has_overflowed() {
                        openings.extend(family.opening);
                    }
                }
                None => self.exceptions.add(text, calls),
            },
        }
    }

    /// None unless the texts have settled on a few folders, hosts or the like.
    pub fn pattern(&self) -> Option<String> {
        let exceptions = &self.exceptions;
        if exceptions.has_overflowed() || exceptions.values().any(|text| text.contains(MARK)) {
            return None;
        }
        if exceptions.lone_values() > FEW_EXCEPTIONS.max(self.calls / 100) {
            return None;
        }
        let mut choices: Vec<String> = match &self.common {
            Common::Folders(folders) => {
                let patterns = folders.patterns()?.into_iter();
                patterns.map(|pattern| pattern + "$").collect()
            }
            Common::Patterns { seen, .. } if seen.is_settled() => {
                seen.values().map(str::to_owned).collect()
            }
            Common::Patterns { .. } => return None,
        };
        choices.extend(exceptions.values().map(|text| escape(text) + "$"));
        Some(match choices.as_slice() {
            [only] => format!("^{only}"),
            _ => format!("^({})", choices.join("|")),
        })
    }

    /// Patterns for the texts that do not have the form. They are looser than the opposite of `pattern`.
    /// The server's `default` counts as seen.
    pub fn denying_patterns(&self, default: Option<&str>) -> Option<Vec<String>> {
        let mut openings = match &self.common {
            Common::Folders(folders) => folders.openings()?,
            Common::Patterns { openings, .. } => openings.iter().cloned().collect(),
        };
        if openings.is_empty() || self.exceptions.values().next().is_some() {
            return None;
        }
        openings.extend(default.map(|text| Opening::Whole(text.to_owned())));
        let mut patterns = vec![none_of(&openings)?];
        patterns.extend(self.way_out.map(str::to_owned));
        Some(patterns)
    }
}

fn is_made_of(text: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}

fn host(url: &str) -> Option<Family> {
    let (scheme, rest) = url.split_once("://")?;
    let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    if !is_made_of(scheme, "+") || !is_made_of(host, ".-_:[]") || host.contains(MARK) {
        return None;
    }
    let has_query = path.starts_with(['?', '#']);
    let end = if has_query { "[?#]" } else { "(/|$)" };
    let site = format!("{scheme}://{host}");
    Some(Family {
        pattern: escape(&site) + end,
        opening: Some(match path.chars().next() {
            Some(boundary) => Opening::Prefix(format!("{site}{boundary}")),
            None => Opening::Whole(site),
        }),
    })
}

/// The prefix ends at the first `/`, or else at the first `-`. A branch with neither stands for itself.
fn branch_prefix(branch: &str) -> Option<Family> {
    if !is_made_of(branch, "_./-") || branch.contains("..") {
        return None;
    }
    let mut name = branch;
    for qualifier in ["refs/", "heads/", "tags/", "remotes/", "origin/"] {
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

fn mail_domain(address: &str) -> Option<Family> {
    let (user, domain) = address.split_once('@')?;
    let is_plain = is_made_of(user, "_.+-") && is_made_of(domain, ".-");
    is_plain.then(|| Family {
        pattern: format!(r"[\w.+-]+@{}$", escape(domain)),
        opening: None,
    })
}

/// One `SELECT`. That it has no `INTO` is left to a rule of its own.
fn select(sql: &str) -> Option<Family> {
    let sql = sql.trim_ascii();
    let (verb, rest) = sql.split_once(|c: char| c.is_ascii_whitespace())?;
    let rest = rest.strip_suffix(';').unwrap_or(rest);
    let is_read = verb.eq_ignore_ascii_case("select") && !rest.contains(';');
    is_read.then(|| Family {
        pattern: r"(?i:\s*select\s[^;]*;?\s*$)".to_owned(),
        opening: None,
    })
}
