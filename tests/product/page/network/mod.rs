//! Routes, headers, HTTP logins, certificates, `fetch` and HAR, by what the server and the page saw.

mod access;
mod calls;
mod routes;

use super::{Bench, has, lacks};
use crate::harness::{Response, Sandbox};
use crate::policy::set_policy;
use novi_browser::sys::process;
use serde_json::json;

/// Asks its own site for `/api/who` and notes the answer under its query. It does that as it
/// loads, unless its address has a fragment.
const ASKER: &str = "<script>const ask = () => fetch('/api/who').then(r => r.text(), e => 'failed')\
    .then(text => note(location.search.slice(1) + ' ' + text)); location.hash || ask()</script>";

impl Bench {
    /// Loads a page, a cross-site frame and a popup that each call `/api/who`. Gives what they got.
    fn ask_everywhere(&self) -> Vec<String> {
        let asker = self.serve(ASKER);
        let frame = self.server.url_on("other.test", &asker);
        // A borrowed browser's popup loads before any setting reaches it.
        let fragment = if self.borrowed.is_some() { "#later" } else { "" };
        let outer = self.serve(&format!(
            "{ASKER}<iframe src='{frame}?frame'></iframe>\
             <button onclick=\"window.open('{asker}?popup{fragment}')\">Open</button>"
        ));
        self.notes();
        self.exec(&format!("goto('{}?page'); click('button')", self.server.url(&outer)));
        if self.borrowed.is_some() {
            self.exec("page.evaluate('ask()')");
        }
        let mut answers = Vec::new();
        crate::harness::wait_until("all three have asked", || {
            answers.extend(self.notes());
            answers.len() >= 3
        });
        self.exec("close_tab()");
        answers.sort();
        answers
    }

    /// What a second session's page gets from `/api/who`.
    fn ask_in_another_session(&self) -> String {
        let code = format!(
            "goto({:?}); print(page.evaluate(\"fetch('/api/who').then(r => r.text())\"))",
            self.server.url(&self.serve(""))
        );
        let provider = self.borrowed.iter().flat_map(|(_, flags)| flags).map(String::as_str);
        let line = ["exec", "--session", "second", "-c", &code].into_iter().chain(provider);
        let printed = self.ok(&Vec::from_iter(line));
        printed.lines().filter(|line| !line.starts_with("[http")).take(1).collect()
    }

    fn kill_worker(&self) {
        process::kill(self.sandbox.worker_pid("-"));
    }
}

#[test]
fn the_policy_holds_for_routes_headers_and_fetch() {
    let bench = Bench::new();
    bench.server.route("/api/who", |_| Response::new("text/plain", "real"));
    let away = bench.server.url_on("other.test", "/api/who");
    bench.server.route("/away", {
        let away = away.clone();
        move |_| Response::redirect(&away)
    });
    bench.open("");
    bench.exec("route('/api/who', body='mock'); route('**//other.test*/**', body='mock')");

    set_policy(&bench.sandbox, json!({"domains": ["127.0.0.1"], "files": "deny"}));
    bench.fails(&format!("goto({away:?})"), "outside the policy's domains");
    bench.fails(&format!("fetch({away:?})"), "outside the policy's domains");
    bench.fails("fetch('/away')", "was sent, and redirected. Then");
    bench.fails("route('/a', file='/etc/hostname')", "files: deny");
    let code = format!(
        "page.route('**/x', lambda route: route.continue_(url={away:?}))\n\
         page.evaluate(\"fetch('/x').catch(e => e.name)\")"
    );
    has(&bench.exec(&code), &["TypeError", "outside the policy's domains"]);
    assert!(bench.server.requests("GET", "/api/who").is_empty());

    set_policy(&bench.sandbox, json!({"javascript": "confirm"}));
    bench.fails("fetch('/api/who', 'POST', json=[17])", "the body \"[17]\"");

    set_policy(&bench.sandbox, json!({"javascript": "deny", "bodies": "deny"}));
    let shown = bench.ok(&["fetch", "/api/who"]);
    has(&shown, &["routes and headers were removed", "200 ", "bodies: deny"]);
    lacks(&shown, &["real"]);
    for code in [
        "route('/a', status=500)",
        "page.route('**', print)",
        "set_headers({'X-A': '1'})",
        "fetch('/api/who', 'POST')",
        "fetch('/api/who', headers={'X-A': '1'})",
    ] {
        bench.fails(code, "javascript: deny");
    }
    bench.fails("fetch('/api/who').text()", "bodies: deny");
    bench.fails("har(bodies=True)", "bodies: deny");
    assert!(bench.server.requests("POST", "/api/who").is_empty());
}

#[test]
fn bad_input_changes_nothing_and_nothing_unused_is_intercepted() {
    let sandbox = Sandbox::new();
    let trace = sandbox.path("trace.log");
    let bench = Bench::of(sandbox.with("NOVI_BROWSER_TRACE", &trace));
    bench.open("<img src=/none.png>");
    for (code, words) in [
        ("route('api/items', status=500)", "fits no address. A pattern is a glob"),
        ("route('**/{a', status=500)", "not in pairs"),
        ("route('re:(', status=500)", "is broken"),
        ("route('/a')", "needs a status"),
        ("route('/a', status=42)", "from 200 to 599"),
        ("route('/a', body='a', json=1)", "only one of body and json"),
        ("route('/a', abort=True, status=500)", "has no answer"),
        ("route('/a', status=500, headers={'A b': '1'})", "not a header's name"),
        ("set_headers({'X-Good': '1', 'X-Bad': 'a\\r\\nX-More: 1'})", "one line"),
        ("set_headers({'Host': 'a.test'})", "Only the browser can set Host"),
        ("set_headers({'X-A': '1'}, origin='two words')", "is not an origin"),
        ("http_auth('ann', 'x', origin='*')", "never given to every origin"),
        ("fetch('/a', json={})", "A GET has no body"),
        ("fetch('/a', 'two words')", "is no method"),
        ("fetch('file:///a')", "Only http and https"),
    ] {
        bench.try_exec(code).fails(2, words);
    }
    bench.fails("route('/a', file='none.json')", "none.json");
    has(&bench.exec("reload(); routes()"), &["(no routes)"]);
    let trace = std::fs::read_to_string(trace).unwrap();
    has(&trace, &["Page.reload"]);
    lacks(&trace, &["Fetch.", "Security.", "setCacheDisabled"]);
}
