//! Outcomes that are pushed, streamed or polled are in the action's own answer, and traffic that
//! flowed anyway holds nothing up.

use super::{Bench, Place, has, lacks};
use crate::harness::{Response, Sandbox};
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const MARKUP: &str = "<button id=go>Go</button><p id=out>Waiting</p><p id=clock>0</p>\
    <div id=extra></div>";

/// `show` draws a message: `ack` and `ping` change nothing, and `tick` only the clock.
const HELPERS: &str = "
    const show = (text) => {
        if (text.startsWith('tick')) $('#clock').textContent = text;
        else if (text.startsWith('+')) $('#out').append(' ' + text.slice(1));
        else if (!/^(ack|ping)/.test(text)) $('#out').textContent = text;
    };
    const done = () => show('Finished'), add = (html) => $('#extra').innerHTML = html;
    const listen = (source) => (source.onmessage = ({data}) => show(data), source);
    const socket = (first) => {
        const opened = listen(new WebSocket(`ws://${location.host}/socket`));
        if (first) opened.onopen = () => opened.send(first);
        return opened;
    };
    const worker = (code) => listen(new Worker(URL.createObjectURL(new Blob([code]))));
    const stream = async (plan) => (await fetch('/stream?plan=' + encodeURIComponent(plan))).body;
    const chunk = (bytes) => new TextDecoder().decode(bytes).match(/(?<=data: ).*/g).forEach(show);
    const start = (ms) => fetch('/start?ms=' + ms, {method: 'POST'});
    const status = async () => (await fetch('/status')).text();
    const SPINNER = '<style>@keyframes r {to {rotate: 1turn}}</style>' +
        '<div style=\"width:20px;height:20px;background:red;animation:r 1s infinite\"></div>';
    let ws;";

const WORDS: &str = "100:+one,100:+two,100:+three,100:+Finished";

/// Sends the messages of a plan such as `0:ack,300:Finished`, each after its milliseconds. One that
/// ends in `*` is repeated for good, with a count.
fn play(plan: &str, send: &dyn Fn(&str) -> bool) {
    for (ms, text) in plan.split(',').filter_map(|step| step.split_once(':')) {
        let pause = Duration::from_millis(ms.parse().unwrap());
        std::thread::sleep(pause);
        let Some(text) = text.strip_suffix('*') else {
            send(text);
            continue;
        };
        let mut count = 0;
        while send(&format!("{text} {count}")) {
            count += 1;
            std::thread::sleep(pause);
        }
    }
}

/// `/start` begins a job, whose end `/status` tells when asked and `/events` by itself.
fn bench(settle_timeout_ms: &str) -> Bench {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", settle_timeout_ms));
    bench.server.socket("/socket", play);
    bench.server.stream("/stream", |request, stream| {
        let send = |text: &str| (&stream).write_all(format!("data: {text}\n\n").as_bytes()).is_ok();
        play(&request.field("plan").unwrap(), &send);
        Ok(())
    });
    let subscribers = Arc::new(Mutex::new(Vec::new()));
    let finished = Arc::new(Mutex::new(false));
    let joining = subscribers.clone();
    bench.server.stream("/events", move |_, stream| {
        joining.lock().unwrap().push(stream);
        Ok(())
    });
    let asked = finished.clone();
    bench.server.route("/status", move |_| {
        let is_finished = std::mem::take(&mut *asked.lock().unwrap());
        Response::new("text/plain", if is_finished { "Finished" } else { "ack" })
    });
    bench.server.route("/start", move |request| {
        let ms = request.field("ms").unwrap().parse().unwrap();
        let (subscribers, finished) = (subscribers.clone(), finished.clone());
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(ms));
            let listeners = std::mem::take(&mut *subscribers.lock().unwrap());
            *finished.lock().unwrap() = listeners.is_empty();
            for mut listener in listeners {
                let _ = listener.write_all(b"data: Finished\n\nevent: job\ndata: Finished\n\n");
            }
        });
        Response::html("")
    });
    bench
}

