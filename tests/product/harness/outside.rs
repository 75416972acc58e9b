//! A Chromium that the product did not start, and the ways to reach it.

use super::{BINARY, Sandbox, Started, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// Names the provider that page tests run on: `cdp`, `extension` or `grid`. Unset, it is the
/// managed one.
pub const PROVIDER_VARIABLE: &str = "NOVI_BROWSER_TEST_PROVIDER";

/// Only what a server needs, and what saves processes.
/// The flags that keep our own browser's background tabs awake are left out on purpose.
const FLAGS: [&str; 13] = [
    "--no-sandbox",
    "--no-first-run",
    "--no-proxy-server",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu-compositing",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    // Chrome lowers the priority of an extension's process, which a busy machine then starves.
    "--disable-renderer-backgrounding",
    "--window-size=1440,900",
];

pub struct Outside {
    /// Its user data folder. That lies in the data home, so that the sandbox ends all its
    /// processes.
    pub folder: PathBuf,
    process: Started,
    pid: u32,
}

impl Outside {
    /// With a debug port, through which tests play its owner. It has a window if the sandbox has a
    /// display.
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let folder = Self::folder_in(sandbox);
        let _ = fs::remove_file(folder.join("DevToolsActivePort"));
        let home = novi_browser::store::Home::locate(Some(&sandbox.home())).unwrap();
        let mut command = sandbox.program(novi_browser::browser::find(&home, None).unwrap().path);
        let variable = |name| {
            command.get_envs().find(|(key, _)| *key == name).and_then(|(_, value)| value?.to_str())
        };
        let own =
            novi_browser::base::text::split_words(variable("NOVI_BROWSER_CHROME_ARGS").unwrap())
                .unwrap();
        if variable("DISPLAY").is_none() {
            let mouse = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
            command.args(["--headless", &format!("--blink-settings={mouse}")]);
        }
        command
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", folder.display()))
            .arg("--remote-debugging-port=0");
        // Chrome heeds only the last of these flags.
        let given = own.iter().map(String::as_str).chain(arguments.iter().copied());
        let extensions: Vec<_> =
            given.clone().filter_map(|flag| flag.strip_prefix("--load-extension=")).collect();
        command.args(given).args(
            (extensions.len() > 1).then(|| format!("--load-extension={}", extensions.join(","))),
        );
        command.env("LC_ALL", "C.UTF-8").stdout(Stdio::null()).stderr(Stdio::null());
        let mut process = Started::new(&mut command);
        let outside = Self { folder, pid: process.child().id(), process };
        wait_until("the browser has a debug port", || outside.port_and_path().is_some());
        outside
    }

    /// With our extension installed and loaded.
    pub fn with_extension(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let folder = Self::folder_in(sandbox);
        let installed =
            sandbox.json(&["extension", "install", "--user-data-dir", folder.to_str().unwrap()]);
        let flag = format!("--load-extension={}", installed["folder"].as_str().unwrap());
        let outside = Self::start(sandbox, &[&[flag.as_str()], arguments].concat());
        let home = novi_browser::store::Home::locate(Some(&sandbox.home())).unwrap();
        wait_until("the browser has started our host", || !home.running_hosts().is_empty());
        outside
    }

    fn folder_in(sandbox: &Sandbox) -> PathBuf {
        sandbox.home().join("_outside")
    }

    fn port_and_path(&self) -> Option<(u16, String)> {
        let text = fs::read_to_string(self.folder.join("DevToolsActivePort")).ok()?;
        let (port, path) = text.split_once('\n')?;
        Some((port.parse().ok()?, path.into()))
    }

    pub fn port(&self) -> u16 {
        self.port_and_path().unwrap().0
    }

    pub fn http(&self) -> String {
        format!("http://127.0.0.1:{}", self.port())
    }

    pub fn socket_path(&self) -> String {
        self.port_and_path().unwrap().1
    }

    /// Makes the calls on one connection, and gives the last one's result.
    fn call(&self, path: &str, calls: &[(&str, Value)]) -> Value {
        let (mut socket, _) =
            tungstenite::connect(format!("ws://127.0.0.1:{}{path}", self.port())).unwrap();
        for (id, (method, params)) in (1..).zip(calls) {
            socket
                .send(json!({ "id": id, "method": method, "params": params }).to_string().into())
                .unwrap();
        }
        loop {
            let mut message: Value =
                serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
            if message["id"] == calls.len() {
                return message["result"].take();
            }
        }
    }

    /// Sets the download folder as a farm does. It holds for as long as the connection is kept.
    pub fn save_downloads_in(&self, folder: &Path) -> impl Sized + use<> {
        let address = format!("ws://127.0.0.1:{}{}", self.port(), self.socket_path());
        let (mut socket, _) = tungstenite::connect(address).unwrap();
        let params = json!({ "behavior": "allow", "downloadPath": folder });
        let call = json!({ "id": 1, "method": "Browser.setDownloadBehavior", "params": params });
        socket.send(call.to_string().into()).unwrap();
        socket.read().unwrap();
        socket
    }

    /// The browser's own word on its tabs, by address.
    pub fn tabs(&self) -> Vec<Value> {
        let all = self.call(
            &self.socket_path(),
            &[("Target.getTargets", json!({ "filter": [{ "type": "page" }] }))],
        );
        let mut tabs = all["targetInfos"].as_array().unwrap().clone();
        tabs.sort_by_key(|tab| tab["url"].to_string());
        tabs
    }

    pub fn urls(&self) -> Vec<String> {
        self.tabs().iter().map(|tab| tab["url"].as_str().unwrap().to_owned()).collect()
    }

    /// Runs JavaScript in the tab at this address, as its owner.
    pub fn evaluate(&self, url: &str, expression: &str) -> Value {
        self.evaluate_after(&[], url, expression)
    }

    /// As other tools do it.
    pub fn with_runtime_enabled(&self, url: &str, expression: &str) -> Value {
        self.evaluate_after(&[("Runtime.enable", json!({}))], url, expression)
    }

    fn evaluate_after(&self, first: &[(&str, Value)], url: &str, expression: &str) -> Value {
        let tab = self.tabs().into_iter().find(|tab| tab["url"] == url).unwrap();
        let path = format!("/devtools/page/{}", tab["targetId"].as_str().unwrap());
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true, "userGesture": true });
        self.call(&path, &[first, &[("Runtime.evaluate", params)]].concat())["result"]["value"]
            .take()
    }

    /// The native messaging host that it started.
    pub fn host_pid(&self) -> u32 {
        let listed = Command::new("ps")
            .args(["-A", "-ww", "-o", "ppid=,pid=,command="])
            .output()
            .unwrap()
            .stdout;
        let host = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [parent, pid, BINARY, ..] if parent == self.pid.to_string() => pid.parse().ok(),
            _ => None,
        };
        String::from_utf8_lossy(&listed).lines().find_map(host).unwrap()
    }

    /// As a person would, so that it saves its state.
    pub fn quit(mut self) {
        self.call(&self.socket_path(), &[("Browser.close", json!({}))]);
        self.process.child().wait().unwrap();
    }
}

