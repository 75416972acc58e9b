//! A person's yes, through the client.

use super::*;
use crate::harness::{Shop, assert_holds, shop::PASSWORD};
use crate::policy::{Till, pay_rule, set_policy};

pub fn eliciting(mut request: Value) -> Value {
    let capabilities = match request["method"] == "initialize" {
        true => &mut request["params"]["capabilities"],
        false => &mut request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"],
    };
    *capabilities = json!({ "elicitation": {} });
    request
}

fn ticked(approve: bool) -> Value {
    json!({ "action": "accept", "content": { "approve": approve } })
}

fn id_in(text: &str) -> &str {
    text.split_once("CONFIRMATION_REQUIRED ")
        .unwrap_or_else(|| panic!("{text}"))
        .1
        .split_once(':')
        .unwrap()
        .0
}

impl Piped {
    /// Makes the call, answers its question, and gives the question's text and the call's reply.
    #[track_caller]
    fn decide(&mut self, call: Value, result: Value) -> (String, Value) {
        self.send(call);
        let question = self.next();
        assert_eq!(question["method"], "elicitation/create", "{question}");
        self.send(json!({ "jsonrpc": "2.0", "id": question["id"], "result": result }));
        (question["params"]["message"].as_str().unwrap().into(), self.next())
    }
}

#[test]
fn a_step_goes_on_only_after_a_yes_in_either_era() {
    let (till, sandbox) = Till::guarded();
    let mut mcp = Piped::start(&sandbox, &["--session", "main"]);
    let pay = tool_call(
        1,
        "exec",
        json!({ "code": "click('#step'); print('before'); click('#pay'); 'after'" }),
    );
    let mut sent = (0, 0);
    let mut expect = |payments| {
        sent = (sent.0 + 1, sent.1 + payments);
        assert_eq!((till.steps(), till.payments()), sent);
    };

    // A client that cannot ask is told of `approve`.
    let text = text_of(&mcp.ask(pay.clone()), true);
    let mut locked = Piped::start(&sandbox, &["--profile", "-", "--session", "other", "--locked"]);
    mcp.fails("exec", json!({ "resume": id_in(&text), "confirmed": true }), "trust_confirmed");
    sandbox.ok(&["approve", id_in(&text)]);
    locked.fails("exec", json!({ "resume": id_in(&text) }), "Nothing waits");
    assert!(mcp.ok("exec", json!({ "resume": id_in(&text), "code": "" })).starts_with("after"));
    expect(1);

    mcp.ask(eliciting(initialize("2025-11-25")));
    let (question, reply) = mcp.decide(pay.clone(), ticked(true));
    assert!(
        question.contains("click button \"Pay now\"")
            && text_of(&reply, false).starts_with("before\nafter")
    );
    expect(1);
    for (result, words) in [
        (ticked(false), "said no"),
        (json!({ "action": "decline" }), "said no"),
        (json!({ "action": "accept", "content": {} }), "CONFIRMATION_REQUIRED"),
        (json!({ "action": "cancel" }), "CONFIRMATION_REQUIRED"),
    ] {
        assert_holds(&text_of(&mcp.decide(pay.clone(), result).1, true), &["before", words]);
        expect(0);
    }
    mcp.send(&pay);
    sandbox.ok(&["approve", mcp.next()["id"].as_str().unwrap()]);
    assert_eq!(mcp.next()["method"], "notifications/cancelled");
    text_of(&mcp.next(), false);
    expect(1);

    for (result, payments) in
        [(ticked(true), 1), (ticked(false), 0), (json!({ "action": "cancel" }), 0)]
    {
        let mut call = eliciting(stateless(STATELESS, pay.clone()));
        let asked = mcp.ask(call.clone())["result"].take();
        assert_eq!(asked["resultType"], "input_required");
        call["params"]["requestState"] = asked["requestState"].clone();
        call["params"]["inputResponses"] = json!({ "approval": result });
        assert!(text_of(&mcp.ask(call.clone()), payments == 0).contains(if payments == 1 {
            "before\nafter"
        } else {
            "Pay now"
        }));
        if payments == 1 {
            assert_holds(&text_of(&mcp.ask(call), true), &["Nothing waits"]);
        }
        expect(payments);
    }

    set_policy(&sandbox, json!({ "confirm": pay_rule(), "trust_confirmed": true }));
    let text = text_of(&mcp.ask(stateless(STATELESS, pay)), true);
    mcp.ok("exec", json!({ "resume": id_in(&text), "confirmed": true }));
    expect(1);
}

#[test]
fn a_site_that_an_agent_adds_needs_a_yes_before_it_gets_a_secret() {
    let (shop, sandbox) = (Shop::new(), Sandbox::new().with("NOVI_BROWSER_SECRET_SHOP", PASSWORD));
    let mut mcp = Piped::start(&sandbox, &[]);
    mcp.ask(eliciting(initialize("2025-06-18")));
    let site = |profile| json!({ "profile": profile, "site": "Shop", "check": shop.url("/account"), "signed_out": ["/login"] });
    mcp.ok("add_site", site("No1"));
    let code = format!(
        "goto({:?}); fill('#user', 'ann'); fill('#password', secret('shop')); click('#go')",
        shop.url("/login")
    );
    let sign_in = json!({ "profile": "No1", "code": code });

    set_policy(&sandbox, json!({ "domains": "sites" }));
    mcp.fails("exec", sign_in.clone(), "outside the policy's domains");
    set_policy(&sandbox, json!({}));
    text_of(&mcp.decide(tool_call(1, "exec", sign_in.clone()), ticked(false)).1, true);
    assert_eq!(shop.login_attempts(), 0);
    let (question, reply) = mcp.decide(tool_call(1, "exec", sign_in.clone()), ticked(true));
    assert!(
        question.contains("trust the site \"Shop\"")
            && text_of(&reply, false).contains("Hello, ann")
    );
    assert!(mcp.ok("exec", sign_in).contains("Hello, ann"));

    sandbox.ok(&["add", "No1", "--site", "Shop", "--secret", "shop"]);
    let unbind = json!({ "profile": "No1", "site": "Shop", "check": shop.url("/account"), "secret": "other" });
    mcp.fails("add_site", unbind, "Only a person");
    set_policy(&sandbox, json!({ "confirm": pay_rule() }));
    let (question, reply) =
        mcp.decide(tool_call(1, "open", json!({ "profile": "No1", "view": true })), ticked(false));
    assert!(question.contains("live view") && !text_of(&reply, true).contains("http://127"));

    set_policy(&sandbox, json!({ "manage": "deny" }));
    mcp.fails("add_site", site("No2"), "manage: deny");
    mcp.fails("ledger", json!({ "key": "k", "state": "failed" }), "manage: deny");
    set_policy(&sandbox, json!({ "manage": "confirm" }));
    text_of(&mcp.decide(tool_call(1, "add_site", site("No2")), ticked(false)).1, true);
    assert!(!sandbox.home().join("No2").exists());
    let (question, reply) = mcp.decide(tool_call(1, "add_site", site("No2")), ticked(true));
    assert!(
        question.contains(&shop.url("/account"))
            && text_of(&reply, false).starts_with("Added Shop to No2")
    );
    assert!(!sandbox.ok(&["list"]).contains("not approved"));
    assert_eq!(sandbox.json(&["audit"])["commands"]["add_site"], 7);
}
