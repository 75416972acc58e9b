//! The HTTP client, and the certificate authorities that it and `wss` trust.

use std::io;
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
