//! What the texts of an argument have in common, as a pattern in the form of a recipe.

use std::collections::BTreeSet;

use super::folders::Folders;
use super::tally::Tally;
use crate::domain::openings::{Opening, none_of};
use crate::domain::{self, Families, url};
use crate::model::pattern::escape;
use crate::risk::{Role, System};
use crate::trace::redact::MARK;

/// More odd texts than this, and than one in 100, show that the form is not the rule.
const FEW_EXCEPTIONS: u64 = 3;

#[derive(Clone)]
enum Common {
    Folders(Box<Folders>),
    Patterns {
        families: Families,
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
        let is_file_url = sample.starts_with(url::FILE);
        let (noun, common, way_out) =
            if matches!(role, Role::Path(_)) || (role == Role::Url && is_file_url) {
                let has_backslash = role == Role::Path(System::Windows) && sample.contains('\\');
                let folders = Box::new(Folders::new(if has_backslash { '\\' } else { '/' }));
                let way_out = if is_file_url {
                    r"[/\\]\.\.|%"
                } else {
                    r"[/\\]\.\."
                };
                ("folder", Common::Folders(folders), Some(way_out))
            } else {
                let families = domain::of(role).families()?;
                let common = Common::Patterns {
                    families,
                    seen: Tally::default(),
                    openings: BTreeSet::new(),
                };
                (families.noun, common, families.way_out)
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
            Common::Patterns {
                families,
                seen,
                openings,
            } => match (families.of)(text) {
                Some(family) if !family.pattern.contains(&escape(MARK)) => {
                    seen.add(&family.pattern, calls);
                    if !seen.has_overflowed() {
                        openings.extend(family.opening);
                    }
                }
                _ => self.exceptions.add(text, calls),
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
