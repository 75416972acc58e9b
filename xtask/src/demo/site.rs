//! The demo's noticeboard, on loopback. Its login is a session-only cookie, which a browser forgets when it closes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

pub const PASSWORD: &str = "lantern-42";
const COOKIE: &str = "visitor=mina";

pub struct Site {
    pub url: String,
    pub record: Arc<Mutex<Record>>,
}

/// What the server itself saw.
#[derive(Default)]
pub struct Record {
    pub sign_ins: usize,
    pub posts: Vec<String>,
}

impl Site {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let site = Self { url: format!("http://{}", listener.local_addr()?), record: Arc::default() };
        let record = site.record.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let record = record.clone();
                thread::spawn(move || answer(&stream, &record));
            }
        });
        Ok(site)
    }
}

fn answer(mut stream: &TcpStream, record: &Mutex<Record>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or("");
    let body = io::read_to_string(reader.take(header("Content-Length: ").parse().unwrap_or(0)))?;
    let target = head.first().and_then(|line| line.rsplit_once(' ')).map_or("", |(target, _)| target);
    let page = |html: &str| ("200 OK\r\nContent-Type: text/html".to_owned(), html.to_owned());
    let redirect = |to: &str| (format!("303 See Other\r\nLocation: {to}"), String::new());
    let mut record = record.lock().expect("no handler panics");
    let (status, text) = match target {
        "POST /login" if body == format!("name=mina&password={PASSWORD}") => {
            record.sign_ins += 1;
            redirect(&format!("/board\r\nSet-Cookie: {COOKIE}; HttpOnly"))
        }
        "GET /login" | "POST /login" => page(include_str!("login.html")),
        _ if header("Cookie: ") != COOKIE => redirect("/login"),
        "GET /notices" | "POST /notices" => {
            if target.starts_with("POST") {
                thread::sleep(Duration::from_millis(300));
                record.posts.push(body);
            }
            page(&[&["The lift is back in service.".to_owned()], &record.posts[..]].concat().join("\n"))
        }
        _ => page(include_str!("board.html")),
    };
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{text}", text.len())
}
