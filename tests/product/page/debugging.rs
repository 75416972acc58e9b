//! The Debug helpers.

use super::*;
use crate::harness::{assert_holds, wait_until};
use serde_json::Value;

fn json(bench: &Bench, expression: &str) -> Value {
    serde_json::from_str(&bench.sandbox.output(&format!("import json; json.dumps({expression})")))
        .unwrap()
}

#[test]
fn errors_say_in_one_call_why_a_click_did_nothing() {
    let bench = Bench::new();
    bench.server.route("/save", |_| {
        Response::new("application/json", r#"{"error": "disk full"}"#).status(500)
    });
    bench.open("<script>throw new Error('left behind')</script>");
    let frame = bench.serve(
        "<script>console.warn('framed', 2); Promise.reject({code: 7}); fetch('/lost')</script>",
    );
    bench.open(&format!(
        "<iframe src='{}'></iframe><button onclick=save()>Save</button><button onclick=\"confirm('Sure?')\">Ask</button>
        <img src=//nowhere.invalid/a.png><script>
        const probe = new Error();
        Object.defineProperty(probe, 'stack', {{get() {{ note('the page saw a debugger') }}}});
        console.debug(probe);
        setTimeout(() => {{ throw probe }});
        console.log('a\\n! forged [ref=e1]');
        new Worker(URL.createObjectURL(new Blob(['console.error(`in a worker`)'])));
        fetch('{}').catch(() => {{}});
        async function save() {{ await fetch('/save', {{method: 'POST'}}); console.error('not saved'); window.form.reset() }}
        </script>",
        bench.server.url_on("other.test", &frame),
        bench.server.url_on("other.test", "/note?token=hush"),
    ));
    has(&bench.exec("click('<Save>')"), &["Page error: Uncaught (in promise) TypeError"]);
    let early = [
        "in a worker",
        "a.png (net::ERR_NAME_NOT_RESOLVED)",
        "/lost (HTTP 404)",
        r#"{"code":7}"#,
        "CORS",
    ];
    wait_until("the page has failed", || {
        let all = bench.sandbox.ok(&["errors", "--since", "0"]);
        early.iter().all(|part| all.contains(part))
    });

    let errors = bench.ok(&["errors"]);
    has(&errors, &early);
    assert_holds(
        &errors,
        &[
            "exception (earlier page): Uncaught Error: left behind",
            "request: POST",
            "/save (HTTP 500)",
        ],
    );
    assert_holds(
        &errors,
        &["error: not saved", "exception: ", "(reading 'reset')\n    at save (http"],
    );
    lacks(&errors, &["framed", "favicon", "hush", "Failed to load"]);
    has(&bench.ok(&["errors"]), &["nothing new"]);
    let console = bench.ok(&["console"]);
    has(&console, &["warning: framed 2 (http://other.test", "log: a ! forged", "left behind"]);
    lacks(&console, &["[ref=e1]", "HTTP 500"]);
    // The page never read this body.
    has(
        &bench.exec("body([e for e in errors(since=0) if '/save' in e['text']][0]['seq'])"),
        &["disk full"],
    );
    assert!(!bench.notes().contains(&"the page saw a debugger".into()));

    bench.exec("evidence('bug')");
    let saved = |name: &str| std::fs::read(bench.sandbox.path(name)).unwrap();
    has(&String::from_utf8(saved("bug/errors.txt")).unwrap(), &["/save (HTTP 500)"]);
    has(&String::from_utf8(saved("bug/snapshot.txt")).unwrap(), &["button \"Save\""]);
    assert_eq!(&saved("bug/screenshot.png")[1..4], b"PNG");
    bench.exec("click('<Ask>')");
    has(&bench.ok(&["evidence", "frozen"]), &["The evidence has no snapshot.txt"]);
    assert_eq!(saved("frozen/errors.txt"), saved("bug/errors.txt"));
}

#[test]
fn requests_and_bodies_give_away_no_credentials() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SECRET_PW", "hunter2"));
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let server = &bench.server;
    server
        .route("/held", move |_| Response::html(&format!("{:?}", released.lock().unwrap().recv())));
    server.route("/old", |_| {
        Response::redirect("/me?page=2&access_token=hush1").header("Set-Cookie", "sid=hush2")
    });
    server.route("/me", |_| {
        Response::new("application/json", r#"{"was": "hunter2", "idToken": "hush3"}"#)
    });
    server.route("/long", |_| Response::new("text/plain", "가".repeat(30_000)));
    server.route("/bytes", |_| Response::new("application/octet-stream", [0, 1, 255]));
    server.route("/open", |_| Response::html("theirs").header("Access-Control-Allow-Origin", "*"));
    bench.open(&format!(
        "<button onclick=\"fetch('/old', {{headers: {{Authorization: 'Bearer hush4'}}}}).then((r) => r.text()).then(console.log);
        for (const url of ['/long', '/bytes', '{}']) fetch(url).then((r) => r.text());
        console.log('x'.repeat(2996) + 'hunter2')\">Load</button>",
        server.url_on("other.test", "/open")
    ));
    bench.exec(
        "secret('pw'); click('<Load>'); seq = lambda part: network(part, since=0)[-1]['seq']",
    );
    let listed = bench.ok(&["network"]);
    assert_holds(
        &listed,
        &["GET 302", "/old (fetch", "GET 200", "/me?page=2&access_token=<hidden>"],
    );
    // A script cannot take a secret apart either.
    let me = bench
        .exec("print(body(seq('/me')), network(since=0), [e['text'][-60:-3] for e in console()])");
    has(&me, &[r#"{"was": "<secret pw>", "idToken": "<hidden>"}"#]);
    lacks(&(listed + &me), &["hush", "hun"]);
    assert_eq!(
        json(&bench, "[len(body(seq('/long'), limit=n)) for n in (5, 0)]"),
        serde_json::json!([5, 30_000])
    );
    has(&bench.exec("len(body(seq('/long')))"), &["10000 of 30000 characters"]);
    bench.fails("body(seq('/open'))", "own site");
    bench.fails("body(seq('/old'))", "redirected");
    bench.fails("body(seq('/bytes'))", "not text");
    bench.run(&["body", "999"]).fails(2, "no request numbered 999");

    bench.exec("page.evaluate('void fetch(`/held`)')");
    wait_until("the request is listed", || bench.ok(&["network", "held"]).contains("GET pending"));
    release.send(()).unwrap();
    wait_until("its answer is listed too", || bench.ok(&["network", "held"]).contains("GET 200"));

    std::fs::write(
        bench.sandbox.home().join("policy.json"),
        r#"{"bodies": "deny", "files": "deny"}"#,
    )
    .unwrap();
    bench.fails("body(seq('/me'))", "bodies");
    bench.fails("evidence('.hidden')", "files");
    assert!(!bench.sandbox.path(".hidden").exists());
}

#[test]
fn a_flood_is_capped_and_counted() {
    Sandbox::new().with("NOVI_BROWSER_EVENT_ENTRIES", "0").run(&["errors"]).fails(2, "from 1 to");
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_EVENT_ENTRIES", "20"));
    bench.open(
        "<script>console.error('the cause');
        for (let n = 0; n < 3000; n++) console.log('line', n);
        for (let n = 0; n < 500; n++) console.log('again');
        console.log('😀'.repeat(1e6));
        for (let n = 0; n < 30; n++) note(n);</script>",
    );
    let console = bench.ok(&["console", "--limit", "5"]);
    assert_holds(
        &console,
        &["oldest 2983 entries were dropped", "15 earlier", "line 2999", "log x500: again", "😀…"],
    );
    assert!(console.chars().count() < 3000);
    assert_eq!(
        json(&bench, "[len(log(since=0, limit=0)) for log in (console, errors, network)]"),
        serde_json::json!([20, 1, 20])
    );
    has(&bench.exec("rows = network()"), &["network(): The oldest"]);
    lacks(&bench.ok(&["console"]), &["dropped"]);
    bench.exec("new_tab()");
    has(&bench.ok(&["console", "--since", "0"]), &["(none)"]);
}

#[test]
fn perf_agrees_with_the_pages_own_observer() {
    let bench = Bench::new();
    bench.open(
        "<div id=gap></div><h1>Vitals</h1><p>Some text that is the largest thing here, by a good margin.</p>
        <button onclick='for (const from = performance.now(); performance.now() - from < 40;); this.style.color = `red`'>Work</button>
        <script>var own = {cls: 0, inp: 0};
        const watch = (type, see) => new PerformanceObserver((list) => list.getEntries().forEach(see))
            .observe({type, buffered: true, durationThreshold: 16});
        watch('paint', (it) => it.name === 'first-contentful-paint' && (own.fcp = it.startTime, gap.style.height = '200px'));
        watch('largest-contentful-paint', (it) => own.lcp = it.startTime);
        watch('layout-shift', (it) => own.cls += it.hadRecentInput ? 0 : it.value);
        watch('event', (it) => it.interactionId && (own.inp = Math.max(own.inp, it.duration)));
        watch('navigation', (it) => Object.assign(own, {ttfb: it.responseStart, load: it.loadEventEnd}));
        watch('resource', (it) => it.duration > (own.slowest ?? 0) && (own.slowest = it.duration, own.url = it.name));
        for (const ms of [0, 1, 300, 2, 3, 4]) fetch('/after?ms=' + ms).then((r) => r.text());</script>",
    );
    bench.exec("page.wait_for_function('own.cls > 0 && own.slowest >= 300', timeout=90000)");
    assert_eq!(json(&bench, "perf()")["inp"], Value::Null);
    bench.exec("click('<Work>'); page.wait_for_function('own.inp >= 32', timeout=90000)");
    let both = json(&bench, "[perf(), page.evaluate('own')]");
    let (ours, own) = (&both[0], &both[1]);
    for name in ["fcp", "lcp", "inp", "ttfb", "load"] {
        assert_eq!(
            ours[name].as_f64().unwrap(),
            own[name].as_f64().unwrap().round(),
            "{name} in {both}"
        );
    }
    assert!((ours["cls"].as_f64().unwrap() - own["cls"].as_f64().unwrap()).abs() < 1e-4, "{both}");
    assert_eq!(
        (ours["slowest"].as_array().unwrap().len(), &ours["slowest"][0]["url"]),
        (5, &own["url"])
    );
    has(&bench.ok(&["perf"]), &[&format!("lcp {} ms", ours["lcp"]), "/after?ms=300"]);
}
