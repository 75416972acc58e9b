//! A page's WebMCP tools.

use super::{Bench, has, lacks};
use crate::harness::Sandbox;
use crate::policy::set_policy;
use novi_browser::sys::process;
use serde_json::json;

const PAGE: &str = "<p id=cart>Empty</p><script>
    const tools = document.modelContext ?? navigator.modelContext;
    const inputSchema = {type: 'object', properties: {item: {type: 'string'}}, required: ['item']};
    tools.registerTool({name: 'add', description: 'Add to the cart', inputSchema,
        execute: ({item}) => {
            note('add ' + item);
            fetch('/after?ms=300&say=' + item).then(r => r.text()).then(t => cart.textContent = t);
            return {content: [{type: 'text', text: 'Added'}]};
        }});
    tools.registerTool({name: 'pay_now', description: 'Pay', execute: () => note('paid')});
    tools.registerTool({name: 'broken', description: 'Fails',
        execute: () => { throw new Error('No stock'); }});
</script>";

#[test]
fn a_tool_is_listed_called_waited_for_and_guarded() {
    let bench = Bench::as_it_is(Sandbox::new().with("NOVI_BROWSER_WEBMCP", "1"));
    has(&bench.open(PAGE), &["page_tools()"]);
    has(&bench.exec("page_tools()"), &["Add to the cart", "required", "pay_now"]);
    has(&bench.exec("call_tool('add', item='Green tea')"), &["Added", "Green tea"]);
    bench.ok(&["call_tool", "add", "--args", r#"{"item": "Rice"}"#]);
    bench.noted(&["add Green tea", "add Rice"]);

    bench.try_exec("call_tool('ad', item='x')").fails(2, "Did you mean add?");
    bench.try_exec("call_tool('add')").fails(2, "item");
    bench.fails("call_tool('broken')", "No stock");
    let rule = json!({ "action": "click", "name_pattern": "^pay" });
    set_policy(&bench.sandbox, json!({ "confirm": [rule] }));
    has(&bench.try_exec("call_tool('pay_now')").stderr, &["CONFIRMATION_REQUIRED"]);
    bench.noted(&[]);
}

#[test]
fn tools_are_found_in_a_popup_and_its_frame_after_a_kill_and_belong_to_their_session() {
    let bench = Bench::as_it_is(Sandbox::new().with("NOVI_BROWSER_WEBMCP", "1"));
    let offering = |name: &str| {
        format!(
            "<script>(document.modelContext ?? navigator.modelContext).registerTool(
                {{name: '{name}', description: 'A tool', execute: () => note('{name}')}})</script>"
        )
    };
    let frame = bench.server.url_on("localhost", &bench.serve(&offering("framed")));
    let popup = bench.serve(&format!("{PAGE}<iframe allow=tools src='{frame}'></iframe>"));
    let opener = offering("opener");
    bench.open(&format!("{opener}<button onclick=\"window.open('{popup}')\">Open</button>"));
    process::kill(bench.sandbox.worker_pid("-"));
    bench.exec("call_tool('opener'); click('button')");

    let other = |code: &str| bench.run(&["exec", "-c", code, "--session", "other"]);
    other(&format!("goto('{}')", bench.server.url(&bench.serve(&offering("theirs"))))).ok();
    other("call_tool('add', item='Salt')").fails(2, "has no tool");

    let listed = bench.sandbox.output("page_tools()");
    has(&listed, &["pay_now", "framed"]);
    lacks(&listed, &["opener", "theirs"]);
    bench.exec("call_tool('framed'); call_tool('add', item='Rice')");
    bench.noted(&["opener", "framed", "add Rice"]);

    bench.ok(&["policy", "--preset", "strict"]);
    bench.fails("call_tool('pay_now')", "open intent");
    bench.noted(&[]);
}

#[test]
fn a_frame_keeps_its_tools_when_its_busy_parent_learns_late_that_it_has_moved() {
    let bench = Bench::as_it_is(Sandbox::new().with("NOVI_BROWSER_WEBMCP", "1"));
    let frame = bench.server.url_on("localhost", &bench.serve(PAGE));
    bench.open(&format!(
        "<iframe allow=tools src='{frame}'></iframe><script>setTimeout(() => {{
            const request = new XMLHttpRequest();
            request.open('GET', '/after?ms=1500&say=done', false);
            request.send();
        }})</script>"
    ));
    bench.exec("call_tool('pay_now')");
    bench.noted(&["paid"]);
}

#[test]
fn tools_are_off_until_they_are_asked_for() {
    let bench = Bench::as_it_is(Sandbox::new());
    bench.open("<p>Plain</p>");
    has(&bench.try_exec("page_tools()").stderr, &["NOVI_BROWSER_WEBMCP=1"]);
}
