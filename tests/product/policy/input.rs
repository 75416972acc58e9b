//! `confirm`, `irreversible` and `secrets_only`, by every way of making input.

use super::*;
use crate::harness::Shop;
use crate::harness::shop::PASSWORD;

const WAYS_TO_PAY: &[&str] = &[
    "click('#pay')",
    "click('#word')",
    "click('#label')",
    "click('#other')",
    "click('#box')",
    "click('#icon')",
    "click('#inner')",
    "human_click('#pay')",
    "page.get_by_role('button', name='Pay now').click()",
    "page.mouse.click(700, 325)",
    "page.mouse.move(700, 325); page.mouse.down(); page.mouse.up()",
    "drag('#pay', '#word')",
    "press('Enter', '#note')",
    "press('Enter', '#pay')",
    "press('Space', '#pay')",
    "page.focus('#note'); page.keyboard.press('NumpadEnter')",
    "page.focus('#pay'); page.keyboard.down(' '); page.keyboard.up(' ')",
    "type_text('a b\\n', '#note')",
    "type_text('a\\t ', '#note')",
    "page.focus('#note'); page.keyboard.insert_text('\\n')",
    "fill_form({'#note': 'x'}, submit='#pay')",
];

#[test]
fn however_it_is_made_a_gated_click_waits_for_a_yes_and_is_sent_once() {
    let (till, sandbox) = Till::guarded();
    for (paid, way) in WAYS_TO_PAY.iter().enumerate() {
        let id = asks(&sandbox, way, "Pay");
        assert_eq!(till.payments(), paid, "{way}");
        allow(&sandbox, &id);
        wait_until(way, || till.payments() > paid);
    }
    // Each click of two has a question of its own.
    for way in
        ["click('#box', count=2)", "page.mouse.dblclick(700, 325)", "type_text('\\n\\n', '#note')"]
    {
        let (paid, id) = (till.payments(), asks(&sandbox, way, "Pay"));
        sandbox.ok(&["approve", &id]);
        question(&sandbox, &["exec", "--resume", &id], "Pay");
        wait_until(way, || till.payments() > paid);
    }
    // A search for an option sends no Enter. Creating one does.
    sandbox.run(&["exec", "-c", "select('#city', 'x\\n')"]).fails(1, "has no option");
    asks(&sandbox, "select('#city', 'x', create=True)", "Pay");
    refused(&sandbox, "press('Tab+Enter', '#note')", "one by one");
    sandbox.exec(
        "click('#step'); hover('#pay'); click('#note'); type_text('pay or buy'); press('Tab')",
    );
    assert_eq!((till.payments(), till.steps()), (WAYS_TO_PAY.len() + 3, 1));
}

#[test]
fn however_it_is_made_an_irreversible_click_takes_an_intent_of_its_own() {
    let (till, sandbox) = Till::guarded();
    set_policy(&sandbox, json!({ "irreversible": pay_rule() }));
    let attempt = |way| {
        format!(
            "try:\n    {way}\nexcept BrowserError as error:\n    print('open intent' in \
             str(error))\n"
        )
    };
    let attempts: String = WAYS_TO_PAY.iter().map(attempt).collect();
    assert_eq!(sandbox.output(&attempts).matches("True").count(), WAYS_TO_PAY.len());
    assert_eq!(till.payments(), 0);

    sandbox.exec("intent('one'); click('#step')");
    sandbox.exec("press('Enter', '#note')");
    refused(&sandbox, "click('#pay')", "open intent");
    refused(&sandbox, "intent('two'); done('two'); click('#pay')", "open intent");
    sandbox.exec("commit('#pay', 'three')");
    refused(&sandbox, "page.mouse.click(700, 325)", "open intent");
    assert_eq!(till.payments(), 2);

    // With both rules, a commit that is dropped while it waits has sent nothing, and its key is
    // free again.
    set_policy(&sandbox, json!({ "irreversible": pay_rule(), "confirm": pay_rule() }));
    asks(&sandbox, "fill('#note', 'x'); commit('#pay', 'four')", "Pay");
    allow(&sandbox, &asks(&sandbox, "commit('#pay', 'four')", "Pay"));
    assert_eq!(till.payments(), 3);
}

