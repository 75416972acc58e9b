//! The server's side of `pushed.html`: sockets, event streams and jobs that end later.

use crate::serve::{Request, Response};
use std::collections::HashMap;
use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tungstenite::WebSocket;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;

/// What `pushed.html` knows.
pub const PUSHED: [&str; 15] = [
    "quick-socket",
    "slow-socket",
    "acknowledged-socket",
    "streaming-socket",
    "socket-beside-heartbeats",
    "socket-behind-a-spinner",
    "new-socket",
    "worker",
    "new-event-stream",
    "pushed-event",
    "streamed-response",
    "piped-response",
    "polled-job",
    "older-poll",
    "queue",
];

const LONGEST_SUBSCRIPTION: Duration = Duration::from_secs(30);

/// When each job that has been started ends.
#[derive(Clone, Default)]
pub struct Jobs(Arc<Mutex<HashMap<String, Instant>>>);

impl Jobs {
    pub fn answer(&self, request: &Request) -> Option<Response> {
        let field = |name| request.field(name).unwrap_or_default().to_owned();
        let (job, plan) = (field("job"), field("plan"));
        Some(match request.path.as_str() {
            "/pushed" => Response::html(include_str!("pushed.html")),
            "/socket" => Response::new(101, "")
                .header("Upgrade", "websocket")
                .header("Connection", "Upgrade")
                .header("Sec-WebSocket-Accept", &derive_accept_key(request.socket_key.as_bytes()))
                .then(answer_messages),
            "/stream" => event_stream().then(move |stream| play(&plan, |it| emit(&stream, it))),
            "/events" => {
                let jobs = self.clone();
                event_stream().then(move |stream| jobs.announce(&job, &stream))
            }
            "/start" => {
                let span = Duration::from_millis(field("after").parse().ok()?);
                self.0.lock().expect("no handler panics").insert(job, Instant::now() + span);
                Response::html("")
            }
            "/status" => Response::html(if self.take_ended(&job) { "done" } else { "ack" }),
            _ => return None,
        })
    }

    /// A job's end is told once.
    fn take_ended(&self, job: &str) -> bool {
        let mut jobs = self.0.lock().expect("no handler panics");
        let has_ended = jobs.get(job).is_some_and(|end| *end <= Instant::now());
        if has_ended {
            jobs.remove(job);
        }
        has_ended
    }

    fn announce(&self, job: &str, stream: &TcpStream) {
        let began = Instant::now();
        while began.elapsed() < LONGEST_SUBSCRIPTION {
            if self.take_ended(job) {
                return emit(stream, "done");
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn event_stream() -> Response {
    Response::new(200, "").header("Content-Type", "text/event-stream")
}

fn emit(mut stream: &TcpStream, text: &str) {
    let _ = stream.write_all(format!("data: {text}\n\n").as_bytes());
}

/// Sends the messages of a plan such as `0:ack,300:done`, each after its milliseconds.
fn play(plan: &str, send: impl Fn(&str)) {
    for (ms, text) in plan.split(',').filter_map(|step| step.split_once(':')) {
        std::thread::sleep(Duration::from_millis(ms.parse().unwrap_or(0)));
        send(text);
    }
}

/// Each message is a plan.
fn answer_messages(stream: TcpStream) {
    let Ok(copy) = stream.try_clone() else { return };
    let writer = Arc::new(Mutex::new(WebSocket::from_raw_socket(copy, Role::Server, None)));
    let mut reader = WebSocket::from_raw_socket(stream, Role::Server, None);
    while let Ok(tungstenite::Message::Text(plan)) = reader.read() {
        let writer = writer.clone();
        let send = move |text: &str| {
            let _ = writer.lock().expect("no handler panics").send(text.into());
        };
        std::thread::spawn(move || play(&plan, send));
    }
}
