//! The files, and the `policy` command.

use super::*;
use crate::harness::Shop;

#[test]
fn a_profile_overrides_the_home_key_by_key_and_presets_keep_file_roots() {
    let (_shop, sandbox) = Shop::registered();
    let keys = |arguments: &[&str]| {
        let policy = sandbox.json(&[&["policy"], arguments].concat())["policy"].take();
        json!([policy["javascript"], policy["cookies"], policy["domains"], policy["file_roots"]])
    };
    assert_eq!(keys(&[]), json!(["allow", "confirm", "any", []]));
    set_policy(&sandbox, json!({ "file_roots": ["/srv"] }));
    assert_eq!(keys(&["--preset", "strict"]), json!(["deny", "deny", "sites", ["/srv"]]));

    let text =
        "\u{FEFF}{\r\n\"javascript\": \"confirm\", \"domains\": [\"*.Shop.test\", \"sites\"]}";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        fs::write(sandbox.home().join("No1/policy.json"), bytes).unwrap();
        assert_eq!(keys(&["No1"]), json!(["confirm", "deny", ["shop.test", "sites"], ["/srv"]]));
    }
    assert_eq!(keys(&["No1", "--preset", "default"]), json!(["allow", "confirm", "any", ["/srv"]]));
    assert_holds(&sandbox.ok(&["policy", "-"]), &["policy.json", "javascript", "deny"]);
    sandbox.run(&["policy", "--preset", "lax"]).fails(2, "default and strict");
    sandbox.run(&["policy", "No2"]).fails(78, "No2");
}

#[test]
fn a_mistake_is_named_and_never_loosens_the_policy() {
    let sandbox = Sandbox::new();
    set_policy(&sandbox, json!({}));
    let path = sandbox.home().join("policy.json");
    for (text, words) in [
        ("", "EOF"),
        ("null", "expected a map"),
        (r#"{"javascript": "deny",}"#, "line 1"),
        (r#"{"javascrpt": "deny"}"#, "no such key"),
        (r#"{"javascript": null}"#, "\"javascript\": it must be"),
        (r#"{"secrets_only": "yes"}"#, "boolean"),
        (r#"{"domains": "shop.test"}"#, "list of hosts"),
        (r#"{"domains": ["https://shop.test"]}"#, "not a host"),
        (r#"{"domains": ["shop.test:81"]}"#, "not a host"),
        (r#"{"file_roots": ["docs"]}"#, "absolute"),
        (r#"{"confirm": [{"action": "clik"}]}"#, "expected one of `click`"),
        (r#"{"confirm": [{"action": "click", "name": "pay"}]}"#, "name_pattern"),
        (r#"{"confirm": [{"action": "click", "name_pattern": "("}]}"#, "regular expression"),
        (r#"{"confirm": [{"action": "click", "name_pattern": "\bpay"}]}"#, "doubled"),
        (r#"{"confirm": [{"action": "click", "name_pattern": "lo\u0308schen"}]}"#, "decomposed"),
    ] {
        fs::write(&path, text).unwrap();
        assert_holds(&sandbox.run(&["policy"]).fails(1, "policy.json is broken").stderr, &[words]);
        sandbox.run(&["policy", "--preset", "default"]).fails(1, "policy.json is broken");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink("gone.json", &path).unwrap();
    sandbox.run(&["policy"]).fails(1, "link to nothing");
}

#[test]
fn a_pattern_holds_with_invisible_characters_and_with_unicode_classes() {
    let (till, sandbox) = Till::guarded();
    for pattern in ["Pay\u{A0}now", "\u{200B}Pay now", r"^\p{L}+ \p{L}+$"] {
        set_policy(&sandbox, json!({"confirm": [{"action": "click", "name_pattern": pattern}]}));
        asks(&sandbox, "click('#pay')", "Pay now");
    }
    sandbox.exec("click('#step')");
    assert_eq!((till.payments(), till.steps()), (0, 1));
}
