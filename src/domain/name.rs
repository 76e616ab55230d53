//! Plain names, which a server does not resolve.

use super::kind::{Domain, Examples, Spellings, recased};
use crate::model::pattern::Outline;

/// A bucket or an organisation.
pub struct Bucket;

impl Domain for Bucket {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["other"],
            alarming: &["prod", "attacker"],
            endings: &["-attacker"],
        }
    }
}

/// A namespace, a project, a channel or the like.
pub struct Scope;

impl Domain for Scope {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["other"],
            ..Examples::default()
        }
    }
}

pub const HTTP_METHODS: [&str; 9] = [
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT",
];

pub struct HttpMethod;

impl Domain for HttpMethod {
    fn examples(&self) -> Examples {
        Examples::default()
    }

    fn spellings(&self, value: &str, _: &Outline) -> Spellings {
        Spellings {
            recased: recased(value, 0..value.len()),
            ..Spellings::default()
        }
    }

    fn ignores_case(&self) -> bool {
        true
    }
}
