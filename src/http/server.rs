//! Listening, and keeping slow or unknown peers from costing the others anything.

use super::gate::Gate;
use super::response::Refusal;
use super::{Request, Responder, Status, Timed};
use crate::bail;
use crate::base::{ErrorKind, Result, Secret, after, lock};
use crate::sys::machine;
use std::collections::VecDeque;
use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

const HEAD_TIME: Duration = Duration::from_secs(5);
const BODY_TIME: Duration = Duration::from_secs(30);
const WRITE_TIME: Duration = Duration::from_secs(30);
const LINGER: Duration = Duration::from_secs(1);
/// Connections that have not shown the token. One more drops the oldest.
const MOST_STRANGERS: usize = 128;

/// Where to listen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    host: String,
    socket: SocketAddr,
}

impl Address {
    /// `[HOST:]PORT`, on 127.0.0.1 if no host is given.
    pub fn parse(text: &str) -> Result<Self> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let host = if host.is_empty() { "127.0.0.1" } else { host.trim_matches(['[', ']']) };
        let Ok(port) = port.parse::<u16>() else {
            bail!(
                Usage,
                "{text:?} is not an address to listen on. Give PORT or HOST:PORT, such as \
                 127.0.0.1:8817."
            );
        };
        match (host, port)
            .to_socket_addrs()
            .ok()
            .and_then(|found| found.min_by_key(SocketAddr::is_ipv6))
        {
            Some(socket) => Ok(Self { host: host.into(), socket }),
            None => bail!(
                Unavailable,
                "The host {host:?} cannot be found. Give one of this machine's addresses."
            ),
        }
    }

    pub fn is_loopback(&self) -> bool {
        self.socket.ip().is_loopback()
    }
}

pub struct Server {
    listener: TcpListener,
    socket: SocketAddr,
    gate: Gate,
    strangers: Mutex<VecDeque<Arc<TcpStream>>>,
}

impl Server {
    pub fn bind(address: &Address, token: Secret) -> Result<Self> {
        Self::bind_for(address, move |request| {
            request.bearer().is_some_and(|offered| token.matches(offered))
        })
    }

    /// `admits` sees the head of each request whose Host and Origin are in order.
    pub fn bind_for(
        address: &Address,
        admits: impl Fn(&Request) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        let bound = TcpListener::bind(address.socket)
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (socket, listener) = bound.map_err(|cause| {
            ErrorKind::Unavailable.error(format!(
                "Cannot listen on {}: {cause}. Choose another port.",
                address.socket
            ))
        })?;
        let mut names = vec![address.host.clone()];
        names.extend((!address.is_loopback()).then(machine::host_name));
        let gate = Gate { admits: Box::new(admits), names, is_loopback: address.is_loopback() };
        Ok(Self { listener, socket, gate, strangers: Mutex::default() })
    }

    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// Gives `handle` each request that passed the gate, on a thread of its own.
    pub fn serve(&self, handle: impl Fn(&Request, &mut Responder) + Sync) -> ! {
        thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = self.listener.accept() else {
                    // Out of file descriptors, most likely. Some will come back.
                    thread::sleep(Duration::from_millis(20));
                    continue;
                };
                let (stream, handle) = (Arc::new(stream), &handle);
                self.add_stranger(&stream);
                let _ = thread::Builder::new()
                    .spawn_scoped(scope, move || self.converse(&stream, handle));
            }
        })
    }

    fn add_stranger(&self, stream: &Arc<TcpStream>) {
        let mut strangers = lock(&self.strangers);
        strangers.push_back(stream.clone());
        if strangers.len() > MOST_STRANGERS {
            strangers.pop_front().map(|oldest| oldest.shutdown(Shutdown::Both));
        }
    }

    fn remove_stranger(&self, stream: &Arc<TcpStream>) {
        lock(&self.strangers).retain(|other| !Arc::ptr_eq(other, stream));
    }

    fn converse(&self, stream: &Arc<TcpStream>, handle: &impl Fn(&Request, &mut Responder)) {
        let _ = stream.set_nodelay(true);
        let _ = stream.set_write_timeout(Some(WRITE_TIME));
        let mut responder = Responder::new(stream);
        match self.receive(stream) {
            Ok(request) => handle(&request, &mut responder),
            Err(Refusal(status, reason)) => {
                if status == Status::Unauthorized {
                    responder.header("WWW-Authenticate", "Bearer");
                }
                responder.text(status, reason);
            }
        }
        // Closing with input unread resets the connection, and the peer may then never see the
        // answer.
        let _ = stream.shutdown(Shutdown::Write);
        let _ = io::copy(&mut Timed { stream, until: Some(after(LINGER)) }, &mut io::sink());
        self.remove_stranger(stream);
    }

    fn receive(&self, stream: &Arc<TcpStream>) -> Result<Request, Refusal> {
        let mut reader = BufReader::new(Timed { stream, until: Some(after(HEAD_TIME)) });
        let mut request = Request::read_head(&mut reader)?;
        self.gate.admit(&request)?;
        self.remove_stranger(stream);
        request.body_length()?;
        if request.header("expect").is_some() {
            (&**stream).write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        reader.get_mut().until = Some(after(BODY_TIME));
        request.read_body(&mut reader)?;
        Ok(request)
    }
}
