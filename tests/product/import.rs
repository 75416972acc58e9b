//! Logins that another Chromium made: copied by `import`, or used in place with `--user-data-dir`.

use crate::harness::{Outside, Response, Sandbox, Shop, assert_holds, wait_until};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const STORE: &str = "localStorage.token = 'local'; new Promise((done) => indexedDB.open('logins').onsuccess = \
     done)";
const STORED: &str = "page.evaluate(\"async () => `${localStorage.token} ${(await \
     indexedDB.databases()).map((base) => base.name)}`\")";

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => BTreeMap::from([(path.into(), fs::read(path).unwrap_or_default())]),
    }
}

fn holds(folder: &Path, text: &str) -> bool {
    contents(folder)
        .values()
        .any(|bytes| bytes.windows(text.len()).any(|part| part == text.as_bytes()))
}

#[test]
fn a_closed_profiles_logins_are_carried_over_and_nothing_else() {
    let (shop, sandbox) = (Shop::new(), Sandbox::new());
    let admitting = shop.clone();
    shop.server
        .route("/enter", move |_| admitting.admit(Response::html("Welcome"), "; Max-Age=9999"));
    let (enter, other) = (shop.url("/enter"), shop.server.url_on("other.test", "/enter"));
    let outside = Outside::start(&sandbox, &[&enter]);
    wait_until("the page has loaded", || {
        outside.urls() == [enter.as_str()]
            && outside.evaluate(&enter, "document.body?.textContent") == "Welcome"
    });
    outside.evaluate(&enter, &format!("open({other:?}); {STORE}"));
    wait_until("the other site has loaded", || {
        outside.urls().contains(&other)
            && outside.evaluate(&other, "document.body?.textContent") == "Welcome"
    });
    let source = outside.folder.clone();
    let import = |name, more: &[&str]| {
        sandbox.run(&[&["import", name, "--from", source.to_str().unwrap()], more].concat())
    };

    import("No1", &[]).fails(73, "Quit it");
    outside.quit();
    wait_until("its other processes have stopped writing", || sandbox.processes().is_empty());
    for private in
        ["Login Data", "Web Data", "History", "IndexedDB/chrome-extension_a_0.indexeddb.leveldb"]
    {
        fs::write(source.join("Default").join(private), "not-for-copying").unwrap();
    }
    let before = contents(&source);
    assert_holds(&import("No1", &[]).ok(), &["Made No1 with 2 cookies"]);
    assert_holds(&import("No2", &["--domain", "127.0.0.1"]).ok(), &["Made No2 with 1 cookie."]);
    assert!(contents(&source) == before && !holds(&sandbox.home().join("No1"), "not-for-copying"));
    assert!(
        holds(&sandbox.home().join("No1"), "other.test")
            && !holds(&sandbox.home().join("No2"), "other.test")
    );
    for (profile, stored) in [("No1", "local logins"), ("No2", "undefined")] {
        shop.add_to(&sandbox, profile);
        assert_holds(&sandbox.ok(&["open", profile]), &["Shop is READY"]);
        assert_eq!(sandbox.output(STORED).trim(), stored);
        sandbox.ok(&["close", profile]);
    }
    import("No1", &[]).fails(2, "is taken");
    import("No3", &["--profile-directory", "../_outside/Default"]).fails(2, "a folder's name");
    import("No3", &["--profile-directory", "Profile 9"]).fails(2, "import --list");

    let everyday = sandbox.path("../user/.config/chromium");
    fs::create_dir_all(&everyday).unwrap();
    fs::copy(source.join("Local State"), everyday.join("Local State")).unwrap();
    assert_holds(
        &sandbox.ok(&["import", "--list"]),
        &[".config/chromium\" --profile-directory \"Default\""],
    );

    sandbox.ok(&["add", "in-place", "--user-data-dir", source.to_str().unwrap()]);
    shop.add_to(&sandbox, "in-place");
    assert_holds(&sandbox.ok(&["open", "in-place"]), &["Shop is READY"]);
    import("No3", &[]).fails(73, "Quit it");
    sandbox.ok(&["close", "in-place"]);
    assert!(
        fs::read(source.join("Default/Cookies.before-novi-browser")).unwrap()
            == before[&source.join("Default/Cookies")]
    );
    assert!(
        !holds(&sandbox.home().join("in-place"), "other.test"),
        "a saved set would undo what is done there next"
    );

    let link = source.join("Default/Local Storage/link");
    novi_browser::sys::files::symlink(source.join("Default/Login Data"), &link).unwrap();
    import("No3", &[]).fails(1, "is a link");
    fs::remove_file(link).unwrap();
    // As if a keyring's key had sealed the values, which this browser cannot get.
    let mut sealed = fs::read(source.join("Default/Cookies")).unwrap();
    for at in 0..sealed.len() - 2 {
        if sealed[at..].starts_with(b"v10") {
            sealed[at + 2] = b'1';
        }
    }
    fs::write(source.join("Default/Cookies"), sealed).unwrap();
    import("No3", &[]).fails(1, "system's encryption");
    assert!(!sandbox.home().join("No3").exists() && !sandbox.home().join("_import/draft").exists());
}
