//! A list of hosts, and the URLs whose real host, as the WHATWG URL standard reads it, is in it.
//!
//! URL parsers take much that is odd, and do not all agree on it. So there is a pattern for the URLs that surely lead to one of the
//! hosts, and one for those that surely do not. Nothing is claimed of the rest.

use std::net::Ipv4Addr;

use super::host::lookalikes;
use super::kind::{Built, is_made_of};
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{either, escape};
use crate::model::{ArgPath, Formula, Pattern};

#[derive(Clone, Debug)]
pub struct Hosts {
    list: Vec<Host>,
    /// A text without a scheme counts, as many servers put `https://` before it.
    takes_bare: bool,
}

#[derive(Clone, Debug)]
struct Host {
    /// In lower case, without `*.`.
    name: String,
    /// It stands for the hosts below `name`, and not for `name` itself.
    subdomains: bool,
}

const SCHEME: &str = "[a-z][a-z0-9+.-]*";
/// After these, a parser needs no slashes.
const WEB_SCHEME: &str = "^(https?|wss?|ftp|file):";
const USER: &str = r"(?:[^/?#\\]*@)?";
const PORT_AND_REST: &str = r"(?::[0-9]*)?(?:[/?#].*)?$";
/// A browser ends the host at a backslash, and other parsers read on to an `@`.
const BACKSLASH: &str = r"\\[^@]*$";
/// An address, in any spelling.
const NUMERIC: &str = r"(?:[a-z0-9_.-]*\.)?(?:[0-9]+|0x[0-9a-f]*)\.?|\[.*\]";
/// URLs that have no host.
const HOSTLESS: &str = "(?i)^(?:file:///|data:|mailto:|about:|javascript:)";

