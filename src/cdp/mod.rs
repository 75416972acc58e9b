//! The Chrome DevTools Protocol: a type for each method that we use, and the plumbing that carries
//! them.
//!
//! A [`Connection`] is shared by the whole worker. Each thread talks through its own [`Link`].

#[macro_use]
mod method;
mod connection;
mod endpoint;
mod event;
pub mod framing;
mod http;
mod link;
mod router;
mod socket;
mod trace;
mod websocket;

pub mod accessibility;
pub mod browser;
pub mod console;
pub mod dom;
pub mod emulation;
pub mod fetch;
pub mod input;
pub mod network;
pub mod page;
pub mod runtime;
pub mod security;
pub mod storage;
pub mod target;
pub mod webauthn;
pub mod webmcp;

pub use connection::Connection;
pub use endpoint::Endpoint;
pub use event::Event;
pub use http::HttpAnswer;
pub use link::{Incoming, Link, Mail, Reply, Ticket, Waker};
pub use method::{Empty, Method, Rejected};
pub use router::LinkId;
pub use target::{SessionId, TargetId};
pub use trace::trace_to;
