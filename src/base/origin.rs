//! The origin of a web address, read as Chrome reads it, because secrets and profiles are bound to
//! origins.

use std::fmt;
use url::Url;

/// Prints as `location.origin` does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    secure: bool,
    host: String,
    port: u16,
}

impl Origin {
    /// `None` unless `url` is an http or https address with a host.
    pub fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let secure = match url.scheme() {
            "http" => false,
            "https" => true,
            _ => return None,
        };
        Some(Self { secure, host: url.host_str()?.into(), port: url.port_or_known_default()? })
    }

    /// Lower case and ASCII, without the port. An IPv6 address keeps its brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.secure { "https" } else { "http" }, self.host)?;
        if self.port == default_port(self.secure) { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

fn default_port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_print_as_the_browser_prints_them() {
        for (url, origin) in [
            ("HTTPS://Work.Example:443/a?b#c", "https://work.example"),
            ("http://127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("https://work.example@other.example/", "https://other.example"),
            ("https://other.example\\@work.example/", "https://other.example"),
            ("https://other.example?@work.example/", "https://other.example"),
            ("http://[0:0:0:0:0:0:0:1]:81/", "http://[::1]:81"),
            ("http://[::1]/", "http://[::1]"),
            ("https://Bücher.example/", "https://xn--bcher-kva.example"),
            ("https://उदाहरण.भारत/", "https://xn--p1b6ci4b4b3a.xn--h2brj9c"),
            ("https://ตัวอย่าง.ไทย/", "https://xn--72c1a1bt4awk9o.xn--o3cw4h"),
            ("http://0x7f.1/", "http://127.0.0.1"),
            ("https://실례.테스트/", "https://xn--9n2bp8q.xn--9t4b11yi5a"),
        ] {
            assert_eq!(Origin::of(url).unwrap().to_string(), origin);
        }
    }

    #[test]
    fn other_addresses_have_none() {
        for url in [
            "work.example",
            "about:blank",
            "file:///etc",
            "https://",
            "http://a:99999",
            "http://a b/",
        ] {
            assert_eq!(Origin::of(url), None, "{url}");
        }
    }
}
