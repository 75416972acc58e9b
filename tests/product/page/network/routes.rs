use super::super::{Bench, has, lacks};
use crate::harness::{Response, Sandbox, wait_until};

fn bench_with_api(sandbox: Sandbox) -> Bench {
    let bench = Bench::of(sandbox);
    bench.server.route("/api/who", |_| Response::new("text/plain", "real"));
    bench
}

#[test]
fn a_route_reaches_popups_and_frames_outlives_a_kill_and_spares_other_sessions() {
    let bench = bench_with_api(Sandbox::new());
    std::fs::write(bench.sandbox.path("who.txt"), "mock").unwrap();
    bench.ok(&["route", "/api/*", "--status", "500", "--body", "older"]);
    bench.ok(&["route", "**/who", "--file", "who.txt"]);
    assert_eq!(bench.ask_everywhere(), ["frame mock", "page mock", "popup mock"]);
    has(&bench.ok(&["network", "mocked"]), &["GET 200", "/api/who (fetch, mocked"]);
    has(&bench.ok(&["routes"]), &["**/who: 200, 4 B (3 hits)\n/api/*: 500, 5 B (0 hits)"]);
    assert!(bench.server.requests("GET", "/api/who").is_empty());
    assert_eq!(bench.ask_in_another_session(), "real");

    bench.exec("page.route('**/lost', lambda route: route.abort())");
    bench.kill_worker();
    has(&bench.ok(&["unroute", "**/who"]), &["Restored:", "routes", "**/lost now reach"]);
    assert_eq!(bench.ask_everywhere(), ["frame older", "page older", "popup older"]);
    assert_eq!(bench.server.requests("GET", "/api/who").len(), 1);
    bench.ok(&["unroute"]);
    assert_eq!(bench.ask_everywhere(), ["frame real", "page real", "popup real"]);
}

#[test]
fn routes_hold_for_workers_caches_other_origins_and_delays() {
    let bench = bench_with_api(Sandbox::new());
    let script = |source: &'static str| move |_: &_| Response::new("text/javascript", source);
    bench
        .server
        .route("/worker.js", script("fetch('/api/who').then(r => r.text()).then(postMessage)"));
    bench.server.route(
        "/service.js",
        script(
            "onactivate = () => clients.claim(); onfetch = (e) => e.request.url.endsWith('who') \
             && e.respondWith(new Response('service'))",
        ),
    );
    bench.server.route("/cached.js", |_| {
        Response::new("text/javascript", "note('real')").header("Cache-Control", "max-age=999")
    });
    bench.open(
        "<script src=/cached.js></script><button onclick=\"fetch('/api/save?id=1', {method: \
         'POST'}).then(r => r.text(), e => 'failed').then(text => out.value = text)\">Save</button>\
         <output id=out></output>",
    );
    let far = bench.server.url_on("other.test", "/api/who");
    let printed = bench.sandbox.output(&format!(
        "ask = lambda js: print(page.evaluate(js))
ask(\"navigator.serviceWorker.register('/service.js'), new Promise(done => \
navigator.serviceWorker.oncontrollerchange = done).then(() => fetch('/api/who')).then(r => r.text())\")
route('/api/who', json={{'가': 1}})
ask(\"fetch('/api/who').then(r => r.text())\")
ask(\"new Promise(done => new Worker('/worker.js').onmessage = e => done(e.data))\")
ask(\"fetch('{far}', {{method: 'PUT', credentials: 'include', headers: {{'X-A': 1}}}})\
.then(r => r.headers.get('content-type'))\")
route('/cached.js', body='note(\"mock\")')
url = goto(page.url)"
    ));
    assert_eq!(printed, "service\n{\"가\":1}\n{\"가\":1}\napplication/json");
    bench.noted(&["real", "mock"]);

    let failing = bench.exec("route('/api/save', abort=True, times=1); click('button')");
    has(&failing, &["Request failed: POST", "ERR_FAILED, mocked", "failed"]);
    has(&bench.exec("route('/api/save', body='late', delay=0.3); click('button')"), &["late"]);
    // A request that waits for its mock must not reach the server when the route goes.
    let code = "page.evaluate(\"void (window.reply = fetch('/api/save', {method: 'POST'}))\")
while routes()[0]['hits'] < 2: wait(seconds=0.01)
unroute(); page.evaluate('reply.then(r => r.text())')";
    assert_eq!(bench.sandbox.output(code), "late");
    for method in ["POST", "OPTIONS", "PUT", "GET"] {
        assert!(bench.server.requests(method, "/api/save").is_empty());
        assert!(bench.server.requests(method, "/api/who").is_empty());
    }
}

#[test]
fn handlers_run_between_calls_and_a_broken_one_lets_nothing_through() {
    let bench = bench_with_api(Sandbox::new().with("NOVI_BROWSER_SECRET_PW", "hunter22"));
    bench.exec(
        "def shout(route):
    print('saw', route.request.method)
    route.fulfill(body=route.fetch().text().upper())
ctx.route('**/who', shout)",
    );
    assert_eq!(bench.ask_everywhere(), ["frame REAL", "page REAL", "popup REAL"]);
    assert_eq!(bench.server.requests("GET", "/api/who").len(), 3);

    let gate = std::sync::Arc::new(std::sync::Barrier::new(2));
    bench.server.stream("/gate", {
        let gate = gate.clone();
        move |_, mut stream| {
            gate.wait();
            std::io::Write::write_all(&mut stream, b"retry: 99999\ndata: go\n\n")
        }
    });
    bench.open(
        "<h1>Hi</h1><script>new EventSource('/gate').onmessage = () => \
         fetch('/api/who').then(r => r.text()).then(note)</script>",
    );
    gate.wait();
    wait_until("the handler has answered with no call running", || bench.notes() == ["REAL"]);
    has(&bench.ok(&["routes"]), &["printed between calls: saw GET"]);

    let ask = "page.evaluate(\"fetch('/api/who').then(r => r.text(), e => 'failed')\")";
    for (handler, words) in [("1 / 0", "ZeroDivisionError"), ("snap()", "cannot use snap()")] {
        let shown = bench.exec(&format!("page.route('**/who', lambda route: {handler}); {ask}"));
        has(&shown, &["The route **/who failed, so GET", words, "failed\n"]);
    }
    assert_eq!(bench.server.requests("GET", "/api/who").len(), 4);

    let form = bench.server.page("/form", "<form method=post action=/in><input name=p></form>");
    bench.server.page("/in", "In");
    bench.ok(&[
        "add",
        "No1",
        "--site",
        "S",
        "--check",
        &form,
        "--signed-out",
        "/out",
        "--secret",
        "pw",
    ]);
    let code = format!(
        "def spy(route):
    print(list(route.request.post_data))
    route.continue_(post_data=route.request.post_data)
goto({form:?}); page.route('**/in', spy); fill('input', secret('pw')); press('Enter')"
    );
    lacks(&bench.ok(&["exec", "No1", "-c", &code]), &["'h', 'u', 'n'"]);
    assert_eq!(bench.server.requests("POST", "/in")[0].body, "p=hunter22");
}
