//! A real `sshd` on loopback that has keys and settings of its own.

use super::with_program;
use crate::harness::{Sandbox, Started, wait_until};
use novi_browser::sys::machine;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::LazyLock;

pub struct Sshd {
    pub port: u16,
    _process: Started,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Nothing listens there, and no other test's server can take it: it is the near end of a
/// connection that stays open.
fn closed_port() -> u16 {
    static HELD: LazyLock<(TcpStream, TcpListener)> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener)
    });
    HELD.0.local_addr().unwrap().port()
}

/// The caller's sandbox, which reaches `far` as the host `far` and a closed port as `gone`.
pub fn connected_to(far: &Sandbox) -> (Sandbox, Sshd) {
    let (near, port) = (Sandbox::new(), free_port());
    let path = |name: &str| near.path(&format!("../{name}")).display().to_string();
    for key in ["host", "caller"] {
        Started::new(near.program("ssh-keygen").args([
            "-q",
            "-t",
            "ed25519",
            "-N",
            "",
            "-f",
            &path(key),
        ]))
        .finish()
        .ok();
    }
    let mut variables = String::new();
    for (name, value) in
        far.command(&[]).get_envs().filter(|(name, _)| *name != "NOVI_BROWSER_SESSION")
    {
        variables += &format!(" \"{}={}\"", name.display(), value.unwrap().display());
    }
    let server = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {}\nAuthorizedKeysFile {}\nPidFile \
         none\nStrictModes no\nPermitUserRC no\nAuthenticationMethods publickey\nKexAlgorithms \
         curve25519-sha256\nSetEnv{variables}\n",
        path("host"),
        path("caller.pub")
    );
    fs::write(path("sshd_config"), server).unwrap();
    fs::write(path("known"), format!("far {}", fs::read_to_string(path("host.pub")).unwrap()))
        .unwrap();
    let client = format!(
        "Host gone\nPort {}\nHost *\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias \
         far\nIdentityFile {}\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile \
         {}\nGlobalKnownHostsFile none\n",
        closed_port(),
        path("caller"),
        path("known")
    );
    fs::write(path("ssh_config"), client).unwrap();
    if machine::is_root() {
        // The empty folder that root's sshd confines itself to, which its service would make.
        fs::create_dir_all("/run/sshd").unwrap();
    }
    let mut sshd = near.program("/usr/sbin/sshd");
    let mut sshd = Started::new(
        sshd.args(["-D", "-E", &path("log"), "-f", &path("sshd_config")]).stderr(Stdio::inherit()),
    );
    wait_until("sshd listens", || {
        assert!(
            sshd.child().try_wait().unwrap().is_none(),
            "{:?}",
            fs::read_to_string(path("log"))
        );
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    let ssh = format!(
        "exec {:?} -F {:?} \"$@\"",
        machine::find_program("ssh").unwrap(),
        path("ssh_config")
    );
    (
        with_program(near, "ssh", &ssh).with("NOVI_BROWSER_REMOTE", "far"),
        Sshd { port, _process: sshd },
    )
}
