//! One person's connection: a thread that takes their input, one that sends them what there is to
//! see, and one that looks for what no picture shows.

use super::input::ViewerInput;
use super::messages::{FromPerson, Status, ToPerson};
use super::outside;
use super::tab_link::TabLink;
use crate::base::{after, lock};
use crate::http::ReadOnly;
use crate::page::{Screen, ViewportSize};
use crate::session::{DoneCheck, Share, ShareState, WorkerState};
use std::net::{Shutdown, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

/// Files are the longest: 20 MB of them, in base64.
const MESSAGE_BYTES: usize = 28 << 20;
const PING_EVERY: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(500);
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
    /// Answers to the person, on their way to the thread that sends.
    outbox: Mutex<Vec<ToPerson<'static>>>,
}

pub fn serve(shared: &WorkerState, share: &Share, stream: &TcpStream) {
    let number = share.connect();
    let viewer = Viewer {
        shared,
        share,
        number,
        is_drawing: AtomicBool::new(false),
        outbox: Mutex::default(),
    };
    thread::scope(|scope| {
        let sending = thread::Builder::new().spawn_scoped(scope, || {
            let _ = viewer.send_updates(stream);
            let _ = stream.shutdown(Shutdown::Write);
        });
        let looking = thread::Builder::new().spawn_scoped(scope, || viewer.look_outside());
        let has_said_goodbye =
            sending.is_ok() && looking.is_ok() && viewer.take_input(stream).is_ok();
        share.change(|state| {
            if state.viewer == number {
                state.disconnect(if has_said_goodbye { RELOAD } else { CONTROL_KEPT });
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
                    || !lock(&self.outbox).is_empty()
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
            let answers = std::mem::take(&mut *lock(&self.outbox));
            for answer in answers {
                socket.send(text(&answer))?;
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

    /// On a thread of its own, so that a busy frame does not hold up the person's input.
    fn look_outside(&self) {
        let mut link = TabLink::new(self.shared.connection.link(), self.share);
        loop {
            let state = self.share.wait(LOOK_EVERY, |state| !self.is_served(state));
            if !self.is_served(&state) {
                return;
            }
            let scene = state.scene.clone();
            drop(state);
            let is_wanted = || {
                let state = self.share.state();
                self.is_served(&state) && state.person_has_control()
            };
            for frame in outside::frames(&scene).take_while(|_| is_wanted()) {
                if let Some(news) = outside::look_at(&mut link, &scene, frame) {
                    self.tell(news);
                }
            }
        }
    }

    fn tell(&self, message: ToPerson<'static>) {
        self.share.change(|_| lock(&self.outbox).push(message));
    }

    /// `Ok` if the person's browser closed the connection on purpose.
    fn take_input(&self, stream: &TcpStream) -> tungstenite::Result<()> {
        stream.set_read_timeout(Some(SILENCE))?;
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MESSAGE_BYTES))
            .max_frame_size(Some(MESSAGE_BYTES));
        let mut socket = WebSocket::from_raw_socket(ReadOnly(stream), Role::Server, Some(limits));
        let mut viewer_input = ViewerInput::new(self.shared.connection.link(), self.share);
        loop {
            let message = match socket.read()? {
                Message::Close(_) => return Ok(()),
                Message::Text(text) => serde_json::from_str(&text).ok(),
                _ => None,
            };
            if let Some(answer) = message.and_then(|it| self.answer(it, &mut viewer_input)) {
                self.tell(answer);
            }
        }
    }

    fn answer(&self, message: FromPerson, tab: &mut ViewerInput) -> Option<ToPerson<'static>> {
        // These resize the tab, which must not overtake a click.
        if matches!(message, FromPerson::Screen { .. } | FromPerson::Control { .. }) {
            tab.finish();
        }
        if !self.share.change(|state| self.note(&message, state)) {
            return None;
        }
        match message {
            FromPerson::Ping(number) => Some(ToPerson::Pong { number }),
            FromPerson::Look { has_clicked } => tab.look(has_clicked),
            FromPerson::Reveal => {
                tab.reveal_field();
                None
            }
            FromPerson::Copy { or_all } => Some(ToPerson::Copied { text: tab.copy(or_all) }),
            FromPerson::Input(input) => {
                tab.perform(&input).err().map(|which| ToPerson::Problem { which })
            }
            _ => None,
        }
    }

    /// Records what the message means for the share. Says whether it may go on to the tab.
    fn note(&self, message: &FromPerson, state: &mut ShareState) -> bool {
        match *message {
            _ if !self.is_served(state) || state.ended.is_some() => return false,
            FromPerson::Drawn => self.is_drawing.store(false, Ordering::SeqCst),
            FromPerson::Screen { width, height, density } => {
                let [width, height] = [width, height].map(|side| side.clamp(200, 4000));
                state.screen = Some(Screen { size: ViewportSize { width, height }, density });
            }
            FromPerson::Control { take: true } => state.take_control(),
            FromPerson::Control { take: false } => state.hand_back(),
            FromPerson::Done if state.check == DoneCheck::Running => {}
            FromPerson::Done => {
                state.check = DoneCheck::Wanted;
                state.take_control();
            }
            FromPerson::Input(ref input) if input.is_deliberate() => state.note_input(),
            FromPerson::Input(_) | FromPerson::Look { .. } | FromPerson::Reveal => {
                return state.person_has_control();
            }
            FromPerson::Ping(_) | FromPerson::Copy { .. } => {}
        }
        true
    }
}