/// Stands between us and a browser's port, as a farm's gateway does.
pub struct Gateway {
    pub port: u16,
    open: Arc<Mutex<Vec<TcpStream>>>,
}

impl Gateway {
    /// It speaks TLS as `localhost`, with the certificate `gateway.pem`, and lets in only requests
    /// that hold the line `key`.
    pub fn start(sandbox: &Sandbox, behind: u16, key: &'static str) -> Self {
        use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
        super::make_certificate(sandbox, "gateway");
        let certificate = CertificateDer::from_pem_file(sandbox.path("gateway.pem")).unwrap();
        let private = PrivateKeyDer::from_pem_file(sandbox.path("gateway.key")).unwrap();
        #[allow(deprecated, reason = "ring is the one provider that is linked")]
        let config = rustls::ServerConfig::builder_with_provider(
            rustls::crypto::ring::default_provider().into(),
        );
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], private);
        let (config, listener) =
            (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
        let gateway = Self { port: listener.local_addr().unwrap().port(), open: Arc::default() };
        let open = gateway.open.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                open.lock().unwrap().push(client.try_clone().unwrap());
                let session = rustls::ServerConnection::new(config.clone()).unwrap();
                thread::spawn(move || {
                    let mut client = rustls::StreamOwned::new(session, client);
                    let _ = pass(&mut client, behind, key);
                    client.sock.shutdown(Shutdown::Both)
                });
            }
        });
        gateway
    }

    /// Drops every connection, as a network does.
    pub fn cut(&self) {
        self.open
            .lock()
            .unwrap()
            .drain(..)
            .for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }
}

fn pass(
    client: &mut rustls::StreamOwned<rustls::ServerConnection, TcpStream>,
    behind: u16,
    key: &str,
) -> io::Result<()> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        client.read_exact(&mut byte)?;
        head.extend(byte);
    }
    let head = String::from_utf8_lossy(&head);
    if !head.lines().any(|line| line.eq_ignore_ascii_case(key)) {
        return client.write_all(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n");
    }
    // The query is the gateway's own.
    let (line, headers) = head.split_once(" HTTP/1.1").unwrap();
    let mut browser = TcpStream::connect(("127.0.0.1", behind))?;
    browser
        .write_all(format!("{} HTTP/1.1{headers}", line.split('?').next().unwrap()).as_bytes())?;
    for socket in [&client.sock, &browser] {
        socket
            .set_read_timeout(Some(Duration::from_millis(1)))
            .and_then(|()| socket.set_nodelay(true))?;
    }
    while copy_some(client, &mut browser)? && copy_some(&mut browser, client)? {}
    Ok(())
}

/// Says whether the source is still open.
fn copy_some(from: &mut impl Read, to: &mut impl Write) -> io::Result<bool> {
    let mut buffer = [0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(false),
            Ok(count) => to.write_all(&buffer[..count]).and_then(|()| to.flush())?,
            Err(cause)
                if matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) =>
            {
                return Ok(true);
            }
            Err(cause) => return Err(cause),
        }
    }
}
