//! Downloads on a company's network: private authorities, proxies and mirrors with passwords.

use super::serve;
use crate::harness::{Gateway, Ran, Sandbox, Server, Started, assert_holds};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// What a download gets to when it has reached the mirror, which has an index and no archive.
const REACHED: &str = "/9.0.1.2/";

fn mirror() -> (Server, u16) {
    let mirror = Server::new();
    let index = r#"{"channels": {"Stable": {"version": "9.0.1.2"}}}"#;
    serve(&mirror, "/last-known-good-versions.json", index);
    let port = mirror.url("").rsplit(':').next().unwrap().parse().unwrap();
    (mirror, port)
}

fn download(sandbox: &Sandbox, base: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = sandbox.command(&["setup", "--download"]);
    command.env("NOVI_BROWSER_DOWNLOAD_BASE", base).envs(variables.iter().copied());
    Started::new(&mut command).finish()
}

/// Speaks HTTP's CONNECT and SOCKS 5, and joins every client to one port of this machine.
struct Proxy {
    address: String,
    /// How each client asked.
    requests: Receiver<String>,
}

impl Proxy {
    fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (sender, requests) = mpsc::channel();
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), requests };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                sender.send(accept(&client).unwrap()).unwrap();
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                pump(&client, &server);
                pump(&server, &client);
            }
        });
        proxy
    }

    /// What has been asked since the last call.
    fn asked(&self) -> String {
        self.requests.try_iter().collect()
    }
}

fn accept(mut client: &TcpStream) -> io::Result<String> {
    let mut reader = BufReader::new(client);
    if reader.fill_buf()?.starts_with(b"CONNECT") {
        let head = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head = head.collect::<Vec<_>>().join("\n");
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        return Ok(head);
    }
    let mut take = |count: u8| {
        let mut bytes = vec![0; count.into()];
        reader.read_exact(&mut bytes).map(|()| bytes)
    };
    let methods = take(2)?[1];
    take(methods)?;
    client.write_all(&[5, 0])?;
    let address_length = match take(4)?[3] {
        1 => 4,
        4 => 16,
        _ => take(1)?[0],
    };
    take(address_length + 2)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok("SOCKS".into())
}

fn pump(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Write)
    });
}

#[test]
fn a_private_authority_a_password_and_each_proxy_variable_are_honoured() {
    let sandbox = Sandbox::new();
    let (_mirror, port) = mirror();
    // ann:p@ss
    let gateway = Gateway::start(&sandbox, port, "Authorization: Basic YW5uOnBAc3M=");
    let base = format!("https://ann:p%40ss@localhost:{}", gateway.port);
    let refused = download(&sandbox, &base, &[]).fails(69, "PEM file in SSL_CERT_FILE");
    assert!(!refused.stderr.contains("p%40ss"), "{}", refused.stderr);
    download(&sandbox, &base, &[("SSL_CERT_FILE", "gone.pem")])
        .fails(69, "SSL_CERT_FILE cannot be read");
    // The system's authorities are a folder of such files.
    std::fs::create_dir(sandbox.path("roots")).unwrap();
    std::fs::copy(sandbox.path("gateway.pem"), sandbox.path("roots/1a2b3c4d.0")).unwrap();
    download(&sandbox, &base, &[("SSL_CERT_DIR", "roots")]).fails(69, REACHED);
    let sandbox = sandbox.with("SSL_CERT_FILE", "gateway.pem");
    download(&sandbox, &base.replace("p%40ss", "other"), &[]).fails(69, "401");

    let proxy = Proxy::to(gateway.port);
    let asked = |variables: &[(&str, &str)]| {
        download(&sandbox, &base, variables).fails(69, REACHED);
        proxy.asked()
    };
    let http = &format!("http://bo:x%3Ay@{}", proxy.address);
    let socks = &format!("socks5://{}", proxy.address);
    assert_eq!(asked(&[]), "");
    let both = asked(&[("ALL_PROXY", socks), ("https_proxy", http), ("HTTP_PROXY", socks)]);
    assert!(both.starts_with("CONNECT localhost:") && !both.contains("SOCKS"), "{both}");
    // bo:x:y
    assert!(both.contains("Basic Ym86eDp5"), "{both}");
    assert!(asked(&[("ALL_PROXY", socks), ("HTTPS_PROXY", "")]).starts_with("SOCKS"));
    assert!(asked(&[("HTTP_PROXY", &proxy.address)]).starts_with("CONNECT"));
    assert_eq!(asked(&[("HTTPS_PROXY", http), ("no_proxy", "a.test, localhost")]), "");

    let invalid = download(&sandbox, &base, &[("HTTPS_PROXY", "ftp://bo:hidden@127.0.0.1")]);
    assert!(!invalid.fails(69, "HTTPS_PROXY is not the URL").stderr.contains("hidden"));
}

#[test]
fn a_proxy_that_refuses_is_named_with_its_variable() {
    let (sandbox, (mirror, _)) = (Sandbox::new(), mirror());
    // A plain web server opens no tunnel.
    let refusing = Server::new();
    let address = refusing.url("").replace("http://", "");
    let proxy = ("http_proxy", &*format!("http://bo:hidden@{address}"));
    let said = download(&sandbox, &mirror.url(""), &[proxy]).fails(69, "CONNECT").stderr;
    assert_holds(&said, &["proxy in HTTP_PROXY", &address, "NO_PROXY", "https://"]);
    assert!(!said.contains("hidden"), "{said}");
    let direct = download(&sandbox, &mirror.url(""), &[proxy, ("NO_PROXY", "127.0.0.1")]);
    assert!(!direct.fails(69, REACHED).stderr.contains("the proxy in"));
}
