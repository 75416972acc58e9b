//! An action's own answer holds its outcome, however late that comes, and waits for nothing else.

use super::{Bench, EVERYWHERE, Place, has, lacks};
use crate::harness::{Response, Sandbox};

const MARKUP: &str = "<button id=go>Go</button><p id=out>Waiting</p><p id=clock></p>\
    <div id=bar style='width:10px;height:9px;transition:width .3s'></div>";

/// Each of these ends by calling `done`.
const DELAYS: &[&str] = &[
    "done()",
    "requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(done)))",
    "setTimeout(done, 30)",
    "setTimeout(done, 1000)",
    "fetch('/after?ms=0').then((r) => r.text()).then(done)",
    "fetch('/after?ms=1500').then((r) => r.text()).then(done)",
    "fetch('/after?ms=100&say=unread').then(() => done())",
    "clearTimeout(setTimeout(() => note('debounced'), 900)); \
    setTimeout(() => fetch('/after?ms=100').then((r) => r.text()).then(done), 300)",
    "for (let step = 0; step < 6; step++) await (await fetch('/after?ms=40&step=' + \
     step)).text(); done()",
    "$('#bar').ontransitionend = done; $('#bar').style.width = '200px'",
    "await $('#bar').animate({opacity: [0, 1]}, 300).finished; done()",
    "const r = new XMLHttpRequest(); r.open('GET', '/after?ms=200'); r.onload = () => \
     setTimeout(done, 200); r.send()",
    "await sleep(100); await fetch('/after?ms=100'); await sleep(150); done()",
    "const c = new MessageChannel(); c.port1.onmessage = () => setTimeout(done, 200); \
     c.port2.postMessage(0)",
    "requestIdleCallback(() => scheduler.postTask(done, {delay: 100}), {timeout: 200})",
    "await import('/module?' + Math.random()); await sleep(50); done()",
];

fn on_click(work: &str) -> String {
    format!(
        "const done = () => $('#out').textContent = 'Finished'; $('#go').onclick = async () => {{ \
         {work} }};"
    )
}

fn bench_with_module() -> Bench {
    let bench = Bench::new();
    bench.server.route("/module", |_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        Response::new("text/javascript", "export {}")
    });
    bench
}

fn every_delay_is_waited_for(place: Place) {
    let bench = bench_with_module();
    for work in DELAYS {
        bench.open_in(place, MARKUP, &on_click(work));
        let answer = bench.exec("click('<Go>')");
        assert!(
            answer.contains("paragraph: Finished") && !answer.contains("pending"),
            "{work}:\n{answer}"
        );
    }
}

#[test]
fn every_kind_of_delay_is_in_the_clicks_own_diff() {
    every_delay_is_waited_for(Place::Page);
}

#[test]
fn also_inside_a_cross_site_frame() {
    every_delay_is_waited_for(Place::CrossSiteFrame);
}

#[test]
fn also_inside_a_closed_shadow_root() {
    every_delay_is_waited_for(Place::ClosedShadowRoot);
}

#[test]
fn work_that_is_handed_to_another_frame_is_followed() {
    let bench = Bench::new();
    let inner = "<p id=out>Idle</p><script>onmessage = async () => { await sleep(200); await \
         fetch('/after?ms=100'); out.textContent = 'Inner done'; parent.postMessage(1, '*'); \
         }</script>";
    let inner = bench.server.url_on("other.test", &bench.serve(inner));
    bench.open(&format!(
        "<button onclick=\"frames[0].postMessage(1, '*')\">Go</button><p id=out></p><iframe src='{inner}'></iframe>
        <script>onmessage = () => setTimeout(() => out.textContent = 'Outer done', 200)</script>"
    ));
    has(&bench.exec("click('<Go>')"), &["Inner done", "Outer done"]);

    let late = bench.server.url_on(
        "other.test",
        &bench.serve(
            "<body><script>fetch('/after?ms=200').then(() => document.body.append('Card \
             form'))</script>",
        ),
    );
    bench.open(&format!(
        "<button onclick=\"document.body.insertAdjacentHTML('beforeend', '<iframe \
         src={late}></iframe>')\">Pay</button>"
    ));
    has(&bench.exec("click('<Pay>')"), &["Card form"]);
}

#[test]
fn an_answer_from_a_worker_is_waited_for_by_quiet() {
    let bench = Bench::new();
    let script = "const worker = new Worker('data:text/javascript,postMessage(0);onmessage=()=>setTimeout(postMessage,25,1)');
        worker.onmessage = ({data}) => $('#out').textContent = data ? 'Finished' : 'Ready'; $('#go').onclick = () => worker.postMessage(0)";
    bench.open_in(Place::Page, MARKUP, script);
    has(&bench.exec("wait(text='Ready'); click('<Go>')"), &["Finished"]);
}