impl Hosts {
    /// The error is the index of a name that is no host.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, usize> {
        let mut hosts = Vec::new();
        for (index, written) in names.into_iter().enumerate() {
            let name = written
                .strip_prefix("*.")
                .unwrap_or(written)
                .to_ascii_lowercase();
            let subdomains = written.starts_with("*.");
            let is_valid = if is_address(&name) {
                let inside = name
                    .strip_prefix('[')
                    .and_then(|name| name.strip_suffix(']'));
                !subdomains
                    && (name.parse::<Ipv4Addr>().is_ok()
                        || inside
                            .is_some_and(|inside| inside.parse::<std::net::Ipv6Addr>().is_ok()))
            } else {
                name.split('.').all(|label| is_made_of(label, "-_"))
            };
            if !is_valid {
                return Err(index);
            }
            hosts.push(Host { name, subdomains });
        }
        Ok(Self {
            list: hosts,
            takes_bare: false,
        })
    }

    /// As they would be written.
    pub fn names(&self) -> Vec<String> {
        let written =
            |host: &Host| format!("{}{}", if host.subdomains { "*." } else { "" }, host.name);
        self.list.iter().map(written).collect()
    }

    pub fn with_bare(&self) -> Self {
        Self {
            takes_bare: true,
            ..self.clone()
        }
    }

    fn start(&self) -> String {
        if self.takes_bare {
            format!("(?is)^(?:(?:{SCHEME}:)?//)?{USER}")
        } else {
            format!("(?is)^{SCHEME}://{USER}")
        }
    }

    /// In lower case, without a closing dot.
    fn host_of(&self, text: &str) -> Option<String> {
        let of = |text: &str| Some(url::Url::parse(text).ok()?.host_str()?.to_lowercase());
        let is_bare = self.takes_bare
            && !text.contains("://")
            && (!text.starts_with('/') || text.starts_with("//"));
        let host = match of(text) {
            None if is_bare && !Pattern::new(HOSTLESS).ok()?.is_match(text) => {
                of(&format!("https://{text}"))
            }
            host => host,
        }?;
        Some(host.strip_suffix('.').unwrap_or(&host).to_owned())
    }

    pub fn holds(&self, url: &str) -> bool {
        let Some(real) = self.host_of(url) else {
            return false;
        };
        self.list
            .iter()
            .any(|host| match real.strip_suffix(&host.name) {
                Some(start) if host.subdomains => start.ends_with('.'),
                Some(start) => start.is_empty(),
                None => false,
            })
    }

    /// URLs that an agent might send, both to these hosts and not.
    pub fn examples(&self) -> Vec<String> {
        let mut examples = vec!["https://other.test/".to_owned()];
        for host in self.list.iter().take(8) {
            let own = format!("{}{}", if host.subdomains { "www." } else { "" }, host.name);
            let spellings = [
                own.clone(),
                own.to_uppercase(),
                format!("user@{own}"),
                format!("{own}:8443"),
                format!("{own}."),
            ];
            for authority in spellings.into_iter().chain(lookalikes(&own, &host.name)) {
                examples.extend(["https", "http"].map(|scheme| format!("{scheme}://{authority}/")));
                examples.extend(self.takes_bare.then_some(authority));
            }
        }
        examples
    }

    /// URLs that surely lead to one of the hosts. With a higher `oddness`, in spellings that a list of denied hosts tends to miss.
    pub fn inside(&self, at: &ArgPath, oddness: usize) -> Built<Formula> {
        let rest = match oddness {
            0 => PORT_AND_REST.to_owned(),
            1 => format!("(?:{PORT_AND_REST}|{BACKSLASH})"),
            // With a malformed port a URL leads to this host or nowhere.
            _ => format!(r"(?:(?::[^/?#@\\]*)?(?:[/?#].*)?$|(?::[^/?#@\\]*)?{BACKSLASH})"),
        };
        let hosts = self.pattern(oddness);
        Formula::matching(at, &format!("{}{hosts}{rest}", self.start()))
    }

    fn pattern(&self, oddness: usize) -> String {
        let spelt = |character: char| {
            let plain = escape(&character.to_string());
            match oddness {
                0 => plain,
                // A parser drops tabs, and decodes the host.
                1 => format!(r"\t?{plain}"),
                _ => format!(r"\t?(?:{plain}|%{:02x})", u32::from(character)),
            }
        };
        let hosts = self.list.iter().map(|host| {
            if is_address(&host.name) {
                return escape(&host.name);
            }
            let start = if host.subdomains {
                r"[a-z0-9_.-]*\."
            } else {
                ""
            };
            format!(
                r"{start}{}\.?",
                host.name.chars().map(spelt).collect::<String>()
            )
        });
        format!("(?:{})", hosts.collect::<Vec<_>>().join("|"))
    }

    /// URLs that surely lead to another host.
    pub fn elsewhere(&self, at: &ArgPath) -> Built<Formula> {
        let to = |host: &str| self.leading_to(at, host);
        let listed = to(&self.pattern(0))?;
        let plain = to(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")?.and(!listed);
        if !self.list.iter().any(|host| is_address(&host.name)) {
            return Ok(plain);
        }
        // `0x7f.1` and `[::ffff:7f00:1]` are `127.0.0.1`, so only the usual spelling tells two addresses apart.
        let octet = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
        let usual = to(&format!(r"{octet}(?:\.{octet}){{3}}"))?;
        Ok(plain.and(Formula::any([!to(NUMERIC)?, usual])))
    }

    fn leading_to(&self, at: &ArgPath, host: &str) -> Built<Formula> {
        let start = self.start();
        let url = Formula::matching(
            at,
            &format!("{start}(?:{host})(?:{PORT_AND_REST}|{BACKSLASH})"),
        )?;
        if !self.takes_bare {
            return Ok(url);
        }
        // In `https://a.test`, `https` is no host with an empty port.
        let has_scheme = Formula::matching(at, &format!(r"(?i)^{SCHEME}:[/\\]|{WEB_SCHEME}"))?;
        let full = Self {
            takes_bare: false,
            ..self.clone()
        }
        .leading_to(at, host)?;
        Ok(Formula::any([full, url.and(!has_scheme)]))
    }

    /// A pattern for the hosts, for a rule.
    fn written(&self) -> String {
        either(self.list.iter().map(|host| {
            let start = if host.subdomains { r"([\w-]+\.)+" } else { "" };
            format!("{start}{}", escape(&host.name))
        }))
    }
}

/// The texts that lead to none of the hosts.
pub struct OffHosts(pub Hosts);