/// Opens a page that runs `setup` as it loads and `work` on a click, and clicks once its socket is
/// open.
fn click(bench: &Bench, place: Place, setup: &str, work: &str) -> String {
    let script = format!(
        "{HELPERS} {setup}; $('#go').onclick = async () => {{ {work} }};
        const ready = () => $('#go').title = 'ready';
        if (ws) ws.addEventListener('open', ready); else ready();"
    );
    bench.open_in(place, MARKUP, &script.replace("WORDS", &format!("'{WORDS}'")));
    bench.ok(&["exec", "--timeout", "40", "-c", "click('#go[title=ready]')"])
}

/// What the page sets up, and what the click does. Each ends by showing "Finished".
const MESSAGES: &[(&str, &str)] = &[
    ("ws = socket()", "ws.send('0:ack,1200:Finished')"),
    ("ws = socket(); ws.onmessage = () => setTimeout(done, 600)", "ws.send('200:x')"),
    ("ws = socket()", "ws.send(WORDS)"),
    ("ws = socket()", "show('Sent'); ws.send('20:Finished')"),
    ("ws = socket('50:tick*')", "ws.send('900:Finished')"),
    ("ws = socket(); setInterval(() => show('tick' + Date.now()), 300)", "ws.send('900:Finished')"),
    (
        "const w = worker('onmessage = () => setTimeout(postMessage, 500, `Finished`)')",
        "w.postMessage(0)",
    ),
    ("", "worker('setTimeout(postMessage, 500, `Finished`)')"),
    (
        "const c = new MessageChannel(); listen(c.port1); worker('onmessage = ({ports: [p]}) => \
         p.onmessage = () => setTimeout(() => p.postMessage(`Finished`), 500)').postMessage(0, \
         [c.port2])",
        "c.port1.postMessage(0)",
    ),
    ("", "socket('0:ack,500:Finished')"),
    ("", "const s = listen(new EventSource('/stream?plan=0:ack,500:Finished,60000:ack'))"),
    ("ws = listen(new EventSource('/events'))", "await start(500)"),
    ("ws = new EventSource('/events'); ws.addEventListener('job', done)", "await start(500)"),
    (
        "fetch('/events').then(async (r) => { await r.body.getReader().read(); done(); })",
        "await start(500)",
    ),
];

const STREAMS_AND_POLLS: &[(&str, &str)] = &[
    (
        "",
        "const r = (await stream(WORDS)).getReader(); for (let c; c = (await r.read()).value;) chunk(c)",
    ),
    ("", "for await (const c of await stream('0:+one,900:+Finished')) chunk(c)"),
    (
        "",
        "(await stream(WORDS)).pipeThrough(new TransformStream()).pipeTo(new WritableStream({write: chunk}))",
    ),
    (
        "",
        "await start(1300); const t = setInterval(async () => { if (await status() != 'ack') clearInterval(t), done(); }, 100)",
    ),
    ("setInterval(async () => show(await status()), 200)", "await start(500)"),
    (
        "let queued; setInterval(() => queued && fetch('/after?ms=400', queued = undefined).then(done), 500)",
        "queued = true",
    ),
    ("", "setTimeout(done, 1300)"),
    ("$('#go').onmouseenter = () => setTimeout(done, 400)", ""),
];

const LATE_CALLS: &[(&str, &str)] = &[
    ("", "show('Sent'); const i = new Image(); i.onerror = done; i.src = '/after?ms=300'"),
    ("", "const i = new Image(); i.onerror = done; i.src = '/after?ms=1300'"),
    (
        "navigator.locks.request('a', () => new Promise((free) => window.free = free))",
        "navigator.locks.request('a', () => setTimeout(done, 200)); free()",
    ),
    ("", "await (await caches.open('c')).add('/after?ms=400'); done()"),
    (
        "",
        "Object.assign(document.createElement('canvas'), {width: 3000, height: 3000}).toBlob(() => setTimeout(done, 200))",
    ),
    ("", "await createImageBitmap(new ImageData(2000, 2000)); await sleep(100); done()"),
    ("", "indexedDB.open('d' + Math.random()).onsuccess = () => setTimeout(done, 200)"),
];

