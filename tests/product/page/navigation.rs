//! Navigations that end in odd ways, dialogs, and pages that stop answering.

use super::{Bench, EVERYWHERE, OUT_OF_THE_WAY, Place, has, lacks};
use crate::harness::{PROVIDER_VARIABLE, Response, Sandbox, Started, wait_until};
use std::io::{BufRead, BufReader};

#[test]
fn history_and_hash_navigation() {
    let bench = Bench::new();
    let second = bench.serve("<h1>Second</h1>");
    let markup = format!(
        "<h1>First</h1><a href=#part>Jump</a> <a href='{second}'>Next</a>
        <button onclick=\"history.pushState(0, '', '/pushed'); draw()\">Push</button>"
    );
    let script = "const draw = onpopstate = () =>
        setTimeout(() => $('h1').textContent = 'At ' + (location.hash || location.pathname), 150)";
    for place in EVERYWHERE {
        bench.open_in(place, &markup, script);
        if place == Place::Page {
            bench.fails("back()", "no page to go back to");
        }
        let (jumped, pushed) = (bench.exec("click('<Jump>')"), bench.exec("click('<Push>')"));
        has(&jumped, &["At #part"]);
        has(&pushed, &["At /pushed"]);
        has(&bench.exec("back()"), &["At #part"]);
        if !place.is_frame() {
            has(&(jumped + &pushed), &["#part]", "/pushed]"]);
            has(&bench.exec("goto(page.url.replace('#part', '#other')); diff()"), &["At #other"]);
        }
        has(&bench.exec("click('<Next>')"), &["heading \"Second\""]);
        has(&bench.exec("back()"), &["link \"Next\""]);
        has(&bench.exec("forward()"), &["heading \"Second\""]);
    }
    has(&bench.exec("reload()"), &["heading \"Second\""]);
}

#[test]
fn each_odd_answer_returns_promptly_and_says_which_it_was() {
    let bench = Bench::new();
    let server = &bench.server;
    server.route("/empty", |_| Response::html("").status(204));
    server.route("/locked", |_| {
        Response::html("Who are you?").status(401).header("WWW-Authenticate", "Basic realm=x")
    });
    server.route("/broken", |_| Response::html("<h1>Oops</h1>").status(500));
    server.route("/file", |_| {
        Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=r.csv")
    });
    server.route("/paper", |_| {
        Response::new(
            "application/pdf",
            "%PDF-1.1\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>",
        )
    });
    server.page(
        "/endless",
        "<h1>Here</h1><img src=/never><script async src=/never></script><iframe \
         src=/never></iframe>",
    );
    let cases = [
        ("/empty", "HTTP 204"),
        ("/locked", "HTTP 401"),
        ("/broken", "HTTP 500"),
        ("/file", "Downloaded "),
        ("/paper", if super::is_headless_shell() { ".pdf (62 bytes)" } else { "is a PDF" }),
        ("/endless", "Here"),
    ];
    for (path, words) in cases {
        for place in OUT_OF_THE_WAY {
            bench.open_in(place, &format!("<a href={path}>Link</a>"), "");
            has(&bench.ok(&["click", &bench.ref_of("Link"), "--timeout", "25"]), &[words]);
        }
        bench.open("<p>Start</p>");
        has(&bench.ok(&["goto", &server.url(path), "--timeout", "25"]), &[words]);
    }
    bench.run(&["goto", "http://nowhere.invalid/"]).fails(1, "ERR_NAME_NOT_RESOLVED");
    for place in EVERYWHERE {
        bench.open_in(place, "<a href=http://nowhere.invalid/>Link</a>", "");
        has(&bench.exec("click('<Link>')"), &["Could not load http://nowhere.invalid/"]);
    }
    bench.run(&["goto", "not a url"]).fails(2, "is not an address");
}

#[test]
fn a_bad_certificate_is_named() {
    let bench = Bench::new();
    crate::harness::make_certificate(&bench.sandbox, "site");
    let serve = "s_server -accept 127.0.0.1:0 -key site.key -cert site.pem -www";
    let mut server = Started::new(bench.sandbox.program("openssl").args(serve.split(' ')));
    let mut lines = BufReader::new(server.child().stdout.take().unwrap()).lines();
    let address =
        lines.find_map(|line| line.unwrap().strip_prefix("ACCEPT ").map(String::from)).unwrap();
    bench.run(&["goto", &format!("https://{address}/")]).fails(1, "certificate is not trusted");
    for place in EVERYWHERE {
        bench.open_in(place, &format!("<a href='https://{address}/'>Link</a>"), "");
        has(&bench.exec("click('<Link>')"), &["Could not load", "ERR_CERT_"]);
    }
}

#[test]
fn a_page_that_is_still_loading_says_so() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "1000"));
    has(
        &bench.open("<h1>Top</h1><script src=/never></script><p>Rest</p>"),
        &["Still loading", "heading \"Top\""],
    );
    has(&bench.open("<script src=/never></script><p>Rest</p>"), &["Still loading"]);
    has(&bench.open("<div id=app></div><script>fetch('/never')</script>"), &["Still loading"]);
    let half = bench.serve("<h1>Half</h1><script src=/never></script><p>Rest</p>");
    for place in EVERYWHERE {
        let framed = place.is_frame();
        bench.open_in(place, &format!("<a href={half}>On</a>"), "");
        has(
            &bench.exec("click('<On>')"),
            &[if framed { "still loading" } else { "Still loading" }, "Half"],
        );
        bench.open_in(place, "<a href=/never>Away</a>", "");
        has(
            &bench.exec("click('<Away>')"),
            &[if framed { "a frame that is loading" } else { "Still loading" }],
        );
        let looked = bench.try_exec("snap()");
        has(&(looked.stdout + &looked.stderr).to_lowercase(), &["still loading"]);
    }
    has(&bench.open("<p>Free again</p>"), &["Free again"]);
}

