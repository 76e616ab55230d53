//! URLs that a pattern forbids or requires once they are parsed, and the texts that a server puts into a URL of its own.

use super::kind::{Built, Domain};
use super::path::NO_PARENT;
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use super::url::{self as urls, Url};
use crate::model::pattern::{Outline, Part, Parts, escape};
use crate::model::{ArgPath, Formula, Pattern};
use crate::risk::Role;
use crate::text::words::{json_string, quote};

/// A `..` segment in any spelling. A parser drops tabs and line breaks first.
const CLIMBS: &str = r"(?i)(^|[/\\])(\.|%2e){2}([/\\?#]|$)|[\t\n\r]";
const PLAIN: &str = "must be written plainly";

/// As a server that parses it reads it, without a user or the closing dot of a host.
fn parsed(text: &str) -> Option<String> {
    let mut url = url::Url::parse(text).ok()?;
    if let Some(host) = url
        .host_str()
        .map(|host| host.trim_end_matches('.').to_owned())
    {
        url.set_host(Some(&host)).ok();
        url.set_username("").ok();
        url.set_password(None).ok();
    }
    Some(url.into())
}

/// The site that `outline` starts with, and whether it speaks of a path there.
fn site(outline: &Outline) -> (String, bool) {
    let text = outline.example();
    let after = text.find("://").map_or(0, |at| at + 3);
    let end = text[after..].find('/').map_or(text.len(), |at| after + at);
    let has_path = text.len() > end + 1 && urls::has_folders(&text);
    (text[..end].to_owned(), has_path)
}

/// The URLs that match a required pattern as they are written, and not as they are parsed.
pub struct Leaving {
    pattern: Pattern,
    /// In which no wildcard of a host takes what ends a host.
    strict: Pattern,
    has_paths: bool,
}

impl Leaving {
    pub fn new(parts: &[Parts]) -> Built<Self> {
        let mut strict = parts.to_vec();
        for one in &mut strict {
            if let Some((scheme, rest)) = one.body.split_once("://")
                && let Some((host, path)) = rest.split_once('/')
            {
                let host = host.replace(Parts::ANY, r"[\w.-]");
                one.body = format!("{scheme}://{host}/{path}");
            }
        }
        let pattern = Pattern::new(&Parts::union(parts))?;
        Ok(Self {
            has_paths: pattern.outlines().iter().any(|one| site(one).1),
            strict: Pattern::new(&Parts::union(&strict))?,
            pattern,
        })
    }
}

