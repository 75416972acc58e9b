//! Nothing that we do by ourselves sends a request a second time.

use crate::harness::{Response, Sandbox, Server, Started, assert_holds, wait_until};
use crate::policy::set_policy;
use novi_browser::sys::process;
use serde_json::json;
use std::io::Read;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const CART: &str = "<a id=link href=/pay>Order</a> <a id=hop href=/hop>Order</a>
    <a id=gated href=/pay>Buy</a> <a id=help href=/help>Help</a>
    <button id=asked onclick=\"if (confirm('Sure?')) location = '/pay'\">Order</button>
    <button id=pushed onclick=\"fetch('/pay').then(() => history.pushState(0, '', '/pay'))\">Order</button>
    <form method=post action=/pay><button id=post>Order</button>
    <button id=post-hop formaction=/hop>Order</button></form>";

fn crash_renderers(sandbox: &Sandbox) {
    for (pid, line) in sandbox.processes() {
        if line.contains("--type=renderer") {
            process::kill(pid);
            process::wait_until_gone(pid, crate::harness::PATIENCE);
        }
    }
}

#[test]
fn a_page_that_an_irreversible_step_led_to_is_not_loaded_again() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let cart = server.page("/cart", CART);
    server.page("/pay", "Paid <a id=help href=/help>Help</a>");
    server.page("/help", "Help");
    server.route("/hop", |_| Response::redirect("/pay"));
    let payments = || server.requests("GET", "/pay").len() + server.requests("POST", "/pay").len();
    set_policy(&sandbox, json!({"irreversible": [{"action": "click", "name_pattern": "buy"}]}));

    let close = || drop(sandbox.ok(&["close", "-"]));
    let kill = || process::kill(sandbox.worker_pid("-"));
    let crash = || crash_renderers(&sandbox);
    let ways: [(&str, &dyn Fn()); 9] = [
        ("commit('#link', 'a'); done('a')", &close),
        ("commit('#hop', 'b'); done('b')", &crash),
        ("intent('c'); click('#gated'); done('c')", &crash),
        ("commit('#asked', 'd'); done('d'); dialog(True)", &crash),
        ("commit('#pushed', 'e'); done('e')", &crash),
        ("click('#post-hop')", &crash),
        ("click('#post')", &kill),
        ("intent('f'); click('#link'); done('f'); hover('#help')", &crash),
        ("intent('i'); goto('/pay'); done('i'); snap()", &close),
    ];
    for (earlier, (way, upset)) in ways.into_iter().enumerate() {
        assert_holds(&sandbox.exec(&format!("goto({cart:?}); {way}")), &["/pay]"]);
        upset();
        assert_holds(&sandbox.ok(&["snap"]), &["/pay", "never sent twice"]);
        assert_eq!(payments(), earlier + 1, "{way}");
    }

    // A path still means the session's site, and an ordinary page after a commit comes back.
    sandbox.exec("goto('/cart'); commit('#link', 'g'); done('g'); click('#help')");
    close();
    let mut idling = sandbox.command(&["exec", "-c", "goto('/cart'); commit('#link', 'h')"]);
    let answer = Started::new(idling.env("NOVI_BROWSER_IDLE_SECONDS", "1")).finish().ok();
    assert_holds(&answer, &["/help, loaded afresh"]);
    wait_until("the browser has closed", || sandbox.processes().is_empty());
    assert_holds(&sandbox.exec("goto('/help')"), &["/pay", "never sent twice", "/help]"]);
    assert_eq!(payments(), ways.len() + 2);
}

#[test]
fn a_request_that_gets_no_answer_is_uncertain_and_is_not_reloaded() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let pay = format!("http://{}/pay", listener.local_addr().unwrap());
    let payments = Arc::new(AtomicUsize::new(0));
    let counted = payments.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let counted = counted.clone();
            std::thread::spawn(move || {
                if stream.read(&mut [0; 4096]).is_ok_and(|bytes| bytes > 0) {
                    counted.fetch_add(1, SeqCst);
                }
            });
        }
    });
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let cart = server.page(
        "/cart",
        &format!(
            "<button id=fetch onclick=\"fetch('{pay}', {{method: 'POST'}})\">Pay</button>
            <button id=asked onclick=\"if (confirm('Sure?')) location = '{pay}'\">Pay</button>
            <a id=link href={pay}>Pay</a>"
        ),
    );
    for way in ["click('#fetch')", "click('#asked'); dialog(True)", "commit('#link', 'k')"] {
        let ran = sandbox.run(&["--json", "exec", "-c", &format!("goto({cart:?}); {way}")]);
        assert_holds(&ran.stdout, &["UNCERTAIN", "/pay", "no answer"]);
    }
    // Chrome itself may resend at once on a connection that it had opened ahead. Its error page
    // would reload after a second, and only time can show that it does not.
    let sent = payments.load(SeqCst);
    sandbox.exec("wait(seconds=2.5)");
    assert_eq!(payments.load(SeqCst), sent);
    sandbox.run(&["exec", "-c", "intent('k')"]).fails(1, "UNKNOWN_OUTCOME");
}
