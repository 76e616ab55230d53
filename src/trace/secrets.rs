//! Finding secrets in text by their shape, or by the name that they are given.

use std::ops::Range;

use regex_automata::meta::Regex;

use super::named_secret::{self, ASSIGNMENTS};
use crate::text::diagnostic::{Diagnostic, Result};

/// What secrets look like. Where a shape has a group, only that group is the secret.
/// `\<` is the start of a word.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)",
    // GitHub. An installation token may be an app's number and a JWT.
    r"ghs_[0-9]+_[A-Za-z0-9_.-]{20,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}",
    // GitLab.
    r"gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-[A-Za-z0-9_.-]{16,}|GR1348941[A-Za-z0-9_-]{20,}",
    // Anthropic and OpenAI.
    r"sk-(?:ant|proj|svcacct)-[A-Za-z0-9_-]{16,}",
    r"\<sk-(?:(?:admin|or|live|test|None|service)-[A-Za-z0-9_-]{16,}|[A-Za-z0-9]{20,}[A-Za-z0-9_-]*)",
    // Stripe.
    r"\<(?:[sr]k_(?:live|test|prod|org(?:_live|_test)?)|whsec)_[A-Za-z0-9]{10,}",
    // Slack.
    r"(?:xoxe\.)?(?:xox[a-z]|xapp|xwfp)-[0-9][A-Za-z0-9-]{9,}|\<xox[a-z]-[A-Za-z0-9%+/-]{10,}",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{16,})",
    // AWS.
    r"AKIA[A-Z0-9]{16}|\<(?:ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}|\<(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{30,}=*",
    // Google.
    r"\<(?:AIza|AQ\.|1//0)[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_.-]{20,}|GOCSPX-[A-Za-z0-9_-]{20,}",
    // npm, Hugging Face, Notion, Shopify, DigitalOcean and Linear.
    r"\<(?:npm|hf|api_org|ntn|secret|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api)_[A-Za-z0-9]{30,}",
    r"\<(?:pypi-[A-Za-z0-9_-]{40,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
    r"eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{3,}\.[A-Za-z0-9_-]*",
    r#"(?i-u:authorization)\\*["']? *[:=] *\\*["']?(?i-u:bearer|basic|token) +([A-Za-z0-9_.~+/=-]+)"#,
    r"\<(?i-u:bearer) +([A-Za-z0-9_.~+/=-]{16,})",
    // The password in a URL. With a digit first and a slash in it, it would be a port and a path.
    r"://[^\s/:]*:([^\s/]+)@|://[^\s/:@]*:([^\s/0-9][^\s@]*)@",
    // A token in the place of a URL's user.
    r"://([A-Za-z0-9_-]{32,}):?@",
];

/// `curl` and its arguments, up to the value of `-u`. Other programs mean other things by that flag.
const CURL: &str = concat!(
    r"\<curl(?:\.exe)?",
    r#"(?:(?:[ \t]|\\\r?\n)+(?:"[^"]*"|'[^']*'|[^\s"'|;&]|&[^\s&])+)*?"#,
    r"(?:[ \t]|\\\r?\n)+",
);
const USER_FLAGS: [&str; 2] = [
    "(?:-[A-Za-z]*u *|--user[ =]+)",
    "(?:-U *|--proxy-user[ =]+)",
];
/// `user:password` in either quotes or none, or a key given as a user without a password.
const LOGIN: &str = concat!(
    r#"(?:\\*"[^":]*:([^"$][^"]*?)\\*"|'[^':]*:([^']+)'"#,
    r#"|[^\s"':]*:(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$][^\s"']*))"#,
    r#"|["']?([A-Za-z0-9_-]{16,}):)"#,
);

fn compile(patterns: &[&str]) -> Result<Regex> {
    // An ASCII boundary keeps the search on the fast engine for any text.
    let patterns: Vec<String> = patterns
        .iter()
        .map(|pattern| pattern.replace(r"\<", r"(?-u:\b)"))
        .collect();
    Regex::new_many(&patterns).map_err(|error| {
        let message = format!("cannot build the patterns that find secrets: {error}");
        Diagnostic::error(message, "This is a bug in `policy`. Please report it.").into()
    })
}

pub struct SecretFinder {
    /// Each is searched on its own, since the match of a command may span other secrets.
    shapes: Vec<Regex>,
    assignments: Regex,
}

impl SecretFinder {
    pub fn new() -> Result<Self> {
        let mut shapes = vec![compile(SHAPES)?];
        for flag in USER_FLAGS {
            shapes.push(compile(&[&format!("{CURL}{flag}{LOGIN}")])?);
        }
        Ok(Self {
            shapes,
            assignments: compile(ASSIGNMENTS)?,
        })
    }

    /// The places may overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = named_secret::find(&self.assignments, text);
        for shapes in &self.shapes {
            if !shapes.is_match(text) {
                continue;
            }
            for captures in shapes.captures_iter(text) {
                // The last group that took part, or else the whole match.
                let secret = captures.iter().flatten().last();
                found.extend(secret.map(|span| span.range()));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::{SecretFinder, compile};

    #[test]
    fn a_shape_that_does_not_build_is_an_error() {
        assert!(SecretFinder::new().is_ok());
        let error = compile(&["AKIA", "("]).unwrap_err();
        assert!(error.message.contains("patterns that find secrets"));
    }
}
