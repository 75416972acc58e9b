//! A session's thread: it takes requests in order.

use super::{Board, End, lock};
use crate::api::wire::Reply;
use crate::base::{ErrorKind, after};
use crate::cdp::Link;
use std::sync::Mutex;
use std::time::Duration;

pub(super) fn serve(board: &Mutex<Board>, mut link: Link) {
    while !link.is_closed() && lock(board).end.is_none() {
        for (run, caller) in lock(board).queue.drain(..) {
            caller.refuse(ErrorKind::Unavailable.error(format!("This build cannot run {}.", run.work.name())));
        }
        link.next(after(Duration::MAX));
    }
    if let Some(End::Release(Some(waiting))) = lock(board).end.replace(End::WithBrowser) {
        waiting.turn_away(Reply::Released { was_live: true, stopped: false });
    }
}
