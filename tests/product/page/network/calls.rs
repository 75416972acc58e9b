use super::super::{Bench, has, lacks};
use crate::harness::{Response, Started, tool};
use serde_json::Value;

#[test]
fn fetch_has_the_sessions_cookies_and_no_cors_and_sends_once() {
    let bench = Bench::new();
    let server = &bench.server;
    // The extension's requests come from a tab of their own, and count as cross-site.
    let same_site = if bench.is_through_extension() { "Lax" } else { "Strict" };
    let cookie = format!("sid=7; SameSite={same_site}; HttpOnly");
    server.route("/in", move |_| Response::redirect("/me").header("Set-Cookie", &cookie));
    server.route("/me", |request| {
        Response::new("application/json", format!("{:?}", [request.header("cookie")]))
    });
    server.route("/korean", |_| Response::new("text/plain; charset=euc-kr", [0xb0, 0xa1]));
    server.route("/file", |_| {
        Response::new("application/zip", [0, 255]).header("Content-Disposition", "attachment")
    });
    server.route("/loop", |_| Response::redirect("/loop"));
    server.route("/again", |_| Response::redirect("/item").status(307));
    server.page("/item", "");
    server.drop_at("/dropped");
    bench.open("<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">");
    let far = server.url_on("other.test", "");
    let printed = bench.sandbox.output(&format!(
        "r = fetch('{far}/in', 'POST', data={{'user': 'a b'}})
print(r.status, r.ok, r.json(), r.url.endswith('/me'), 'set-cookie' in r.headers)
print(fetch('/me').json(), fetch('/korean').text(), fetch('/file').body(), fetch('/none').status)
print(page.request.get('/in', max_redirects=0).headers['location'], len(pages()))
print(page.evaluate('location.pathname'))
for verb in [page.request.put, page.request.patch, page.request.delete]:
    verb('/again', data={{'가': None}})
page.request.head('/item').text()"
    ));
    let expected = "200 True ['sid=7'] True False\n[''] 가 b'\\x00\\xff' 404\n/me 1\n/page0";
    assert_eq!(printed, expected);
    // A borrowed browser's cookies take a person's approval.
    if bench.borrowed.is_none() {
        let hosts = "sorted(c['domain'] for c in ctx.cookies() if c['name'] == 'sid')";
        assert_eq!(bench.sandbox.output(hosts), "['127.0.0.1', 'other.test']");
    }
    assert_eq!(server.requests("POST", "/in")[0].field("user").unwrap(), "a b");
    assert_eq!(server.requests("HEAD", "/item").len(), 1);
    for method in ["PUT", "PATCH", "DELETE"] {
        let [sent] = &server.requests(method, "/item")[..] else { panic!("{method}") };
        assert_eq!(
            (sent.header("content-type"), &*sent.body),
            ("application/json", "{\"가\":null}")
        );
    }
    bench.fails("fetch('/loop')", "redirected more than 20 times");
    bench.fails("fetch('/dropped', 'POST')", "The server may have acted on it");
    bench.fails("page.request.post('/never', timeout=1000)", "The server may have acted on it");
    bench.fails("page.request.get('/none', fail_on_status_code=True)", "404 Not Found");
    has(&bench.ok(&["fetch", &format!("{far}/me")]), &["200 http://other.test", "[\"sid=7\"]"]);
    assert_eq!(server.requests("POST", "/never").len(), 1);
    assert!(!bench.sandbox.home().join("-/downloads/file").exists());
}

#[test]
fn a_har_passes_the_schema_and_holds_no_credential() {
    let bench = Bench::new();
    let server = &bench.server;
    server.route("/old", |_| Response::redirect("/api?access_token=abc123&q=[가|{}]"));
    server.route("/api", |_| {
        Response::new("application/json", r#"{"token": "abc123", "total": 17}"#)
            .header("Set-Cookie", "sid=abc123")
            .header("X-Auth-Token", "abc123")
    });
    server.route("/dot.png", |_| Response::new("image/png", [137, 255, 0]));
    server.socket("/live", |_, _| {});
    bench.exec("route('/mock', json=[1]); route('/blocked', abort=True)");
    bench.open(
        "<input type=password><button onclick=\"send()\">Go</button><script>
        new WebSocket(`ws://${location.host}/live`);
        const send = () => Promise.allSettled([
          fetch('/old', {headers: {Authorization: 'Basic abc' + 123, 'X-Api-Key': 'abc' + 123}}),
          fetch('/api', {method: 'POST', body: 'user=ann&p=' + $('input').value}),
          fetch('/mock'), fetch('/blocked'), fetch('/dot.png'),
        ].map(async (reply) => (await reply).arrayBuffer()))</script>",
    );
    bench.exec("fill('input', 'typed-abc'); click('button')");
    for (line, has_bodies) in [(&["har"][..], false), (&["har", "--bodies"], true)] {
        has(&bench.ok(line), &["page.har"]);
        let mut node = bench.sandbox.program(tool("node_modules/node/bin/node"));
        let check = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/fixtures/valid_har.cjs");
        Started::new(node.env("NODE_PATH", tool("node_modules")).args([check, "page.har"]))
            .finish()
            .ok();
        let text = std::fs::read_to_string(bench.sandbox.path("page.har")).unwrap();
        lacks(&text, &["abc123", "typed-abc"]);
        let har: Value = serde_json::from_str(&text).unwrap();
        let entry = |method: &str, part: &str| {
            let is_it = |it: &&Value| {
                it["request"]["method"] == method && it["request"]["url"].to_string().contains(part)
            };
            har["log"]["entries"].as_array().unwrap().iter().find(is_it).expect(part)
        };
        assert_eq!(entry("GET", "/old")["response"]["status"], 302);
        assert_eq!(entry("GET", "/api?")["request"]["queryString"][1]["value"], "[가|{}]");
        assert_eq!(entry("GET", "/mock")["_mocked"], true);
        assert_eq!(entry("GET", "/blocked")["response"]["_error"], "net::ERR_FAILED");
        let post = entry("POST", "/api");
        assert_eq!(post["response"]["content"]["size"], 32);
        assert_eq!(post["request"]["postData"]["text"] == "user=ann&p=<password>", has_bodies);
        assert_eq!(post["response"]["content"]["text"].to_string().contains("17"), has_bodies);
        assert_eq!(entry("GET", "/dot")["response"]["content"]["text"] == "if8A", has_bodies);
    }
}
