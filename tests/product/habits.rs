//! Command lines as agents know them from agent-browser and Playwright's CLI.

use crate::harness::{Response, Sandbox, Server, assert_holds, ref_of};
use serde_json::json;

const PAGE: &str = r#"<title>Desk</title><h1>Orders</h1><p>Plain words</p>
<form method=post action=/sent>
<input name=who aria-label=Who data-kind='a "b"'><input type=checkbox name=gift aria-label=Gift checked>
<button type=button id=twice ondblclick="this.textContent = 'Doubled'">Twice</button>
<button type=button id=ask onclick="this.textContent = prompt('Why?')">Ask</button>
<button hidden>Secret</button><button id=send>Send</button></form>"#;

#[test]
fn other_tools_words_do_the_obvious_thing() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let url = server.page("/", PAGE);
    server.route("/sent", |_| Response::html("<h1>Sent</h1>"));
    let output = |line: &[&str]| sandbox.json(line)["output"].as_str().unwrap().to_owned();

    assert_holds(&sandbox.ok(&["open", &url]), &["Orders", "Plain words"]);
    let controls = sandbox.ok(&["snapshot", "-i", "-c"]);
    assert!(!controls.contains("Plain words"), "{controls}");
    let [who, gift] = ["Who", "Gift"].map(|label| format!("@{}", ref_of(&controls, label)));
    sandbox.ok(&["type", &who, "Ann"]);
    sandbox.ok(&["type", " Lee"]);
    sandbox.ok(&["uncheck", &gift]);
    assert_holds(&sandbox.ok(&["dblclick", "#twice"]), &["Doubled"]);
    sandbox.ok(&["click", "#ask"]);
    assert_holds(&sandbox.ok(&["dialog-accept", "Because"]), &["Because"]);

    let awkward = "'); print(\"x\") \\ {0} 가 \u{1F600}\n\u{7}";
    for (line, wanted) in [
        (&["get", "text", "h1"][..], "Orders"),
        (&["get", "value", &who], "Ann Lee"),
        (&["get", "html", "p"], "Plain words"),
        (&["get", "attr", &who, "data-kind"], "a \"b\""),
        (&["get", "attr", &who, "absent"], "None"),
        (&["get", "count", "button"], "4"),
        (&["get", "url"], &url),
        (&["get", "title"], "Desk"),
        (&["is", "checked", &gift], "False"),
        (&["is", "visible", "h1"], "True"),
        (&["eval", "6 * 7"], "42"),
        (&["eval", "field => field.name", &who], "who"),
        (&["eval", &format!("{} + '.'", json!(awkward))], &format!("{awkward}.")),
    ] {
        assert_eq!(output(line), wanted, "{line:?}");
    }

    for line in [&["screenshot", "a.png", "--full"][..], &["screenshot", &who, "--filename=b.png"]]
    {
        sandbox.ok(line);
    }
    let [page, field] = ["a.png", "b.png"].map(|name| {
        let png = std::fs::read(sandbox.path(name)).unwrap();
        u32::from_be_bytes(png[16..20].try_into().unwrap())
    });
    assert!(field < page / 2, "the widths are {page} and {field}");

    assert_holds(&output(&["find", "--css", "video"]), &["0 match"]);
    let found = output(&["find", "--css", "form > button"]);
    assert_holds(&found, &["4 match, of which 3 visible", "Doubled", "Because", "Send"]);
    assert_holds(&sandbox.ok(&["click", &ref_of(&found, "Send")]), &["Sent"]);
    assert_eq!(server.requests("POST", "/sent")[0].body, "who=Ann+Lee");

    // Our own meanings stay.
    assert_holds(&sandbox.ok(&["find", "Sent"]), &["heading"]);
    sandbox.run(&["open", "localhost"]).fails(78, "no profile localhost");
    sandbox.run(&["open", "No1", &url]).fails(78, "no profile No1");
    sandbox.run(&["check", "e5"]).fails(78, "no profile e5");
    sandbox.run(&["get", "attr", "h1"]).fails(2, "Example: novi-browser get text e12");
    sandbox.run(&["is", "x()#", "h1"]).fails(2, "visible, enabled or checked");
    sandbox.run(&["eval"]).fails(2, "eval needs JS");
    assert_holds(&sandbox.ok(&["help", "type"]), &["Example: novi-browser type e3 hello"]);
}
