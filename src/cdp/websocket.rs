//! CDP over a websocket: finding the socket behind an HTTP address, the handshake, and carrying
//! messages.

use super::framing::{self, MAX_MESSAGE_BYTES, Packet};
use super::socket::{self, Socket};
use super::{Connection, Endpoint};
use crate::base::{ErrorKind, Result, lock};
use std::io::{self, Read};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use tungstenite::client::IntoClientRequest;
use tungstenite::http::HeaderName;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message, WebSocket};
use ureq::http::Method;

/// A network that vanishes says nothing, so a silent browser is asked something. A ping would not
/// do: a Grid's hub answers those itself, long after its node has died. No call has this id.
const PROBE: &str = r#"{"id":0,"method":"Browser.getVersion"}"#;
const MOST_PROBES: u32 = 3;
/// With its TLS record. More bytes than this are part of a message from the browser.
const LONGEST_PING_BYTES: usize = 256;

struct Shared(Mutex<WebSocket<Box<dyn Socket>>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, WebSocket<Box<dyn Socket>>> {
        lock(&self.0)
    }
}

impl Connection {
    /// `farewell` is told how long the connection lasted, and gives what a call then fails with.
    /// A browser that answers nothing for `longest_silence` counts as gone.
    pub fn over_websocket(
        endpoint: &Endpoint,
        longest_silence: Duration,
        farewell: impl FnOnce(Duration) -> String + Send + 'static,
    ) -> Result<Self> {
        let (socket, tcp) = connect(endpoint).map_err(|cause| {
            let why = match cause.kind() {
                io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                    "it did not answer in time".into()
                }
                _ => cause.to_string(),
            };
            ErrorKind::Unavailable.error(format!(
                "Cannot connect to the browser at {endpoint}: {why}. Check that it runs with \
                 remote debugging, and the endpoint's address."
            ))
        })?;
        let reading = Arc::new(Shared(Mutex::new(socket)));
        let writing = reading.clone();
        let began = Instant::now();
        Self::start(
            move |queued| {
                let send =
                    |bytes| writing.lock().send(Message::text(String::from_utf8(bytes).ok()?)).ok();
                queued.into_iter().try_for_each(send);
                let mut socket = writing.lock();
                let _ = socket.close(None);
                let _ = socket.get_mut().wire().tcp.shutdown(Shutdown::Both);
            },
            move |deliver| {
                let _ = read(tcp, &reading, longest_silence, deliver);
                farewell(began.elapsed())
            },
        )
    }
}

fn read(
    mut tcp: TcpStream,
    socket: &Shared,
    longest_silence: Duration,
    deliver: &dyn Fn(Packet),
) -> tungstenite::Result<()> {
    let probe_after = longest_silence / 4;
    tcp.set_read_timeout(Some(probe_after))?;
    let (mut buffer, mut heard, mut probes) = (vec![0; 256 << 10], Instant::now(), 0);
    loop {
        let message = socket.lock().read();
        match message {
            Ok(Message::Close(_)) => return Ok(()),
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                (heard, probes) = (Instant::now(), 0);
                deliver(Packet::Message(framing::repair(message.into_data().into())));
            }
            Ok(_) => {}
            Err(tungstenite::Error::Io(cause)) if cause.kind() == io::ErrorKind::WouldBlock => {
                // Probes are counted, so that a process that was stopped for a while asks again.
                if heard.elapsed() >= probe_after {
                    if probes == MOST_PROBES {
                        return Err(io::Error::from(io::ErrorKind::TimedOut).into());
                    }
                    (heard, probes) = (Instant::now(), probes + 1);
                    socket.lock().send(Message::text(PROBE))?;
                }
                let count = match tcp.read(&mut buffer) {
                    Ok(0) => return Ok(()),
                    Ok(count) => count,
                    Err(cause) if is_passing(&cause) => continue,
                    Err(cause) => return Err(cause.into()),
                };
                if count > LONGEST_PING_BYTES {
                    (heard, probes) = (Instant::now(), 0);
                }
                let mut socket = socket.lock();
                socket.get_mut().wire().fed.get_or_insert_default().extend(&buffer[..count]);
            }
            Err(cause) => return Err(cause),
        }
    }
}

fn is_passing(cause: &io::Error) -> bool {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    matches!(cause.kind(), Interrupted | TimedOut | WouldBlock)
}

/// Gives the websocket, and the bare socket that it must be fed from.
fn connect(given: &Endpoint) -> io::Result<(WebSocket<Box<dyn Socket>>, TcpStream)> {
    let endpoint =
        if given.is_socket { given.clone() } else { given.socket_at(advertised_socket(given)?) };
    let invalid = || io::Error::other("its path or a header is not valid");
    let url = format!("{endpoint}{}{}", endpoint.path, endpoint.query);
    let mut request = url.into_client_request().map_err(|_| invalid())?;
    for (name, value) in endpoint.all_headers() {
        let name = HeaderName::try_from(name).map_err(|_| invalid())?;
        request.headers_mut().insert(name, value.parse().map_err(|_| invalid())?);
    }
    let limit = Some(MAX_MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let mut socket = match tungstenite::client::client_with_config(
        request,
        socket::open(&endpoint)?,
        Some(config),
    ) {
        Ok((socket, _)) => socket,
        Err(HandshakeError::Interrupted(_)) => return Err(io::ErrorKind::TimedOut.into()),
        Err(HandshakeError::Failure(tungstenite::Error::Http(answer))) => {
            return Err(refusal(answer.status().into()));
        }
        Err(HandshakeError::Failure(cause)) => return Err(io::Error::other(cause)),
    };
    let wire = socket.get_mut().wire();
    wire.fed = Some(Default::default());
    let tcp = wire.tcp.try_clone()?;
    Ok((socket, tcp))
}

/// The answer's body is never shown: it may repeat the credentials.
fn refusal(status: u16) -> io::Error {
    io::Error::other(match status {
        401 | 403 => format!(
            "it refused us (HTTP {status}); the URL or NOVI_BROWSER_CDP_HEADERS must hold its key"
        ),
        404 => {
            "it knows no such path (HTTP 404); a ws:// path changes each time Chrome starts".into()
        }
        _ => format!("it answered HTTP {status}"),
    })
}

fn advertised_socket(endpoint: &Endpoint) -> io::Result<Endpoint> {
    let answer = endpoint.request(Method::GET, "/json/version", None, socket::ANSWER_PATIENCE)?;
    match answer.status {
        200 => {}
        404 => {
            return Err(io::Error::other(
                "it has no /json/version (HTTP 404); if its debugging was turned on at \
                 chrome://inspect, use --cdp auto",
            ));
        }
        status => return Err(refusal(status)),
    }
    let advertised = answer.body["webSocketDebuggerUrl"].as_str();
    advertised
        .and_then(|url| Endpoint::parse(url).ok())
        .ok_or_else(|| io::Error::other("its /json/version does not answer as a browser's does"))
}
