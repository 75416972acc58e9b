//! Answering a request: one whole body, a stream of server-sent events, or a websocket.

use std::io::{self, Write};
use std::net::TcpStream;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    Accepted,
    BadRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    Timeout,
    BodyTooLarge,
    HeadTooLarge,
    ServerError,
}

impl Status {
    fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::Accepted => "202 Accepted",
            Self::BadRequest => "400 Bad Request",
            Self::Unauthorized => "401 Unauthorized",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::MethodNotAllowed => "405 Method Not Allowed",
            Self::Timeout => "408 Request Timeout",
            Self::BodyTooLarge => "413 Content Too Large",
            Self::HeadTooLarge => "431 Request Header Fields Too Large",
            Self::ServerError => "500 Internal Server Error",
        }
    }
}

/// Why a request never reached its handler.
#[derive(Debug)]
pub struct Refusal(pub Status, pub &'static str);

/// Writes report no error: a peer that stopped listening shows in [`Responder::peer_is_gone`].
pub struct Responder<'a> {
    stream: &'a TcpStream,
    headers: String,
    is_broken: bool,
}

impl<'a> Responder<'a> {
    pub(super) fn new(stream: &'a TcpStream) -> Self {
        Self {
            stream,
            headers: "Connection: close\r\nCache-Control: no-store\r\n".into(),
            is_broken: false,
        }
    }

    /// `value` must be the server's own text, never a peer's.
    pub fn header(&mut self, name: &str, value: &str) -> &mut Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn send(&mut self, status: Status, content_type: &str, body: &str) {
        if !body.is_empty() {
            self.header("Content-Type", content_type);
        }
        self.header("Content-Length", &body.len().to_string());
        self.write(&format!("HTTP/1.1 {}\r\n{}\r\n{body}", status.line(), self.headers));
    }

    pub fn text(&mut self, status: Status, line: &str) {
        self.send(status, "text/plain; charset=utf-8", &format!("{line}\n"));
    }

    /// The stream ends with the connection.
    pub fn start_events(&mut self) {
        self.header("Content-Type", "text/event-stream").header("X-Accel-Buffering", "no");
        self.write(&format!("HTTP/1.1 {}\r\n{}\r\n", Status::Ok.line(), self.headers));
    }

    /// `data` is one line.
    pub fn event(&mut self, data: &str) {
        self.write(&format!("event: message\ndata: {data}\n\n"));
    }

    /// Keeps a quiet stream from being timed out.
    pub fn keep_alive(&mut self) {
        self.write(":\n\n");
    }

    /// `protocol` must have been checked, since it is a peer's text. The stream is the caller's
    /// from here on.
    pub fn switch_to_websocket(&mut self, key: &str, protocol: Option<&str>) -> &'a TcpStream {
        let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
        let protocol = protocol.map(|name| format!("Sec-WebSocket-Protocol: {name}\r\n"));
        self.write(&format!(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Accept: {accept}\r\n{}\r\n",
            protocol.unwrap_or_default()
        ));
        self.stream
    }

    pub fn peer_is_gone(&self) -> bool {
        let peeked = self.stream.set_nonblocking(true).and_then(|()| self.stream.peek(&mut [0]));
        let _ = self.stream.set_nonblocking(false);
        self.is_broken
            || peeked
                .map_or_else(|cause| cause.kind() != io::ErrorKind::WouldBlock, |count| count == 0)
    }

    fn write(&mut self, text: &str) {
        self.is_broken = self.is_broken || self.stream.write_all(text.as_bytes()).is_err();
    }
}
