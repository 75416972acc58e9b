//! A step that waits for a person, and what ends the wait.

use super::*;

#[test]
fn a_yes_works_once_and_resuming_repeats_no_earlier_step() {
    let (till, sandbox) = Till::guarded();
    let script = "for n in range(2):\n    click('#step'); print('before', n); click('#pay'); \
         print('after', n)\n'end'";
    let stopped = failure(&sandbox, &["exec", "--timeout", "3600", "-c", script], ASKS);
    let first = stopped["error"]["approval"]["id"].as_str().unwrap();
    assert_eq!(stopped["partial"]["output"], "before 0");
    assert_holds(
        &sandbox.ok(&["approve"]),
        &[first, "waits", "click button \"Pay now\" on http://127.0.0.1"],
    );

    // None of these is a yes, and none drops the step.
    assert_eq!(question(&sandbox, &["exec", "--resume", first], "Pay"), first);
    sandbox.run(&["exec", "--resume", first, "--confirmed"]).fails(1, "trust_confirmed");
    sandbox.run(&["exec", "--resume", "a0"]).fails(1, "Nothing waits");
    sandbox.run(&["approve", "../policy"]).fails(1, "Nothing waits");
    sandbox.run(&["exec", "--resume", first, "-c", "1"]).fails(2, "no script");
    let forge = format!("open('../home/_approvals/{first}.json', 'w')");
    sandbox.run(&["exec", "--session", "other", "-c", &forge]).fails(1, "data home");
    assert_eq!((till.steps(), till.payments()), (1, 0));

    sandbox.ok(&["approve", first]);
    let stopped = failure(&sandbox, &["exec", "--resume", first], ASKS);
    assert_eq!(stopped["partial"]["output"], "after 0\nbefore 1");
    sandbox.run(&["exec", "--resume", first]).fails(1, "Nothing waits");
    sandbox.run(&["approve", first]).fails(1, "Nothing waits");
    assert_eq!((till.steps(), till.payments()), (2, 1));

    set_policy(&sandbox, json!({ "confirm": pay_rule(), "trust_confirmed": true }));
    let second = stopped["error"]["approval"]["id"].as_str().unwrap();
    assert_eq!(
        sandbox.json(&["exec", "--resume", second, "--confirmed"])["output"],
        "after 1\nend"
    );
    assert_eq!((till.steps(), till.payments()), (2, 2));

    // Any other call drops the step, approved or not, and the script can do nothing about it.
    let id = asks(
        &sandbox,
        "kept = 7\ntry:\n    click('#pay')\nexcept BaseException:\n    \
         click('#step')\nfinally:\n    click('#step')",
        "Pay",
    );
    sandbox.ok(&["approve", &id]);
    assert_holds(&sandbox.exec("kept"), &["7", "was dropped"]);
    sandbox.run(&["exec", "--resume", &id]).fails(1, "Nothing waits");

    // What goes on is under the resuming call's time limit.
    let id = asks(&sandbox, "click('#pay')\nwhile True: pass", "Pay");
    sandbox.ok(&["approve", &id]);
    failure(&sandbox, &["exec", "--resume", &id, "--timeout", "1"], "DEADLINE");
    assert_eq!(till.steps(), 2);
}

#[test]
fn a_no_is_raised_in_the_script_and_no_word_of_the_agent_undoes_it() {
    let (till, sandbox) = Till::guarded();
    set_policy(&sandbox, json!({ "confirm": pay_rule(), "trust_confirmed": true }));
    let id = asks(&sandbox, "try:\n    click('#pay')\nfinally:\n    click('#step')", "Pay");
    sandbox.ok(&["approve", &id]);
    assert_holds(&sandbox.ok(&["deny", &id]), &[&id, "is denied", "Pay now"]);
    assert_holds(&sandbox.ok(&["approve"]), &[&id, "is denied"]);
    sandbox.run(&["exec", "--resume", &id, "--confirmed"]).fails(1, "the person said no");
    assert_eq!((till.steps(), till.payments()), (1, 0));
    sandbox.run(&["deny", &id]).fails(1, "Nothing waits");

    // Where no script waits, the repeated call is refused.
    let approvals = novi_browser::store::Home::locate(Some(&sandbox.home())).unwrap().approvals();
    let guest = novi_browser::store::ProfileName::guest();
    let id = approvals.ask(&guest, "main", "add a site", false).unwrap().id;
    sandbox.ok(&["deny", &id]);
    assert_holds(&approvals.spend(&id).unwrap_err().message, &["the person said no"]);
    sandbox.ok(&["approve", &id]);
    assert_eq!(approvals.spend(&id), Ok(true));
}

#[test]
fn the_target_is_checked_again_after_the_wait() {
    let (till, sandbox) = Till::guarded();
    till.server.route("/changed", |_| Response::html(""));
    let changes = [
        ("click('#pay')", "word.textContent = 'Pay double'"),
        ("click('#pay')", "pay.replaceWith(pay.cloneNode(true))"),
        ("page.mouse.click(700, 325)", "step.style.cssText = pay.style.cssText; pay.remove()"),
        ("press('Enter', '#note')", "word.textContent = 'Buy'"),
    ];
    for (done, (way, change)) in changes.into_iter().enumerate() {
        let (release, released) = std::sync::mpsc::channel::<()>();
        let released = std::sync::Mutex::new(released);
        till.server.route("/held", move |_| {
            let _ = released.lock().unwrap().recv();
            Response::html("")
        });
        let later = format!("void fetch('/held').then(() => {{ {change}; fetch('/changed') }})");
        let id = asks(
            &sandbox,
            &format!("goto({:?}); page.evaluate({later:?}); {way}", till.url),
            "Pay now",
        );
        drop(release);
        wait_until("the page has changed", || till.server.requests("GET", "/changed").len() > done);
        sandbox.ok(&["approve", &id]);
        failure(&sandbox, &["exec", "--resume", &id], "STALE_REF");
    }
    assert_eq!((till.steps(), till.payments()), (0, 0));
}

