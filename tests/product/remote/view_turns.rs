//! An agent and a person take turns on one page, over a slow line.

use super::line::Line;
use super::person::{GREEN, Person, link_in, page_saw, times_seen};
use super::view::shop_with_a_busy_form;
use crate::harness::assert_holds;
use novi_browser::sys::process;

/// Next lies where any change of the tab's size moves it from under the pointer.
const RECORD: &str = r#"<body style="background:rgb(200,255,200)">
<button id=delete onclick="saw('deleted ' + n)">Delete</button>
<button style="position:fixed;right:0;top:0;width:60px;height:60px"
  onclick="location.search = 'n=' + (n + 1)">Next</button>
<script>
var saw = (what) => fetch('/saw', { method: 'POST', body: what }), n = +location.search.slice(3);
document.write(`<h1>Record ${n}</h1>`);
</script>"#;
const STOPPED: &str = "A person used the page";
const HAND_BACK: &str = "press('Hand back'); sees('Watching the agent')";

/// A watcher's slow click on Next, which leads to record `number`.
fn click_next(number: u32) -> String {
    format!(
        "page.wait_for_function('() => document.getElementById(`screen`).width === 1440'); \
         page.mouse.click(*at(1410, 30), delay=300); sees('n={number}'); {GREEN}"
    )
}

#[test]
fn no_call_acts_on_a_page_that_a_person_changed_and_a_bare_move_takes_no_control() {
    let (shop, sandbox) = shop_with_a_busy_form();
    let mut person = Person::new(&sandbox);
    let record = shop.server.page("/record", RECORD);
    sandbox.exec(&format!("goto('{record}?n=17')"));
    let (_, link) = Line::for_link(&link_in(&sandbox.ok(&["view"])));
    person.does(&format!("visit({link:?}, LAPTOP); sees('Watching the agent'); sees('n=17')"));

    let script = "import os\npage.evaluate('saw(`began`)')\n\
        while not os.path.exists('go'): wait(seconds=0.1)\nclick('#delete')";
    let agent = sandbox.start(&["exec", "-c", script]);
    page_saw(&shop, "began");
    person.does(&click_next(18));
    std::fs::write(sandbox.path("go"), "").unwrap();
    person.does("reach('Hand back'); page.mouse.move(600, 300, steps=30); sees('Watching')");
    agent.finish().fails(1, STOPPED).fails(1, "Record 18");

    // The card's text comes back after all that was sent before it.
    person.does(
        "page.mouse.wheel(0, 100); page.locator('#typing').press('F2'); press('Clipboard'); \
         expect(page.locator('[name=copied]')).to_have_value(re.compile('Record 18')); \
         press('Close')",
    );
    assert!(!sandbox.ok(&["exec", "-c", "1", "--timeout", "20"]).contains("A person"));

    // These calls were written before the person's click, and arrive after it.
    let blind = ["text('h1'); page.click('#delete')", "page.evaluate('saw(`deleted ${n}`)')"];
    for (number, script) in (19..).zip(blind) {
        person.does(&format!("{}; {HAND_BACK}", click_next(number)));
        sandbox.run(&["exec", "-c", script]).fails(1, STOPPED);
    }
    // These say which page they mean.
    let own_page = format!("goto('{record}?n=5')");
    for (number, first) in (21..).zip(["wait(text='Record 21')", &own_page]) {
        person.does(&format!("{}; {HAND_BACK}", click_next(number)));
        sandbox.exec(&format!("{first}; click('#delete')"));
    }
    page_saw(&shop, "deleted 21");
    page_saw(&shop, "deleted 5");

    person.does(&format!("press('Take control'); sees('You have control'); {HAND_BACK}"));
    assert_holds(&sandbox.exec("1"), &["! A person took control", "gave no input"]);

    // What a link asked for is expected, but not what the person does once the agent has gone on.
    let link = link_in(&sandbox.ok(&["view", "--note", "Go to the next record"]));
    person.does(&format!("page.close(); visit({link:?}, LAPTOP); {GREEN}"));
    person.does(&format!("page.mouse.click(*at(1250, 30)); sees('n=6'); {HAND_BACK}"));
    sandbox.ok(&["click", "#delete"]);
    page_saw(&shop, "deleted 6");
    person.does(&format!("{}; {HAND_BACK}", click_next(7)));
    sandbox.run(&["click", "#delete"]).fails(1, STOPPED);
    for number in [7, 17, 18, 19, 20, 22] {
        assert_eq!(times_seen(&shop, &format!("deleted {number}")), 0, "{number}");
    }

    person.does("page.clock.install()");
    process::kill(sandbox.worker_pid("-"));
    person.does(
        "sees('connection was lost'); page.clock.run_for(130_000); sees('cannot be reached'); \
         expect(page.locator('#advice')).to_contain_text('ask for a new link')",
    );
}
