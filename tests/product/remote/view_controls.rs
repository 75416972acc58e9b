//! What Chrome draws or does outside the page, and a phone's screen. All of it goes over a slow line.

use super::line::Line;
use super::person::{FORM, GREEN, Person, link_in, page_saw};
use super::view::shop_with_a_busy_form;
use crate::harness::{Outside, Sandbox, Shop, assert_holds};

const NOTE: &str = "Fill in the form as ann. The code comes by text message to the office phone. \
    Afterwards choose Korea as the country, and press Done. Do not change the password.";

/// `press` is the Python function that clicks or taps.
fn work_the_form(shop: &Shop, sandbox: &Sandbox, device: &str, press: &str) -> Person {
    let mut person = Person::new(sandbox);
    sandbox.ok(&["exec", "No1", "-c", &format!("goto('{}')", shop.server.page("/form", FORM))]);
    page_saw(shop, "frame loaded");
    let (_, link) = Line::for_link(&link_in(&sandbox.ok(&["view", "--note", NOTE])));
    person
        .does(&format!("visit({link:?}, {device}); {GREEN}; use = lambda it: {press}(*cell(it))"));

    // Under its prompt the tab would take nothing of what follows.
    person.does("use('passkey'); sees('asked for a passkey')");
    page_saw(shop, "NotAllowedError");

    for (list, country) in [("list", "Korea"), ("framed_list", "Peru")] {
        person.does(&format!("use('{list}'); press('{country}')"));
        page_saw(shop, country);
    }
    for (field, date) in [("date", "2027-01-31"), ("calendar", "2028-02-29")] {
        person.does(&format!(
            "use('{field}'); page.locator('[name=value]').fill('{date}'); press('OK')"
        ));
        page_saw(shop, date);
    }
    person.does(
        "use('file'); page.locator('[name=files]').set_input_files(\
         {'name': '표.txt', 'mimeType': 'text/plain', 'buffer': b'=7'})",
    );
    page_saw(shop, "표.txt=7");

    person.does(
        "use('code'); press('Clipboard'); page.locator('[name=text]').fill('123456'); \
         press('Send')",
    );
    page_saw(shop, "code 1,2,3,4,5,6");
    person.does(
        "use('backup'); press('Clipboard'); \
         expect(page.locator('[name=copied]')).to_have_value('Backup 8841'); press('Close')",
    );
    person
}

#[test]
fn a_finger_works_a_form_on_a_small_dense_screen_and_is_told_what_cannot_be_shown() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = work_the_form(&shop, &sandbox, "DENSE_PHONE", "page.touchscreen.tap");
    person.does("use('copy'); sees('copied some text'); has_copied('Token 77')");
    person.does("use('copy'); has_copied('Token 78')");
    // Some browsers let no page write so long after the tap.
    person
        .does("page.evaluate('() => { navigator.clipboard.writeText = () => Promise.reject() }')");
    person.does(
        "use('copy'); sees('Press the clipboard button'); use('text'); press('Clipboard'); \
         expect(page.locator('[name=copied]')).to_have_value('Backup 8841'); press('Close')",
    );
    person.does("use('download'); sees('“codes.txt” goes to the agent')");
    person.does("use('print'); sees('asked to print'); use('camera'); sees('asked for a camera')");
    person.does("use('suggestions'); sees('press the keyboard button'); sees('Lima, Seoul')");

    // The keyboard leaves less room than there is above the field.
    person.does("press('Keyboard'); page.set_viewport_size({'width': 390, 'height': 330})");
    page_saw(&shop, "field in view");

    for (width, height) in [(390, 760), (760, 340)] {
        person.does(&format!(
            "page.set_viewport_size({{'width': {width}, 'height': {height}}}); reads_whole_note()"
        ));
    }
    person.does(
        "press('Hand back'); sees('Watching the agent'); pinch(); \
         page.wait_for_function('() => visualViewport.scale > 1.5')",
    );
    assert!(!sandbox.exec("1").contains("still have control"));
}

#[test]
fn a_mouse_works_the_form_and_done_checks_the_login_on_the_cdp_provider() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let outside = Outside::start(&sandbox, &["about:blank"]);
    sandbox.ok(&["add", "No1", "--cdp", &outside.http()]);
    let mut person = work_the_form(&shop, &sandbox, "LAPTOP", "page.mouse.click");
    person.does("page.keyboard.press('Control+c'); has_copied('Backup 8841')");
    person.does("use('code'); paste('654321')");
    page_saw(&shop, "code 6,5,4,3,2,1");

    person.does("use('text'); press('Done'); sees('Not signed in yet'); page.keyboard.type('a')");
    page_saw(&shop, "typed a");
    shop.server.page("/account", "Hello");
    person.does("reach('Done'); sees('You are signed in')");
    assert_holds(&sandbox.exec("page.evaluate('innerWidth')"), &["1440", "Shop is READY"]);
    assert!(!sandbox.home().join("No1/profile").exists(), "a browser of our own was started");
}
