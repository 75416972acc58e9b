//! What Chrome draws outside the page, the clipboard, and sharing control over a slow line.

use super::view::{GREEN, Person, link_in, page_saw, shop_with_a_busy_form};
use crate::harness::{Outside, Response, Sandbox, Shop, assert_holds};
use novi_browser::sys::process;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// Its parts are rows of 50 pixels.
const FORM: &str = r#"<meta charset=utf-8><body style="margin:0;background:rgb(200,255,200)">
<style>body > * { display: block; box-sizing: border-box; margin: 0; width: 300px; height: 50px }
style, script { display: none }</style>
<select onchange="saw(value)"><option>Chile<option>Korea</select>
<input type=date onchange="saw(value)">
<input type=file onchange="files[0].text().then(text => saw(files[0].name + text))">
<input onpaste="saw('pasted ' + event.clipboardData.getData('text'))">
<input value="Backup 8841" onfocus="select()">
<button onclick="location = '/form?n=18'">Next</button>
<button id=delete onclick="saw('deleted')">Delete</button>
<script>var saw = (what) => fetch('/saw', { method: 'POST', body: what })</script>"#;

/// The same link, through a line that delays each direction by 100 ms.
fn through_slow_line(link: &str) -> String {
    fn delay(mut from: TcpStream, mut to: TcpStream) {
        let (sender, queue) = std::sync::mpsc::channel::<(Instant, Vec<u8>)>();
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(length @ 1..) = from.read(&mut bytes) {
                let due = Instant::now() + Duration::from_millis(100);
                let _ = sender.send((due, bytes[..length].to_vec()));
            }
        });
        std::thread::spawn(move || {
            for (due, bytes) in queue {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                let _ = to.write_all(&bytes);
            }
            let _ = to.shutdown(Shutdown::Both);
        });
    }
    let (host, token) = link.trim_start_matches("http://").split_once("/#").unwrap();
    let (listener, host) = (TcpListener::bind("127.0.0.1:0").unwrap(), host.to_owned());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(&host) else { continue };
            delay(near.try_clone().unwrap(), far.try_clone().unwrap());
            delay(far, near);
        }
    });
    format!("http://{address}/#{token}")
}

fn work_the_form(shop: &Shop, sandbox: &Sandbox, device: &str, press: &str) {
    let mut person = Person::new(sandbox);
    sandbox.exec(&format!("goto('{}')", shop.server.page("/form", FORM)));
    let link = through_slow_line(&link_in(&sandbox.ok(&["view", "--note", "Fill it in"])));
    person.does(&format!("visit({link:?}, {device}); {GREEN}; {press}(*at(100, 25))"));
    person.does("press('Korea')");
    page_saw(shop, "Korea");
    person.does(&format!(
        "{press}(*at(288, 75)); page.locator('[name=value]').fill('2027-01-31'); press('OK')"
    ));
    page_saw(shop, "2027-01-31");
    person.does(&format!(
        "{press}(*at(30, 112)); page.locator('[name=files]').set_input_files(\
         {{'name': '표.txt', 'mimeType': 'text/plain', 'buffer': b'=7'}})"
    ));
    page_saw(shop, "표.txt=7");
    person.does(&format!(
        "{press}(*at(100, 175)); press('Clipboard'); page.locator('[name=text]').fill('123456'); \
         press('Send')"
    ));
    page_saw(shop, "pasted 123456");
    person.does(&format!(
        "{press}(*at(200, 225)); press('Clipboard'); \
         expect(page.locator('[name=copied]')).to_have_value('Backup 8841'); press('Close')"
    ));
}

#[test]
fn a_finger_sets_lists_dates_and_files_and_uses_the_clipboard_over_a_slow_line() {
    let (shop, sandbox) = shop_with_a_busy_form();
    work_the_form(&shop, &sandbox, "PHONE", "page.touchscreen.tap");
}

#[test]
fn a_mouse_does_the_same_on_the_cdp_provider() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let outside = Outside::start(&sandbox, &["about:blank"]);
    sandbox.ok(&["tabs", "--cdp", &outside.http()]);
    work_the_form(&shop, &sandbox, "LAPTOP", "page.mouse.click");
}