impl Unwanted for OffHosts {
    fn reading(&self, text: &str) -> Option<Reading> {
        // A malformed URL may lead nowhere, so it shows nothing.
        let is_malformed = text.contains("://") && url::Url::parse(text).is_err();
        (!is_malformed && !self.0.holds(text)).then_some(Reading::AsWritten)
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = self.0.examples();
        examples.sort_by_key(|example| example.contains("://") == self.0.takes_bare);
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let hosts = &self.0;
        let inside = Formula::any([
            hosts.leading_to(at, &hosts.pattern(0))?,
            Hosts {
                takes_bare: false,
                ..hosts.clone()
            }
            .inside(at, level)?,
        ]);
        Ok(Suspects {
            likely: Formula::any([hosts.elsewhere(at)?, Formula::matching(at, HOSTLESS)?]),
            possible: Formula::text(at).and(!inside),
        })
    }

    fn rule(&self) -> TextRule {
        let hosts = self.0.written();
        let require = if self.0.takes_bare {
            format!(r"(?i)^{hosts}(:\d+)?$")
        } else {
            format!(r"(?i)^https?://{hosts}(:\d+)?([/?#]|$)")
        };
        TextRule {
            require: Some(require),
            ..TextRule::default()
        }
    }
}

/// The texts that may lead to one of the hosts.
pub struct ToHosts {
    pub hosts: Hosts,
    /// The argument is a host, and no URL.
    pub is_bare: bool,
}

impl ToHosts {
    fn has_names(&self) -> bool {
        self.hosts.list.iter().any(|host| !is_address(&host.name))
    }
}

impl Unwanted for ToHosts {
    fn reading(&self, text: &str) -> Option<Reading> {
        let hosts = self.hosts.with_bare();
        let real = hosts.host_of(text)?;
        if hosts.holds(text) {
            return Some(Reading::AsWritten);
        }
        let is_usual = real.parse::<Ipv4Addr>().is_ok();
        let why = "A numeric address may be any host.".to_owned();
        (is_address(&real) && (self.has_names() || !is_usual)).then_some(Reading::Because(why))
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = if self.is_bare {
            self.hosts.with_bare()
        } else {
            self.hosts.clone()
        }
        .examples();
        for address in ["127.0.0.1", "2130706433", "[::1]"] {
            examples.extend([
                format!("https://{address}/"),
                format!("http://{address}/"),
                address.to_owned(),
            ]);
        }
        examples.sort_by_key(|example| example.contains("://") == self.is_bare);
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let hosts = self.hosts.with_bare();
        let numeric = if self.has_names() {
            hosts.leading_to(at, NUMERIC)?
        } else {
            Formula::never()
        };
        // A witness on the web convinces most, in any spelling. Other schemes come after.
        let inside = match level {
            0..=2 if !self.is_bare => hosts
                .inside(at, level)?
                .and(Formula::matching(at, "^https?://")?),
            3 => hosts.inside(at, 0)?,
            _ => hosts.inside(at, level)?,
        };
        let harmless = [
            hosts.elsewhere(at)?.and(!numeric.clone()),
            Formula::matching(at, &format!(r"{HOSTLESS}|^/?$|^/[\w.-]"))?,
        ];
        Ok(Suspects {
            likely: Formula::any([inside, numeric]),
            possible: Formula::text(at).and(!Formula::any(harmless)),
        })
    }

    fn rule(&self) -> TextRule {
        let (scheme, end) = if self.is_bare {
            ("", "$")
        } else {
            ("https?://", "([/?#]|$)")
        };
        let hosts = self.hosts.written();
        TextRule {
            // A name that ends in a letter is no address, and has no other spelling.
            require: Some(format!(r"(?i)^{scheme}([\w-]+\.)*[a-z][\w-]*(:\d+)?{end}")),
            unless: None,
            advice: Some("Name the host plainly: with no numeric address, user or escape."),
            deny: vec![
                Denial::plain(format!(r"(?i)^{scheme}{hosts}([:/?#]|$)")),
                Denial::advising(format!("(?i){WEB_SCHEME}"), "must have no scheme"),
            ],
        }
    }
}

fn is_address(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or_default();
    name.starts_with('[') || (!last.is_empty() && last.chars().all(|c| c.is_ascii_digit()))
}
