//! A tiny HTTP server on loopback, for the sites that the chores bring with them.

use novi_browser::base::{ErrorKind, Result};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::thread;

pub struct Request {
    pub method: String,
    pub path: String,
    /// What follows the `?`.
    pub query: String,
    /// The whole `Cookie` header.
    pub cookies: String,
    /// The `Sec-WebSocket-Key` header.
    pub socket_key: String,
    pub body: String,
}

impl Request {
    /// A field of the query, not decoded.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
    rest: Option<Box<dyn FnOnce(TcpStream)>>,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into(), rest: None }
    }

    pub fn html(markup: impl Into<Vec<u8>>) -> Self {
        Self::new(200, markup).header("Content-Type", "text/html; charset=utf-8")
    }

    pub fn redirect(to: &str) -> Self {
        Self::new(303, "").header("Location", to)
    }

    /// The file that a request's `path` names under `folder`, or a 404.
    pub fn file(folder: &Path, path: &str) -> Self {
        let found = Some(path.trim_start_matches('/')).filter(|path| !path.contains(".."));
        let Some(Ok(bytes)) = found.map(|path| std::fs::read(folder.join(path))) else {
            return Self::new(404, "");
        };
        match path.rsplit('.').next() {
            Some("html") => Self::html(bytes),
            Some("css") => Self::new(200, bytes).header("Content-Type", "text/css"),
            Some("js") => Self::new(200, bytes).header("Content-Type", "text/javascript"),
            Some("svg") => Self::new(200, bytes).header("Content-Type", "image/svg+xml"),
            _ => Self::new(200, bytes),
        }
    }

    /// In place of a body, `rest` is given the connection once the head has gone out.
    pub fn then(self, rest: impl FnOnce(TcpStream) + 'static) -> Self {
        Self { rest: Some(Box::new(rest)), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

/// Serves until the program ends, each request on a thread of its own. Gives the site's URL, with
/// no final slash.
pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Result<String> {
    let bound = TcpListener::bind("127.0.0.1:0")
        .and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) =
        bound.map_err(|cause| ErrorKind::Failed.error(format!("Cannot listen: {cause}.")))?;
    let answer = Arc::new(answer);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                let response = answer(&read(&stream)?);
                respond(stream, response)
            });
        }
    });
    Ok(format!("http://{address}"))
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(io::Result::ok).take_while(|it| !it.is_empty()).collect();
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or("");
    let mut body = Vec::new();
    reader.take(header("Content-Length: ").parse().unwrap_or(0)).read_to_end(&mut body)?;
    let [method, target, _] =
        head.first().map_or("", String::as_str).split(' ').collect::<Vec<_>>()[..]
    else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (cookies, body) = (header("Cookie: ").into(), String::from_utf8_lossy(&body).into());
    let socket_key = header("Sec-WebSocket-Key: ").into();
    Ok(Request {
        method: method.into(),
        path: path.into(),
        query: query.into(),
        cookies,
        socket_key,
        body,
    })
}

fn respond(mut stream: TcpStream, response: Response) -> io::Result<()> {
    let Response { status, headers, body, rest } = response;
    if let Some(rest) = rest {
        stream.set_nodelay(true)?;
        stream.write_all(format!("HTTP/1.1 {status} \r\n{headers}\r\n").as_bytes())?;
        rest(stream);
        return Ok(());
    }
    let head = format!(
        "HTTP/1.1 {status} \r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}
