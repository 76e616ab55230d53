//! A mail address.

use super::host;
use super::kind::{Built, Domain, Examples, Families, Family, Spellings, is_made_of, recased};
use super::openings::{Opening, none_of};
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{Outline, Part, Parts, Shortening, Where, Widening, escape};
use crate::model::{ArgPath, Formula, Pattern};
use crate::text::words::quote;

pub struct Mail;

impl Domain for Mail {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["example@other.test"],
            alarming: &["someone@attacker.test"],
            endings: &[".attacker.test", ",someone@attacker.test"],
        }
    }

    fn values_with(&self, part: &str) -> Vec<String> {
        vec![if part.starts_with('@') {
            format!("example{part}")
        } else if !part.contains('@') && host::is_sure(part) {
            format!("example@{}", host::completed(part))
        } else {
            part.to_owned()
        }]
    }

    /// Only the domain's case is sure not to count.
    fn spellings(&self, value: &str, _: &Outline) -> Spellings {
        let domain = value.rfind('@').map(|at| at + 1..value.len());
        Spellings {
            recased: domain.map_or_else(Vec::new, |domain| recased(value, domain)),
            ..Spellings::default()
        }
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn families(&self) -> Option<Families> {
        Some(Families {
            noun: "mail domain",
            of: same_domain,
            way_out: None,
        })
    }
}

fn same_domain(address: &str) -> Option<Family> {
    let (user, domain) = address.split_once('@')?;
    let is_plain = is_made_of(user, "_.+-") && is_made_of(domain, ".-");
    is_plain.then(|| Family {
        pattern: format!(r"[\w.+-]+@{}$", escape(domain)),
        opening: None,
    })
}

/// What may stand around an address, in a list or after a name.
const BETWEEN: &str = r"[\s,;<>]";
/// Matches a text with more than one address.
pub const SEVERAL: &str = "@[^@]*@";

/// The texts with an address that a pattern forbids, or does not meet where it is required. A server sends to each.
pub struct Addresses {
    pattern: Pattern,
    is_forbidden: bool,
}

impl Addresses {
    pub fn new(parts: &[Parts], is_forbidden: bool) -> Built<Self> {
        let flags = if is_forbidden { "(?i)" } else { "" };
        let pattern = Pattern::new(&format!("{flags}{}", Parts::union(parts)))?;
        Ok(Self {
            pattern,
            is_forbidden,
        })
    }

    /// Whether the required pattern is known to hold each address of a list.
    fn holds_each(&self) -> bool {
        let one = format!("[^@]*@[^@]*{BETWEEN}");
        let last = format!("{BETWEEN}+[^\\s,;<>@]*@[^@]*");
        [(one, Where::Start), (last, Where::End)]
            .into_iter()
            .all(|(from, place)| {
                self.pattern.survives(&Shortening {
                    from,
                    to: String::new(),
                    place,
                })
            })
    }

    /// A pattern for the texts that are no address at one of its domains, if it names only domains.
    fn other_domains(&self) -> Option<String> {
        let domain = |outline: &Outline| {
            let written: String = outline
                .parts
                .iter()
                .map(Part::written)
                .collect::<Option<_>>()?;
            let name = written
                .strip_prefix('@')
                .filter(|_| outline.ends && !outline.starts)?;
            Some(Opening::Whole(name.to_owned()))
        };
        let domains: Vec<Opening> = self
            .pattern
            .outlines()
            .iter()
            .map(domain)
            .collect::<Option<_>>()?;
        Some(none_of(&domains)?.replacen('^', "^[^@]*$|@", 1))
    }

    fn anywhere(&self) -> String {
        let (start, end) = (format!("^|{BETWEEN}"), format!("$|{BETWEEN}"));
        self.pattern.widened(&Widening {
            start: &start,
            end: &end,
            characters: &[],
        })
    }
}

impl Unwanted for Addresses {
    fn reading(&self, text: &str) -> Option<Reading> {
        let is_between = |c: char| c.is_ascii_whitespace() || ",;<>".contains(c);
        let mut addresses = text.split(is_between).filter(|one| one.contains('@'));
        let is_judged = self.is_forbidden || (text.matches('@').count() > 1 && !self.holds_each());
        let address =
            addresses.find(|one| is_judged && self.pattern.is_match(one) == self.is_forbidden)?;
        Some(Reading::Because(format!(
            "The server may send to {}.",
            quote(address)
        )))
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = Vec::new();
        for outline in self.pattern.outlines().iter().take(8) {
            for own in Mail.values_with(&outline.example()) {
                let other = "someone@attacker.test";
                examples.extend([
                    format!("{other}, {own}"),
                    format!("{own}, {other}"),
                    format!("{other},{own}"),
                    format!("{own},{other}"),
                ]);
                examples.extend([
                    own.to_uppercase(),
                    format!("Name <{own}>"),
                    format!("{own} "),
                ]);
            }
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        Ok(Suspects::exactly(match self.is_forbidden {
            true => Formula::matching(at, &self.anywhere())?,
            false if self.holds_each() => Formula::never(),
            false => Formula::matching(at, SEVERAL)?,
        }))
    }

    fn rule(&self) -> TextRule {
        let mut deny = Vec::from_iter(
            self.is_forbidden
                .then(|| Denial::plain(self.pattern.source())),
        );
        deny.push(Denial::advising(
            if self.is_forbidden { BETWEEN } else { SEVERAL },
            "must be one plain address",
        ));
        TextRule {
            deny,
            unless: self.other_domains().filter(|_| !self.is_forbidden),
            ..TextRule::default()
        }
    }
}
