//! A client's websocket. Reading and writing have a thread each, so that a slow client never holds
//! up the thread that lets paused pages go.

use super::Scope;
use super::client::{Client, Inbox, Input};
use crate::cdp::framing::{MAX_MESSAGE_BYTES, repair};
use crate::http::ReadOnly;
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

pub fn serve(scope: &Scope, stream: &TcpStream) {
    let (outbox, outgoing) = mpsc::channel();
    let mut client = Client::new(scope, outbox);
    let inbox = client.inbox();
    thread::scope(|threads| {
        let writer = thread::Builder::new().spawn_scoped(threads, || write(stream, outgoing));
        let reader = thread::Builder::new().spawn_scoped(threads, || read(stream, &inbox));
        if writer.is_ok() && reader.is_ok() {
            client.run();
        }
        // This ends the writer, which ends the reader.
        drop(client);
        if writer.is_err() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    });
}

/// A client that stops reading fails the write at the server's timeout, and is dropped.
fn write(stream: &TcpStream, outgoing: Receiver<Message>) {
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
    if outgoing.iter().all(|message| socket.send(message).is_ok()) {
        let _ = socket.close(None);
    }
    let _ = stream.shutdown(Shutdown::Both);
}

fn read(stream: &TcpStream, inbox: &Inbox) {
    let _ = stream.set_read_timeout(None);
    let most = Some(MAX_MESSAGE_BYTES);
    let limits = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
    let mut socket = WebSocket::from_raw_socket(ReadOnly(stream), Role::Server, Some(limits));
    loop {
        match socket.read() {
            Ok(Message::Text(text)) => inbox.send(Input::Call(repair(text.as_bytes().into()))),
            Ok(Message::Ping(bytes)) => inbox.send(Input::Ping(bytes)),
            Ok(Message::Close(_)) | Err(_) => return inbox.send(Input::Gone),
            Ok(_) => {}
        }
    }
}
