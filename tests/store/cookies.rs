use crate::{Scratch, saved_forms};
use novi_browser::store::{CookieFile, storage_state};
use serde_json::json;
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
    for bytes in saved_forms(&storage_state(&cookies)) {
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
    assert!(file.cookies.len() == 2 && file.skipped[0].starts_with("line 5"));
    let file = import(
        r#"{"cookies": [{"name": 1}, {"name": "a", "value": "", "domain": "a.test"}], "origins": [{}]}"#,
    );
    let file = file.unwrap();
    assert_eq!((file.cookies.len(), file.skipped.len(), file.storage_origins), (1, 1, 1));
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
