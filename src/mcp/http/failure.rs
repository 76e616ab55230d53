//! Why a message got no answer. Each cause completes "the server …".

use std::io::{self, ErrorKind};
use std::time::Duration;

use rustls::CertificateError;
use serde_json::Value;
use ureq::http::StatusCode;

use crate::text::diagnostic::Explanation;

const CHECK_URL: &str =
    "Check that the URL is its streamable HTTP endpoint, which often ends in `/mcp`.";

pub struct Failure {
    pub explanation: Explanation,
    /// False only if the server surely did not act on the message.
    pub may_have_run: bool,
    /// The HTTP error, if that is the cause.
    pub status: Option<StatusCode>,
    /// The JSON-RPC error that came with an HTTP error, to pass on in place of ours.
    pub rpc_error: Option<Box<Value>>,
}

impl Failure {
    fn new(cause: impl Into<String>, help: &'static str) -> Self {
        Self {
            explanation: Explanation::new(cause, help),
            may_have_run: true,
            status: None,
            rpc_error: None,
        }
    }

    pub fn not_run(cause: impl Into<String>, help: &'static str) -> Self {
        Self {
            may_have_run: false,
            ..Self::new(cause, help)
        }
    }

    pub fn timeout(timeout: Duration) -> Self {
        Self::new(
            format!("timed out: no answer within {} s", timeout.as_secs_f64()),
            "If it is only slow, raise `--timeout`.",
        )
    }

    pub fn cut() -> Self {
        Self::new(
            "closed the connection before it answered",
            "The request was not sent again, since it may have run.",
        )
    }

    pub fn too_large() -> Self {
        Self::new(
            "sent a message larger than the limit of 64 MiB",
            "Ask it for less at a time.",
        )
    }

    pub fn no_answer() -> Self {
        Self::new("took the request, but sent no answer to it", CHECK_URL)
    }

    pub fn not_json_rpc(text: &str) -> Self {
        if is_html(text) {
            return Self::new("sent an HTML page, not JSON-RPC", CHECK_URL);
        }
        Self::new("sent something that is not JSON-RPC", CHECK_URL)
    }

    pub fn redirect(status: StatusCode) -> Self {
        Self {
            // Other redirects are how a server points to the result of what it has done.
            may_have_run: !matches!(status.as_u16(), 307 | 308),
            ..Self::new(
                format!("answered with a redirect that is not followed (HTTP {status})"),
                "Headers go only to the host that you name. If you trust the new address, give it as the URL.",
            )
        }
    }

    pub fn session_ended() -> Self {
        Self::not_run("ended the session (HTTP 404)", "Try again.")
    }

    pub fn of_status(status: StatusCode, body: &str, rpc_error: Option<Value>) -> Self {
        if matches!(status.as_u16(), 401 | 403) {
            return Self::not_run(
                format!("needs a token, or refused the one that it got (HTTP {status})"),
                "Pass one with `--header 'Authorization: Bearer ${TOKEN}'`. For OAuth, use a bridge: `-- npx mcp-remote URL`.",
            );
        }
        let page = if is_html(body) {
            " and an HTML page"
        } else {
            ""
        };
        let help = if is_transient(status) {
            "Try again later."
        } else {
            CHECK_URL
        };
        Self {
            explanation: Explanation::new(format!("answered with HTTP {status}{page}"), help),
            // A proxy gives 408, 499 or 5xx when it stops waiting for a server that is still at work.
            may_have_run: !status.is_client_error() || matches!(status.as_u16(), 408 | 499),
            status: Some(status),
            rpc_error: rpc_error.map(Box::new),
        }
    }

    /// For an error while the body of an answer is read.
    pub fn of_read(error: io::Error, timeout: Duration) -> Self {
        match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => Self::timeout(timeout),
            ureq::Error::Io(error) if error.kind() == ErrorKind::FileTooLarge => Self::too_large(),
            ureq::Error::Decompress(..) => {
                Self::new("sent an answer that cannot be unpacked", CHECK_URL)
            }
            _ => Self::cut(),
        }
    }

    /// For an error before the head of an answer has come.
    pub fn of_request(error: ureq::Error, was_sent: bool, timeout: Duration) -> Self {
        let reach = |why: String| {
            Self::new(
                format!("cannot be reached: {why}"),
                "Check the URL, that the server runs, and any proxy in `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY`.",
            )
        };
        let mut failure = match (tls_error(&error), &error) {
            // rustls has this reason only as the text of another crate's error.
            (Some(rustls::Error::InvalidCertificate(CertificateError::Other(why))), _)
                if why.to_string().contains("CaUsedAsEndEntity") =>
            {
                Self::new(
                    "has a certificate that is marked as an authority's (`CA:TRUE`), not a server's",
                    "Make it again with `-addext basicConstraints=critical,CA:FALSE`, and name it in `SSL_CERT_FILE`.",
                )
            }
            (Some(rustls::Error::InvalidCertificate(why)), _) => Self::new(
                format!("has a certificate that is not trusted: {}", in_words(why)),
                "To trust a private authority, name its PEM file in `SSL_CERT_FILE`.",
            ),
            (Some(why), _) => Self::new(
                format!("failed at TLS: {why}"),
                "Check that it speaks HTTPS on that port.",
            ),
            (_, ureq::Error::Timeout(_)) => Self::timeout(timeout),
            (_, ureq::Error::Protocol(_)) => Self::new("did not answer in HTTP", CHECK_URL),
            _ if was_sent => Self::cut(),
            (_, ureq::Error::Io(why)) => reach(why.to_string()),
            (_, ureq::Error::HostNotFound) => reach("its host is unknown".to_owned()),
            (_, ureq::Error::ConnectProxyFailed(_)) => reach("the proxy refused".to_owned()),
            // The text of some other errors holds the URL.
            _ => reach("the connection failed".to_owned()),
        };
        failure.may_have_run = was_sent;
        failure
    }
}

/// Whether the same request may succeed later.
pub fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

fn tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}

fn in_words(error: &CertificateError) -> String {
    match error {
        CertificateError::ExpiredContext { .. }
        | CertificateError::NotValidYetContext { .. }
        | CertificateError::NotValidForNameContext { .. } => error.to_string(),
        // The others print as Rust values.
        _ => "it is malformed, or no known authority signed it".to_owned(),
    }
}

fn is_html(text: &str) -> bool {
    text.trim_start().starts_with('<')
}