/// Each shows a result at once, so only its sign makes the click wait for the socket's reply.
const SIGNS: &[&str] = &[
    "$('#out').ariaBusy = true",
    "add('<progress></progress>')",
    "add('<progress max=10 value=2></progress>')",
    "add(SPINNER)",
    "$('#go').disabled = true",
    "$('#go').textContent = 'Saving…'",
    "add('<button>Stop generating</button>')",
];

fn each_is_in_the_answer(bench: &Bench, place: Place, cases: &[(&str, &str)]) {
    for (setup, work) in cases {
        let answer = click(bench, place, setup, work);
        assert!(answer.contains("Finished") && !answer.contains("! "), "{setup}\n{work}\n{answer}");
    }
}

#[test]
fn replies_and_pushes_are_waited_for() {
    let bench = bench("30000");
    each_is_in_the_answer(&bench, Place::Page, MESSAGES);
    each_is_in_the_answer(&bench, Place::CrossSiteFrame, &[0, 6, 10, 11].map(|at| MESSAGES[at]));
}

#[test]
fn streams_polls_queues_and_the_approach_are_waited_for() {
    let bench = bench("30000");
    each_is_in_the_answer(&bench, Place::Page, STREAMS_AND_POLLS);
    each_is_in_the_answer(
        &bench,
        Place::CrossSiteFrame,
        &[0, 3, 5, 7].map(|at| STREAMS_AND_POLLS[at]),
    );
}

#[test]
fn calls_that_answer_later_are_waited_for() {
    let bench = bench("30000");
    each_is_in_the_answer(&bench, Place::Page, LATE_CALLS);
    // Locks and caches need a secure origin, which the frame's site is not.
    each_is_in_the_answer(&bench, Place::CrossSiteFrame, &[0, 5].map(|at| LATE_CALLS[at]));
}

#[test]
fn a_sign_of_work_is_waited_for_until_it_goes() {
    let bench = bench("30000");
    let setup = "ws = socket(); ws.onmessage = () => { done(); add(''); $('#out').ariaBusy = null; \
        Object.assign($('#go'), {disabled: false, textContent: 'Go'}); }";
    for (place, signs) in [(Place::Page, SIGNS), (Place::CrossSiteFrame, &SIGNS[3..5])] {
        for sign in signs {
            let work = format!("show('Sent'); {sign}; ws.send('700:x')");
            each_is_in_the_answer(&bench, place, &[(setup, &work)]);
        }
    }
}

/// With a settle timeout of an hour, anything that is wrongly waited for outlasts the script's own
/// limit.
#[test]
fn heartbeats_tickers_and_old_spinners_hold_nothing_up() {
    let bench = bench("3600000");
    let cases = [
        ("ws = socket('30:ping*')", "done()"),
        ("ws = socket(); setInterval(() => ws.readyState && ws.send('0:ping'), 30)", "done()"),
        ("ws = socket('30:tick*')", "ws.send('0:Finished')"),
        (
            "ws = socket('30:tick*'); ws.addEventListener('message', () => setTimeout(() => {}, 200))",
            "ws.send('0:Finished')",
        ),
        (
            "ws = socket('30:tick*'); ws.onmessage = ({data}) => show(data[0] == 't' ? 'tick' + \
             Math.random().toString(36) : data)",
            "await fetch('/after?ms=0'); done()",
        ),
        (
            "ws = listen(new EventSource('/stream?plan=30:tick*'))",
            "await fetch('/after?ms=0'); done()",
        ),
        ("stream('30:tick*').then(async (s) => { for await (const c of s) chunk(c) })", "done()"),
        ("ws = socket(); onmousemove = () => ws.send('presence')", "done(); ws.send('analytics')"),
        (
            "ws = socket(); add(SPINNER + '<progress></progress><p aria-busy=true>Loading…</p>')",
            "done()",
        ),
        ("ws = socket(); add(SPINNER)", "done(); add(SPINNER)"),
        ("ws = socket()", "done(); $('#go').disabled = true; add('<meter value=.3></meter>')"),
    ];
    for place in [Place::Page, Place::CrossSiteFrame] {
        for (setup, work) in cases {
            let answer = click(&bench, place, setup, work);
            has(&answer, &["Finished"]);
            lacks(&answer, &["still", "Still"]);
        }
    }
}

