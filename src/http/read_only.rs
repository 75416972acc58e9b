//! A websocket cannot be split, so a reading thread has one of its own, which must not write.

use std::io::{self, Read, Write};
use std::net::TcpStream;

pub struct ReadOnly<'a>(pub &'a TcpStream);

impl Read for ReadOnly<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for ReadOnly<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
