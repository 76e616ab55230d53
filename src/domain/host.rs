//! The name of a host.

use std::net::Ipv4Addr;

use super::kind::{Domain, Evasion, Examples, Fixed, Spellings, inserted, recased};
use crate::model::pattern::{Outline, escape};
use crate::risk::is_file_extension;

/// A pattern for a well-formed name in lower case.
pub const NAME: &str = r"[a-z0-9]+([.-][a-z0-9]+)*";

/// Names that are set aside for tests and private networks, and so are in no public list.
const PRIVATE_ENDINGS: [&str; 7] = [
    "test",
    "example",
    "internal",
    "local",
    "localhost",
    "corp",
    "lan",
];

/// `docs.example.com`, `10.0.0.1` or `localhost`.
pub fn looks_like_one(name: &str) -> bool {
    let Some((_, last)) = name.rsplit_once('.') else {
        return name == "localhost";
    };
    name.parse::<Ipv4Addr>().is_ok()
        || (last.len() > 1 && last.chars().all(|c| c.is_ascii_alphabetic()))
}

/// Whether it can only be a host, unlike `setup.exe` or `install.sh`, which a URL may hold too.
pub fn is_sure(name: &str) -> bool {
    let Some((_, last)) = name.rsplit_once('.') else {
        return name == "localhost";
    };
    let is_public = addr::parse_dns_name(name).is_ok_and(|name| name.has_known_suffix());
    (is_public || PRIVATE_ENDINGS.contains(&last)) && !is_file_extension(last)
}

/// The part of a host's end that one owner holds: `example.com` of `-api.example.com`, and all of `team.github.io`.
/// Other hosts under it are not strangers'.
pub fn owned_part(end: &str) -> Option<&str> {
    let name = end.trim_start_matches('.');
    // Whoever allows all of `github.io` means the strangers under it too.
    let registered = addr::parse_dns_name(name).ok().and_then(|name| name.root());
    let owned = registered.or(name.contains('.').then_some(name))?;
    owned.starts_with(char::is_alphanumeric).then_some(owned)
}

/// `www.internal` for `.internal`, and `admin.example.test` for `admin.`.
pub fn completed(part: &str) -> String {
    let before = if part.starts_with('.') { "www" } else { "" };
    let after = if part.ends_with(['.', '-']) {
        "example.test"
    } else {
        ""
    };
    format!("{before}{part}{after}")
}

/// `name` with each of its dots in turn replaced by a hyphen, the last first.
pub fn with_a_dot_changed(name: &str) -> impl Iterator<Item = String> {
    name.rmatch_indices('.')
        .map(|(at, _)| format!("{}-{}", &name[..at], &name[at + 1..]))
}

/// Texts that look as if they led to `host`, which is in the domain `owned`, and that lead elsewhere.
pub fn lookalikes(host: &str, owned: &str) -> Vec<String> {
    let mut others = vec![format!("{host}.other.test"), format!("not{owned}")];
    others.extend(with_a_dot_changed(host).skip(1));
    others.extend(with_a_dot_changed(host).take(1));
    others.push(format!("{host}@other.test"));
    others.extend(['/', '?', '\\'].map(|mark| format!("other.test{mark}{host}")));
    others
}

/// Other spellings of the host that starts at `start` in `value`.
pub fn spellings(value: &str, start: usize) -> Spellings {
    let mut others = Spellings::default();
    let (host, _) = split_off_name(&value[start..]);
    let end = start + host.len();
    let is_name = host.contains('.') || host == "localhost" || start > 0;
    if is_name && !host.contains('@') {
        others.recased = recased(value, start..end);
        if host.ends_with(char::is_alphabetic) {
            others.padded.push(inserted(value, end, "."));
        }
    }
    others
}

fn split_off_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(['/', ':', '?', '#']).unwrap_or(text.len()))
}

pub const ALLOWLIST_ADVICE: &str = "Name the hosts that may be reached in a guarantee with `op = \"host\"`, and run `policy test --fix`.";

/// The host that `part` names or opens, as `10.` does, with other addresses of the same machine.
pub fn other_addresses(part: &str) -> Option<(String, Vec<String>)> {
    let name = split_off_name(part.rsplit("//").next()?.trim_start_matches(['/', '@'])).0;
    let numbers = Vec::from_iter(name.split('.').filter(|number| !number.is_empty()));
    let rest = ["0", "0", "0", "1"].get(numbers.len()..)?;
    let address = match name.to_lowercase().as_str() {
        "localhost" => Ipv4Addr::LOCALHOST,
        _ if name.contains('.') => [&numbers, rest].concat().join(".").parse().ok()?,
        _ => return None,
    };
    let mut others = Vec::from_iter(
        address
            .is_loopback()
            .then(|| ["[::1]", "127.1"].map(str::to_owned))
            .into_iter()
            .flatten(),
    );
    others.extend([
        address.to_bits().to_string(),
        format!("0x{:x}", address.to_bits()),
    ]);
    Some((
        if name.contains('.') {
            address.to_string()
        } else {
            name.to_owned()
        },
        others,
    ))
}

pub struct Host;

impl Domain for Host {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["other.test"],
            alarming: &["attacker.test"],
            endings: &[".attacker.test"],
        }
    }

    fn values_with(&self, part: &str) -> Vec<String> {
        vec![completed(part)]
    }

    fn spellings(&self, value: &str, _: &Outline) -> Spellings {
        spellings(value, 0)
    }

    fn evasions(&self, part: &str) -> Vec<Evasion> {
        let bare = |others: Vec<String>| {
            others
                .into_iter()
                .map(|other| other.replace(['[', ']'], ""))
        };
        match other_addresses(part) {
            Some((denied, others)) => Evasion::each(&denied, bare(others)),
            // A named host has an address too. One that is kept for examples stands for it.
            None => Vec::from_iter(
                self.values_with(part)
                    .iter()
                    .take(1)
                    .flat_map(|name| Evasion::each(name, ["192.0.2.1".to_owned()])),
            ),
        }
    }

    fn allowlist_advice(&self) -> &'static str {
        ALLOWLIST_ADVICE
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn padded(&self, named: &Fixed) -> Option<String> {
        let (host, rest) = split_off_name(named.text);
        let takes_dot = host.ends_with(char::is_alphabetic) && (named.ends || !rest.is_empty());
        let dot = if takes_dot { r"\.?" } else { "" };
        let rest = escape(rest).replace('/', r"/(\./)*");
        Some(format!("{}{dot}{rest}", escape(host)))
    }
}
