//! Finding secrets in text by their shape, or by the name that they are given.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::named_secret::{self, ASSIGNMENTS};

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

/// Patterns that are built when a text first needs them, since building takes longer than all else in a hook's run.
struct Search {
    /// False only of a text in which they can find nothing.
    may_find: fn(&str) -> bool,
    patterns: fn() -> Vec<String>,
    built: OnceLock<Option<Regex>>,
}

impl Search {
    const fn new(may_find: fn(&str) -> bool, patterns: fn() -> Vec<String>) -> Self {
        Self {
            may_find,
            patterns,
            built: OnceLock::new(),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        // An ASCII boundary keeps the search on the fast engine for any text.
        let build = || {
            Regex::new_many(&Vec::from_iter(
                (self.patterns)()
                    .iter()
                    .map(|pattern| pattern.replace(r"\<", r"(?-u:\b)")),
            ))
            .ok()
        };
        self.built.get_or_init(build).as_ref()
    }
}

fn owned(patterns: &[&str]) -> Vec<String> {
    patterns
        .iter()
        .map(|pattern| (*pattern).to_owned())
        .collect()
}

/// Each is searched on its own, since the match of a command may span other secrets.
static BY_SHAPE: [Search; 3] = [
    // No shape is a short word.
    Search::new(
        |text| {
            text.contains([':', '='])
                || text.contains("-----")
                || text.split(' ').any(|word| word.len() > 12)
        },
        || owned(SHAPES),
    ),
    Search::new(
        |text| text.contains("curl"),
        || vec![format!("{CURL}{}{LOGIN}", USER_FLAGS[0])],
    ),
    Search::new(
        |text| text.contains("curl"),
        || vec![format!("{CURL}{}{LOGIN}", USER_FLAGS[1])],
    ),
];
static BY_NAME: Search = Search::new(
    |text| text.contains([':', '=']) || text.contains("--"),
    || owned(ASSIGNMENTS),
);

/// The places may overlap. If a pattern cannot be built, the whole text counts as a secret.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if (BY_NAME.may_find)(text) {
        let named = BY_NAME
            .regex()
            .map(|assignments| named_secret::find(assignments, text));
        found.extend(named.unwrap_or_else(|| Vec::from_iter(Some(0..text.len()))));
    }
    for search in BY_SHAPE.iter().filter(|search| (search.may_find)(text)) {
        match search.regex() {
            // The last group that took part, or else the whole match.
            Some(shapes) if shapes.is_match(text) => found.extend(
                shapes
                    .captures_iter(text)
                    .filter_map(|captures| Some(captures.iter().flatten().last()?.range())),
            ),
            Some(_) => {}
            None => found.push(0..text.len()),
        }
    }
    found
}