#[test]
fn a_socket_driven_form_does_not_wait_for_a_reply_to_each_field() {
    let bench = bench("3600000");
    let fields: String = (0..10).map(|at| format!("<input id=f{at} aria-label=F{at}>")).collect();
    for plan in ["silence", "0:ack"] {
        let script = format!(
            "{HELPERS} ws = socket(); oninput = onchange = () => ws.send('{plan}');
            $('#go').onclick = () => ws.send('300:' + $('#f9').value)"
        );
        bench.open_in(Place::Page, &format!("{MARKUP}{fields}"), &script);
        let answer = bench.exec("fill_form({f'#f{n}': f'V{n}' for n in range(10)}, submit='#go')");
        has(&answer, &["paragraph: V9"]);
        lacks(&answer, &["! "]);
    }
}

#[test]
fn a_result_in_one_frame_ends_the_wait_in_another() {
    let bench = bench("3600000");
    let inner = format!("<script>{HELPERS} ws = socket(); onmessage = () => ws.send('x')</script>");
    let inner = bench.server.url_on("other.test", &bench.serve(&inner));
    bench.open(&format!(
        "<button onclick=\"frames[0].postMessage(1, '*'); this.after('Finished')\">Go</button>\
         <iframe hidden src={inner}></iframe>"
    ));
    has(&bench.exec("click('<Go>')"), &["Finished"]);
}

#[test]
fn what_is_outstanding_is_named() {
    let bench = bench("1200");
    let cases = [
        (
            "ws = socket()",
            "ws.send('x')",
            "! Sent a socket message; no reply after 1.2 s. Do not repeat it; wait() goes on waiting.",
        ),
        ("ws = socket()", "ws.send('0:ack')", "! Sent a socket message; its reply changed nothing"),
        ("ws = socket()", "show('Sent'); ws.send('x')", "! Sent a socket message; no reply yet."),
        ("const w = worker('')", "w.postMessage(0)", "! Sent a message to a worker; no reply"),
        ("", "new EventSource('/stream?plan=60000:x')", "! Opened an event stream; no reply"),
        (
            "ws = socket()",
            "fetch('/after?ms=0')",
            "! Sent a request to /after; its result may still",
        ),
        ("", "fetch('/after?ms=0')", "! Sent a request to /after, and the page did not change."),
        ("", "(await stream('60000:x')).getReader().read()", "! A response is still streaming"),
        ("ws = socket()", "add(SPINNER)", "! The page still shows a sign of work: a spinner."),
        ("", "show('Queued'); setInterval(status, 50)", "poll or loop"),
    ];
    for place in [Place::Page, Place::CrossSiteFrame] {
        for (setup, work, notice) in cases {
            has(&click(&bench, place, setup, work), &[notice]);
        }
    }
    let answer = click(&bench, Place::Page, "ws = socket('30:ping*')", "");
    assert!(answer.starts_with("(no changes)\n["), "{answer}");
    // The loop is long enough to be taken for endless, and is over before the request is.
    let work = "fetch('/after?ms=1000'); for (let n = 0; n < 9; n++) await sleep(1); done()";
    lacks(&click(&bench, Place::Page, "", work), &["changing", "loop"]);
}

