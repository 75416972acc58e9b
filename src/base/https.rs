//! The HTTP client, its proxy, and the certificate authorities that it and `wss` trust.

use std::io;
use ureq::Proxy;
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;
use url::Url;

/// The settings for a request that may use TLS.
#[cfg(feature = "tls")]
pub fn client() -> io::Result<ConfigBuilder<AgentScope>> {
    use ureq::tls::{Certificate, TlsConfig};
    let authorities = authorities()?;
    let roots = authorities.iter().map(|der| Certificate::from_der(der).to_owned());
    let tls = TlsConfig::builder()
        .root_certs(roots.into())
        .unversioned_rustls_crypto_provider(crypto())
        .build();
    Ok(ureq::Agent::config_builder().tls_config(tls))
}

/// The settings for a request that may use TLS.
#[cfg(not(feature = "tls"))]
pub fn client() -> io::Result<ConfigBuilder<AgentScope>> {
    Ok(ureq::Agent::config_builder())
}

pub struct ChosenProxy {
    /// The variable that named it, in upper case.
    pub variable: &'static str,
    pub proxy: Proxy,
}

/// The proxy that the variables name for `url`. ureq's own choice would put `ALL_PROXY` first, and
/// go direct past a value that it cannot read.
pub fn proxy(url: &str) -> io::Result<Option<ChosenProxy>> {
    let order = if url.starts_with("http:") {
        ["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"]
    } else {
        ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"]
    };
    let Some((name, value)) = order.into_iter().find_map(|name| Some((name, variable(name)?)))
    else {
        return Ok(None);
    };
    // The value is not quoted, because it may hold a password.
    let invalid = |_| io::Error::other(format!("{name} is not the URL of an HTTP or SOCKS proxy"));
    let named = Proxy::new(&value).map_err(invalid)?;
    // Only the builder takes hosts to leave out.
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(user) = named.username() {
        proxy = proxy.username(user).password(named.password().unwrap_or_default());
    }
    for host in variable("NO_PROXY").unwrap_or_default().split(',') {
        proxy = proxy.no_proxy(host.trim());
    }
    Ok(Some(ChosenProxy { variable: name, proxy: proxy.build().map_err(invalid)? }))
}

/// In upper or lower case.
fn variable(name: &str) -> Option<String> {
    let read = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    read(name).or_else(|| read(&name.to_lowercase()))
}

/// The `Authorization` header for the user and password in a URL, if it has any.
pub fn basic_authorization(url: &Url) -> Option<String> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    Some(format!("Basic {}", data_encoding::BASE64.encode(&super::text::percent_decode(&pair))))
}

/// The public authorities, and the system's own or those in the file that `SSL_CERT_FILE` names.
#[cfg(feature = "tls")]
pub fn authorities() -> io::Result<Vec<rustls::pki_types::CertificateDer<'static>>> {
    let system = rustls_native_certs::load_native_certs();
    let is_named = std::env::var_os("SSL_CERT_FILE").is_some_and(|file| !file.is_empty());
    if is_named && let Some(cause) = system.errors.first() {
        return Err(io::Error::other(format!("SSL_CERT_FILE cannot be read: {cause}")));
    }
    Ok([webpki_root_certs::TLS_SERVER_ROOT_CERTS, &system.certs].concat())
}

#[cfg(feature = "tls")]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is the one that we link")]
pub fn crypto() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
