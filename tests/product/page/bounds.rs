//! Pages that never stop, and text that must not reach an answer whole or at all.

use super::{Bench, has, lacks};
use crate::harness::{Response, Sandbox};

#[test]
fn goto_leaves_a_page_that_opens_dialogs_without_end() {
    let bench = Bench::new();
    let next = bench.server.url(&bench.serve("<h1>Next</h1><script>note('arrived')</script>"));
    for dialog in ["confirm", "prompt"] {
        bench.open(&format!("<button onclick='while (1) {dialog}(`Stay?`)'>Go</button>"));
        bench.exec("click('button')");
        has(&bench.ok(&["goto", &next]), &["heading \"Next\"", "kept opening dialogs"]);
        bench.noted(&["arrived"]);
    }
    bench.open("<button onclick='confirm(1); confirm(2)'>Go</button>");
    bench.exec("click('button')");
    let left = bench.ok(&["goto", &next]);
    has(&left, &["heading \"Next\""]);
    lacks(&left, &["replaced"]);
}

#[test]
fn body_gives_a_response_that_the_page_never_read() {
    let bench = Bench::new();
    bench.server.route("/save", |_| {
        Response::new("text/plain", "disk full").status(500).header("Cache-Control", "no-store")
    });
    bench.open("<button onclick=\"fetch('/save').then(r => window.kept = r)\">Save</button>");
    let code = "click('button'); seq = network('/save')[0]['seq']; print(body(seq)); body(seq)";
    has(&bench.exec(code), &["disk full\ndisk full"]);
}

#[test]
fn passwords_stay_out_of_addresses_and_logs() {
    let bench = Bench::of(Sandbox::new());
    let url = bench.server.url(&bench.serve("<a href=next>Next</a>"));
    let mut shown = bench.ok(&["goto", &url.replace("://", "://dev:s3cr%40t@")]);
    shown += &bench.exec("print(page.url, pages(), page.evaluate('document.URL')); network()");
    shown += &bench.ok(&["sessions", "--json"]);
    shown += &bench.run(&["goto", "http://dev:0ther@127.0.0.1:1/"]).stderr;
    lacks(&shown, &["dev:", "s3cr", "0ther"]);

    bench.open(
        "<form onsubmit='event.preventDefault(); throw Error(`bad ${p.value}`)' \
         oninput='console.log(JSON.stringify({got: event.target.value}))'>\
         <input id=u><input id=p type=password><button>Go</button></form>",
    );
    let mut shown = bench.exec("fill('#u', 'annie'); fill('#p', 'hunter\"2'); console()");
    shown += &bench.exec("fill('#p', ''); type_text('Zebrafish\\n', '#p'); console(); errors()");
    shown += &bench.exec("console(since=0)");
    has(&shown, &["annie", "bad <password>"]);
    lacks(&shown, &["hunter", "Zebr"]);
}

#[test]
fn a_huge_address_or_exception_is_cut() {
    let bench = Bench::new();
    bench.open("<button onclick=\"location.hash = 'x'.repeat(1e6)\">Go</button>");
    let mut answers = vec![bench.exec("click('button')"), bench.ok(&["pages"])];
    answers.push(bench.ok(&["--json", "snap"]));
    answers.push(bench.ok(&["--json", "sessions"]));
    answers.push(bench.fails("raise ValueError('y' * 10_000_000)", "ValueError"));
    answers.push(bench.fails("page.evaluate('throw Error(`z`.repeat(1e7))')", "zzz"));
    for answer in answers {
        assert!(answer.len() < 25_000, "{} bytes: {answer:.300}", answer.len());
    }
    assert!(bench.exec("1").len() < 700);
    has(&bench.exec("len(page.url) > 1_000_000"), &["True"]);
}

#[test]
fn a_timeout_takes_a_unit_and_says_when_it_counted_milliseconds() {
    let bench = Bench::new();
    bench.open("<p>Ready</p>");
    let ran = bench.run(&["wait", "--text", "Never", "--timeout", "1800"]).fails(1, "Waited 1.8 s");
    has(&ran.stderr, &["milliseconds", "'1800s'"]);
    bench.run(&["wait", "--text", "Never", "--timeout", "200ms"]).fails(1, "Waited 0.2 s");
    bench.ok(&["wait", "--text", "Ready", "--timeout", "30m"]);
    bench.ok(&["exec", "--timeout", "2m", "-c", "wait('Ready', timeout='1800s')"]);
    bench.run(&["wait", "--text", "Ready", "--timeout", "soon"]).fails(2, "30m");
    has(&bench.ok(&["wait", "--help"]), &["milliseconds", "30m"]);
}
