//! A small HTTP/1.1 server: one request to a connection, a thread for each, and nothing for a peer
//! without the token.

mod gate;
mod read_only;
mod request;
mod response;
mod server;
mod timed;

pub use read_only::ReadOnly;
pub use request::Request;
pub use response::{Responder, Status};
pub use server::{Address, Server};
pub use timed::Timed;
