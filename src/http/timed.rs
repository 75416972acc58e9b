//! Reading from a peer under one deadline, which a trickle of bytes does not put off.

use std::io::{self, Read};
use std::net::TcpStream;
use std::time::Instant;

pub struct Timed<'a> {
    pub stream: &'a TcpStream,
    /// `None` waits for ever.
    pub until: Option<Instant>,
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.until.map(|until| until.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(left)?;
        self.stream.read(buffer)
    }
}
