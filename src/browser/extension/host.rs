//! The native messaging host. Chrome starts and ends it; it carries CDP between the extension and
//! any workers.

use super::native::{self, Message, Peer};
use crate::api::wire::{self, Hello};
use crate::base::{ErrorKind, Result, Secret, after, id, lock};
use crate::cdp::framing::{self, MAX_MESSAGE_BYTES, Packet};
use crate::http::Timed;
use crate::store::{Home, HostAddress};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, BufReader, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

const HELLO_BYTES: u64 = 1024;
const PEER_PATIENCE: Duration = Duration::from_secs(10);

struct Bridge {
    token: Secret,
    workers: Mutex<HashMap<Peer, Arc<TcpStream>>>,
}

/// Chrome starts a host with the calling extension's origin as the first argument.
pub fn is_origin(argument: &OsStr) -> bool {
    argument == OsStr::new(&origin())
}

pub(super) fn origin() -> String {
    format!("chrome-extension://{}/", super::ID)
}

pub fn serve() -> ExitCode {
    // Chrome shows a host's standard error in its own.
    carry()
        .inspect_err(|error| eprintln!("novi-browser: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn carry() -> Result<()> {
    let broken = |cause: io::Error| {
        ErrorKind::Unavailable.error(format!("The extension's host stops: {cause}."))
    };
    let mut from_chrome = io::stdin().lock();
    let Some(Message::Hello { home }) = native::decode(&mut from_chrome).map_err(broken)? else {
        return Ok(());
    };
    let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(broken)?;
    let address = HostAddress {
        port: socket.local_addr().map_err(broken)?.port(),
        token: Secret::new(id::random_hex(24)?),
    };
    let _announcement = Home::locate(Some(&home))?.announce_host(&address)?;
    let bridge = Arc::new(Bridge { token: address.token, workers: Mutex::default() });
    let accepting = bridge.clone();
    thread::Builder::new().spawn(move || accepting.accept(&socket)).map_err(broken)?;
    while let Some(message) = native::decode(&mut from_chrome).map_err(broken)? {
        if let Message::Cdp { peer, text, .. } = message {
            bridge.tell_worker(peer, text);
        }
    }
    Ok(())
}

impl Bridge {
    fn workers(&self) -> MutexGuard<'_, HashMap<Peer, Arc<TcpStream>>> {
        lock(&self.workers)
    }

    fn accept(self: Arc<Self>, socket: &TcpListener) {
        for (peer, stream) in (1..).zip(socket.incoming()) {
            let bridge = self.clone();
            if stream
                .and_then(|stream| {
                    thread::Builder::new().spawn(move || bridge.listen(peer, stream))
                })
                .is_err()
            {
                // Out of files or threads, until silent peers have been dropped.
                thread::sleep(Duration::from_millis(50));
            }
        }
    }

    fn listen(&self, peer: Peer, stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PEER_PATIENCE))?;
        let stream = Arc::new(stream);
        let mut reader =
            BufReader::new(Timed { stream: &stream, until: Some(after(PEER_PATIENCE)) });
        if !self.token.matches(wire::receive::<Hello>(&mut reader, HELLO_BYTES)?.token.expose()) {
            return Ok(());
        }
        reader.get_mut().until = None;
        self.workers().insert(peer, stream.clone());
        while let Ok(Some(Packet::Message(text))) =
            framing::read_packet(&mut reader, MAX_MESSAGE_BYTES)
        {
            tell_extension(&Message::Cdp { peer, text, more: false })?;
        }
        self.workers().remove(&peer);
        tell_extension(&Message::Gone { peer })
    }

    /// A worker that does not read is cut off, so that it holds up no other.
    fn tell_worker(&self, peer: Peer, text: String) {
        let Some(stream) = self.workers().get(&peer).cloned() else { return };
        if (&*stream).write_all((text + "\0").as_bytes()).is_err() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

fn tell_extension(message: &Message) -> io::Result<()> {
    let mut to_chrome = io::stdout().lock();
    to_chrome.write_all(&native::encode(message)).and_then(|()| to_chrome.flush())
}
