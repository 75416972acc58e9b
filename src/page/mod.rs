//! One session's tabs: reading them, acting on them, and waiting for what an action caused.
//!
//! [`Tabs`] is the state that outlives a request. [`Page`] is that state at work under one request's
//! budget and guard; its methods are spread over the files here, one kind of work each. The scripts in
//! `js/` do what needs the DOM.

mod action;
mod borrowed;
mod calls;
mod capture;
mod changes;
mod debug;
mod devices;
mod dialog;
mod download;
mod evaluate;
mod events;
mod fault;
mod fence;
mod fields;
mod frame;
mod guard;
mod handles;
mod image;
mod inspect;
mod journal;
mod keyboard;
mod keys;
mod locate;
mod location;
mod locator;
mod mirror;
mod navigate;
mod perf;
mod permit;
mod pickers;
mod pointer;
mod read;
mod ring;
mod screenshot;
mod scroll;
mod selector;
mod settle;
mod strays;
mod switch;
mod tabs;
mod transfer;
mod upload;
mod view;
mod wait;
mod watchdog;
mod world;

pub use action::after_input;
pub use borrowed::loose_tabs;
pub use debug::{Exchange, KEPT_CHARS, Log, Message};
pub use devices::{Gesture, Holding};
pub use dialog::Dialog;
pub use evaluate::Subject;
pub use fields::FieldKind;
pub use guard::{Control, Guard, Input, Step, Text, Verdict};
pub use inspect::{LoadState, Property};
pub use journal::{Chooser, Download, Happening, Response};
pub use keys::shortcut_command;
pub use location::Location;
pub use mirror::{Audience, Scene, Size, Wishes};
pub use navigate::{Landing, complete_url};
pub use pickers::Choice;
pub use pointer::{Button, Click, Point};
pub use read::FrameInfo;
pub use ring::{Reading, Since};
pub use screenshot::{Picture, Shot};
pub use scroll::Scroll;
pub use selector::{Filter, Pattern, Target};
pub use strays::Strays;
pub use switch::TabInfo;
pub use tabs::{Options, Page, Tabs};
pub use view::{DEFAULT_LIMIT, Snap};
pub use wait::Until;
