//! A message to a line on standard input and output.

use super::rpc::{Code, Packet};
use super::server::{Client, Peer, Server};
use crate::api::limits::MESSAGE_BYTES;
use crate::base::Result;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use std::thread;
use std::time::Duration;

struct Stdout;

impl Peer for Stdout {
    /// A client that has gone also ends the input, which is where that is dealt with.
    fn send(&mut self, message: &Value) {
        let _ = io::stdout().lock().write_all(format!("{message}\n").as_bytes());
    }

    fn is_waiting(&mut self, _elapsed: Duration) -> bool {
        true
    }
}

/// Returns at the end of the input, with every call stopped.
pub fn serve(server: &Server) -> Result<()> {
    let client = Client::new(server.options.session_for_client()?);
    thread::scope(|scope| {
        while let Ok(Some(line)) = read_line(&mut io::stdin().lock(), MESSAGE_BYTES) {
            let exchange = match line {
                Line::Whole(bytes) if bytes.trim_ascii().is_empty() => continue,
                Line::Whole(bytes) => server.receive(&client, Packet::parse(&bytes)),
                Line::TooLong => {
                    Stdout.send(
                        &Code::InvalidRequest
                            .fault("The line is over the limit of 32 MB.")
                            .reply(None),
                    );
                    continue;
                }
            };
            let takes_time = exchange.takes_time();
            let answer =
                || exchange.finish(&mut Stdout).iter().for_each(|reply| Stdout.send(reply));
            if takes_time { drop(scope.spawn(answer)) } else { answer() }
        }
        client.in_flight.stop_all();
    });
    server.release(&client);
    Ok(())
}

#[derive(Debug, PartialEq)]
enum Line {
    Whole(Vec<u8>),
    TooLong,
}

/// `None` at the end of the input.
fn read_line(input: &mut impl BufRead, most: u64) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    let length = input.take(most + 1).read_until(b'\n', &mut bytes)?;
    if length as u64 > most && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Line::TooLong));
    }
    Ok((length > 0).then_some(Line::Whole(bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_over_the_limit_costs_only_itself() {
        let mut input = &b"abc\nabcd\nab"[..];
        let lines: Vec<_> = std::iter::from_fn(|| read_line(&mut input, 3).unwrap()).collect();
        assert_eq!(lines, [Line::Whole(b"abc\n".into()), Line::TooLong, Line::Whole(b"ab".into())]);
    }
}
