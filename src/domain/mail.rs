//! A mail address.

use super::host;
use super::kind::{Domain, Examples, Families, Family, Spellings, is_made_of, recased};
use crate::model::pattern::{Outline, escape};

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