#[test]
fn a_waiting_step_holds_off_the_idle_close() {
    let (till, sandbox) = (Till::new(), Sandbox::new().with("NOVI_BROWSER_IDLE_SECONDS", "1"));
    set_policy(&sandbox, json!({ "confirm": pay_rule() }));
    let id = asks(&sandbox, &format!("goto({:?}); click('#pay'); secret('late')", till.url), "Pay");
    // Only time can show that nothing happens.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    let sandbox = sandbox.with("NOVI_BROWSER_SECRET_LATE", "from the resuming caller");
    assert!(allow(&sandbox, &id).contains("late"));
    assert_eq!(till.payments(), 1);
    wait_until("the browser has closed", || sandbox.processes().is_empty());
}

#[test]
fn freeing_a_key_falls_under_manage_and_a_yes_lapses() {
    let sandbox = Sandbox::new();
    sandbox.exec("intent('a', 'One order'); intent('b'); intent('c')");
    let free = |key| ["resolve", "--key", key, "--state", "failed"];
    set_policy(&sandbox, json!({ "manage": "deny" }));
    failure(&sandbox, &free("a"), "REFUSED");
    refused(&sandbox, "failed('a')", "manage: deny");

    set_policy(&sandbox, json!({ "manage": "confirm" }));
    let id = question(&sandbox, &free("a"), "\"a\" (\"One order\")");
    assert_eq!(question(&sandbox, &free("a"), ""), id);
    sandbox.ok(&["approve", &id]);
    let other = question(&sandbox, &free("b"), "\"b\"");
    sandbox.ok(&free("a"));
    assert_ne!(question(&sandbox, &free("a"), ""), id);

    sandbox.ok(&["approve", &other]);
    let path = sandbox.home().join(format!("_approvals/{other}.json"));
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["asked_at"] = (record["asked_at"].as_f64().unwrap() - 1801.0).into();
    fs::write(&path, record.to_string()).unwrap();
    assert_ne!(question(&sandbox, &free("b"), ""), other);

    allow(&sandbox, &asks(&sandbox, "failed('c')", "\"c\""));
    let entries = sandbox.json(&["ledger"])["entries"].take();
    let state = |key| {
        entries.as_array().unwrap().iter().find(|entry| entry["key"] == key).unwrap()["state"]
            .clone()
    };
    assert_eq!(["a", "b", "c"].map(state), ["failed", "intent", "failed"]);
}

#[test]
fn a_yes_covers_the_text_that_was_shown_and_a_clock_does_not_end_it() {
    let (till, sandbox) = Till::guarded();
    let page = format!(
        "<p>It is <span id=clock></span></p><p>Total: <b id=total>$10</b></p><p hidden>Unseen</p>
        <form method=post action=/paid><input id=tip aria-label=Tip value=1>
        <input type=password value=hunter22><button id=pay>Pay</button></form>
        <iframe src={}></iframe><script>
        const tick = () => clock.textContent = new Date().toLocaleTimeString();
        tick(); setInterval(tick, 200);
        </script>",
        till.server.url_on("localhost", "/frame")
    );
    let url = till.server.page("/total", &page);
    let in_frame = "page.frame_locator('iframe').locator('#inner').click()";
    let cases = [
        ("click('#pay')", "total.textContent = '$9000'", Some("$9000")),
        ("press('Enter', '#tip')", "tip.value = 500", Some("[500]")),
        (in_frame, "total.textContent = '$11'", Some("$11")),
        ("click('#pay')", "await new Promise(done => setTimeout(done, 1500))", None),
    ];
    for (done, (way, change, now)) in cases.into_iter().enumerate() {
        let (release, released) = std::sync::mpsc::channel::<()>();
        let released = std::sync::Mutex::new(released);
        till.server.route("/held", move |_| {
            let _ = released.lock().unwrap().recv();
            Response::html("")
        });
        let later =
            format!("void fetch('/held').then(async () => {{ {change}; fetch('/changed') }})");
        let id = asks(
            &sandbox,
            &format!("goto({url:?}); page.evaluate({later:?}); {way}"),
            "Total: $10",
        );
        drop(release);
        wait_until("the page has changed", || till.server.requests("GET", "/changed").len() > done);
        let shown = sandbox.ok(&["approve", &id]);
        assert_holds(&shown, &["Total: $10 [1]", "[here]"]);
        assert!(!shown.contains("hunter22") && !shown.contains("Unseen"), "{shown}");
        let resumed = sandbox.run(&["exec", "--resume", &id]);
        match now {
            Some(now) => {
                assert_holds(&resumed.fails(1, "changed since the approval").stderr, &[now])
            }
            None => assert_holds(&resumed.ok(), &["/total]"]),
        }
        assert_eq!(till.payments(), usize::from(now.is_none()));
    }
    asks(&sandbox, "type_text('9000\\n', '#tip')", "while typing \"9000");
}