impl Unwanted for Leaving {
    fn reading(&self, text: &str) -> Option<Reading> {
        let read = parsed(text)?;
        let climbs = self.has_paths && Pattern::new(CLIMBS).ok()?.is_match(text);
        let is_odd = climbs || !self.strict.is_match(text);
        (is_odd && !self.strict.is_match(&read)).then(|| {
            Reading::Because(format!(
                "The request goes to {}.",
                quote(&json_string(&read))
            ))
        })
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = Vec::new();
        for outline in self.pattern.outlines().iter().take(8) {
            let url = outline.example();
            examples.extend(["../../other", "/../../other"].map(|end| format!("{url}{end}")));
            examples.push(url.replacen("://", "://other.test/", 1));
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let loose = Formula::text(at).and(!Formula::matching(at, self.strict.source())?);
        let (mut likely, mut possible) = (vec![loose.clone()], vec![loose]);
        if self.has_paths {
            likely.push(Formula::matching(
                at,
                &format!(r"(/\.\.){{{}}}/", level + 1),
            )?);
            possible.push(Formula::matching(at, CLIMBS)?);
        }
        Ok(Suspects {
            likely: Formula::any(likely),
            possible: Formula::any(possible),
        })
    }

    fn rule(&self) -> TextRule {
        TextRule {
            require: Some(self.strict.source().to_owned()),
            deny: vec![Denial::advising(CLIMBS, NO_PARENT)],
            ..TextRule::default()
        }
    }
}

/// The URLs that match a forbidden pattern once they are parsed.
pub struct Reaching {
    pattern: Pattern,
    /// Each matches a way to write a URL that may hide the match.
    odd: Vec<String>,
}

impl Reaching {
    pub fn new(parts: &[Parts]) -> Built<Self> {
        let pattern = Pattern::new(&format!("(?i){}", Parts::union(parts)))?;
        let mut odd =
            vec![r"(?i)^[a-z]*[\x00-\x20]|^(https?|wss?|ftp|file):([^/]|/[^/]|/?$)".to_owned()];
        for outline in pattern.outlines() {
            let (site, has_path) = site(&outline);
            let is_fixed = |part: &Part| part.written().is_some();
            let is_known = outline.starts && outline.parts.iter().take(site.len()).all(is_fixed);
            let mut ways = Vec::new();
            if !site.ends_with("://") {
                ways.push(r"(?i)^(https?|wss?|ftp)://(/|[^/?#]*([^\w.:/?#-]|\.([:/?#]|$)|:(0\d*|80|443)?([/?#]|$)))".to_owned());
            }
            if has_path {
                let start = if is_known {
                    format!("^{}/.*", escape(&site))
                } else {
                    String::new()
                };
                ways.push(format!(r"(?is){start}(\\|[\t\n\r]|%2e|\.([/?#]|$))"));
            }
            ways.retain(|way| !odd.contains(way));
            odd.extend(ways);
        }
        Ok(Self { pattern, odd })
    }
}

impl Unwanted for Reaching {
    fn reading(&self, text: &str) -> Option<Reading> {
        if self.pattern.is_match(text) {
            return Some(Reading::Because(
                "The server may ignore its case.".to_owned(),
            ));
        }
        let is_odd = |odd: &String| Pattern::new(odd).is_ok_and(|odd| odd.is_match(text));
        let read = parsed(text).filter(|read| self.pattern.is_match(read))?;
        self.odd
            .iter()
            .any(is_odd)
            .then(|| Reading::of_text(text, &read))
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = Vec::new();
        for outline in self.pattern.outlines().iter().take(8) {
            for url in Url.values_with(&outline.example()) {
                let others = Url.spellings(&url, outline);
                examples.extend([others.recased, others.padded, others.detours].concat());
                examples.extend([":/", "://user@"].map(|start| url.replacen("://", start, 1)));
                examples.extend([format!(" {url}"), url]);
            }
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        let likely = Formula::matching(at, self.pattern.source())?;
        let odd = self.odd.iter().map(|odd| Formula::matching(at, odd));
        let odd = Formula::any(odd.collect::<Built<Vec<_>>>()?);
        let possible = Formula::any([likely.clone(), odd]);
        Ok(Suspects { likely, possible })
    }

    fn rule(&self) -> TextRule {
        let mut deny = vec![Denial::plain(self.pattern.source())];
        deny.extend(self.odd.iter().map(|odd| Denial::advising(odd, PLAIN)));
        TextRule {
            deny,
            ..TextRule::default()
        }
    }
}

/// The texts that send a request elsewhere, if the server puts them into its URL unescaped, as in `/repos/{owner}/{repo}`.
/// GitHub's reference server does.
pub struct Spliced {
    odd: Pattern,
    example: &'static str,
    advice: &'static str,
}

impl Spliced {
    /// None if no argument of `role` goes into such a URL. One that no condition is about does harm only by climbing.
    pub fn of(role: Role, is_checked: bool) -> Built<Option<Self>> {
        let cutting = format!(r"{CLIMBS}|[?#%\\]");
        let no_marks = "must have no `..`, `?`, `#`, `%` or backslash in it";
        let (odd, example, advice) = match role {
            Role::Bucket | Role::Scope => (
                r"[^\w.-]|^\.\.$",
                "../other/example",
                "must be a plain name",
            ),
            Role::GitRef if is_checked => (&*cutting, "main#", no_marks),
            Role::Path(_) if is_checked => (&*cutting, "%2e%2e/example", no_marks),
            Role::GitRef | Role::Path(_) => (CLIMBS, "../../../other/example", NO_PARENT),
            _ => return Ok(None),
        };
        let odd = Pattern::new(odd)?;
        Ok(Some(Self {
            odd,
            example,
            advice,
        }))
    }
}

impl Unwanted for Spliced {
    fn reading(&self, text: &str) -> Option<Reading> {
        self.odd.is_match(text).then(|| {
            let text = quote(&json_string(text));
            Reading::Because(format!("The server may put {text} into a URL unescaped, so that the request goes elsewhere."))
        })
    }

    fn examples(&self) -> Vec<String> {
        vec![self.example.to_owned()]
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        Ok(Suspects {
            likely: Formula::matching(at, r"(^|/)(\.\.|%2e%2e)/")?,
            possible: Formula::matching(at, self.odd.source())?,
        })
    }

    fn rule(&self) -> TextRule {
        TextRule {
            deny: vec![Denial::advising(self.odd.source(), self.advice)],
            ..TextRule::default()
        }
    }
}
