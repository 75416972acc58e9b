//! Storage state goes to and from real Playwright, with its local storage.

use crate::data_home::browser_program;
use crate::harness::{Shop, assert_holds, python};
use crate::policy::set_policy;
use serde_json::json;
use std::fs;

/// Shows the token that it finds, and stores the one in its query.
const KEEPER: &str = "<script>document.title = localStorage.token ?? 'none';
    if (location.search) localStorage.token = location.search.slice(1) + ' \"\\uac00\\n'</script>";

#[test]
fn local_storage_goes_both_ways_with_playwright() {
    let (shop, sandbox) = Shop::registered();
    let keeper = shop.server.page("/keeper", KEEPER);
    let elsewhere = shop.server.url_on("other.test", "/keeper");
    sandbox.ok(&["exec", "No1", "-c", &format!("goto('{keeper}?ours'); goto('{elsewhere}?far')")]);
    sandbox.ok(&["close", "No1"]);
    let loads = shop.server.requests("GET", "/").len();
    let exported = sandbox.ok(&["cookies", "export", "No1", "state.json"]);
    assert_holds(&exported, &["the local storage of 2 origins"]);
    let narrow = sandbox.json(&["cookies", "export", "No1", "one.json", "--domain", "other.test"]);
    assert_eq!(narrow["storage_origins"], 1);

    // Playwright reads ours, stores its own token, and writes the file again.
    let arguments =
        [&browser_program(&sandbox), &format!("{keeper}?theirs"), "state", "state.json"];
    assert_eq!(python(&sandbox, "playwright_visit.py", &arguments).finish().ok(), "ours \"가\n");
    shop.add_to(&sandbox, "No2");
    let imported = sandbox.ok(&["cookies", "import", "No2", "after.json"]);
    assert_holds(&imported, &["the local storage of 2 origins"]);
    assert_eq!(shop.server.requests("GET", "/").len(), loads);
    sandbox.ok(&["close", "No2"]);
    let code = format!("goto({keeper:?}); page.evaluate('localStorage.token')");
    assert_holds(&sandbox.ok(&["exec", "No2", "-c", &code]), &["theirs \"가\n"]);

    let code = "[it['localStorage'][0]['value'][:3] for it in ctx.storage_state()['origins']]";
    sandbox.run(&["exec", "-c", code]).fails(1, "CONFIRMATION_REQUIRED");
    set_policy(&sandbox, json!({"cookies": "allow"}));
    assert_eq!(sandbox.output(code), "['the', 'far']");

    let too_much = [json!({"name": "a", "value": "x".repeat(6 << 20)})];
    let origins = json!([
        {"origin": "https://full.test", "localStorage": too_much},
        {"origin": "https://fine.test/", "localStorage": [{"name": "a", "value": "1"}]},
        {"origin": "https://odd.test", "localStorage": {"a": 1}},
    ]);
    fs::write(sandbox.path("odd.json"), json!({"cookies": [], "origins": origins}).to_string())
        .unwrap();
    let ran = sandbox.run(&["cookies", "import", "No2", "odd.json"]).fails(1, "some of the file's");
    assert_holds(&ran.stdout, &["storage of 1 origin", "odd.test must be", "full.test (Quota"]);
}
