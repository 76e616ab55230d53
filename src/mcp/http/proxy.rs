//! Which proxy the environment names for a URL, by curl's rules. ureq's own choice ignores the scheme,
//! and goes direct if a variable is malformed.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use crate::text::diagnostic::{Result, fail};

pub fn for_url(url: &Uri) -> Result<Option<Proxy>> {
    let host = url.host().unwrap_or_default().to_lowercase();
    let host = host.trim_matches(['[', ']']).trim_end_matches('.');
    let (_, exempt) = variable("no_proxy").unwrap_or_default();
    if is_loopback(host) || exempt.split([',', ' ']).any(|entry| covers(entry, host)) {
        return Ok(None);
    }
    let own = variable(&format!("{}_proxy", url.scheme_str().unwrap_or_default()));
    let Some((name, address)) = own.or_else(|| variable("all_proxy")) else {
        return Ok(None);
    };
    match Proxy::new(&address) {
        // A port that does not parse would silently become the default one.
        Ok(proxy) if url::Url::parse(&proxy.uri().to_string()).is_ok() => Ok(Some(proxy)),
        // The address may hold a password, so it is not quoted.
        _ => fail(
            format!("`{name}` is not the address of a proxy"),
            "Write it like `http://proxy.example.com:3128` or `socks5h://proxy.example.com:1080`, or unset it.",
        ),
    }
}

/// The name and the value of the first that is set and not empty: in lower case, or in upper case.
fn variable(name: &str) -> Option<(String, String)> {
    [name.to_owned(), name.to_uppercase()]
        .into_iter()
        .find_map(|name| {
            let value = std::env::var_os(&name)?.to_string_lossy().trim().to_owned();
            (!value.is_empty()).then_some((name, value))
        })
}

fn is_loopback(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => covers("localhost", host),
    }
}

/// Whether an entry of `NO_PROXY` is `*`, a domain that holds `host`, or a network such as `10.0.0.0/8` that does.
fn covers(entry: &str, host: &str) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(address) = host.parse() {
        return is_in_network(entry, address) == Some(true);
    }
    let domain = entry
        .trim_start_matches('*')
        .trim_matches('.')
        .to_lowercase();
    host.strip_suffix(&domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn is_in_network(network: &str, address: IpAddr) -> Option<bool> {
    let (base, length) = network.split_once('/').unwrap_or((network, "128"));
    let shared_bits = match (base.trim_matches(['[', ']']).parse().ok()?, address) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    let width = if address.is_ipv4() { 32 } else { 128 };
    Some(shared_bits >= length.parse::<u32>().ok()?.min(width))
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn an_exemption_covers_a_domain_or_a_network() {
        for (entry, inside, outside) in [
            ("Example.com", "api.example.com", "badexample.com"),
            (".example.com", "example.com", "example.com.test"),
            ("*.example.com", "a.example.com", "com"),
            ("192.0.2.0/25", "192.0.2.127", "192.0.2.128"),
            ("192.0.2.1", "192.0.2.1", "192.0.2.10"),
            ("2001:db8::/32", "2001:db8::1", "192.0.2.1"),
        ] {
            assert!(covers(entry, inside) && !covers(entry, outside), "{entry}");
        }
        assert!(!covers("", "example.com"));
    }
}
