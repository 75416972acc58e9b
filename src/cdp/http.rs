//! Plain HTTP requests to an endpoint: a browser's `/json/version`, and a Selenium Grid's API.

use super::{Endpoint, socket};
use crate::base::https;
use serde_json::Value;
use std::io;
use std::time::Duration;
use ureq::http::{Method, Request};

pub struct HttpAnswer {
    pub status: u16,
    /// `Null` if it is not JSON.
    pub body: Value,
}

impl Endpoint {
    /// `path` is added to the endpoint's own. No error quotes the address.
    pub fn request(
        &self,
        method: Method,
        path: &str,
        json: Option<&Value>,
        patience: Duration,
    ) -> io::Result<HttpAnswer> {
        let settings =
            if self.is_secure { https::client()? } else { ureq::Agent::config_builder() };
        let client = settings
            // The socket takes no proxy, and the credentials must go to no other host.
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(socket::CONNECT_PATIENCE))
            .timeout_global(Some(patience))
            .build()
            .new_agent();
        let base = self.path.trim_end_matches('/').trim_end_matches(path);
        let mut request =
            Request::builder().method(method).uri(format!("{self}{base}{path}{}", self.query));
        for (name, value) in self.all_headers() {
            request = request.header(name, value);
        }
        let sent = match json {
            // A Grid refuses JSON with no charset.
            Some(json) => request
                .header("content-type", "application/json; charset=utf-8")
                .body(json.to_string())
                .map(|request| client.run(request)),
            None => request.body(()).map(|request| client.run(request)),
        };
        let mut answer = sent
            .map_err(|_| io::Error::other("its path or a header is not valid"))?
            .map_err(failure)?;
        let body = answer.body_mut().read_to_vec().map_err(failure)?;
        Ok(HttpAnswer {
            status: answer.status().into(),
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }
}

fn failure(cause: ureq::Error) -> io::Error {
    match cause {
        ureq::Error::Timeout(_) => {
            io::Error::new(io::ErrorKind::TimedOut, "it did not answer in time")
        }
        // rustls reports a certificate that it does not trust in this way.
        ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            socket::tls_failure(cause)
        }
        ureq::Error::Io(cause) => cause,
        ureq::Error::HostNotFound => io::Error::other("the host has no address"),
        // Their own words may repeat the address, with its credentials.
        _ => io::Error::other("it does not answer in HTTP"),
    }
}
