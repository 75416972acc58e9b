//! The address of a browser that someone else started, and the headers that it is asked with.

use crate::bail;
use crate::base::{Error, ErrorKind, Result, https};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use std::fmt;
use url::{Host, Url};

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

/// `Url` leaves these in a query, as browsers do, and a strict gateway refuses them.
const QUERY_ESCAPES: &AsciiSet =
    &CONTROLS.add(b'{').add(b'}').add(b'[').add(b']').add(b'|').add(b'\\').add(b'^').add(b'`');

impl Endpoint {
    /// No error quotes the URL.
    pub fn parse(url: &str) -> Result<Self> {
        if url.trim().contains(char::is_control) {
            bail!(Usage, "The CDP endpoint is not a valid URL: it must be on one line.");
        }
        let url = Url::parse(url).map_err(|cause| match cause {
            url::ParseError::RelativeUrlWithoutBase => unknown_scheme(),
            _ => ErrorKind::Usage.error(format!("The CDP endpoint is not a valid URL: {cause}.")),
        })?;
        let (is_secure, is_socket) = match url.scheme() {
            "http" => (false, false),
            "https" => (true, false),
            "ws" => (false, true),
            "wss" => (true, true),
            _ => return Err(unknown_scheme()),
        };
        let encoded = |query| format!("?{}", utf8_percent_encode(query, QUERY_ESCAPES));
        let authorization = https::basic_authorization(&url);
        Ok(Self {
            is_secure,
            is_socket,
            host: url.host_str().unwrap_or_default().into(),
            port: url.port_or_known_default().unwrap_or_default(),
            path: url.path().into(),
            query: url.query().map(encoded).unwrap_or_default(),
            headers: Vec::from_iter(authorization.map(|value| ("authorization".into(), value))),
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

    pub fn is_on_this_machine(&self) -> bool {
        match Host::parse(&self.host) {
            Ok(Host::Domain(name)) => name == "localhost",
            Ok(Host::Ipv4(address)) => address.is_loopback(),
            Ok(Host::Ipv6(address)) => address.is_loopback(),
            Err(_) => false,
        }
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
    pub fn socket_at(&self, advertised: Self) -> Self {
        let query = if advertised.query.is_empty() { self.query.clone() } else { advertised.query };
        Self { is_socket: true, path: advertised.path, query, ..self.clone() }
    }
}

fn unknown_scheme() -> Error {
    ErrorKind::Usage.error(
        "A CDP endpoint is auto, or a URL that starts with http://, https://, ws:// or wss://.",
    )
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
        for bad in ["KEY", "ftp://KEY", "ws://", "ws://a:KEY", "ws://a/KEY\r\nX: y"] {
            assert!(!Endpoint::parse(bad).err().unwrap().message.contains("KEY"), "{bad}");
        }
    }

    #[test]
    fn json_in_the_query_is_encoded() {
        let farm = Endpoint::parse(r#"wss://farm.example?token=T&launch={"args": ["--a"]}"#);
        assert_eq!(farm.unwrap().query, "?token=T&launch=%7B%22args%22:%20%5B%22--a%22%5D%7D");
    }

    #[test]
    fn only_loopback_is_this_machine() {
        let hosts = ["localhost", "127.0.0.2", "[::1]", "farm.example", "192.0.2.1"];
        let is_here = |host| Endpoint::parse(&format!("ws://{host}")).unwrap().is_on_this_machine();
        assert_eq!(hosts.map(is_here), [true, true, true, false, false]);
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
