//! CDP over a websocket: finding the socket behind an HTTP address, the handshake, and carrying
//! messages.

use super::framing::{self, Frame, MAX_MESSAGE_BYTES};
use super::socket::{self, Socket};
use super::{Connection, Endpoint};
use crate::base::{ErrorKind, Result, lock};
use serde::Deserialize;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use tungstenite::client::IntoClientRequest;
use tungstenite::http::HeaderName;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message, WebSocket};

/// A network that vanishes says nothing, so a silent peer is pinged, and given up after a few.
const PING_AFTER: Duration = Duration::from_secs(15);
const MOST_PINGS: u32 = 3;
const LONGEST_HTTP_ANSWER: usize = 1 << 20;

struct Shared(Mutex<WebSocket<Box<dyn Socket>>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, WebSocket<Box<dyn Socket>>> {
        lock(&self.0)
    }
}

impl Connection {
    pub fn over_websocket(endpoint: &Endpoint) -> Result<Self> {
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
        Self::start(
            format!(
                "The connection to the browser at {endpoint} dropped. The next call connects again."
            ),
            move |queued| {
                let send =
                    |bytes| writing.lock().send(Message::text(String::from_utf8(bytes).ok()?)).ok();
                queued.into_iter().try_for_each(send);
                let mut socket = writing.lock();
                let _ = socket.close(None);
                let _ = socket.get_mut().wire().tcp.shutdown(Shutdown::Both);
            },
            move |deliver| drop(read(tcp, &reading, deliver)),
        )
    }
}

fn read(mut tcp: TcpStream, socket: &Shared, deliver: &dyn Fn(Frame)) -> tungstenite::Result<()> {
    tcp.set_read_timeout(Some(PING_AFTER))?;
    let (mut buffer, mut pings) = (vec![0; 256 << 10], 0);
    loop {
        let message = socket.lock().read();
        match message {
            Ok(Message::Close(_)) => return Ok(()),
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                deliver(Frame::Message(framing::repair(message.into_data().into())));
            }
            Ok(_) => {}
            Err(tungstenite::Error::Io(cause)) if cause.kind() == io::ErrorKind::WouldBlock => {
                match tcp.read(&mut buffer) {
                    Ok(0) => return Ok(()),
                    Ok(count) => {
                        pings = 0;
                        socket
                            .lock()
                            .get_mut()
                            .wire()
                            .fed
                            .get_or_insert_default()
                            .extend(&buffer[..count]);
                    }
                    Err(cause) => match cause.kind() {
                        io::ErrorKind::Interrupted => {}
                        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
                            if pings < MOST_PINGS =>
                        {
                            pings += 1;
                            socket.lock().send(Message::Ping(Default::default()))?;
                        }
                        _ => return Err(cause.into()),
                    },
                }
            }
            Err(cause) => return Err(cause),
        }
    }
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
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    let base = endpoint.path.trim_end_matches('/').trim_end_matches("/json/version");
    let headers: String =
        endpoint.all_headers().iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let mut socket = socket::open(endpoint)?;
    let request = format!(
        "GET {base}/json/version{} HTTP/1.1\r\n{headers}connection: close\r\n\r\n",
        endpoint.query
    );
    socket.write_all(request.as_bytes()).and_then(|()| socket.flush())?;
    let (mut answer, mut buffer) = (Vec::new(), [0; 8192]);
    let body = loop {
        let count = socket.read(&mut buffer)?;
        answer.extend(&buffer[..count]);
        if let Some(body) = body_of(&answer, count == 0 || answer.len() > LONGEST_HTTP_ANSWER)? {
            break body;
        }
    };
    let version = serde_json::from_slice::<Version>(&body).ok();
    version
        .and_then(|version| Endpoint::parse(&version.web_socket_debugger_url).ok())
        .ok_or_else(not_devtools)
}

fn not_devtools() -> io::Error {
    io::Error::other("its /json/version does not answer as a browser's does")
}

/// The body of an HTTP answer, or `None` while more is to come. Chrome keeps the connection open
/// after it.
fn body_of(answer: &[u8], has_ended: bool) -> io::Result<Option<Vec<u8>>> {
    let unfinished = || if has_ended { Err(not_devtools()) } else { Ok(None) };
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(answer).map_err(|_| not_devtools())? else {
        return unfinished();
    };
    if let Some(status) = head.code.filter(|status| *status != 200) {
        return Err(refusal(status));
    }
    let header =
        |name: &str| head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    let mut rest = &answer[start..];
    if header("transfer-encoding").is_some() {
        let mut body = Vec::new();
        while let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(rest) {
            let Some((chunk, after)) = rest[start..].split_at_checked(size as usize) else { break };
            if chunk.is_empty() {
                return Ok(Some(body));
            }
            body.extend(chunk);
            rest = after.get(2..).unwrap_or_default();
        }
        return unfinished();
    }
    match header("content-length")
        .and_then(|header| str::from_utf8(header.value).ok()?.parse::<usize>().ok())
    {
        Some(length) => rest.get(..length).map_or_else(unfinished, |body| Ok(Some(body.to_vec()))),
        None => Ok(has_ended.then(|| rest.to_vec())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_whole_only_at_its_end() {
        for answer in [
            "HTTP/1.1 200 OK\r\nContent-Length:4\r\n\r\nbody",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nb\r\n3\r\nody\r\n0\r\n",
        ] {
            let answer = answer.as_bytes();
            assert_eq!(body_of(answer, false).unwrap().unwrap(), b"body");
            for cut in 0..answer.len() {
                assert!(
                    body_of(&answer[..cut], false).unwrap().is_none()
                        && body_of(&answer[..cut], true).is_err()
                );
            }
        }
        assert_eq!(body_of(b"HTTP/1.0 200 OK\r\n\r\nbody", true).unwrap().unwrap(), b"body");
    }
}
