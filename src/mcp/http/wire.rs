//! Single HTTP requests to an endpoint. None is ever repeated, except where a redirect asks for it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ureq::http::request::Builder;
use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, SendBody};
use url::Url;

use super::endpoint::Endpoint;
use super::failure::Failure;

const MOST_REDIRECTS: usize = 3;

pub struct Wire {
    pub endpoint: Endpoint,
    pub timeout: Duration,
    agent: Agent,
    /// Where the last redirect led.
    url: Mutex<Uri>,
}

pub struct Exchange<'a> {
    pub method: Method,
    pub headers: Vec<(String, String)>,
    pub body: &'a [u8],
    /// How long the server may be silent.
    pub patience: Option<Duration>,
}

impl Wire {
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A kept connection may have died unseen, and a call that is lost on it cannot be sent again.
            .max_idle_connections(0)
            .user_agent(concat!("policy/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_write(Some(timeout))
            .proxy(endpoint.proxy.clone())
            .tls_config(tls(&endpoint));
        Self {
            agent: config.build().into(),
            url: Mutex::new(endpoint.url.clone()),
            endpoint,
            timeout,
        }
    }

    /// Follows a redirect only if it keeps the method and the origin.
    pub fn send(&self, exchange: &Exchange) -> Result<Response<Body>, Failure> {
        let shared_url = || self.url.lock().unwrap_or_else(PoisonError::into_inner);
        let mut url = shared_url().clone();
        let mut redirects = 0;
        loop {
            let response = self.send_to(&url, exchange)?;
            let status = response.status();
            if !status.is_redirection() {
                if redirects > 0 && status.is_success() {
                    *shared_url() = url;
                }
                return Ok(response);
            }
            redirects += 1;
            let may_follow = matches!(status.as_u16(), 307 | 308) && redirects <= MOST_REDIRECTS;
            let location = header(&response, "location").unwrap_or_default();
            match within_origin(&url, location) {
                Some(target) if may_follow => url = target,
                _ => return Err(Failure::redirect(status)),
            }
        }
    }

    fn send_to(&self, url: &Uri, exchange: &Exchange) -> Result<Response<Body>, Failure> {
        let mut request = Request::builder().method(&exchange.method).uri(url);
        for (name, value) in &self.endpoint.headers {
            request = request.header(name, value);
        }
        for (name, value) in &exchange.headers {
            request = request.header(name, value);
        }
        if exchange.method == Method::POST {
            request = request
                .header("content-type", "application/json")
                .header("content-length", exchange.body.len());
        }
        let mut unsent = exchange.body;
        let result = if exchange.method == Method::POST {
            self.run(request, SendBody::from_reader(&mut unsent), exchange)
        } else {
            self.run(request, SendBody::none(), exchange)
        };
        // A server cannot have acted on a message that it has not got whole.
        result.map_err(|error| Failure::of_request(error, unsent.is_empty(), self.timeout))
    }

    fn run(
        &self,
        head: Builder,
        body: SendBody,
        exchange: &Exchange,
    ) -> Result<Response<Body>, ureq::Error> {
        let config = self.agent.configure_request(head.body(body)?);
        let mut config = config
            .timeout_recv_response(exchange.patience)
            .timeout_per_read(exchange.patience);
        // Nobody waits for a farewell, so even connecting must be quick.
        if exchange.method == Method::DELETE {
            config = config.timeout_global(exchange.patience);
        }
        self.agent.run(config.build())
    }
}

/// Where a redirect leads, if it keeps the scheme, the host and the port.
fn within_origin(from: &Uri, location: &str) -> Option<Uri> {
    let from = Url::parse(&from.to_string()).ok()?;
    let target = from.join(location).ok()?;
    let is_same = target.scheme() == from.scheme() && target.authority() == from.authority();
    target.as_str().parse().ok().filter(|_| is_same)
}

pub fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc"
)]
fn tls(endpoint: &Endpoint) -> TlsConfig {
    let mut roots = Vec::new();
    // A proxy may need them even if the server does not.
    if endpoint.url.scheme_str() == Some("https") || endpoint.proxy.is_some() {
        for root in rustls_native_certs::load_native_certs().certs {
            roots.push(Certificate::from_der(&root).to_owned());
        }
    }
    TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build()
}