#[test]
fn wait_goes_on_with_the_last_actions_work() {
    let bench = bench("600");
    let cases = [
        ("ws = socket()", "ws.send('2500:+one,' + WORDS)"),
        ("", "for await (const c of await stream('0:+one,2500:+two,' + WORDS)) chunk(c)"),
        ("", "await fetch('/after?ms=2500'); await sleep(200); done()"),
        (
            "",
            "show('Queued'); await start(2500); setInterval(async () => show(await status()), 100)",
        ),
    ];
    for (place, cases) in [(Place::Page, &cases[..]), (Place::CrossSiteFrame, &cases[..1])] {
        for (setup, work) in cases {
            let answer = click(&bench, place, setup, work);
            has(&answer, &["wait()"]);
            let waited = bench.ok(&["wait"]);
            has(&(answer + &waited), &["Finished"]);
        }
    }
    click(&bench, Place::Page, "ws = socket()", "ws.send('x')");
    bench.fails("wait(timeout=0.3)", "Waited 0.3 s for the last action's work");
    let answer = bench
        .exec("page.evaluate('ws.send = ws.send.bind(ws, `1500:Finished`)'); click('#go'); wait()");
    has(&answer, &["Finished"]);
    lacks(&answer, &["! "]);
    click(&bench, Place::Page, "", "done()");
    has(&bench.exec("wait()"), &["(no changes)"]);
    click(&bench, Place::Page, "ws = socket()", "ws.send('0:+one,500:+two,500:+three,500:+four')");
    has(&bench.exec("read(stable=1.5)"), &["one two three four"]);
}

#[test]
fn goto_waits_for_a_shell_to_be_filled() {
    let bench = bench("30000");
    for (shell, work) in [
        ("<header>Shop</header>", "socket('0:ack,900:Finished')"),
        ("<h1>Shop</h1>", "add(SPINNER); setTimeout(() => (done(), add('')), 1300)"),
    ] {
        let markup = format!("{shell}<p id=out></p><div id=extra></div>");
        has(&bench.open_in(Place::Page, &markup, &format!("{HELPERS} {work}")), &["Finished"]);
    }
}

#[test]
fn a_prompt_that_nobody_can_answer_is_named() {
    let bench = bench("30000");
    for (work, notice) in [
        ("navigator.credentials.get({publicKey: {challenge: new Uint8Array(16)}})", "a passkey"),
        ("Notification.requestPermission()", "permission (notifications)"),
        ("navigator.geolocation.getCurrentPosition(done)", "permission (geolocation)"),
        ("showDirectoryPicker()", "file picker"),
    ] {
        let page = bench
            .serve(&format!("{MARKUP}<script>{HELPERS} $('#go').onclick = () => {work}</script>"));
        bench.ok(&["goto", &bench.server.url_on("localhost", &page)]);
        has(&bench.exec("click('#go')"), &["! The page ", notice]);
    }
}

#[test]
fn network_lists_sockets_and_streams_with_their_counts() {
    let bench = bench("30000");
    let work = "ws.send('0:ack,0:ack,300:Finished'); \
        const s = new EventSource('/stream?plan=0:ack,0:ack,60000:ack')";
    click(&bench, Place::Page, "ws = socket()", work);
    has(&bench.ok(&["network"]), &["/socket", "1 sent, 3 received", "/stream", "2 received"]);
}

#[test]
fn a_notice_says_when_it_is_not_this_actions() {
    let bench = Bench::new();
    let late = "(text) => setTimeout(() => { $('#extra').innerHTML = `<p role=alert>${text}</p>`; \
        alert(text); note(text); }, 50)";
    bench.open(&format!(
        "{MARKUP}<button id=fail onclick='null.x'>Fail</button><script>late = {late}</script>"
    ));
    let arrive = |text: &str| {
        bench.exec(&format!("page.evaluate('late({text:?})')"));
        crate::harness::wait_until("the alert has come", || !bench.notes().is_empty());
    };
    arrive("Expired");
    has(&bench.exec("click('#go')"), &["Alert: Expired (before this action)"]);
    arrive("Offline");
    has(&bench.exec("snap()"), &["alert: Offline"]);
    lacks(&bench.exec("click('#go')"), &["Offline"]);

    let answer = bench.exec("x = 1\nclick('#fail')\nclick('#go')");
    has(&answer, &["(reading 'x') (line 2)"]);
    lacks(&bench.exec("x = 1\nclick('#fail')"), &["(line"]);

    bench.exec("page.evaluate('setTimeout(() => (alert(`Bye`), note(1)), 1500)')");
    crate::harness::wait_until("the dialog has come", || !bench.notes().is_empty());
    has(&bench.exec("click('#go')"), &["Bye", "(between calls)"]);
}
