//! The CDP proxy behind `cdp-url` and `exec --python`: Playwright or Puppeteer connects to it as to
//! a browser that has only one session's tabs.
//!
//! Each client gets a browser session of its own in Chrome, so all that it sets ends with its
//! connection. Calls to its pages pass through unread. `calls` decides about the rest, `targets`
//! about which pages it hears of, and whatever changes the tab list is a [`Task`] for the session's
//! thread.

mod calls;
mod client;
mod downloads;
mod socket;
mod targets;
mod task;

pub use targets::SHARED_COOKIES;
pub use task::{Promise, Task};

use crate::base::{ErrorKind, Result, Secret, id, lock};
use crate::cdp::target::BrowserContextId;
use crate::cdp::{Connection, LinkId, Waker};
use crate::http::{Address, Request, Responder, Server, Status};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

const PATH: &str = "/devtools/browser/";

/// A worker's one listener, started when the first session asks for an address.
#[derive(Default)]
pub struct Proxy {
    port: Mutex<Option<u16>>,
    scopes: Arc<Mutex<Vec<Weak<Scope>>>>,
}

/// The session that an address is for.
pub struct Owner {
    pub connection: Connection,
    /// The link that holds the session's tabs.
    pub link: LinkId,
    pub waker: Waker,
    /// The session's own cookie jar, if it has one.
    pub context: Option<BrowserContextId>,
    /// The jar is a profile's or a person's, so a client may not empty it.
    pub holds_logins: bool,
    /// Whether every new page may be paused for a moment, which lets a client set up a popup before
    /// its first request.
    pub may_pause_pages: bool,
    /// Asked at each connection.
    pub is_allowed: Box<dyn Fn() -> bool + Send + Sync>,
}

/// What a session shares with its clients' threads.
struct Scope {
    owner: Owner,
    token: Secret,
    tasks: Sender<Task>,
    /// A client has made a call since the session last asked.
    was_used: AtomicBool,
    has_ended: AtomicBool,
    clients: Mutex<Vec<(LinkId, Waker)>>,
}

impl Scope {
    fn submit(&self, task: Task) {
        // A session that has ended drops the task, and its clients are on their way out.
        let _ = self.tasks.send(task);
        self.owner.waker.wake();
    }
}

/// A session's address. Dropping it disconnects the clients.
pub struct Endpoint {
    url: String,
    scope: Arc<Scope>,
    tasks: Receiver<Task>,
}

impl Endpoint {
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The session's thread is woken for each.
    pub fn next_task(&self) -> Option<Task> {
        self.tasks.try_recv().ok()
    }

    pub fn has_clients(&self) -> bool {
        !lock(&self.scope.clients).is_empty()
    }

    /// Whether a client has made a call since this was last asked.
    pub fn take_used(&self) -> bool {
        self.scope.was_used.swap(false, Ordering::SeqCst)
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.scope.has_ended.store(true, Ordering::SeqCst);
        for (_, client) in lock(&self.scope.clients).iter() {
            client.wake();
        }
    }
}

impl Proxy {
    pub fn open(&self, owner: Owner) -> Result<Endpoint> {
        let token = id::random_hex(32)?;
        let url = format!("ws://127.0.0.1:{}{PATH}{token}", self.listen()?);
        let (sender, tasks) = mpsc::channel();
        let scope = Arc::new(Scope {
            owner,
            token: Secret::new(token),
            tasks: sender,
            was_used: AtomicBool::new(false),
            has_ended: AtomicBool::new(false),
            clients: Mutex::default(),
        });
        let mut scopes = lock(&self.scopes);
        scopes.retain(|scope| scope.strong_count() > 0);
        scopes.push(Arc::downgrade(&scope));
        Ok(Endpoint { url, scope, tasks })
    }

    fn listen(&self) -> Result<u16> {
        let mut port = lock(&self.port);
        if let Some(port) = *port {
            return Ok(port);
        }
        let (guarded, served) = (self.scopes.clone(), self.scopes.clone());
        let admits = move |request: &Request| scope_for(&guarded, request).is_some();
        let server = Server::bind_for(&Address::parse("0")?, admits)?;
        let bound = server.socket().port();
        let serve = move || {
            server.serve(|request, responder| {
                answer(scope_for(&served, request), request, responder);
            })
        };
        thread::Builder::new().name("cdp-proxy".into()).spawn(serve).map_err(|cause| {
            ErrorKind::NoRoom.error(format!("Cannot start the CDP proxy: {cause}."))
        })?;
        *port = Some(bound);
        Ok(bound)
    }
}

fn scope_for(scopes: &Mutex<Vec<Weak<Scope>>>, request: &Request) -> Option<Arc<Scope>> {
    let token = request.path.strip_prefix(PATH)?;
    let scopes = lock(scopes);
    let mut live = scopes.iter().filter_map(Weak::upgrade);
    live.find(|scope| scope.token.matches(token) && !scope.has_ended.load(Ordering::SeqCst))
}

fn answer(scope: Option<Arc<Scope>>, request: &Request, responder: &mut Responder) {
    let Some(scope) = scope else {
        return responder.text(Status::Unauthorized, "The session has ended.");
    };
    // Browsers send it with every websocket, and programs do not.
    if request.header("origin").is_some() {
        return responder.text(Status::Forbidden, "Web pages may not use this address.");
    }
    if !(scope.owner.is_allowed)() {
        return responder.text(Status::Forbidden, "The policy's python key is not allow.");
    }
    let Some(key) = request.header("sec-websocket-key") else {
        return responder.text(Status::BadRequest, "This is a websocket address, for CDP clients.");
    };
    socket::serve(&scope, responder.switch_to_websocket(key, None));
}
