//! One browser's pipe, with the thread that reads it and the thread that writes it.

use super::framing::{self, MAX_MESSAGE_BYTES};
use super::link::Mail;
use super::router::Router;
use super::target::{SessionId, SetAutoAttach};
use super::{Link, Method};
use crate::base::{ErrorKind, Result};
use std::io::{BufReader, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Cheap to clone. The pipe stays open until [`Connection::close`], or until Chrome goes.
#[derive(Clone)]
pub struct Connection(Arc<Mutex<Router>>);

impl Connection {
    /// Every page that opens from now on is attached paused, so that its owner can set it up first.
    pub fn over_pipe(
        from_chrome: impl Read + Send + 'static,
        mut to_chrome: impl Write + Send + 'static,
    ) -> Result<Self> {
        let (outbox, queued) = mpsc::channel::<Vec<u8>>();
        let connection = Self(Arc::new(Mutex::new(Router::new(outbox))));
        spawn("cdp-writer", move || {
            for mut message in queued {
                message.push(0);
                if to_chrome.write_all(&message).is_err() {
                    break;
                }
            }
        })?;
        let reading = connection.clone();
        spawn("cdp-reader", move || {
            let mut source = BufReader::with_capacity(64 << 10, from_chrome);
            while let Ok(Some(frame)) = framing::read_frame(&mut source, MAX_MESSAGE_BYTES) {
                reading.router().deliver(frame);
            }
            reading.router().shut();
        })?;
        connection.send(None, &SetAutoAttach::paused(&["page"]), None);
        Ok(connection)
    }

    /// A new inbox, for one thread.
    pub fn link(&self) -> Link {
        Link::new(self.clone())
    }

    /// Closes our end once what is queued has been written. Chrome then saves its state and exits,
    /// and every link hears that the connection is closed.
    pub fn close(&self) {
        self.router().stop_writing();
    }

    /// Whether Chrome's end has closed.
    pub fn is_closed(&self) -> bool {
        self.router().is_shut()
    }

    pub(super) fn send<M: Method>(
        &self,
        session: Option<&SessionId>,
        method: &M,
        reply_to: Option<&Sender<Mail>>,
    ) -> u64 {
        self.router().send(session, method, reply_to)
    }

    pub(super) fn router(&self) -> MutexGuard<'_, Router> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    match thread::Builder::new().name(name.into()).spawn(work) {
        Ok(_) => Ok(()),
        Err(cause) => Err(ErrorKind::NoRoom.error(format!("Could not start a thread: {cause}. Close other programs."))),
    }
}
