//! The bytes under a websocket: TCP, with or without TLS.

use super::Endpoint;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

pub(super) const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// A farm starts a browser before it answers, and an everyday Chrome asks its user first.
pub(super) const ANSWER_PATIENCE: Duration = Duration::from_secs(40);

/// Neither TLS nor a websocket can be split between a reader and a writer. So after the handshake
/// one thread waits on the bare socket and feeds in what came, and reading from this never blocks.
pub(super) struct Wire {
    pub tcp: TcpStream,
    pub fed: Option<VecDeque<u8>>,
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.fed {
            None => self.tcp.read(buffer),
            Some(fed) if fed.is_empty() => Err(io::ErrorKind::WouldBlock.into()),
            Some(fed) => fed.read(buffer),
        }
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A write that timed out must not pass for a read that found nothing.
        self.tcp.write(bytes).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) trait Socket: Read + Write + Send {
    fn wire(&mut self) -> &mut Wire;
}

impl Socket for Wire {
    fn wire(&mut self) -> &mut Wire {
        self
    }
}

pub(super) fn open(endpoint: &Endpoint) -> io::Result<Box<dyn Socket>> {
    let host = endpoint.host.trim_matches(['[', ']']);
    let mut tcp = Err(io::Error::other("the host has no address"));
    for address in (host, endpoint.port).to_socket_addrs()? {
        tcp = tcp.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_PATIENCE));
    }
    let tcp = tcp?;
    tcp.set_nodelay(true)?;
    tcp.set_read_timeout(Some(ANSWER_PATIENCE))?;
    tcp.set_write_timeout(Some(ANSWER_PATIENCE))?;
    let wire = Wire { tcp, fed: None };
    if endpoint.is_secure { secure(wire, host) } else { Ok(Box::new(wire)) }
}

#[cfg(feature = "tls")]
impl Socket for rustls::StreamOwned<rustls::ClientConnection, Wire> {
    fn wire(&mut self) -> &mut Wire {
        &mut self.sock
    }
}

#[cfg(feature = "tls")]
fn secure(wire: Wire, host: &str) -> io::Result<Box<dyn Socket>> {
    use crate::base::https;
    use rustls::pki_types::ServerName;
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(https::authorities()?);
    let builder = rustls::ClientConfig::builder_with_provider(https::crypto());
    let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let config = builder.with_root_certificates(roots).with_no_client_auth();
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let session = rustls::ClientConnection::new(config.into(), name).map_err(io::Error::other)?;
    let mut stream = rustls::StreamOwned::new(session, wire);
    stream.conn.complete_io(&mut stream.sock).map_err(tls_failure)?;
    Ok(Box::new(stream))
}

pub(super) fn tls_failure(cause: io::Error) -> io::Error {
    io::Error::other(format!("TLS failed ({cause}); SSL_CERT_FILE can name a private authority"))
}

#[cfg(not(feature = "tls"))]
fn secure(_: Wire, _: &str) -> io::Result<Box<dyn Socket>> {
    Err(io::Error::other("this build has no TLS"))
}
