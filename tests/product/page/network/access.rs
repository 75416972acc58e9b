use super::super::{Bench, has, lacks};
use crate::harness::{Request, Response, Sandbox, Started, make_certificate};

/// The user, if the header holds that user's password, which is `open-` and the name.
fn basic_user(header: &str) -> Option<String> {
    let pair = data_encoding::BASE64.decode(header.strip_prefix("Basic ")?.as_bytes()).ok()?;
    let (user, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
    (password == format!("open-{user}")).then(|| user.into())
}

fn basic(request: &Request) -> Response {
    match basic_user(request.header("authorization")) {
        Some(user) => Response::new("text/plain", user),
        None => Response::html("no").status(401).header("WWW-Authenticate", "Basic realm=x"),
    }
}

fn digest(request: &Request) -> Response {
    let md5 = |text: String| format!("{:x}", md5::compute(text));
    let (secret, call) = (md5("ann:x:open-ann".into()), md5("GET:/digest".into()));
    if request.header("authorization").contains(&md5(format!("{secret}:17:{call}"))) {
        return Response::html("Digested");
    }
    Response::html("no").status(401).header("WWW-Authenticate", r#"Digest realm="x", nonce="17""#)
}

#[test]
fn headers_go_to_their_origin_alone() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SECRET_KEY", "k-51ebf52b"));
    let server = &bench.server;
    server.route("/api/who", |request| {
        Response::new("text/plain", request.header("x-who")).header("Cache-Control", "no-store")
    });
    let far = server.url_on("other.test", "/far");
    server.page("/far", "Far");
    server.route("/away", move |_| Response::redirect(&far));
    // On a blank tab, they are for the next page.
    bench.ok(&["set_headers", r#"{"X-Who": "ann"}"#]);
    assert_eq!(bench.ask_everywhere(), ["frame ", "page ann", "popup ann"]);
    assert_eq!(bench.ask_in_another_session(), "");
    bench.exec("set_headers({'X-Who': 'all'}, origin='*')");
    bench.kill_worker();
    assert_eq!(bench.ask_everywhere(), ["frame all", "page ann", "popup ann"]);
    bench.exec("fetch('/away', headers={'X-Own': '1'}); goto('/away')");
    let sent = |path| {
        server
            .requests("GET", path)
            .into_iter()
            .map(|it| it.header("x-who").to_owned() + it.header("x-own"))
    };
    assert_eq!(Vec::from_iter(sent("/away").chain(sent("/far"))), ["ann1", "ann", "", ""]);

    let url = server.url("/api/who");
    bench.ok(&[
        "add",
        "No1",
        "--site",
        "S",
        "--check",
        &url,
        "--signed-out",
        "/in",
        "--secret",
        "key",
    ]);
    let code = format!("goto({url:?}); set_headers({{'X-Who': secret('key')}}); reload()");
    lacks(&bench.ok(&["exec", "No1", "-c", &code]), &["51ebf52b"]);
    assert_eq!(server.requests("GET", "/api/who").pop().unwrap().header("x-who"), "k-51ebf52b");
    lacks(&bench.exec("list(fetch('/api/who').text())").replace("', '", ""), &["51ebf52b"]);
    for origin in ["*", "other.test"] {
        bench.fails(&format!("set_headers({{'A': secret('key')}}, {origin:?})"), "is not sent to");
    }
    for (path, bytes) in bench.sandbox.files() {
        assert!(!String::from_utf8_lossy(&bytes).contains("51ebf52b"), "{path:?}");
    }
}

#[test]
fn challenges_are_answered_once() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SECRET_GATE", "open-eve"));
    let server = &bench.server;
    server.route("/api/who", basic).route("/digest", digest);
    let url = server.url("/api/who");
    has(&bench.ok(&["goto", &url]), &["HTTP 401", "http_auth(user, password)"]);
    has(
        &bench.exec("http_auth('ann', 'wrong'); reload(); reload()"),
        &["refused the user \"ann\""],
    );
    let tries = server.requests("GET", "/api/who").into_iter();
    assert_eq!(tries.filter(|it| !it.header("authorization").is_empty()).count(), 1);

    bench.ok(&["http_auth", "ann", "open-ann"]);
    bench.kill_worker();
    assert_eq!(bench.ask_everywhere()[1..], ["page ann", "popup ann"]);
    has(&bench.exec("goto('/digest'); text()"), &["Digested"]);
    if bench.borrowed.is_none() {
        let other = ["fetch", &url, "--session", "second"];
        has(&bench.ok(&other), &["401 "]);
    }
    // Chrome remembers ann, and would not ask again.
    let code = "http_auth('cy', 'open-cy'); goto('/api/who'); text(), fetch('/api/who').text()";
    assert_eq!(bench.sandbox.output(code), "('cy', 'cy')");
    let address = server.url_on("di:open-di@third.test", "/api/who");
    let shown = bench.ok(&["goto", &address]) + &bench.exec("page.evaluate('document.URL')");
    has(&shown, &["di\n", "[http://third.test"]);
    lacks(&shown, &["open-di", "di:"]);

    let url = server.url_on("fourth.test", "/api/who");
    let add = ["add", "No1", "--site", "Gate", "--check", &url, "--http-auth", "--user", "eve"];
    bench.run(&add).fails(2, "--secret");
    bench.ok(&[&add[..], &["--secret", "gate"]].concat());
    has(&bench.ok(&["check", "No1"]), &["READY"]);
    has(
        &bench.ok(&["exec", "No1", "-c", "http_auth('a', 'b')"]),
        &["the profile's other sessions"],
    );
}

#[test]
fn the_proxy_gets_the_login_in_its_setting() {
    let proxy = crate::harness::Server::new();
    for path in ["http://far.test/", "http://far.test/api"] {
        proxy.route(path, |request| match basic_user(request.header("proxy-authorization")) {
            Some(user) => Response::html(&format!("{user} [{}]", request.header("authorization"))),
            None => Response::html("").status(407).header("Proxy-Authenticate", "Basic realm=p"),
        });
    }
    let setting = proxy.url_on("a%40b:open-a%40b@127.0.0.1", "");
    let sandbox = Sandbox::new().with("NOVI_BROWSER_PROXY", setting);
    assert_eq!(sandbox.output("goto('http://far.test/'); text()"), "a@b []");
    has(&sandbox.ok(&["fetch", "http://far.test/api", "--session", "second"]), &["a@b []"]);
    assert!(sandbox.processes().iter().all(|(_, line)| !line.contains("open-a")));
}

#[test]
fn a_bad_certificate_is_accepted_only_for_the_origin_that_was_named() {
    let bench = Bench::new();
    make_certificate(&bench.sandbox, "site");
    let mut server = Started::new(
        bench.sandbox.program(crate::harness::tool("venv/bin/python")).args(["-c", TLS_SERVER]),
    );
    let port = server.first_line();
    let [named, other] = ["a.test", "b.test"].map(|host| format!("https://{host}:{port}"));
    let advice = |origin| format!("goto({origin:?}, insecure=True) accepts it");
    if bench.is_through_extension() {
        bench.run(&["goto", &named, "--insecure"]).fails(1, "only a person can accept");
        return;
    }
    bench.run(&["goto", &named]).fails(1, &advice(&named));
    has(&bench.ok(&["goto", &named, "--insecure"]), &["Behind TLS"]);
    bench.run(&["goto", &other]).fails(1, &advice(&other));
    bench.run(&["fetch", &other]).fails(1, "ERR_CERT_");
    bench.kill_worker();
    let framing = format!("<iframe src='{named}'></iframe><a href='{named}' target=_blank>On</a>");
    has(&bench.open(&framing), &["Behind TLS"]);
    let popup = bench.exec("click('text=On'); text()");
    if bench.borrowed.is_some() {
        has(&popup, &["a popup begins to load before"]);
        has(&bench.ok(&["goto", &named]), &["Behind TLS"]);
    } else {
        has(&popup, &["Behind TLS"]);
    }
    has(&bench.ok(&["fetch", &named]), &["Behind TLS"]);
    if bench.borrowed.is_none() {
        bench.run(&["goto", &named, "--session", "second"]).fails(1, "not trusted");
    }
    let add = ["add", "No1", "--site", "B", "--check", &other, "--signed-out", "/in", "--insecure"];
    bench.ok(&add);
    has(&bench.ok(&["check", "No1"]), &["READY"]);
}

/// Serves the folder's `index.html`, and prints its port.
const TLS_SERVER: &str = "
import http.server, ssl
open('index.html', 'w').write('Behind TLS')
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), http.server.SimpleHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain('site.pem', 'site.key')
server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.handle_error = lambda *_: None
print(server.server_port, flush=True)
server.serve_forever()";
