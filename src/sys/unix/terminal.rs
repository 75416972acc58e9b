//! Reading from a person at a terminal.

use std::io::{self, Write};

/// Shows `prompt` on standard error and reads one line from the terminal without echoing it.
pub fn read_hidden_line(prompt: &str) -> io::Result<String> {
    let mut modes = std::mem::MaybeUninit::<libc::termios>::uninit();
    // SAFETY: `modes` is read only after `tcgetattr` has filled it.
    let shown = unsafe {
        if libc::tcgetattr(libc::STDIN_FILENO, modes.as_mut_ptr()) != 0 {
            return Err(io::Error::last_os_error());
        }
        modes.assume_init()
    };
    let mut hidden = shown;
    hidden.c_lflag = (hidden.c_lflag & !libc::ECHO) | libc::ECHONL;
    set_modes(&hidden)?;
    let mut line = String::new();
    let read =
        io::stderr().write_all(prompt.as_bytes()).and_then(|()| io::stdin().read_line(&mut line));
    set_modes(&shown)?;
    read.map(|_| line)
}

fn set_modes(modes: &libc::termios) -> io::Result<()> {
    // SAFETY: `modes` is a valid structure for the length of the call.
    match unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, modes) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