#[test]
fn slow_and_late_navigations_give_the_new_pages_first_view() {
    let bench = Bench::new();
    let app = bench.serve(
        "<div id=app>Loading…</div><script>setTimeout(() => fetch('/after?ms=200').then(() => \
        app.innerHTML = '<h1>Inbox</h1>'), 300)</script>",
    );
    let slow = bench.server.url_on("other.test", "/after?ms=1500&say=Slow+page");
    for (work, words) in [
        (format!("location = '{slow}'"), "Slow page"),
        ("setTimeout(() => location = '/after?ms=100&say=Late+page', 600)".into(), "Late page"),
        (format!("await fetch('/after?ms=100'); location = '{app}'"), "heading \"Inbox\""),
    ] {
        bench.open_in(Place::Page, MARKUP, &on_click(&work));
        has(&bench.exec("click('<Go>')"), &[words]);
    }
    has(&bench.ok(&["goto", &bench.server.url(&app)]), &["heading \"Inbox\""]);
}

/// With a settle timeout of an hour, anything that is wrongly waited for outlasts the script's own
/// limit.
#[test]
fn what_was_running_anyway_and_what_never_ends_hold_nothing_up() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "3600000"));
    let tick = "$('#clock').textContent = Math.random()";
    let cases = [
        (format!("setInterval(() => {tick}, 20)"), String::new()),
        (
            "(async () => { for (;;) { await fetch('/after?ms=30&' + Math.random()); await \
             sleep(20); } })()"
                .into(),
            String::new(),
        ),
        ("fetch('/never')".into(), String::new()),
        (String::new(), "setTimeout(() => note('toast'), 20000)".into()),
        (String::new(), "setInterval(() => fetch('/after?ms=0'), 100)".into()),
        (
            String::new(),
            "(function poll() { fetch('/after?ms=20&t=' + Date.now()).then(poll); })()".into(),
        ),
        (String::new(), "(function frame() { requestAnimationFrame(frame); })()".into()),
        (
            String::new(),
            format!("(function frame() {{ {tick}; requestAnimationFrame(frame); }})()"),
        ),
        (
            String::new(),
            "$('#bar').animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: \
             Infinity})"
                .into(),
        ),
        (String::new(), "new EventSource('/never'); new Image().src = '/never'".into()),
    ];
    for place in [Place::Page, Place::CrossSiteFrame] {
        for (background, started) in &cases {
            // The background work begins once the page has been opened, so that the opening does
            // not wait for it.
            let script = format!(
                "{}; $('#clock').onmouseenter = () => setTimeout(() => {{ {background} }}, 1001)",
                on_click(&format!("done(); {started}"))
            );
            bench.open_in(place, &MARKUP.replace("id=clock>", "id=clock>Clock"), &script);
            let warm_up =
                if background.is_empty() { "" } else { "hover('#clock'); wait(seconds=1.2); " };
            let answer =
                bench.ok(&["exec", "--timeout", "15", "-c", &format!("{warm_up}click('#go')")]);
            has(&answer, &["Finished"]);
            bench.noted(&[]);
        }
    }
}

#[test]
fn what_is_not_waited_for_is_said() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "1500"));
    for (work, words) in [
        ("fetch('/never').then(done)", "Still pending: a request to /never"),
        ("setTimeout(done, 20000)", "set a 20.0 s timer"),
        ("setInterval(() => {}, 50)", "poll or loop"),
        ("location = '/never'", "Still loading"),
        ("null.x", "Page error: Uncaught"),
    ] {
        bench.open_in(Place::Page, MARKUP, &on_click(work));
        let answer = bench.exec("click('<Go>')");
        has(&answer, &[words]);
        lacks(&answer, &["Finished"]);
    }
}

#[test]
fn wait_follows_the_page_and_shows_what_is_there_when_it_gives_up() {
    let bench = Bench::new();
    let script = "$('#go').onclick = () => setTimeout(() => { $('#out').textContent = 'All  done'; \
        history.pushState(0, '', '/jobs/7'); }, 1100)";
    for place in EVERYWHERE {
        bench.open_in(place, MARKUP, script);
        has(
            &bench.exec(
                "click('<Go>'); wait(text='all done', gone='Waiting', selector='#out', stable=0.2)",
            ),
            &["All done"],
        );
    }
    bench.exec(
        "import re\nwait(url='**/jobs/*'); wait(url=re.compile(r'JOBS / \\d # any', re.I | re.X))",
    );
    bench.open(
        "<p>Queue is empty</p><script>setTimeout(() => $('p').append(' still'), 1100)</script>",
    );
    let error = bench.fails(
        "wait(text='still'); wait(text='Shipped', timeout=0.2)",
        "Waited 0.2 s for \"Shipped\" to appear",
    );
    has(&error, &["Queue is empty still"]);
}

