//! One person's connection: a thread that takes their input, and one that sends them what there is
//! to see.

use super::input::ViewerInput;
use super::messages::{FromPerson, Input, Status, ToPerson};
use crate::base::after;
use crate::http::ReadOnly;
use crate::page::ViewportSize;
use crate::session::{Control, DoneCheck, Share, ShareState, WorkerState};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

/// A paste is the longest.
const MESSAGE_BYTES: usize = 4 << 20;
const PING_EVERY: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(35);
/// Time to fetch a code from another app, for a person whose connection dropped.
const CONTROL_KEPT: Duration = Duration::from_secs(120);
/// A page that was closed on purpose may only be reloading.
const RELOAD: Duration = Duration::from_secs(15);

struct Viewer<'a> {
    shared: &'a WorkerState,
    share: &'a Share,
    number: u64,
    /// One picture is under way at a time, so that a slow line gets fewer pictures and not old
    /// ones.
    is_drawing: AtomicBool,
}

pub fn serve(shared: &WorkerState, share: &Share, stream: &TcpStream) {
    let number = share.change(|state| {
        if state.person_has_control() || (share.asks_for_help && state.viewer == 0) {
            state.control = Control::Person;
        }
        state.viewer += 1;
        state.is_watched = true;
        state.viewer
    });
    let viewer = Viewer { shared, share, number, is_drawing: AtomicBool::new(false) };
    thread::scope(|scope| {
        let sending = thread::Builder::new().spawn_scoped(scope, || {
            let _ = viewer.send_updates(stream);
            let _ = stream.shutdown(Shutdown::Write);
        });
        let has_said_goodbye = sending.is_ok() && viewer.take_input(stream).is_ok();
        share.change(|state| {
            if state.viewer == number {
                if state.person_has_control() {
                    state.control = Control::KeptUntil(after(if has_said_goodbye {
                        RELOAD
                    } else {
                        CONTROL_KEPT
                    }));
                }
                state.is_watched = false;
            }
        });
    });
}

impl Viewer<'_> {
    fn is_served(&self, state: &ShareState) -> bool {
        state.viewer == self.number && state.is_watched
    }

    fn send_updates(&self, stream: &TcpStream) -> tungstenite::Result<()> {
        let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
        let text =
            |message: &ToPerson| Message::text(serde_json::to_string(message).unwrap_or_default());
        socket.send(text(&ToPerson::welcome(self.shared.profile.name().as_str(), self.share)))?;
        let (mut told, mut next_ping) = (None, after(PING_EVERY));
        loop {
            let may_draw = |state: &ShareState| {
                state.frame.is_some() && !self.is_drawing.load(Ordering::SeqCst)
            };
            let mut state = self.share.wait(PING_EVERY, |state| {
                !self.is_served(state)
                    || may_draw(state)
                    || told.as_ref() != Some(&Status::of(state))
            });
            if !self.is_served(&state) {
                let has_moved = state.viewer != self.number;
                drop(state);
                return if has_moved {
                    socket.send(text(&ToPerson::Moved))
                } else {
                    socket.close(None)
                };
            }
            let (status, frame) =
                (Status::of(&state), may_draw(&state).then(|| state.frame.take()).flatten());
            drop(state);
            if told.as_ref() != Some(&status) {
                socket.send(text(&ToPerson::Status(&status)))?;
            }
            if told.insert(status).ended.is_some() {
                return socket.close(None);
            }
            if let Some(frame) = frame {
                self.is_drawing.store(true, Ordering::SeqCst);
                let (width, height) = (frame.metadata.device_width, frame.metadata.device_height);
                socket.send(text(&ToPerson::Picture { jpeg: &frame.data, width, height }))?;
            }
            if next_ping <= std::time::Instant::now() {
                next_ping = after(PING_EVERY);
                socket.send(Message::Ping(Default::default()))?;
            }
        }
    }

    /// `Ok` if the person's browser closed the connection on purpose.
    fn take_input(&self, stream: &TcpStream) -> tungstenite::Result<()> {
        stream.set_read_timeout(Some(SILENCE))?;
        let limits = WebSocketConfig::default().max_message_size(Some(MESSAGE_BYTES));
        let mut socket = WebSocket::from_raw_socket(ReadOnly(stream), Role::Server, Some(limits));
        let mut viewer_input = ViewerInput::new(self.shared.connection.link());
        loop {
            let message = match socket.read()? {
                Message::Close(_) => return Ok(()),
                Message::Text(text) => serde_json::from_str(&text).ok(),
                _ => None,
            };
            let input =
                message.and_then(|message| self.share.change(|state| self.note(message, state)));
            if let Some(input) = input {
                let scene = self.share.state().scene.clone();
                viewer_input.perform(&scene, &input);
            }
        }
    }

    /// Gives back the message if it is input for the tab.
    fn note(&self, message: FromPerson, state: &mut ShareState) -> Option<Input> {
        match message {
            _ if !self.is_served(state) || state.ended.is_some() => {}
            FromPerson::Drawn => self.is_drawing.store(false, Ordering::SeqCst),
            FromPerson::Size { width, height } => {
                state.size = Some(ViewportSize {
                    width: width.clamp(200, 4000),
                    height: height.clamp(200, 4000),
                });
            }
            FromPerson::Control { take } => {
                state.control = if take { Control::Person } else { Control::Agent }
            }
            FromPerson::Done if state.check == DoneCheck::Running => {}
            FromPerson::Done => {
                state.check = DoneCheck::Wanted;
                state.control = Control::Person;
            }
            FromPerson::Input(input) => {
                state.control = Control::Person;
                state.has_input = true;
                return Some(input);
            }
        }
        None
    }
}
