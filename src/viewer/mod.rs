//! The live view: one page on loopback, through which a person sees a session's tab and works it.
//!
//! The page itself is public and holds nothing. Its script takes the token from the link's
//! fragment, which no log or link preview sees, and opens a socket with it.

mod element;
mod input;
mod messages;
mod outside;
mod socket;
mod tab_link;

use crate::base::{ErrorKind, Result};
use crate::http::{Address, Request, Responder, Server, Status};
use crate::session::{Share, WorkerState};
use std::sync::Arc;
use std::thread;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Path, type and content.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("page.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page.css")),
    ("/cards.js", SCRIPT, include_str!("js/cards.js")),
    ("/clipboard.js", SCRIPT, include_str!("js/clipboard.js")),
    ("/connection.js", SCRIPT, include_str!("js/connection.js")),
    ("/keys.js", SCRIPT, include_str!("js/keys.js")),
    ("/main.js", SCRIPT, include_str!("js/main.js")),
    ("/picture.js", SCRIPT, include_str!("js/picture.js")),
    ("/pointer.js", SCRIPT, include_str!("js/pointer.js")),
    ("/view.js", SCRIPT, include_str!("js/view.js")),
];
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src data:; frame-ancestors 'none'";
/// A browser can put no header of its own on a socket, so there the pass travels as the protocol's
/// name.
const PROTOCOL_HEADER: &str = "sec-websocket-protocol";
const SHORTEST_HOLDER: usize = 32;

/// Starts the worker's one server, unless it runs already.
pub fn listen(shared: &Arc<WorkerState>) -> Result<()> {
    if shared.shares.port.get().is_some() {
        return Ok(());
    }
    let (guarded, served) = (shared.clone(), shared.clone());
    let admits =
        move |request: &Request| file(request).is_some() || share_for(&guarded, request).is_some();
    let server = Server::bind_for(&Address::parse("0")?, admits)?;
    let port = server.socket().port();
    thread::Builder::new()
        .name("viewer".into())
        .spawn(move || server.serve(|request, responder| answer(&served, request, responder)))
        .map_err(|cause| {
            ErrorKind::NoRoom.error(format!("Cannot start the live view: {cause}."))
        })?;
    shared.shares.port.get_or_init(|| port);
    Ok(())
}

fn file(request: &Request) -> Option<(&'static str, &'static str)> {
    let found = FILES.iter().find(|(path, ..)| request.method == "GET" && *path == request.path);
    found.map(|(_, kind, content)| (*kind, *content))
}

/// A pass is the link's token, a dot, and a secret that the person's browser made up.
fn share_for(shared: &WorkerState, request: &Request) -> Option<Arc<Share>> {
    let pass = request.bearer().or(request.header(PROTOCOL_HEADER))?;
    let is_sound = |holder: &str| {
        holder.len() >= SHORTEST_HOLDER && holder.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let (token, holder) = pass.split_once('.').filter(|(_, holder)| is_sound(holder))?;
    shared.shares.open().into_iter().find(|share| share.admits(token, holder))
}

fn answer(shared: &WorkerState, request: &Request, responder: &mut Responder) {
    if let Some((kind, content)) = file(request) {
        responder
            .header("Content-Security-Policy", CONTENT_POLICY)
            .header("X-Content-Type-Options", "nosniff");
        return responder.send(Status::Ok, kind, content);
    }
    let handshake = request.header("sec-websocket-key").zip(request.header(PROTOCOL_HEADER));
    match (request.path.as_str(), share_for(shared, request), handshake) {
        (_, None, _) => responder.text(Status::Unauthorized, "The sharing has ended."),
        // A socket that is refused does not tell its page why, so the page asks here first.
        ("/pass", ..) => responder.text(Status::Ok, "The pass is good."),
        ("/socket", Some(share), Some((key, protocol))) if request.bearer().is_none() => {
            socket::serve(shared, &share, responder.switch_to_websocket(key, Some(protocol)));
        }
        _ => responder.text(Status::NotFound, "There is nothing here."),
    }
}
