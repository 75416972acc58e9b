//! The Done button, and a site or a line that fails.

use super::line::Line;
use super::person::{FORM, GREEN, Person, link_in, page_saw};
use super::view::shop_with_a_busy_form;
use crate::harness::{Response, Shop, assert_holds, wait_until};
use std::sync::{Mutex, mpsc};

/// The path gives no answer until this is dropped.
fn hang(shop: &Shop, path: &str) -> mpsc::Sender<()> {
    let (hold, released) = mpsc::channel();
    let released = Mutex::new(released);
    shop.server.route(path, move |_| {
        let _ = released.lock().unwrap().recv();
        Response::html("Late")
    });
    hold
}

#[test]
fn done_says_only_what_it_knows_and_no_key_is_lost_in_silence() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    shop.server.route("/gate", |request| match request.header("authorization") {
        _ if request.header("host").starts_with("localhost") => Response::html(FORM),
        "Basic YW5uOm9wZW4=" => Response::html(FORM),
        _ => Response::html("no").status(401).header("WWW-Authenticate", "Basic realm=Staff"),
    });
    sandbox.ok(&["add", "No1", "--site", "Shop", "--untracked"]);
    sandbox.run(&["check", "No1"]).fails(77, "Shop is");
    sandbox.ok(&["exec", "No1", "-c", &format!("goto('{}')", shop.url("/gate"))]);
    let link = link_in(&sandbox.ok(&["view", "No1", "--note", "Pass the gate"]));
    let (line, link) = Line::for_link(&link);
    person.does(&format!("visit({link:?}, LAPTOP)"));
    for password in ["wrong", "open"] {
        person.does(&format!(
            "sees('Staff'); page.get_by_label('User name').fill('ann'); \
             page.get_by_label('Password').fill('{password}'); press('Sign in')"
        ));
    }
    page_saw(&shop, "frame loaded");
    // An untracked site opens no prompt, under which the keys below would be lost.
    person.does(&format!("{GREEN}; page.mouse.click(*cell('passkey'))"));
    page_saw(&shop, "asked for a passkey");

    shop.server.route("/account", |_| Response::html("Down").status(500));
    person.does("page.mouse.click(*cell('text')); press('Done'); sees('is not working just now')");
    person.does("page.keyboard.type('a')");
    page_saw(&shop, "typed a");

    // The line fails while the site hangs, since both take their time.
    let hold = hang(&shop, "/account");
    person.does("press('Done'); sees('Checking…'); page.keyboard.type('b')");
    page_saw(&shop, "typed ab");
    line.stall();
    person.does("page.keyboard.type('X'); sees('No answer yet')");
    line.cut();
    person.does("sees('Nothing that you type or click is sent'); page.keyboard.type('Y')");
    line.mend();
    person.does("sees('may be lost'); sees('The site did not answer'); page.keyboard.type('c')");
    page_saw(&shop, "typed abc");
    drop(hold);

    shop.server.drop_at("/account");
    person.does(
        "press('Done'); sees('is not working just now'); \
         assert 'ERR_' not in page.locator('body').inner_text()",
    );
    person.does("press('Hand back'); sees('Watching the agent')");
    assert_holds(&sandbox.exec("1"), &["pressed Done, but", "ERR_EMPTY_RESPONSE"]);
}

#[test]
fn only_the_site_on_show_is_checked_and_only_a_link_for_signing_in_ends_with_a_check() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    // The last check has failed, and the agent has signed in since.
    sandbox.run(&["check", "No1"]).fails(77, "Shop is");
    shop.server.route("/login", {
        let shop = shop.clone();
        move |request| shop.login(request)
    });
    sandbox.ok(&["exec", "No1", "-c", &shop.sign_in()]);
    let link = link_in(&sandbox.ok(&["view", "--note", "Solve the captcha"]));
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
    person.does(&format!("visit({link:?}, LAPTOP); sees('You have control'); press('Hand back')"));

    // A site that is not registered has no login to check. Done waits for the agent's step.
    shop.expire_sessions();
    shop.server.page("/captcha", "Captcha");
    sandbox.exec(&format!("goto('{}')", shop.server.url_on("other.test", "/captcha")));
    let link = link_in(&sandbox.ok(&["view"]));
    person.does(&format!("page.goto({link:?}); sees('/captcha')"));
    let hold = hang(&shop, "/slow");
    let agent = sandbox.start(&["exec", "-c", "goto('/slow'); wait(seconds=0.1)"]);
    wait_until("the agent is in its step", || !shop.server.requests("GET", "/slow").is_empty());
    person.does("press('Done'); sees('in the middle of a step')");
    drop(hold);
    person.does("sees('Handed back')");
    assert_holds(&agent.finish().ok(), &["The person pressed Done."]);
}
