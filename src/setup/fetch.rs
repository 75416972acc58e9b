//! Downloads. Proxy variables are honoured.

use crate::bail;
use crate::base::Result;
use std::io::{Read, Write};

/// Told the bytes so far, and the whole size if the server gave it.
pub type Progress<'a> = &'a mut dyn FnMut(u64, Option<u64>);

/// Copies the body at `url` into `to`. A body that is cut short, or longer than `limit`, is an error.
pub fn fetch(url: &str, limit: u64, mirror_variable: &str, to: &mut dyn Write, progress: Progress) -> Result<()> {
    let (mut body, total) = open(url, mirror_variable)?;
    let (mut buffer, mut done) = (vec![0; 1 << 16], 0);
    loop {
        let count = match body.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => count,
            Err(cause) => bail!(Unavailable, "The download of {url} broke off: {cause}. Try again."),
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

#[cfg(feature = "tls")]
fn open(url: &str, mirror_variable: &str) -> Result<(impl Read + use<>, Option<u64>)> {
    use std::time::Duration;
    // Only the first call of a process installs it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which public downloads do not need")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let request = ureq::get(url)
        .config()
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(3600)))
        .timeout_recv_body(Some(Duration::from_secs(3600)))
        .build();
    match request.call().map(|response| response.into_body()) {
        Ok(body) => {
            let total = body.content_length();
            Ok((body.into_reader(), total))
        }
        Err(cause) => bail!(
            Unavailable,
            "Cannot download {url}: {cause}. Check the network and HTTPS_PROXY, or set {mirror_variable} to a mirror."
        ),
    }
}

#[cfg(not(feature = "tls"))]
fn open(url: &str, _: &str) -> Result<(std::io::Empty, Option<u64>)> {
    bail!(Unavailable, "This build cannot download {url}. Build it with the default features.")
}
