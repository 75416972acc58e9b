use crate::{Scratch, saved_forms};
use novi_browser::store::{Cookie, CookieFile, storage_state};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const NETSCAPE: &str = "# Netscape HTTP Cookie File\n\n\
    #HttpOnly_shop.test\tFALSE\t/\tTRUE\t0\tsid\ta b=c\n\
    shop.test\tTRUE\t/cart\tfalse\t4000000000\tempty\n";

fn import(bytes: impl AsRef<[u8]>) -> Result<CookieFile, String> {
    CookieFile::import(bytes.as_ref(), Path::new("jar.txt")).map_err(|error| error.to_string())
}

#[test]
fn the_python_tools_cookies_load_and_export() {
    let cookies = Scratch::python().profile("No3").saved_cookies().unwrap().unwrap().cookies;
    assert_eq!(
        cookies.iter().map(|cookie| cookie.is_expired(2e9)).collect::<Vec<_>>(),
        [false, false, true]
    );
    let names_for = |domain| {
        cookies.iter().filter(|it| it.is_for(domain)).map(|it| &*it.name).collect::<Vec<_>>()
    };
    assert_eq!(names_for("Wiki.test"), ["lang", "stale"]);
    assert_eq!(names_for("www.wiki.test"), ["lang"]);
    assert!(names_for("iki.test").is_empty());
    for bytes in saved_forms(&storage_state(&cookies, &[])) {
        assert_eq!(import(bytes).unwrap().cookies, cookies);
    }
}

#[test]
fn netscape_files_import_however_they_were_saved() {
    let expected = json!([
        {"name": "sid", "value": "a b=c", "domain": "shop.test", "path": "/", "expires": -1.0, "httpOnly": true, "secure": true},
        {"name": "empty", "value": "", "domain": ".shop.test", "path": "/cart", "expires": 4e9, "httpOnly": false, "secure": false},
    ]);
    for bytes in saved_forms(NETSCAPE) {
        assert_eq!(json!(import(bytes).unwrap().cookies), expected);
    }
}

#[test]
fn one_bad_cookie_does_not_void_the_rest() {
    let file = import(format!("{NETSCAPE}shop.test FALSE / FALSE 0 spaced value\n")).unwrap();
    assert!(file.cookies.len() == 2 && file.skipped[0].why.starts_with("line 5"));
    let file = import(
        r#"{"cookies": [{"name": 1}, {"name": "a", "value": "", "domain": "a.test"}], "origins": [{}]}"#,
    );
    let file = file.unwrap();
    assert_eq!((file.cookies.len(), file.skipped.len(), file.origins.skipped.len()), (1, 1, 1));
}

#[test]
fn a_file_that_holds_no_cookies_is_named() {
    for text in ["", "{}", "[1]", "{\"cookies\": [", "sid=1; theme=dark"] {
        assert!(import(text).unwrap_err().starts_with("jar.txt cannot be imported"), "{text}");
    }
}

#[test]
fn an_empty_set_is_saved_and_a_broken_file_is_never_replaced() {
    let home = Scratch::python();
    let profile = home.profile("corner-cafe");
    assert_eq!(profile.saved_cookies(), Ok(None));
    profile.save_cookies(&[]).unwrap();
    assert_eq!(profile.saved_cookies(), Ok(Some(CookieFile::default())));

    let path = home.path("corner-cafe/session.json");
    fs::write(&path, "[{").unwrap();
    assert!(profile.save_cookies(&[]).unwrap_err().message.contains("session.json"));
    profile.discard_saved_cookies().unwrap();
    assert_eq!(fs::read(path).unwrap(), b"[{");
}

