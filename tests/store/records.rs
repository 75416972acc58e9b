//! Checks, login attempts, the browser record, statistics and session memory.

use crate::Scratch;
use novi_browser::base::ErrorKind;
use novi_browser::store::{Auth, BrowserRecord, Keychain, Place, ProfileName, Refusal, RunRecord};
use std::fs;
use std::io::Write;
use std::time::Duration;

#[test]
fn a_failed_login_is_tried_again_only_after_a_passing_check_or_a_pause() {
    let home = Scratch::python();
    let profile = home.profile("No3");
    let begin = |explicit| profile.begin_login("Wiki", explicit).map_err(|error| error.kind);
    assert!(profile.begin_login("Wiki", false).unwrap_err().message.contains("Account locked"));
    assert_eq!(begin(true), Ok(()));
    // That attempt was never finished, as after a kill.
    assert_eq!([begin(false), begin(true)], [Err(ErrorKind::AuthExpired); 2]);
    profile.record_check("Wiki", Auth::AuthExpired, "https://wiki.test/auth").unwrap();
    assert_eq!(begin(false), Err(ErrorKind::AuthExpired));
    profile.record_check("Wiki", Auth::Ready, "https://wiki.test/settings").unwrap();
    assert_eq!(begin(false), Ok(()));
    profile.finish_login("Wiki", Ok(())).unwrap();
    assert_eq!(begin(false), Ok(()));
    profile.finish_login("Wiki", Err(Refusal { text: "No".into(), ..Refusal::default() })).unwrap();

    let file = home.json("No3/state.json");
    assert_eq!(file["sites"]["Wiki"]["auto_login"]["page"]["text"], "No");
    assert_eq!([&file["sites"]["Wiki"]["tries"], &file["window"][0]], [3, 800]);
    let is_fresh =
        |site| profile.state().unwrap().site(site).passed_within(Duration::from_secs(600));
    assert_eq!(["Wiki", "Catalogue"].map(is_fresh), [true, false]);
}

#[test]
fn a_chrome_folder_with_no_record_is_the_python_tools() {
    let home = Scratch::python();
    let profile = home.profile("No3");
    let record = |brand: &str, keychain| {
        Ok(BrowserRecord { brand: Some(brand.into()), keychain: Some(keychain) })
    };
    assert_eq!(profile.browser(), Ok(BrowserRecord::default()));
    fs::create_dir_all(profile.chrome_dir().join("Default")).unwrap();
    assert_eq!(profile.browser(), record("chromium", Keychain::Mock));
    profile.record_browser("edge", Keychain::System).unwrap();
    assert_eq!(profile.browser(), record("edge", Keychain::System));
}

#[test]
fn statistics_cover_the_days_asked_for() {
    let home = Scratch::python();
    home.0
        .record_run(RunRecord {
            account: "No3".into(),
            execs: 1,
            signed_out: 2,
            ..RunRecord::default()
        })
        .unwrap();
    let totals = |days| {
        let stats = home.0.stats(days).unwrap().remove(0);
        ([stats.runs, stats.execs, stats.errors, stats.signed_out], stats.mean_mb, stats.peak_mb)
    };
    assert_eq!(totals(1e6), ([3, 7, 1, 2], 450.0, 500.0));
    assert_eq!(totals(0.01), ([1, 1, 0, 2], 0.0, 0.0));
}

#[test]
fn a_session_is_remembered_under_any_id_for_a_day() {
    let (home, session) = (Scratch::empty(), "../a/b\n");
    let place = Place { url: "https://wiki.test/".into(), ..Place::default() };
    home.0.edit_session_memory(session, |memory| memory.highest_ref = 41).unwrap();
    home.0
        .edit_session_memory(session, |memory| {
            drop(memory.places.insert(ProfileName::guest(), place.clone()))
        })
        .unwrap();
    home.0.forget_old_sessions();
    let memory = home.0.session_memory(session);
    assert_eq!((memory.highest_ref, &memory.places[&ProfileName::guest()]), (41, &place));
    assert_eq!(home.0.session_memory("other").highest_ref, 0);

    let mut files = home.path("_sessions").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let path = files.find(|path| path.extension().unwrap() == "json").unwrap();
    fs::write(&path, r#"{"highest_ref": 41, "at": 1762250000.0}"#).unwrap();
    assert_eq!(home.0.session_memory(session).highest_ref, 0);
    fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    home.0.forget_old_sessions();
    assert!(!path.exists());
}

#[test]
fn the_worker_log_is_capped() {
    let home = Scratch::empty();
    for _ in 0..5 {
        home.0.worker_log().unwrap().write_all(&[b'x'; 600_000]).unwrap();
    }
    assert_eq!(
        ["worker.log", "worker.log.1"].map(|log| home.path(log).metadata().unwrap().len()),
        [600_000, 1_200_000]
    );
}
