//! One connection to a worker, good for one request.

use crate::api::wire::{self, Answer, FromWorker, Hello, Interim, Reply, Request, Welcome};
use crate::bail;
use crate::base::{ErrorKind, Result, lock};
use crate::store::{Home, Profile};
use crate::worker::{Address, is_running};
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

const WELCOME_BYTES: u64 = 1024;
const REPLY_BYTES: u64 = 1 << 30;
/// How long past a request's own time limit its worker may take to save and reply.
const GRACE: Duration = Duration::from_secs(45);

/// Stops a call from another thread. The call then returns with what it had printed.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<Cancelling>>);

#[derive(Default)]
struct Cancelling {
    is_cancelled: bool,
    stream: Option<Arc<TcpStream>>,
}

impl Cancel {
    pub fn cancel(&self) {
        let mut state = self.state();
        state.is_cancelled = true;
        if let Some(stream) = state.stream.take() {
            let _ = stream.shutdown(Shutdown::Write);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    fn state(&self) -> MutexGuard<'_, Cancelling> {
        lock(&self.0)
    }
}

/// What a worker may need of its caller while it works.
pub struct Conversation<'a> {
    pub home: &'a Home,
    pub cancel: Option<&'a Cancel>,
    pub progress: Option<&'a dyn Fn(&str)>,
}

impl<'a> Conversation<'a> {
    pub fn silent(home: &'a Home) -> Self {
        Self { home, cancel: None, progress: None }
    }
}

pub(super) struct WorkerConnection {
    stream: Arc<TcpStream>,
    pub welcome: Welcome,
}

impl WorkerConnection {
    /// `None` unless a live worker has answered. No request has been sent then, so trying again is
    /// safe.
    pub fn open(profile: &Profile, patience: Duration) -> Option<Self> {
        let address = is_running(profile).then(|| Address::of(profile))??;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port)).ok()?;
        stream.set_nodelay(true).and_then(|()| stream.set_read_timeout(Some(patience))).ok()?;
        wire::send(&stream, &Hello { token: address.token }).ok()?;
        let welcome = wire::receive(&mut BufReader::new(&stream), WELCOME_BYTES).ok()?;
        Some(Self { stream: Arc::new(stream), welcome })
    }

    /// A failure that the worker reports is an `Err`, as is a lost reply.
    pub fn ask(self, request: &Request, conversation: &Conversation) -> Result<Reply> {
        if let Some(cancel) = conversation.cancel {
            let mut state = cancel.state();
            if state.is_cancelled {
                bail!(Cancelled, "The call was cancelled before it began.");
            }
            state.stream = Some(self.stream.clone());
        }
        match self.exchange(request, conversation) {
            Ok(Reply::Failed(error)) => Err(error),
            Ok(reply) => Ok(reply),
            Err(_) if conversation.cancel.is_some_and(Cancel::is_cancelled) => {
                bail!(Cancelled, "The call was cancelled.")
            }
            Err(cause) => {
                let what = match cause.kind() {
                    io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => "did not answer in time",
                    io::ErrorKind::InvalidData => "sent a reply that cannot be read",
                    _ => "ended before it answered",
                };
                Err(ErrorKind::Uncertain.error(format!(
                    "The worker {what}, so any part of the call may have run. It was not sent \
                     again. Look at the page before repeating it."
                )))
            }
        }
    }

    fn exchange(&self, request: &Request, conversation: &Conversation) -> io::Result<Reply> {
        let stream = &*self.stream;
        if let Request::Run(run) = request {
            stream.set_read_timeout(Some(run.timeout + GRACE))?;
        }
        wire::send(stream, request)?;
        let mut reader = BufReader::new(stream);
        loop {
            match wire::receive(&mut reader, REPLY_BYTES)? {
                FromWorker::Reply(reply) => return Ok(reply),
                FromWorker::Interim(Interim::Progress(step)) => {
                    conversation.progress.iter().for_each(|tell| tell(&step))
                }
                FromWorker::Interim(Interim::SecretWanted(name)) => {
                    wire::send(stream, &Answer::Secret(conversation.home.secrets().get(&name)))?;
                }
            }
        }
    }
}