#[test]
fn a_sleep_after_an_action_is_skipped_only_when_the_page_is_idle() {
    let bench = Bench::new();
    bench.open_in(Place::Page, MARKUP, &on_click("done()"));
    has(
        &bench.ok(&["exec", "--timeout", "4.9", "-c", "import time\nclick('#go'); time.sleep(5)"]),
        &["sleep was skipped"],
    );
    bench.open_in(Place::Page, MARKUP, &on_click("setTimeout(done, 1200)"));
    has(
        &bench.exec("import time\nclick('#go'); time.sleep(2); wait(text='Finished', timeout=0)"),
        &["Finished"],
    );
}

#[test]
fn tracking_is_invisible_to_the_page() {
    let probe = "<script>(async () => {
        const wrapped = [setTimeout, setInterval, requestAnimationFrame, fetch, XMLHttpRequest.prototype.send, Response.prototype.json];
        const order = []; setTimeout((a, b) => order.push(a + b), 0, 'x', 'y'); clearTimeout(setTimeout(() => order.push('cleared')));
        onunhandledrejection = () => order.push('unhandled'); fetch('bad://'); await sleep(100);
        note([wrapped.every((f) => /\\[native code\\]/.test(Function.prototype.toString.call(f))), wrapped.map((f) => \
            f.name + f.length), order.sort(),
            Object.getOwnPropertyNames(window).sort(), Object.getOwnPropertySymbols(window).length].join(' '));
    })()</script>";
    let bench = Bench::new();
    let url = bench.server.url(&bench.serve(&format!("<body>{probe}")));
    bench.ok(&["goto", &url]);
    let tracked = bench.notes();
    bench.ok(&[
        "add",
        "plain",
        "--site",
        "Plain",
        "--check",
        &bench.server.url("/after?ms=0"),
        "--signed-out",
        "/login",
        "--untracked",
    ]);
    bench.ok(&[
        "exec",
        "plain",
        "--site",
        "Plain",
        "-c",
        &format!("goto({url:?}); wait(seconds=0.3)"),
    ]);
    crate::harness::wait_until("the plain page has reported", || {
        bench.server.requests("POST", "/note").len() == 2
    });
    assert!(
        tracked[0].starts_with("true setTimeout1") && tracked[0].contains("unhandled,xy"),
        "{}",
        &tracked[0][..200]
    );
    assert_eq!(tracked, bench.notes());

    // Nothing follows this chain of timers there, so only the wait for quiet can see it out.
    let count = "for (const step of [1, 2, 3, 4]) { $('#out').textContent = step; await sleep(20); } \
         done()";
    let url =
        bench.server.url(&bench.serve(&format!("{MARKUP}<script>{}</script>", on_click(count))));
    has(
        &bench.ok(&["exec", "plain", "-c", &format!("goto({url:?}); click('#go')")]),
        &["Finished"],
    );
}

#[test]
fn a_page_may_use_built_in_names_for_its_own_things() {
    let bench = Bench::new();
    let script = format!(
        "const URL = '/after?ms=100', Request = {{}}; function Map() {{}} {}",
        on_click("await fetch(URL); setTimeout(done, 50)")
    );
    bench.open_in(Place::Page, MARKUP, &script);
    has(&bench.exec("click('<Go>')"), &["Finished"]);
}

/// Each answers the last field's input only in the next frame, and starts no work that is traced.
const ANSWERS_IN_A_FRAME: &[&str] = &[
    "new ResizeObserver(() => $('#last').value && done()).observe($('#last'))",
    "new IntersectionObserver(([it]) => it.isIntersecting && done()).observe($('#hint'))",
    "$('#last').oninput = () => scrollBy(0, 30); onscroll = done",
    "$('#last').oninput = () => postMessage(0); onmessage = done",
];

#[test]
fn an_edit_that_changes_no_element_still_shows_what_the_next_frame_does() {
    let bench = Bench::new();
    let markup = "<style>#last:not(:placeholder-shown) { height: 60px; + #hint { display: block } }\
        #hint { display: none } body { height: 300vh }</style><p id=out>Waiting</p>\
        <input id=first><input id=last placeholder=Last><p id=hint>Hint</p>";
    for answer in ANSWERS_IN_A_FRAME {
        let script = format!("const done = () => $('#out').textContent = 'Finished'; {answer}");
        bench.open_in(Place::Page, markup, &script);
        let shown = bench.sandbox.output("fill('#first', 'a'); fill('#last', 'b'); text('#out')");
        assert_eq!(shown, "Finished", "{answer}");
    }
}

#[test]
fn a_button_that_slides_after_each_click_is_clicked_again_only_at_rest() {
    let bench = Bench::new();
    // The loop is older than the clicks, so none of them waits for it.
    let script = "let left = 0, goal = 0; \
        (function slide() { \
            if (left < goal) $('#go').style.marginLeft = ++left + 'px'; \
            requestAnimationFrame(slide) \
        })(); \
        $('#go').onclick = () => { note(left == goal ? 'still' : 'moving'); goal += 12 }";
    bench.open_in(Place::Page, "<button id=go style='width:200px'>Go</button>", script);
    bench.exec("for _ in range(3): click('#go')");
    bench.noted(&["still"; 3]);
}