#[test]
fn the_strict_preset_signs_in_with_a_secret_and_asks_before_uploads_and_dialogs() {
    let (shop, sandbox) = Shop::registered();
    let sandbox = sandbox.with("NOVI_BROWSER_SECRET_SHOP", PASSWORD);
    sandbox.ok(&["policy", "No1", "--preset", "strict"]);
    let form = shop.server.page(
        "/form",
        "<form method=post action=/login oninput=\"fetch('/typed?' + event.target.name)\"><input id=user name=user>
        <input id=password name=password type=password><button>Submit</button></form>
        <input id=code autocomplete=one-time-code><input id=card autocomplete=cc-number>
        <input id=file type=file aria-label=Receipt onchange=\"fetch('/uploaded')\">
        <button id=pick onclick='file.click()'>Attach</button>
        <button id=ask onclick=\"confirm('Sure?') && fetch('/accepted')\">Archive</button>",
    );
    shop.server.page("/typed", "");
    sandbox.ok(&["goto", &form, "-p", "No1"]);
    for way in [
        "fill('#password', 'plain')",
        "page.locator('#code').fill('123456')",
        "fill_form({'#card': '4242'})",
        "type_text('plain', '#password')",
        "press('p', '#password')",
        "press('Control+v', '#password')",
        "click('#password'); page.keyboard.insert_text('plain')",
        "click('#password'); page.keyboard.down('p')",
        "type_text('ann\\tplain', '#user')",
    ] {
        sandbox.run(&["exec", "-c", way]).fails(1, "secrets_only");
    }
    assert!(shop.server.requests("GET", "/typed").iter().all(|typed| typed.query == "user"));

    fs::write(sandbox.path("receipt.txt"), "paid").unwrap();
    let chooser = "with page.expect_file_chooser() as it:\n    \
         click('#pick')\nit.value.set_files('receipt.txt')";
    let uploads = ["upload('#file', 'receipt.txt')", "upload('#pick', 'other.txt')", chooser];
    fs::write(sandbox.path("other.txt"), "paid").unwrap();
    for (sent, way) in uploads.into_iter().enumerate() {
        let id = asks(&sandbox, way, ".txt");
        assert_eq!(shop.server.requests("GET", "/uploaded").len(), sent);
        allow(&sandbox, &id);
        wait_until(way, || shop.server.requests("GET", "/uploaded").len() > sent);
    }

    sandbox.exec("click('#ask'); dialog(False)");
    let dialogs = [
        "click('#ask'); dialog(True)",
        "page.once('dialog', lambda it: it.accept()); click('#ask')",
    ];
    for (sent, way) in dialogs.into_iter().enumerate() {
        let id = asks(&sandbox, way, "accept the dialog \"Sure?\"");
        assert_eq!(shop.server.requests("GET", "/accepted").len(), sent);
        allow(&sandbox, &id);
        wait_until(way, || shop.server.requests("GET", "/accepted").len() > sent);
    }

    // The button's name is on the irreversible list, but this form only signs in.
    let answer = sandbox
        .exec("fill('#user', 'ann'); fill('#password', secret('shop')); click('text=Submit')");
    assert!(answer.ends_with("/account] Account\n"), "{answer}");
    let closing = "<form method=post action=/closed><input type=password><button>Delete \
         account</button></form>";
    refused(
        &sandbox,
        &format!("goto({:?}); click('button')", shop.server.page("/close", closing)),
        "open intent",
    );
    for fields in [
        "<input><input type=password><button>Send",
        "<input><input><input type=password><button>Submit",
    ] {
        let url = shop
            .server
            .page("/wire", &format!("<form method=post action=/closed>{fields}</button></form>"));
        refused(&sandbox, &format!("goto({url:?}); click('button')"), "open intent");
    }
}

#[test]
fn a_rule_may_name_any_kind_of_input() {
    let (till, sandbox) = Till::guarded();
    for (action, way, words) in [
        ("fill", "fill('#note', 'x')", "type into"),
        ("press", "press('Home', '#note')", "press a key in"),
        ("hover", "hover('#note')", "hover over"),
        ("drag", "drag('#note', '#step')", "drag"),
        ("focus", "page.focus('#note')", "focus"),
        ("select", "select('#size', 'Large')", "choose in"),
    ] {
        set_policy(
            &sandbox,
            json!({ "confirm": [{ "action": action, "name_pattern": "note|size" }] }),
        );
        asks(&sandbox, way, words);
    }
    let untouched = "[note.value, size.value, document.activeElement.localName].join()";
    assert_eq!(
        (sandbox.output(&format!("page.evaluate({untouched:?})")), till.steps()),
        (",Small,body".into(), 0)
    );
}
