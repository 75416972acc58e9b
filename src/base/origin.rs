//! The origin of a web address, read as Chrome reads it, because secrets and profiles are bound to
//! origins.

use std::fmt;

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
        let (scheme, rest) = url.trim().split_once("://")?;
        let secure = match scheme.to_ascii_lowercase().as_str() {
            "http" => false,
            "https" => true,
            _ => return None,
        };
        let address = rest.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !port.contains(']') => (host, port),
            _ => (address, ""),
        };
        let port = match port {
            "" => default_port(secure),
            digits if digits.bytes().all(|digit| digit.is_ascii_digit()) => digits.parse().ok()?,
            _ => return None,
        };
        Some(Self { secure, host: ascii_host(host)?, port })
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

fn ascii_host(host: &str) -> Option<String> {
    if let Some(inner) = host.strip_prefix('[') {
        return Some(format!("[{}]", inner.strip_suffix(']')?.parse::<std::net::Ipv6Addr>().ok()?));
    }
    if host.is_empty()
        || host.len() > 1024
        || !host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c))
    {
        return None;
    }
    let label = |label: &str| if label.is_ascii() { label.to_owned() } else { punycode(label) };
    Some(host.to_lowercase().split('.').map(label).collect::<Vec<_>>().join("."))
}

/// RFC 3492, with the `xn--` prefix.
fn punycode(label: &str) -> String {
    let digit = |value: u64| char::from(b"abcdefghijklmnopqrstuvwxyz0123456789"[value as usize]);
    let mut output: String = label.chars().filter(char::is_ascii).collect();
    let basic = output.len() as u64;
    if basic > 0 {
        output.push('-');
    }
    let points = || label.chars().map(u64::from);
    let (mut current, mut delta, mut bias, mut handled) = (128, 0, 72, basic);
    while let Some(next) = points().filter(|&point| point >= current).min() {
        delta += (next - current) * (handled + 1);
        for point in points() {
            delta += u64::from(point < next);
            if point != next {
                continue;
            }
            let mut rest = delta;
            for threshold in (36_u64..).step_by(36).map(|k| k.saturating_sub(bias).clamp(1, 26)) {
                if rest < threshold {
                    break;
                }
                output.push(digit(threshold + (rest - threshold) % (36 - threshold)));
                rest = (rest - threshold) / (36 - threshold);
            }
            output.push(digit(rest));
            bias = next_bias(delta / if handled == basic { 700 } else { 2 }, handled + 1);
            (delta, handled) = (0, handled + 1);
        }
        (delta, current) = (delta + 1, next + 1);
    }
    format!("xn--{output}")
}

fn next_bias(damped: u64, points: u64) -> u64 {
    let (mut delta, mut bias) = (damped + damped / points, 0);
    while delta > 455 {
        (delta, bias) = (delta / 35, bias + 36);
    }
    bias + 36 * delta / (delta + 38)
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
