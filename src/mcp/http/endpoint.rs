//! A remote server's URL and headers. Any part but the host may hold a token, so no error quotes them.

use ureq::Proxy;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use url::Url;

use super::proxy;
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
    pub(super) proxy: Option<Proxy>,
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
            proxy: proxy::for_url(&url)?,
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
}

fn parse_url(text: &str) -> Result<Uri> {
    let help = "Write it like `https://example.com/mcp`.";
    // `Uri` alone would take a malformed port for the default one.
    let (Ok(url), Ok(_)) = (text.parse::<Uri>(), Url::parse(text)) else {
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
    Ok(url)
}