#[test]
fn a_script_stops_after_a_persons_input_and_a_bare_move_takes_no_control() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    sandbox.exec(&format!("goto('{}?n=17')", shop.server.page("/form", FORM)));
    let link = through_slow_line(&link_in(&sandbox.ok(&["view"])));
    person.does(&format!("visit({link:?}, LAPTOP); sees('Watching the agent'); sees('n=17')"));
    let script = "import os\npage.evaluate('saw(`began`)')\n\
        while not os.path.exists('go'): wait(seconds=0.1)\nclick('#delete')";
    let agent = sandbox.start(&["exec", "-c", script]);
    page_saw(&shop, "began");
    person.does(&format!(
        "press('Take control'); {GREEN}; page.mouse.click(*at(100, 275)); sees('n=18')"
    ));
    std::fs::write(sandbox.path("go"), "").unwrap();
    // The keyboard alone reaches the button.
    person.does(
        "page.keyboard.press('Escape'); page.keyboard.press('Tab')\n\
         while page.evaluate('document.activeElement.id') != 'control': page.keyboard.press('Tab')\n\
         page.keyboard.press('Enter'); page.mouse.move(600, 300, steps=30)\n\
         sees('Watching the agent')",
    );
    let stopped = agent.finish().fails(1, "A person used the page");
    assert_holds(&(stopped.stdout + &stopped.stderr), &["n=18"]);
    assert!(!shop.server.requests("POST", "/saw").iter().any(|saw| saw.body == "deleted"));

    person.does("press('Take control'); sees('You have control'); press('Hand back')");
    person.does("sees('Watching the agent')");
    assert_holds(&sandbox.exec("1"), &["! A person"]);

    person.does("page.clock.install()");
    process::kill(sandbox.worker_pid("-"));
    person.does(
        "sees('connection was lost'); page.clock.run_for(130_000); sees('cannot be reached')",
    );
}

#[test]
fn a_person_answers_an_http_challenge_and_done_says_only_what_it_knows() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    shop.server.route("/gate", |request| match request.header("authorization") {
        "Basic YW5uOm9wZW4=" => Response::html(FORM),
        _ => Response::html("no").status(401).header("WWW-Authenticate", "Basic realm=Staff"),
    });
    sandbox.ok(&["exec", "No1", "-c", &format!("goto('{}')", shop.url("/gate"))]);
    let link = link_in(&sandbox.ok(&["view", "No1", "--note", "Pass the gate"]));
    person.does(&format!("visit({link:?}, LAPTOP)"));
    for password in ["wrong", "open"] {
        person.does(&format!(
            "sees('Staff'); page.get_by_label('User name').fill('ann'); \
             page.get_by_label('Password').fill('{password}'); press('Sign in')"
        ));
    }
    person.does(GREEN);

    shop.server.route("/account", |_| Response::html("Down").status(500));
    person.does("page.mouse.click(*at(100, 175)); press('Done'); sees('could not be checked')");
    // The field still has the keys.
    person.does(
        "page.evaluate('navigator.clipboard.writeText(`42`)'); page.keyboard.press('Control+v')",
    );
    page_saw(&shop, "pasted 42");
    person.does("press('Hand back'); sees('Watching the agent')");
    assert_holds(&sandbox.exec("1"), &["pressed Done, but"]);

    // A login that holds does not end a link that was made for something else.
    shop.server.page("/account", "<h1>Hello, ann</h1>");
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
    person.does("press('Take control'); sees('You have control'); press('Hand back')");

    // A site that is not registered has no login to check.
    let elsewhere = shop.server.url_on("other.test", "/gate");
    shop.server.route("/account", |_| Response::redirect("/login"));
    sandbox.exec(&format!("goto('{elsewhere}')"));
    let link = link_in(&sandbox.ok(&["view"]));
    person.does(&format!("visit({link:?}, LAPTOP); press('Done'); sees('Handed back')"));
}
