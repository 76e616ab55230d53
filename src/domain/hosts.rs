//! A list of hosts, and the URLs whose real host, as the WHATWG URL standard reads it, is in it.
//!
//! URL parsers take much that is odd, and do not all agree on it. So there is a pattern for the URLs that surely lead to one of the
//! hosts, and one for those that surely do not. Nothing is claimed of the rest.

use std::net::Ipv4Addr;

use super::host::lookalikes;
use super::kind::{Built, is_made_of};
use crate::model::pattern::escape;
use crate::model::{ArgPath, Formula};

#[derive(Clone, Debug)]
pub struct Hosts(Vec<Host>);

#[derive(Clone, Debug)]
struct Host {
    /// In lower case, without `*.`.
    name: String,
    /// It stands for the hosts below `name`, and not for `name` itself.
    subdomains: bool,
}

const SCHEME: &str = "[a-z][a-z0-9+.-]*";
const USER: &str = r"(?:[^/?#\\]*@)?";
const PORT_AND_REST: &str = r"(?::[0-9]*)?(?:[/?#].*)?$";
/// A browser ends the host at a backslash, and other parsers read on to an `@`.
const BACKSLASH: &str = r"\\[^@]*$";
/// An address, in any spelling.
const NUMERIC: &str = r"(?:[a-z0-9_.-]*\.)?(?:[0-9]+|0x[0-9a-f]*)\.?|\[.*\]";
/// URLs that have no host.
pub const HOSTLESS: &str = "(?i)^(?:file:///|data:|mailto:|about:|javascript:)";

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
        Ok(Self(hosts))
    }

    /// As they would be written.
    pub fn names(&self) -> Vec<String> {
        let written =
            |host: &Host| format!("{}{}", if host.subdomains { "*." } else { "" }, host.name);
        self.0.iter().map(written).collect()
    }

    pub fn holds(&self, url: &str) -> bool {
        let Some(real) = host_of(url) else {
            return false;
        };
        self.0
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
        for host in self.0.iter().take(8) {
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
        Formula::matching(at, &format!("(?is)^{SCHEME}://{USER}{hosts}{rest}"))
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
        let hosts = self.0.iter().map(|host| {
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
        let rest = format!("(?:{PORT_AND_REST}|{BACKSLASH})");
        let to =
            |host: &str| Formula::matching(at, &format!("(?is)^{SCHEME}://{USER}(?:{host}){rest}"));
        let listed = to(&self.pattern(0))?;
        let plain = to(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")?.and(!listed);
        if !self.0.iter().any(|host| is_address(&host.name)) {
            return Ok(plain);
        }
        // `0x7f.1` and `[::ffff:7f00:1]` are `127.0.0.1`, so only the usual spelling tells two addresses apart.
        let octet = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
        let usual = to(&format!(r"{octet}(?:\.{octet}){{3}}"))?;
        Ok(plain.and(Formula::any([!to(NUMERIC)?, usual])))
    }

    /// Texts that start with a listed host. They are no URLs, but many servers put `https://` before them.
    pub fn without_scheme(&self, at: &ArgPath) -> Built<Formula> {
        let hosts = self.pattern(0);
        Formula::matching(at, &format!(r"(?is)^(?://)?{USER}{hosts}{PORT_AND_REST}"))
    }
}

fn is_address(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or_default();
    name.starts_with('[') || last.chars().all(|c| c.is_ascii_digit())
}

/// In lower case, without a closing dot. It need be right only for the URLs that the patterns speak of.
fn host_of(url: &str) -> Option<String> {
    let url = url.replace(['\t', '\n', '\r'], "");
    let (scheme, rest) = url.split_once("://")?;
    if !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) || !is_made_of(scheme, "+.-") {
        return None;
    }
    let authority = rest.split(['/', '?', '#', '\\']).next()?;
    let with_port = authority.rsplit('@').next()?;
    let host = match with_port.rsplit_once(':') {
        Some((host, port)) if port.chars().all(|c| c.is_ascii_digit()) => host,
        _ => with_port,
    };
    let decoded = percent_encoding::percent_decode_str(host)
        .decode_utf8_lossy()
        .to_lowercase();
    Some(decoded.strip_suffix('.').unwrap_or(&decoded).to_owned())
}
