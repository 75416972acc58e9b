//! The `extension` provider: the user's everyday Chrome, reached through our extension.
//!
//! Chrome starts this program as the extension's native messaging host. Workers connect to the host
//! and speak CDP as over a pipe; the extension (`js/`) passes that to `chrome.debugger`, and itself
//! plays the browser's own domains.

mod host;
mod install;
pub mod native;

pub use host::{is_origin, serve as serve_as_host};
pub use install::{Installed, install};

use crate::api::wire;
use crate::bail;
use crate::base::{ErrorKind, Result, after};
use crate::cdp::Connection;
use crate::store::Home;
use std::io::{self, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::time::{Duration, Instant};

/// Follows from the `key` in `js/manifest.json`.
const ID: &str = "igdlimmpkhhjmfggppdmgijjopekbkmm";
const HOST_NAME: &str = "novi_browser.host";
/// The extension starts a new host a moment after losing one.
const HOST_PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn connect(home: &Home) -> Result<Connection> {
    if !install::is_installed(home) {
        bail!(Unavailable, "The extension is not installed. Run: novi-browser extension install");
    }
    let deadline = after(HOST_PATIENCE);
    let host = loop {
        match <[_; 1]>::try_from(home.running_hosts()) {
            Ok([host]) => break host,
            Err(hosts) if Instant::now() < deadline && hosts.is_empty() => {
                std::thread::sleep(Duration::from_millis(20))
            }
            Err(hosts) if hosts.is_empty() => bail!(
                Unavailable,
                "No browser with the extension is running. Start Chrome, and see that \
                 chrome://extensions has novi-browser loaded from {} and turned on.",
                install::unpacked_dir(home).display()
            ),
            Err(hosts) => bail!(
                Unavailable,
                "The extension is running in {} browsers or Chrome profiles, so it is not clear \
                 whose logins are meant. Turn it off in all but one.",
                hosts.len()
            ),
        }
    };
    let open = || {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, host.port))?;
        stream.set_nodelay(true)?;
        wire::send(&stream, &wire::Hello { token: host.token.clone() })?;
        Ok((stream.try_clone()?, stream))
    };
    let (reading, writing) = open().map_err(|cause: io::Error| {
        ErrorKind::Unavailable
            .error(format!("The extension's host does not answer: {cause}. Try again."))
    })?;
    let farewell = "The connection to the extension dropped. The next call connects again.";
    Connection::over_pipe(reading, Closing(writing), farewell)
}

/// Tells the host when it is dropped, as a pipe would. A socket's other handle keeps it open.
struct Closing(TcpStream);

impl Write for Closing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Closing {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}
