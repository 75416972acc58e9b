//! Takes callers in. Each has a thread, so a slow or silent one delays nobody.

use super::address::ProfileLease;
use crate::api::limits::{DEFAULT_TIMEOUT, LONGEST_TIMEOUT};
use crate::api::wire::{self, Hello, PROTOCOL, Reply, Request, Welcome, Window};
use crate::base::{Budget, ErrorKind, Result, Secret, lock};
use crate::http::Timed;
use crate::session::Caller;
use std::io::{self, BufReader};
use std::net::TcpStream;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

const HELLO_BYTES: u64 = 1024;
const REQUEST_BYTES: u64 = 64 << 20;
const PEER_PATIENCE: Duration = Duration::from_secs(10);
const PARTING_PATIENCE: Duration = Duration::from_secs(2);

type Handler = dyn Fn(Request, Arc<Caller>) + Send + Sync;

pub(super) struct Listener(Arc<Acceptor>);

struct Acceptor {
    token: Secret,
    welcome: Welcome,
    handle: Box<Handler>,
    callers: Mutex<Callers>,
    left: Condvar,
}

#[derive(Default)]
struct Callers {
    /// Callers that were welcomed and have no reply yet.
    unanswered: usize,
    is_closed: bool,
}

impl Listener {
    pub fn open(
        lease: &ProfileLease,
        window: Window,
        handle: impl Fn(Request, Arc<Caller>) + Send + Sync + 'static,
    ) -> Result<Self> {
        let failed = |cause| {
            ErrorKind::NoRoom
                .error(format!("Cannot take callers in: {cause}. Close other programs."))
        };
        let socket = lease.socket.try_clone().map_err(failed)?;
        let acceptor = Arc::new(Acceptor {
            token: lease.token.clone(),
            welcome: Welcome { protocol: PROTOCOL, window, provider: lease.provider.clone() },
            handle: Box::new(handle),
            callers: Mutex::default(),
            left: Condvar::new(),
        });
        let listener = Self(acceptor.clone());
        let accept = move || {
            for stream in socket.incoming() {
                let acceptor = acceptor.clone();
                if stream
                    .and_then(|stream| {
                        thread::Builder::new().spawn(move || acceptor.receive(&stream))
                    })
                    .is_err()
                {
                    // Out of files or threads, until silent peers have been dropped.
                    thread::sleep(Duration::from_millis(50));
                }
            }
        };
        thread::Builder::new().name("listener".into()).spawn(accept).map_err(failed)?;
        Ok(listener)
    }

    /// Welcomes nobody else. Those already unanswered are told that the worker is closing.
    pub fn close(&self) {
        self.0.callers().is_closed = true;
    }

    /// Waits until everyone who was welcomed has a reply. Without one, a caller cannot know whether
    /// its request ran.
    pub fn await_replies(self) {
        drop(self.0.left.wait_timeout_while(self.0.callers(), PARTING_PATIENCE, |callers| {
            callers.unanswered > 0
        }));
    }
}

impl Acceptor {
    fn callers(&self) -> std::sync::MutexGuard<'_, Callers> {
        lock(&self.callers)
    }

    fn receive(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PEER_PATIENCE))?;
        let mut reader =
            BufReader::new(Timed { stream, until: Some(Instant::now() + PEER_PATIENCE) });
        let hello: Hello = wire::receive(&mut reader, HELLO_BYTES)?;
        {
            let mut callers = self.callers();
            if callers.is_closed || !self.token.matches(hello.token.expose()) {
                return Ok(());
            }
            callers.unanswered += 1;
        }
        let served = self.serve(stream, &mut reader);
        self.callers().unanswered -= 1;
        self.left.notify_all();
        served
    }

    fn serve(&self, stream: &TcpStream, reader: &mut BufReader<Timed>) -> io::Result<()> {
        wire::send(stream, &self.welcome)?;
        let request = wire::receive(reader, REQUEST_BYTES);
        let timeout =
            if let Ok(Request::Run(run)) = &request { run.timeout } else { DEFAULT_TIMEOUT };
        let caller =
            Arc::new(Caller::new(stream.try_clone()?, Budget::new(timeout.min(LONGEST_TIMEOUT))));
        match request {
            Ok(_) if self.callers().is_closed => caller.turn_away(Reply::Closing),
            Ok(request) => (self.handle)(request, caller.clone()),
            Err(cause) => caller.refuse(
                ErrorKind::Usage.error(format!("The worker cannot read the request: {cause}.")),
            ),
        }
        // The connection ends when the reply is sent, or when the caller cancels or dies.
        reader.get_mut().until = Some(caller.budget.deadline());
        loop {
            match wire::receive(reader, REQUEST_BYTES) {
                Ok(answer) => caller.deliver(answer),
                Err(cause)
                    if matches!(
                        cause.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
                    ) =>
                {
                    reader.get_mut().until = None;
                    caller.refuse(ErrorKind::Deadline.error(
                        "Nothing ran: an earlier call of this session was still running when the \
                         time limit came. Wait for it, or use another --session.",
                    ));
                }
                Err(_) => {
                    caller.refuse(
                        ErrorKind::Cancelled.error("The call was cancelled before it began."),
                    );
                    caller.cancel();
                    return Ok(());
                }
            }
        }
    }
}