#[test]
fn dialogs_never_hang_anything() {
    let bench = Bench::new();
    let markup = "<button onclick=\"alert('Hello'); note('after')\">Alert</button><p id=out></p>
        <button onclick=\"const yes = confirm('Sure?'); setTimeout(() => note($('#out').textContent = 'Got ' + yes), 100)\">Confirm</button>
        <button onclick=\"note(prompt('Name?', 'Bo'))\">Prompt</button>\
        <button onclick=\"setTimeout(() => note(confirm('Later?')), 1100)\">Timer</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        has(&bench.exec("click('<Alert>')"), &["accepted: alert \"Hello\""]);
        has(&bench.exec("click('<Confirm>')"), &["Dialog open: confirm \"Sure?\""]);
        bench.fails("snap()", "dialog open");
        bench.fails("click('<Alert>')", "dialog open");
        has(&bench.exec("dialog(True)"), &["Got true"]);
        bench.exec(
            "click('<Confirm>'); dialog(False); click('<Prompt>'); dialog(True, 'Ann'); \
             click('<Prompt>'); dialog(True)",
        );
        bench
            .fails("click('<Timer>'); wait(text='never shown')", "dialog open: confirm \"Later?\"");
        bench.exec("dialog(False)");
        bench.fails("dialog(True)", "no dialog is open");
        bench.noted(&["after", "Got true", "Got false", "Ann", "Bo", "false"]);
    }
    has(
        &bench.open("<script>alert('Early')</script><p>Loaded</p>"),
        &["alert \"Early\"", "Loaded"],
    );
    has(
        &bench.open("<script>document.write(confirm('Enter?') ? 'Inside' : 'Outside')</script>"),
        &["Dialog open"],
    );
    has(&bench.exec("dialog(True)"), &["Inside"]);
    bench.open("<script>confirm('Stay?')</script>");
    has(&bench.open("<p>Elsewhere</p>"), &["dismissed", "Elsewhere"]);
}

#[test]
fn an_unanswered_dialog_is_dismissed_and_beforeunload_yields_to_goto() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_DIALOG_TIMEOUT_MS", "300"));
    bench.open(
        "<button onclick=\"note(confirm('Sure?'))\">Ask</button>\
        <script>onbeforeunload = (event) => event.preventDefault()</script>",
    );
    let asked = bench.exec("click('<Ask>')");
    wait_until("the dialog is dismissed", || bench.notes() == ["false"]);
    has(&(asked + &bench.open("<p>Next</p>")), &["Nobody answered", "unsaved changes", "Next"]);
    bench.open(
        "<input aria-label=Draft><script>onbeforeunload = (event) => \
         event.preventDefault()</script>",
    );
    has(&bench.exec("click('<Draft>'); close_tab()"), &["unsaved changes"]);
}

#[test]
fn a_spinning_page_is_interrupted_with_its_state_intact() {
    let quick = Sandbox::new()
        .with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "1500")
        .with("NOVI_BROWSER_ACTION_TIMEOUT_MS", "1000");
    let bench = Bench::of(quick);
    bench.open(
        "<input aria-label=Draft><button onclick='for (;;);'>Spin</button>\
        <button onclick=\"note($('input').value)\">Report</button>",
    );
    let spin = "fill('<Draft>', 'kept'); click('<Spin>')";
    if std::env::var(PROVIDER_VARIABLE).is_ok_and(|provider| provider == "extension") {
        lacks(&bench.fails(spin, "the tab kept hanging"), &["interrupted"]);
        has(&bench.exec("snap()"), &["replaced by a blank one"]);
    } else {
        has(&bench.fails(spin, "had to be interrupted"), &["without a pause"]);
        bench.exec("click('<Report>')");
        bench.noted(&["kept"]);
    }

    let spinner = bench.server.url_on(
        "other.test",
        &bench.serve(
            "<p>Advert</p><script>setTimeout(() => { note('spin'); for (;;); }, 1001)</script>",
        ),
    );
    bench.open(&format!(
        "<button onclick=\"note('main')\">Main</button><iframe src='{spinner}'></iframe>"
    ));
    wait_until("the frame spins", || bench.notes() == ["spin"]);
    lacks(&bench.exec("click('<Main>'); snap()"), &["interrupted"]);
    bench.noted(&["main"]);
}

#[test]
fn what_follows_a_dialog_is_waited_for_and_later_clicks_get_through() {
    let bench = Bench::new();
    bench.open(
        "<button onclick=\"confirm('Now?')\">Ask</button>\
        <button style='position:fixed;left:300px;top:300px' onclick=\"note('raw')\">Other</button><p id=out></p>
        <button onclick=\"setTimeout(async () => { confirm('Later?'); await fetch('/after?ms=400'); \
        out.textContent = 'Saved'; }, 1100)\">Timer</button>",
    );
    bench.exec("click('<Ask>'); dialog(True); page.mouse.click(310, 310)");
    bench.noted(&["raw"]);
    bench.fails("click('<Timer>'); wait(text='never shown')", "dialog open");
    has(&bench.exec("dialog(True)"), &["Saved"]);
}

#[test]
fn a_frame_that_is_written_anew_still_takes_clicks() {
    let bench = Bench::new();
    bench.open(
        "<iframe></iframe><button onclick=write()>Write</button>\
        <script>const write = document.write = () => { const inner = frames[0].document;
        inner.open(); inner.write('<button onclick=parent.note(1)>Inner</button>'); inner.close(); }; write()</script>",
    );
    bench.exec("click('<Inner>'); click('<Write>'); click('text=Inner')");
    bench.noted(&["1", "1"]);
}
