//! Downloads. Proxy variables are honoured.

use crate::bail;
use crate::base::Result;
use crate::base::https::{self, ChosenProxy};
use std::fmt;
use std::io::{self, Read, Write};
use std::time::Duration;

/// It prints without its user, password and query, which may be a mirror's credentials.
#[derive(Clone)]
pub struct Url(pub(super) String);

impl Url {
    pub(super) fn without_query(&self) -> &str {
        self.0.split(['?', '#']).next().unwrap_or_default()
    }

    /// A file under this folder. The query stays.
    pub(super) fn join(&self, path: &str) -> Self {
        let folder = self.without_query();
        Self(format!("{}/{path}{}", folder.trim_end_matches('/'), &self.0[folder.len()..]))
    }

    pub(super) fn folder(&self) -> Self {
        let file = self.without_query();
        Self(format!(
            "{}{}",
            file.rsplit_once('/').map_or("", |(folder, _)| folder),
            &self.0[file.len()..]
        ))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.without_query();
        let (scheme, rest) = whole.split_at(whole.find("://").map_or(0, |end| end + 3));
        write!(f, "{scheme}{}", rest.rsplit('@').next().unwrap_or(rest))
    }
}

/// Told the bytes so far, and the whole size if the server gave it.
pub type Progress<'a> = &'a mut dyn FnMut(u64, Option<u64>);

/// Copies the body at `url` into `to`. A body that is cut short, or longer than `limit`, is an
/// error.
pub fn fetch(
    url: &Url,
    limit: u64,
    mirror_variable: &str,
    to: &mut dyn Write,
    progress: Progress,
) -> Result<()> {
    let (mut body, total) = open(url, limit, mirror_variable)?;
    let (mut buffer, mut done) = (vec![0; 1 << 16], 0);
    loop {
        let count = match body.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => count,
            Err(cause) => {
                bail!(Unavailable, "The download of {url} broke off: {cause}. Try again.")
            }
        };
        done += count as u64;
        if done > limit {
            bail!(Failed, "{url} is larger than the limit of {} MB.", limit >> 20);
        }
        if let Err(cause) = to.write_all(&buffer[..count]) {
            bail!(File, "The download of {url} cannot be saved: {cause}.");
        }
        progress(done, total);
    }
}

/// As [`fetch`], into memory.
pub fn download(url: &Url, limit: u64, mirror_variable: &str) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    fetch(url, limit, mirror_variable, &mut body, &mut |_, _| {})?;
    Ok(body)
}

fn open(url: &Url, limit: u64, mirror_variable: &str) -> Result<(impl Read + use<>, Option<u64>)> {
    let settings = || Ok::<_, io::Error>((https::client()?, https::proxy(&url.0)?));
    let (client, chosen) = match settings() {
        Ok(settings) => settings,
        Err(cause) => bail!(Unavailable, "Cannot download {url}: {cause}."),
    };
    let client = client
        .proxy(chosen.as_ref().map(|chosen| chosen.proxy.clone()))
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(if limit <= 1 << 20 { 60 } else { 3600 })))
        .build()
        .new_agent();
    let mut request = client.get(&url.0);
    // ureq would send the password with its percent escapes.
    if let Some(value) = url::Url::parse(&url.0).ok().and_then(|it| https::basic_authorization(&it))
    {
        request = request.header("authorization", value);
    }
    match request.call().map(|response| response.into_body()) {
        Ok(body) => {
            let total = body.content_length();
            Ok((body.into_reader(), total))
        }
        // Its own words would repeat the whole URL.
        Err(ureq::Error::BadUri(_)) => {
            bail!(Usage, "{url} is not an http or https URL. Check {mirror_variable}.")
        }
        // rustls reports a certificate that it does not trust in this way.
        Err(ureq::Error::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => bail!(
            Unavailable,
            "Cannot download {url}: {cause}. If a private authority or a proxy signs its \
             certificate, name that authority's PEM file in SSL_CERT_FILE."
        ),
        Err(cause) => match proxy_advice(url, chosen, &cause) {
            Some(advice) => bail!(Unavailable, "Cannot download {url}: {cause}. {advice}"),
            None => bail!(
                Unavailable,
                "Cannot download {url}: {cause}. Check the network and HTTPS_PROXY, or set \
                 {mirror_variable} to a mirror."
            ),
        },
    }
}

/// The next step, if the request went to a proxy and got no answer from the server.
fn proxy_advice(url: &Url, chosen: Option<ChosenProxy>, cause: &ureq::Error) -> Option<String> {
    let ChosenProxy { variable, proxy } = chosen?;
    if matches!(cause, ureq::Error::StatusCode(_)) || proxy.is_no_proxy(&url.0.parse().ok()?) {
        return None;
    }
    let mut advice = format!(
        "It went to the proxy in {variable}, {}:{}. Check that address and its user and password, \
         or list the host in NO_PROXY.",
        proxy.host(),
        proxy.port()
    );
    // ureq always asks for a tunnel.
    if matches!(cause, ureq::Error::ConnectProxyFailed(_)) && url.0.starts_with("http:") {
        advice += " Many proxies open tunnels only to port 443, so try an https:// address.";
    }
    Some(advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_sent_for_every_file_and_never_shown() {
        let archive =
            Url("https://ann:p@ss@host:1/a/latest.json?token=x/y".into()).folder().join("b.zip");
        assert_eq!(archive.0, "https://ann:p@ss@host:1/a/b.zip?token=x/y");
        assert_eq!(archive.to_string(), "https://host:1/a/b.zip");
    }
}
