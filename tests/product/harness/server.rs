//! A small HTTP server on loopback, with closures as routes and a log of what it was asked.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use tungstenite::WebSocket;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;

type Route = Arc<dyn Fn(&Request) -> Response + Send + Sync>;
/// Is given the connection, and writes the whole answer itself.
type RawRoute = Arc<dyn Fn(&Request, TcpStream) -> io::Result<()> + Send + Sync>;
type SocketRoute = fn(&str, &dyn Fn(&str) -> bool);

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// What follows the `?`.
    pub query: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Request {
    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.header("cookie")
            .split("; ")
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// A field of the query or of a posted form, decoded.
    pub fn field(&self, name: &str) -> Option<String> {
        let mut pairs = self.query.split('&').chain(self.body.split('&'));
        let encoded =
            pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?.replace('+', " ");
        let mut parts = encoded.split('%');
        let mut bytes = parts.next()?.as_bytes().to_vec();
        for part in parts {
            bytes.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
            bytes.extend(part[2..].bytes());
        }
        String::from_utf8(bytes).ok()
    }
}

#[derive(Debug, Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Response {
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: 200,
            headers: vec![("Content-Type".into(), content_type.into())],
            body: body.into(),
        }
    }

    pub fn html(markup: &str) -> Self {
        Self::new("text/html; charset=utf-8", format!("<!doctype html>{markup}"))
    }

    pub fn redirect(to: &str) -> Self {
        Self::html("").status(302).header("Location", to)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

/// Each request has a thread, so a route may block. A path with no route is a 404.
#[derive(Clone)]
pub struct Server {
    port: u16,
    routes: Arc<Mutex<HashMap<String, Route>>>,
    raw_routes: Arc<Mutex<HashMap<String, RawRoute>>>,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            routes: Arc::default(),
            raw_routes: Arc::default(),
            log: Arc::default(),
        };
        let serving = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = serving.clone();
                thread::spawn(move || server.answer(stream));
            }
        });
        server
    }

    /// Answers every method at this path, in place of any earlier route.
    pub fn route(
        &self,
        path: &str,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> &Self {
        self.routes.lock().unwrap().insert(path.into(), Arc::new(answer));
        self
    }

    /// Answers with an event stream, which lasts until `write` returns.
    pub fn stream(
        &self,
        path: &str,
        write: impl Fn(&Request, TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) {
        let route = move |request: &Request, mut stream: TcpStream| {
            stream.write_all(
                b"HTTP/1.1 200 \r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n\
                  Connection: close\r\n\r\n",
            )?;
            write(request, stream)
        };
        self.raw_routes.lock().unwrap().insert(path.into(), Arc::new(route));
    }

    /// Accepts websockets. `answer` runs on a thread of its own for each message, and is given a
    /// function that sends one and says whether the socket is still open.
    pub fn socket(&self, path: &str, answer: SocketRoute) {
        let route = move |request: &Request, mut stream: TcpStream| {
            let key = derive_accept_key(request.header("sec-websocket-key").as_bytes());
            let head = format!(
                "HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
                 Sec-WebSocket-Accept: {key}\r\n\r\n"
            );
            stream.write_all(head.as_bytes())?;
            let writer = WebSocket::from_raw_socket(stream.try_clone()?, Role::Server, None);
            let writer = Arc::new(Mutex::new(writer));
            let mut reader = WebSocket::from_raw_socket(stream, Role::Server, None);
            while let Ok(tungstenite::Message::Text(message)) = reader.read() {
                let writer = writer.clone();
                let send = move |text: &str| writer.lock().unwrap().send(text.into()).is_ok();
                thread::spawn(move || answer(&message, &send));
            }
            Ok(())
        };
        self.raw_routes.lock().unwrap().insert(path.into(), Arc::new(route));
    }

    /// Reads each request, and closes the connection with no answer.
    pub fn drop_at(&self, path: &str) {
        self.raw_routes.lock().unwrap().insert(path.into(), Arc::new(|_, _| Ok(())));
    }

    /// Serves fixed markup, and gives its URL.
    pub fn page(&self, path: &str, markup: &str) -> String {
        let response = Response::html(markup);
        self.route(path, move |_| response.clone()).url(path)
    }

    pub fn url(&self, path: &str) -> String {
        self.url_on("127.0.0.1", path)
    }

    /// The same server as another site: `localhost`, or any name under `.test`.
    pub fn url_on(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }

    /// What has arrived so far with this method and path, answered or not.
    pub fn requests(&self, method: &str, path: &str) -> Vec<Request> {
        self.log
            .lock()
            .unwrap()
            .iter()
            .filter(|seen| seen.method == method && seen.path == path)
            .cloned()
            .collect()
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let request = read_request(&mut BufReader::new(&stream))?;
        self.log.lock().unwrap().push(request.clone());
        let raw_route = self.raw_routes.lock().unwrap().get(&request.path).cloned();
        if let Some(route) = raw_route {
            stream.set_nodelay(true)?;
            return route(&request, stream);
        }
        let route = self.routes.lock().unwrap().get(&request.path).cloned();
        let response =
            route.map_or_else(|| Response::html("Not found").status(404), |route| route(&request));
        let headers: String =
            response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (status, length) = (response.status, response.body.len());
        let head = format!(
            "HTTP/1.1 {status} \r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), &response.body].concat())
    }
}

fn read_request(from: &mut impl BufRead) -> io::Result<Request> {
    let mut head = from.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = head.next().unwrap_or_default();
    let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<_, _> = head.filter_map(header).collect();
    let mut body = Vec::new();
    from.take(headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0))
        .read_to_end(&mut body)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let body = String::from_utf8_lossy(&body).into_owned();
    Ok(Request { method: method.into(), path: path.into(), query: query.into(), headers, body })
}
