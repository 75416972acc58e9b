//! One browser's pipe or socket, with the thread that reads it and the thread that writes it.

use super::Link;
use super::emulation::SetUserAgentOverride;
use super::framing::{self, MAX_MESSAGE_BYTES, Packet};
use super::router::Router;
use super::target::{SetAutoAttach, SetDiscoverTargets};
use crate::base::{ErrorKind, Result, lock};
use std::io::{BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

/// Cheap to clone. The pipe stays open until [`Connection::close`], or until Chrome goes.
#[derive(Clone)]
pub struct Connection(Arc<Mutex<Router>>);

impl Connection {
    /// `farewell` is what a call fails with once the other end has gone.
    pub fn over_pipe(
        from_chrome: impl Read + Send + 'static,
        mut to_chrome: impl Write + Send + 'static,
        farewell: &str,
    ) -> Result<Self> {
        let write = move |queued: Receiver<Vec<u8>>| {
            for mut message in queued {
                message.push(0);
                if to_chrome.write_all(&message).is_err() {
                    break;
                }
            }
        };
        let farewell = farewell.to_owned();
        Self::start(write, move |deliver| {
            let mut source = BufReader::with_capacity(64 << 10, from_chrome);
            while let Ok(Some(frame)) = framing::read_packet(&mut source, MAX_MESSAGE_BYTES) {
                deliver(frame);
            }
            farewell
        })
    }

    /// The connection is closed when `read` returns, with what a call fails with from then on.
    pub(super) fn start(
        write: impl FnOnce(Receiver<Vec<u8>>) + Send + 'static,
        read: impl FnOnce(&dyn Fn(Packet)) -> String + Send + 'static,
    ) -> Result<Self> {
        let (outbox, queued) = mpsc::channel();
        let connection = Self(Arc::new(Mutex::new(Router::new(outbox, String::new()))));
        spawn("cdp-writer", move || write(queued))?;
        let reading = connection.clone();
        spawn("cdp-reader", move || {
            let farewell = read(&|frame| reading.router().deliver(frame));
            reading.router().farewell = farewell;
            reading.router().shut();
        })?;
        Ok(connection)
    }

    /// For a browser of our own: every page is attached paused, so that its owner can set it up
    /// first.
    pub fn attach_to_every_page(&self) {
        self.router().send(None, &SetAutoAttach::paused(&["page"]), None);
    }

    /// For a borrowed browser: a page is attached only when asked for, or when one of ours opens
    /// it.
    pub fn attach_to_own_popups(&self) {
        self.router().send(None, &SetDiscoverTargets::pages(), None);
    }

    /// For the pages and frames that are attached from now on.
    pub fn set_user_agent(&self, user_agent: SetUserAgentOverride) {
        self.router().user_agent = Some(user_agent.into());
    }

    pub fn user_agent(&self) -> Option<SetUserAgentOverride> {
        self.router().user_agent.as_deref().cloned()
    }

    /// A new inbox, for one thread.
    pub fn link(&self) -> Link {
        Link::new(self.clone())
    }

    /// Closes our end once what is queued has been written. A Chrome on a pipe then saves its state
    /// and exits, and every link hears that the connection is closed.
    pub fn close(&self) {
        self.router().stop_writing();
    }

    /// Whether Chrome's end has closed.
    pub fn is_closed(&self) -> bool {
        self.router().is_shut()
    }

    pub(super) fn router(&self) -> MutexGuard<'_, Router> {
        lock(&self.0)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    match thread::Builder::new().name(name.into()).spawn(work) {
        Ok(_) => Ok(()),
        Err(cause) => Err(ErrorKind::NoRoom
            .error(format!("Could not start a thread: {cause}. Close other programs."))),
    }
}
