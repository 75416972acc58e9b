//! The `PROXY` setting. Chrome takes no login in its flag, so that is answered when the proxy asks.

use crate::api::settings;
use crate::base::text::percent_decode;
use crate::base::{Result, Secret};

#[derive(Debug, PartialEq)]
pub struct ProxySetting {
    /// As Chrome's `--proxy-server` takes it, or `none`.
    pub server: String,
    pub login: Option<(String, Secret)>,
}

impl ProxySetting {
    pub fn read() -> Result<Option<Self>> {
        let Some(proxy) = settings::PROXY.text().map(|text| Self::parse(&text)) else {
            return Ok(None);
        };
        if proxy.login.is_some() && proxy.server.to_lowercase().starts_with("socks") {
            crate::bail!(
                Usage,
                "Chrome cannot sign in to a SOCKS proxy. Give {} an http:// or https:// proxy, or \
                 leave out the user and password.",
                settings::PROXY.variable
            );
        }
        Ok(Some(proxy))
    }

    /// Not by a URL parser: providers hand out passwords with `#` or `/` in them, unescaped.
    fn parse(text: &str) -> Self {
        let Some((before, host)) = text.rsplit_once('@') else {
            return Self { server: text.into(), login: None };
        };
        let (scheme, login) = before.split_at(before.find("://").map_or(0, |at| at + "://".len()));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let decode = |part| String::from_utf8_lossy(&percent_decode(part)).into_owned();
        Self {
            server: format!("{scheme}{}", host.trim_end_matches('/')),
            login: Some((decode(user), Secret::new(decode(password)))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_is_taken_out() {
        for (text, server, password) in [
            ("http://ann:p%40ss@proxy.test:3128/", "http://proxy.test:3128", "p@ss"),
            ("ann:a#b/c@d:e@proxy.test:80", "proxy.test:80", "a#b/c@d:e"),
        ] {
            let login = Some(("ann".into(), Secret::new(password)));
            assert_eq!(ProxySetting::parse(text), ProxySetting { server: server.into(), login });
        }
        assert_eq!(ProxySetting::parse("http=a:1;https=b:2").server, "http=a:1;https=b:2");
    }
}
