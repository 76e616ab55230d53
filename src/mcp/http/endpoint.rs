//! A remote server's URL and headers. Any part but the host may hold a token, so no error quotes them.

use std::net::IpAddr;

use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::mcp::secrets::Secrets;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;

/// The transport sets these, and `Mcp-Param-*`.
const RESERVED_HEADERS: &[&str] = &[
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "last-event-id",
    "mcp-method",
    "mcp-name",
    "mcp-protocol-version",
    "mcp-session-id",
    "transfer-encoding",
];

#[derive(Clone)]
pub struct Endpoint {
    pub(super) url: Uri,
    pub(super) headers: HeaderMap,
    pub secrets: Secrets,
}

impl Endpoint {
    /// Expands the variables in the URL and in each header's value.
    pub fn new(url: &str, headers: &[(&str, &str)]) -> Result<Self> {
        let mut secrets = Secrets::default();
        let url = parse_url(secrets.expand(url, "the URL")?.trim())?;
        secrets.mark_sent(url.path_and_query().map_or("", |rest| rest.as_str()));
        for pair in url.query().unwrap_or_default().split('&') {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            secrets.add(name, value);
        }
        let mut endpoint = Self {
            url,
            headers: HeaderMap::new(),
            secrets,
        };
        for (name, template) in headers {
            endpoint.add_header(name.trim(), template)?;
        }
        Ok(endpoint)
    }

    fn add_header(&mut self, name: &str, template: &str) -> Result<()> {
        let Ok(key) = HeaderName::try_from(name) else {
            return fail(
                "a header's name is empty, or holds a character that HTTP forbids",
                "Use letters, digits and `-`, as in `X-Api-Key: ${KEY}`.",
            );
        };
        let place = format!("the header {}", quote(name));
        if RESERVED_HEADERS.contains(&key.as_str()) || key.as_str().starts_with("mcp-param-") {
            return fail(format!("{place} is set by `policy`"), "Leave it out.");
        }
        let text = self.secrets.expand(template, &place)?;
        let text = text.trim();
        let Ok(value) = HeaderValue::from_str(text) else {
            return fail(
                format!("{place} holds a line break or another control character"),
                "Check its value, and the variables in it.",
            );
        };
        self.secrets.add(name, text);
        if template.contains("${") {
            self.secrets.mark_sent(text);
        }
        if self.headers.len() >= 100 {
            return fail("there are more than 100 headers", "Give fewer.");
        }
        self.headers.append(key, value);
        Ok(())
    }

    /// How a message names it.
    pub(super) fn name(&self) -> String {
        let authority = self.url.authority().map_or("", |a| a.as_str());
        quote(authority)
    }

    pub(super) fn is_https(&self) -> bool {
        self.url.scheme_str() == Some("https")
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().to_lowercase();
        let host = host.trim_matches(['[', ']']).trim_end_matches('.');
        match host.parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => host == "localhost" || host.ends_with(".localhost"),
        }
    }

    /// Where a redirect leads, if it keeps the scheme, the host and the port.
    pub(super) fn within_origin(&self, location: &str) -> Option<Uri> {
        let (scheme, authority) = (self.url.scheme_str()?, self.url.authority()?);
        let target: Uri = if location.starts_with('/') && !location.starts_with("//") {
            format!("{scheme}://{authority}{location}").parse().ok()?
        } else {
            location.parse().ok()?
        };
        let is_same = target.scheme_str() == Some(scheme) && target.authority() == Some(authority);
        is_same.then_some(target)
    }
}

fn parse_url(text: &str) -> Result<Uri> {
    let help = "Write it like `https://example.com/mcp`.";
    let Ok(url) = text.parse::<Uri>() else {
        return fail("the URL is malformed", help);
    };
    let (Some("http" | "https"), Some(authority)) = (url.scheme_str(), url.authority()) else {
        return fail("the URL does not start with `https://` or `http://`", help);
    };
    if authority.as_str().contains('@') {
        return fail(
            "the URL holds a user name or a password",
            "Send them as `--header 'Authorization: Basic ${CREDENTIALS}'`, in Base64.",
        );
    }
    // A port that does not parse would silently become the default one.
    let has_port = authority.as_str() != authority.host();
    if authority.host().is_empty() || (has_port && authority.port_u16().is_none()) {
        return fail("the URL's host or port is malformed", help);
    }
    Ok(url)
}
