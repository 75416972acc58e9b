//! Reading from a person at a console.

use super::checked;
use std::io::{self, Write};
use std::os::windows::io::AsRawHandle;
use windows_sys::Win32::System::Console::{ENABLE_ECHO_INPUT, GetConsoleMode, SetConsoleMode};

/// Shows `prompt` on standard error and reads one line from the console without echoing it.
pub fn read_hidden_line(prompt: &str) -> io::Result<String> {
    let (console, mut shown) = (io::stdin().as_raw_handle(), 0);
    // SAFETY: standard input stays open, and `shown` is a live local.
    checked(unsafe { GetConsoleMode(console, &mut shown) })?;
    // SAFETY: as above.
    let set_mode = |mode| checked(unsafe { SetConsoleMode(console, mode) });
    set_mode(shown & !ENABLE_ECHO_INPUT)?;
    let mut line = String::new();
    let read =
        io::stderr().write_all(prompt.as_bytes()).and_then(|()| io::stdin().read_line(&mut line));
    set_mode(shown)?;
    // The Enter was not echoed either.
    writeln!(io::stderr())?;
    read.map(|_| line)
}
