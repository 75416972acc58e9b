//! The address of a browser that someone else started, and the headers that it is asked with.

use crate::bail;
use crate::base::{Origin, Result, text};
use std::fmt;

/// Prints as scheme, host and port: the rest often is a credential.
#[derive(Clone, PartialEq)]
pub struct Endpoint {
    pub(super) is_secure: bool,
    /// Otherwise it is an HTTP address, which has to be asked for the socket's.
    pub(super) is_socket: bool,
    /// An IPv6 address keeps its brackets.
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) path: String,
    /// With its `?`, or empty.
    pub(super) query: String,
    pub(super) headers: Vec<(String, String)>,
}

/// The handshake sets these itself.
const RESERVED_HEADERS: [&str; 5] =
    ["connection", "upgrade", "content-length", "sec-websocket-key", "sec-websocket-version"];

impl Endpoint {
    /// No error quotes the URL.
    pub fn parse(url: &str) -> Result<Self> {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
        let (is_secure, is_socket) = match scheme.to_ascii_lowercase().as_str() {
            "http" => (false, false),
            "https" => (true, false),
            "ws" => (false, true),
            "wss" => (true, true),
            _ => bail!(
                Usage,
                "A CDP endpoint is auto, or a URL that starts with http://, https://, ws:// or \
                 wss://."
            ),
        };
        let rest = rest.split('#').next().unwrap_or_default();
        let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let origin =
            Origin::of(&format!("{}://{authority}", if is_secure { "https" } else { "http" }));
        let Some(origin) = origin.filter(|_| target.bytes().all(|byte| byte.is_ascii_graphic()))
        else {
            bail!(
                Usage,
                "The CDP endpoint is not a valid URL. Check its host and port, and percent-encode \
                 the rest."
            );
        };
        let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let sign_in = authority.rsplit_once('@').map(|(user, _)| {
            let pair = text::percent_decode(&if user.contains(':') {
                user.into()
            } else {
                format!("{user}:")
            });
            ("authorization".to_owned(), format!("Basic {}", data_encoding::BASE64.encode(&pair)))
        });
        Ok(Self {
            is_secure,
            is_socket,
            host: origin.host().into(),
            port: origin.port(),
            path: if path.is_empty() { "/" } else { path }.into(),
            query: query.into(),
            headers: sign_in.into_iter().collect(),
        })
    }

    /// Replaces any earlier one of that name. No error quotes the value.
    pub fn set_header(&mut self, name: &str, value: &str) -> Result<()> {
        let lower = name.to_ascii_lowercase();
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if name.is_empty() || !name.bytes().all(is_token) {
            bail!(Usage, "A header's name is made of letters, digits and hyphens.");
        }
        if RESERVED_HEADERS.contains(&lower.as_str()) {
            bail!(Usage, "The header {name} belongs to the handshake, and cannot be set.");
        }
        if !value.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
            bail!(Usage, "The value of the header {name} must be ASCII on one line.");
        }
        self.headers.retain(|(earlier, _)| *earlier != lower);
        self.headers.push((lower, value.into()));
        Ok(())
    }

    /// With `host`, unless that was set.
    pub(super) fn all_headers(&self) -> Vec<(String, String)> {
        let is_usual = self.port == if self.is_secure { 443 } else { 80 };
        let host =
            if is_usual { self.host.clone() } else { format!("{}:{}", self.host, self.port) };
        let is_set = self.headers.iter().any(|(name, _)| name == "host");
        (!is_set).then(|| ("host".into(), host)).into_iter().chain(self.headers.clone()).collect()
    }

    /// The socket that this HTTP address advertises. Only its path counts: a browser in a container
    /// or behind a proxy gives a host that means nothing here, and the credentials must go to no
    /// other.
    pub(super) fn socket_at(&self, advertised: Self) -> Self {
        let query = if advertised.query.is_empty() { self.query.clone() } else { advertised.query };
        Self { is_socket: true, path: advertised.path, query, ..self.clone() }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, secure) =
            (if self.is_socket { "ws" } else { "http" }, if self.is_secure { "s" } else { "" });
        write!(f, "{scheme}{secure}://{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_scheme_host_and_port_are_ever_shown() {
        let farm = Endpoint::parse(" WSS://ann:p%40ss@Farm.example/s/KEY?token=KEY#x ").unwrap();
        assert_eq!(farm.to_string(), "wss://farm.example:443");
        assert_eq!([farm.path.as_str(), &farm.query], ["/s/KEY", "?token=KEY"]);
        let headers = [("host", "farm.example"), ("authorization", "Basic YW5uOnBAc3M=")];
        assert_eq!(
            farm.all_headers(),
            headers.map(|(name, value)| (name.to_owned(), value.to_owned()))
        );
        for bad in
            ["KEY", "ftp://KEY", "ws://", "ws://a:KEY", "ws://a/KEY\r\nX: y", "http://a/b KEY"]
        {
            assert!(!Endpoint::parse(bad).err().unwrap().message.contains("KEY"), "{bad}");
        }
    }

    #[test]
    fn an_advertised_socket_keeps_our_host_and_token() {
        let given = Endpoint::parse("https://farm.example:8443?token=1").unwrap();
        let socket =
            given.socket_at(Endpoint::parse("ws://0.0.0.0:3000/devtools/browser/x").unwrap());
        assert_eq!(
            format!("{socket}{}{}", socket.path, socket.query),
            "wss://farm.example:8443/devtools/browser/x?token=1"
        );
    }

    #[test]
    fn a_header_cannot_hold_another() {
        let mut endpoint = Endpoint::parse("ws://[::1]:9222").unwrap();
        for (name, value) in
            [("X-Key", "KEY\r\nHost: b"), ("X: KEY", "a"), ("", "KEY"), ("Upgrade", "KEY")]
        {
            assert!(!endpoint.set_header(name, value).unwrap_err().message.contains("KEY"));
        }
    }
}
