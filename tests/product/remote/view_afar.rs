//! The live view through a real `ssh -L` with 200 ms of latency, in Chromium and in Firefox.
//! `cargo xtask view` runs these.

use super::line::{Line, on_port, port_of};
use super::person::{FORM, GREEN, Person, link_in, page_saw};
use super::sshd::{Sshd, connected_to, free_port};
use super::view::shop_with_a_busy_form;
use crate::harness::shop::PASSWORD;
use crate::harness::{Sandbox, Shop, Started, assert_holds, wait_until};
use novi_browser::sys::process;
use serde_json::json;
use std::net::TcpStream;

/// The person's machine, which reaches the agent's through a slow line to its `sshd`.
struct Afar {
    near: Sandbox,
    line: Line,
    /// The near end of the tunnel.
    port: u16,
    _sshd: Sshd,
}

impl Afar {
    fn new(far: &Sandbox) -> Self {
        let (near, sshd) = connected_to(far);
        Self { near, line: Line::to(sshd.port), port: free_port(), _sshd: sshd }
    }

    /// Runs the command that comes with a link, from another local port.
    fn tunnel(&self, link: &str) -> Started {
        let ports = format!("{}:127.0.0.1:{}", self.port, port_of(link));
        let line = self.line.port.to_string();
        let ssh = Started::new(self.near.program("ssh").args(["-p", &line, "-NL", &ports, "far"]));
        wait_until("the tunnel is up", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        ssh
    }
}

/// Gives the link, and an agent that waits for the sign-in.
fn ask_to_sign_in(sandbox: &Sandbox) -> (String, Started) {
    let link = link_in(&sandbox.run(&["open", "No1", "--view"]).fails(77, "link").stdout);
    let script = "page.evaluate('saw(`began`)'); wait(url='/account', timeout=240); text('h1')";
    (link, sandbox.start(&["exec", "-c", script, "--timeout", "300"]))
}

fn assert_signed_in(shop: &Shop, agent: Started) {
    assert_eq!(shop.login_attempts(), 1);
    assert_holds(&agent.finish().ok(), &["Hello, ann", "! A person has used", "Shop is READY"]);
}

#[test]
#[ignore = "run by `cargo xtask view`"]
fn a_phone_signs_in_through_a_tunnel_that_breaks_half_way() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let (mut person, afar) = (Person::new(&sandbox), Afar::new(&sandbox));
    let (link, agent) = ask_to_sign_in(&sandbox);
    page_saw(&shop, "began");
    let ssh = afar.tunnel(&link);
    person.does(&format!("visit({:?}, PHONE); {GREEN}", on_port(&link, afar.port)));
    person.does("page.touchscreen.tap(*at(100, 25)); press('Keyboard'); compose('a', 'an', 'ann')");
    person.does("page.touchscreen.tap(*at(100, 175)); sees('Careful'); press('OK')");
    person.does("sees('Sure?')");

    // The question outlasts the connection.
    drop(ssh);
    person.does("sees('The connection was lost')");
    let _ssh = afar.tunnel(&link);
    person.does("expect(page.locator('#down')).to_be_hidden(); sees('Sure?'); press('OK')");
    person.does("sees('Code?'); press('OK')");
    page_saw(&shop, "asked true 0");

    person.does(&format!(
        "page.touchscreen.tap(*at(100, 75)); press('Clipboard'); \
         page.locator('[name=text]').fill({}); press('Send')",
        json!(PASSWORD)
    ));
    person.does("press('Keyboard'); page.keyboard.press('Enter'); sees('/account')");
    person.does("press('Done'); sees('You are signed in')");
    assert_signed_in(&shop, agent);

    // The tunnel stays up when the worker dies.
    let link = on_port(&link_in(&sandbox.ok(&["view"])), afar.port);
    person.does(&format!("page.goto({link:?}); sees('Watching the agent'); page.clock.install()"));
    process::kill(sandbox.worker_pid("No1"));
    person.does("sees('was lost'); page.clock.run_for(130_000); sees('cannot be reached')");
}

#[test]
#[ignore = "run by `cargo xtask view`"]
fn firefox_signs_in_and_works_a_form_through_a_tunnel() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let (mut person, afar) = (Person::in_firefox(&sandbox), Afar::new(&sandbox));
    let (link, agent) = ask_to_sign_in(&sandbox);
    page_saw(&shop, "began");
    let _ssh = afar.tunnel(&link);
    person.does(&format!("await page.goto({:?}); await seesTab()", on_port(&link, afar.port)));
    person.does("await page.reload(); await sees('You have control'); await seesTab()");
    person.does("await page.mouse.move(500, 300); await page.mouse.wheel({ deltaY: 400 })");
    page_saw(&shop, "scrolled");
    person.does("await page.mouse.wheel({ deltaY: -400 })");
    page_saw(&shop, "at the top");
    person.does("await click(100, 25); await press('Done'); await sees('Not signed in yet')");
    person.does(&format!(
        "await page.keyboard.type('annX'); await page.keyboard.press('Backspace'); \
         await page.keyboard.press('Tab'); await page.keyboard.type({}); \
         await page.keyboard.press('Enter'); await sees('/account')",
        json!(PASSWORD)
    ));
    person.does(
        "for (const key of ['Escape', 'Tab', 'Enter']) await page.keyboard.press(key); \
         await sees('You are signed in')",
    );
    assert_signed_in(&shop, agent);

    sandbox.exec(&format!("goto('{}')", shop.server.page("/form", FORM)));
    let link = on_port(&link_in(&sandbox.ok(&["view", "--note", "Fill it in"])), afar.port);
    person.does(&format!("await page.goto('about:blank'); await page.goto({link:?})"));
    person.does("await seesTab(); await click(75, 25); await press('Korea')");
    page_saw(&shop, "Korea");
    person.does(
        "await click(288, 25); await sees('Choose a value'); await page.keyboard.type('01312027'); \
         await press('OK')",
    );
    page_saw(&shop, "2027-01-31");
    std::fs::write(sandbox.path("list.txt"), "=7").unwrap();
    person.does(&format!(
        "await click(30, 62); await sees('asks for a file'); \
         await (await page.$('[name=files]')).uploadFile({:?})",
        sandbox.path("list.txt")
    ));
    page_saw(&shop, "list.txt=7");

    // Text leaves the page for Firefox's clipboard, and comes back from there. The card's text
    // arrives after the copy's.
    person.does(
        "await click(225, 125); await control('c'); await press('Clipboard'); \
         await until('document.forms[0].copied.value'); await press('Close'); \
         await click(225, 75); await control('v')",
    );
    page_saw(&shop, "typed Backup 8841");
    person.does(
        "await click(75, 225); await sees('to your clipboard'); await click(75, 125); \
         await control('v')",
    );
    page_saw(&shop, "code T,o,k,e,n, ");

    person.does(
        "await press('Hand back'); await page.mouse.move(600, 300, { steps: 30 }); \
         await sees('Watching the agent')",
    );
    assert!(!sandbox.exec("1").contains("still have control"));
    sandbox.ok(&["close", "No1"]);
    person.does("await sees('The browser was closed')");
}
