//! The live view, with a second Chromium as the person.

use super::person::{GREEN, Person, link_in, page_saw, times_seen};
use super::with_program;
use crate::harness::shop::PASSWORD;
use crate::harness::{Response, Sandbox, Shop, assert_holds, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

/// Its parts are rows of 50 pixels, and it tells the server what happens to it.
const SIGN_IN: &str = r#"<title>{url} $(x)</title><body style="margin:0;height:3000px;background:rgb(200,255,200)">
<style>input, button { display: block; box-sizing: border-box; margin: 0; width: 300px; height: 50px }</style>
<form method=post><input name=user><input name=password type=password><input name=greeting></form>
<button onclick="alert('Careful'); saw('asked ' + confirm('Sure?') + ' ' + prompt('Code?', '0'))">Ask</button>
<button onclick="window.open('/popup')">Popup</button>
<input type=range value=0 onchange="saw('slid ' + (this.value > 50))">
<script>
var saw = (what) => fetch('/saw', { method: 'POST', body: what });
onscroll = () => saw(scrollY ? 'scrolled' : 'at the top');
addEventListener('compositionupdate', (event) => saw('composing ' + event.data));
addEventListener('keypress', (event) => event.key === 'Enter' && document.forms[0].submit());
</script>"#;
const POPUP: &str =
    r#"<body style="background:rgb(200,200,255)" onkeyup="opener.saw('popup ' + event.key)">"#;
pub(super) fn shop_with_a_busy_form() -> (Shop, Sandbox) {
    let (shop, sandbox) = Shop::registered();
    let site = shop.clone();
    shop.server.route("/login", move |request| match request.method.as_str() {
        "GET" => Response::html(SIGN_IN),
        _ => site.login(request),
    });
    shop.server.page("/popup", POPUP);
    shop.server.page("/saw", "");
    (shop, sandbox)
}

/// The status of a request to the link's server. `{host}` and `{pass}` in the headers are filled
/// in.
fn status(link: &str, path: &str, headers: &str) -> u16 {
    let (host, token) = link.trim_start_matches("http://").split_once("/#").unwrap();
    let headers =
        headers.replace("{host}", host).replace("{pass}", &format!("{token}.{}", "a".repeat(32)));
    let (mut stream, mut start) = (TcpStream::connect(host).unwrap(), [0; 12]);
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).parse().unwrap()
}

#[test]
fn a_person_signs_in_from_a_laptop_and_takes_over_from_a_phone() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    let opened = sandbox
        .run(&["open", "No1", "--view", "--note", "Sign in as <b>ann</b>"])
        .fails(77, "link");
    let link = link_in(&opened.stdout);
    person.does(&format!(
        "visit({link:?}, LAPTOP); sees('Sign in as <b>ann</b>'); sees('/login'); {GREEN}"
    ));

    // The agent waits, and Done does not take the person's word for it.
    sandbox
        .run(&["exec", "-c", "goto('/never')", "--timeout", "1"])
        .fails(73, "A person still had control");
    let mut agent =
        sandbox.start(&["exec", "-c", "goto('/account'); text('h1'), page.evaluate('innerWidth')"]);
    person.does("press('Done'); sees('Not signed in yet')");

    // The link is spent, but its own browser gets back in.
    person.does(&format!(
        "first = page; visit({link:?}, LAPTOP); sees('no longer works'); page.close(); page = first"
    ));
    person.does("devtools = page.context.new_cdp_session(page)");
    person.does(&format!("page.reload(); sees('You have control'); {GREEN}"));

    person.does(
        "page.mouse.click(*at(100, 175)); sees('Careful'); press('OK'); sees('Sure?'); \
         press('Cancel')",
    );
    person.does("sees('Code?'); page.keyboard.type('42'); page.keyboard.press('Enter')");
    page_saw(&shop, "asked false 42");
    person.does("page.mouse.click(*at(100, 225)); sees('/popup'); sees_tab_in([200, 200, 255])");
    person.does("page.keyboard.press('x')");
    page_saw(&shop, "popup x");
    person.does(&format!("press('Back'); sees('/login'); {GREEN}"));
    person.does("page.mouse.move(*at(500, 300)); page.mouse.wheel(0, 400)");
    page_saw(&shop, "scrolled");
    person.does("page.mouse.wheel(0, -400)");
    page_saw(&shop, "at the top");

    person.does(
        "page.mouse.click(*at(100, 25)); page.keyboard.type('Bob'); page.keyboard.press('Meta+a')",
    );
    person.does(
        "page.keyboard.type('annX'); page.keyboard.press('Backspace'); page.keyboard.press('Tab')",
    );
    person.does(&format!("paste({}); page.mouse.click(*at(100, 125))", json!(PASSWORD)));
    person.does("compose('ㅎ', '하', '한'); compose('ㄱ', '그', '글'); page.keyboard.type(' A😀')");
    page_saw(&shop, "composing 하");
    person.does("page.keyboard.press('Enter')");
    wait_until("the form is sent", || shop.login_attempts() == 1);
    let sent = ["user", "password", "greeting"]
        .map(|name| shop.server.requests("POST", "/login")[0].field(name));
    assert_eq!(sent.map(Option::unwrap), ["ann", PASSWORD, "한글 A😀"]);
    let saved = || fs::read_to_string(sandbox.home().join("No1/session.json")).unwrap_or_default();
    wait_until("the cookie is saved, before Done", || saved().contains("\"sid\""));

    assert!(agent.child().try_wait().unwrap().is_none());
    person.does("press('Done'); sees('You are signed in')");
    assert_holds(
        &agent.finish().ok(),
        &["('Hello, ann', 1440)", "The person pressed Done. Shop is READY."],
    );
    assert!(shop.server.requests("GET", "/never").is_empty());
    person.does("page.reload(); sees('no longer works'); page.close()");

    // A watcher holds nobody up until they take over, and then a running script stops at its next
    // step.
    let link = link_in(&sandbox.ok(&["view"]));
    person.does(&format!("visit({link:?}, PHONE); sees('Watching the agent')"));
    sandbox.exec("goto('/login'); viewport(1000, 700)");
    let script = "page.evaluate('saw(`began`)'); wait(url='/login#go', timeout=90); \
         page.evaluate('innerWidth')";
    shop.server.page(
        "/popup",
        "<script>opener.saw('tapped'); opener.location.hash = 'go'; close()</script>",
    );
    let mut agent = sandbox.start(&["exec", "-c", script]);
    page_saw(&shop, "began");
    person.does(&format!(
        "sees('/login'); press('Take control'); {GREEN}; stroke((8, 275), (290, 275), held=1)"
    ));
    page_saw(&shop, "slid true");
    // The person's dialogs do not end the agent's wait.
    person.does("page.touchscreen.tap(*at(100, 175)); sees('Careful'); press('OK'); sees('Sure?')");
    person.does("press('OK'); sees('Code?'); press('OK')");
    page_saw(&shop, "asked true 0");
    person.does(&format!("page.touchscreen.tap(*at(100, 225)); sees('#go'); {GREEN}"));
    page_saw(&shop, "tapped");
    let before = times_seen(&shop, "scrolled");
    person.does("stroke((350, 500), (350, 100))");
    wait_until("a swipe scrolls", || times_seen(&shop, "scrolled") > before);
    assert!(agent.child().try_wait().unwrap().is_none());
    person.does("press('Hand back'); sees('Watching the agent')");
    assert_holds(&agent.finish().ok(), &["1000", "! A person has used"]);

    let idle = || {
        sandbox.json(&["sessions"])["browsers"][0]["sessions"][0]["idle_seconds"].as_u64().unwrap()
    };
    wait_until("the session is idle", || idle() >= 3);
    wait_until("a person's input counts as use", || {
        person.does("page.mouse.click(*at(350, 100))");
        idle() < 3
    });
    sandbox.ok(&["close", "No1"]);
    person.does("sees('The browser was closed')");
}