#[test]
fn each_programs_export_gives_the_same_cookie() {
    let expected = json!([{
        "name": "sid", "value": "a", "domain": ".shop.test", "path": "/", "expires": 1893456000.0,
        "httpOnly": true, "secure": true, "sameSite": "None",
    }]);
    let with = |mut fields: Value| {
        let common = json!({"name": "sid", "value": "a", "domain": ".shop.test", "secure": true});
        for (key, value) in common.as_object().unwrap() {
            fields.as_object_mut().unwrap().entry(key).or_insert(value.clone());
        }
        fields
    };
    let extension = with(json!({
        "domain": "shop.test", "hostOnly": false, "httpOnly": true, "expirationDate": 1893456000.0,
        "sameSite": "no_restriction", "session": false, "storeId": null, "partitionKey": null,
    }));
    let selenium = with(json!({"expiry": 1893456000, "httpOnly": true, "sameSite": "None"}));
    let selenium_java =
        with(json!({"expiry": 1893456000000_u64, "isHttpOnly": true, "sameSite": "None"}));
    let selenium_ruby = with(
        json!({"expires": "2030-01-01T00:00:00+00:00", "http_only": true, "same_site": "None"}),
    );
    let cdp = with(json!({"expires": 1893456000, "httpOnly": true, "sameSite": "None", "size": 4}));
    let quick_manager = json!({
        "Host raw": "https://.shop.test/", "Name raw": "sid", "Path raw": "/", "Content raw": "a",
        "Expires": "01-01-2030 09:00:00", "Expires raw": "1893456000", "Send for raw": "true",
        "HTTP only raw": "true", "SameSite raw": "no_restriction", "This domain only raw": "false",
    });
    for file in [
        json!([extension]),
        json!({"url": "https://shop.test", "cookies": [extension]}),
        json!([selenium]),
        json!({"value": [selenium]}),
        json!([selenium_java]),
        json!([selenium_ruby]),
        json!({"id": 1, "result": {"cookies": [cdp]}}),
        json!([quick_manager]),
    ] {
        assert_eq!(json!(import(file.to_string()).unwrap().cookies), expected, "{file}");
    }
}

fn import_one(fields: Value) -> Result<Cookie, String> {
    let mut entry = json!({"name": "sid", "value": "private", "domain": "shop.test"});
    entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    import(json!([entry]).to_string()).map(|mut file| file.cookies.remove(0))
}

#[test]
fn session_cookies_unset_rules_and_partitions_are_read_in_every_spelling() {
    for fields in [
        json!({"session": true, "expires": 0, "sameSite": "unspecified"}),
        json!({"expires": -1, "sameSite": null, "partitionKey": {"topLevelSite": ""}}),
        json!({"expiry": "0.0"}),
        json!({"expiry": null, "sameSite": "Default"}),
        json!({"Expires raw": "0", "Expires": "At the end of the session"}),
        json!({"domain": null, "url": "http://shop.test:81/in"}),
    ] {
        assert_eq!(import_one(fields), import_one(json!({})));
    }
    for fields in [
        json!({"partitionKey": "https://top.test", "domain": "www.top.test"}),
        json!({"partitionKey": "https://top.test", "_crHasCrossSiteAncestor": false}),
        json!({"partitionKey": {"topLevelSite": "https://top.test", "hasCrossSiteAncestor": false}}),
        json!({"partitionKey": {"sourceOrigin": "https://top.test", "hasCrossSiteAncestor": false}}),
    ] {
        let cookie = import_one(fields).unwrap();
        assert_eq!(cookie.partition_key.as_deref(), Some("https://top.test"));
        assert_eq!(cookie.has_cross_site_ancestor, Some(false));
    }
}

#[test]
fn a_skipped_cookie_is_named_with_its_field_and_without_its_value() {
    for (field, value) in [
        ("expirationDate", json!("soon")),
        ("sameSite", json!("loose")),
        ("secure", json!("perhaps")),
        ("value", json!(["private"])),
        ("domain", json!(null)),
        ("partitionKey", json!(7)),
    ] {
        let error = import_one(json!({ field: value })).unwrap_err();
        assert!(error.contains("cookie 1 (\"sid\")") && error.contains(field), "{error}");
        assert!(!error.contains("private"), "{error}");
    }
}

#[test]
fn a_cookies_txt_is_read_whatever_ends_its_lines() {
    let lines = [
        "# Netscape HTTP Cookie File",
        "shop.test\tFALSE\t/\tFALSE\t0\tsid\t1",
        "shop.test\tFALSE\t/\tFALSE\t0\tcart\t2",
    ];
    for end in ["\n", "\r\n", "\r"] {
        let file = import(lines.join(end)).unwrap();
        assert_eq!((file.cookies.len(), file.skipped.len()), (2, 0), "{end:?}");
    }
}