#[test]
fn the_hook_hears_of_a_link_that_is_guarded_and_keeps_the_browser_open() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let sandbox = with_program(sandbox, "tell", r#"printf '%s\n' "$@" > told; echo Sent."#)
        .with(
            "NOVI_BROWSER_SHARE_CMD",
            "tell {hwnd} {title} 'as {account}/{session}' {note} {url} {other}",
        )
        .with("NOVI_BROWSER_IDLE_SECONDS", "2");
    sandbox.run(&["open", "No1", "--headed"]).fails(69, "open --view");
    let replaced =
        link_in(&sandbox.run(&["open", "No1", "--view", "--no-remote"]).fails(77, "link").stdout);
    assert!(!sandbox.path("told").exists());

    let answer = sandbox.run(&["open", "No1", "--view", "--note", "a; b \"c\"", "--json"]).stdout;
    let answer = serde_json::from_str::<Value>(&answer).unwrap()["partial"].take();
    let link = answer["view"].as_str().unwrap();
    let told = fs::read_to_string(sandbox.path("told")).unwrap();
    assert_eq!(
        told.lines().collect::<Vec<_>>(),
        ["0", "{url} $(x)", "as No1/main", "a; b \"c\"", link, "{other}"]
    );
    assert_eq!(answer["notices"], json!(["The share command said: Sent."]));

    let socket = "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Protocol: {pass}";
    let bearer = "Host: {host}\r\nAuthorization: Bearer {pass}";
    assert_eq!(status(link, "/", "Host: {host}"), 200);
    assert_eq!(status(link, "/", "Host: other.test"), 403);
    assert_eq!(status(link, "/socket", "Host: {host}"), 401);
    assert_eq!(
        status(
            link,
            "/socket",
            &format!("Host: {{host}}\r\nOrigin: http://other.test\r\n{socket}")
        ),
        403
    );
    assert_eq!(status(&replaced, "/pass", bearer), 401);
    assert_eq!(status(link, "/pass", bearer), 200);
    assert_eq!(status(link, "/pass", &format!("{bearer}b")), 401);

    // A browser that was used later and is not shared closes first.
    sandbox.ok(&["exec", "-", "--session", "other", "-c", "1"]);
    wait_until("the guest has closed", || !sandbox.home().join("-/lock.json").exists());
    assert_eq!(status(link, "/pass", bearer), 200);

    shop.server.page("/account", "Welcome");
    sandbox.ok(&["check", "No1"]);
    wait_until("a passed check has ended the sharing", || {
        sandbox.ok(&["sessions"]).starts_with("No ")
    });
}
