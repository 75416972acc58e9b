use crate::{Dice, Scratch, saved_forms};
use novi_browser::base::{ErrorKind, Result};
use novi_browser::store::{KeyState, Ledger};
use std::collections::HashMap;
use std::fs;

fn refusal<T>(outcome: Result<T>) -> Option<ErrorKind> {
    outcome.err().map(|error| error.kind)
}

fn claim(ledger: &Ledger, key: &str) -> Option<ErrorKind> {
    refusal(ledger.intent(key, "", "test"))
}

#[test]
fn the_python_tools_keys_still_block() {
    let home = Scratch::python();
    let ledger = home.profile("No3").ledger();
    let listed: Vec<_> =
        ledger.entries().unwrap().iter().map(|it| format!("{} {}", it.state, it.what)).collect();
    assert_eq!(
        listed,
        ["done Post the opening hours", "intent 새 책 주문", "failed Send the reminder"]
    );
    assert_eq!(
        ["notice-1", "주문", "reminder"].map(|key| claim(&ledger, key)),
        [Some(ErrorKind::AlreadyDone), Some(ErrorKind::UnknownOutcome), None]
    );
}

#[test]
fn any_order_of_calls_follows_the_rules() {
    let (home, mut dice) = (Scratch::empty(), Dice(2));
    let (ledger, mut model) = (home.profile("-").ledger(), HashMap::new());
    let keys: Vec<String> = (0..30).map(|number| format!("{number}{}", dice.text())).collect();
    for _ in 0..300 {
        let (key, text) = (&keys[dice.below(keys.len())], dice.text());
        let (wanted, refused) = match dice.below(5) {
            0 => (KeyState::Done, refusal(ledger.done(key, &text, "s"))),
            1 | 2 => (KeyState::Failed, refusal(ledger.failed(key, &text, "s"))),
            _ => (KeyState::Intent, refusal(ledger.intent(key, &text, "s"))),
        };
        let expected = match (model.get(key), wanted) {
            (None, KeyState::Done | KeyState::Failed) => Some(ErrorKind::Failed),
            (Some(KeyState::Intent), KeyState::Intent) => Some(ErrorKind::UnknownOutcome),
            (Some(KeyState::Done), KeyState::Intent | KeyState::Failed) => {
                Some(ErrorKind::AlreadyDone)
            }
            _ => None,
        };
        assert_eq!(refused, expected);
        if refused.is_none() {
            model.insert(key.clone(), wanted);
        }
    }
    assert_eq!(
        ledger
            .entries()
            .unwrap()
            .into_iter()
            .map(|it| (it.key, it.state))
            .collect::<HashMap<_, _>>(),
        model
    );
}

#[test]
fn one_of_sixteen_racers_wins() {
    let home = Scratch::empty();
    let (ledger, start) = (home.profile("-").ledger(), std::sync::Barrier::new(16));
    let race = || {
        start.wait();
        claim(&ledger, "post")
    };
    let outcomes = std::thread::scope(|scope| {
        [(); 16].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap())
    });
    assert_eq!(
        outcomes.iter().filter(|outcome| **outcome == Some(ErrorKind::UnknownOutcome)).count(),
        15
    );
    assert_eq!(fs::read_to_string(home.path("-/ledger.jsonl")).unwrap().lines().count(), 1);
}

#[test]
fn a_line_torn_at_any_byte_hides_nothing_and_swallows_nothing() {
    let home = Scratch::python();
    let (path, ledger) = (home.path("No3/ledger.jsonl"), home.profile("No3").ledger());
    let clean = fs::read(&path).unwrap();
    let last =
        r#"{"key": "주문", "state": "failed", "why": "\"\ud83d\ude00", "card": null, "n": -1.5}"#
            .as_bytes();
    for (length, zeros) in (0..last.len()).zip([0, 9].into_iter().cycle()) {
        fs::write(&path, [&clean, &last[..length], &vec![0; zeros]].concat()).unwrap();
        assert_eq!(claim(&ledger, "next"), None, "torn at {length}");
        assert_eq!(
            ["주문", "next"].map(|key| claim(&ledger, key)),
            [Some(ErrorKind::UnknownOutcome); 2]
        );
    }
}

#[test]
fn a_ledger_that_cannot_be_read_refuses_every_intent_and_is_untouched() {
    let home = Scratch::python();
    let (path, ledger) = (home.path("No3/ledger.jsonl"), home.profile("No3").ledger());
    let clean = fs::read_to_string(&path).unwrap();
    let [unended, utf16, _, windows] = saved_forms(&clean);
    for bytes in [utf16, clean.replacen("{", "<", 1).into(), clean.replacen('\n', "", 1).into()] {
        fs::write(&path, &bytes).unwrap();
        assert!(
            ledger.intent("new", "", "s").unwrap_err().message.contains("ledger.jsonl is broken")
        );
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    for bytes in [unended, windows] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(
            ["new", "notice-1"].map(|key| claim(&ledger, key)),
            [None, Some(ErrorKind::AlreadyDone)]
        );
        assert_eq!(ledger.entries().unwrap()[2].state, KeyState::Failed);
    }
}

#[test]
fn the_first_of_a_hundred_thousand_lines_still_blocks() {
    let home = Scratch::python();
    let line = |number| format!("{{\"key\": \"k{number}\", \"state\": \"done\"}}\n");
    fs::write(home.path("No3/ledger.jsonl"), (0..100_000).map(line).collect::<String>()).unwrap();
    assert_eq!(claim(&home.profile("No3").ledger(), "k0"), Some(ErrorKind::AlreadyDone));
}

/// Size limits and users belong to a process, so this test runs itself again under each.
#[test]
#[cfg(unix)]
fn a_disk_that_takes_no_more_refuses_the_intent_and_damages_nothing() {
    use novi_browser::store::{Home, ProfileName};
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    use std::process::Command;

    if let Some(root) = std::env::var_os("HOME_THAT_TAKES_NO_MORE") {
        let profile = Home::locate(Some(root.as_ref())).unwrap().profile(&ProfileName::numbered(3));
        let long = "x".repeat(5000);
        assert_eq!(refusal(profile.ledger().intent("new", &long, "s")), Some(ErrorKind::File));
        let mut cookies = profile.saved_cookies().unwrap().unwrap().cookies;
        cookies[0].value = long;
        assert_eq!(refusal(profile.save_cookies(&cookies)), Some(ErrorKind::File));
        assert_eq!(profile.ledger().entries().unwrap().len(), 3);
        return;
    }
    let home = Scratch::python();
    let files = || {
        let paths = home.path("No3").read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths
            .map(|path| (fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = files();
    // A copy, because the user below may not be able to reach the build folder.
    assert!(
        Command::new("cp")
            .arg(std::env::current_exe().unwrap())
            .arg(home.path("test"))
            .status()
            .unwrap()
            .success()
    );
    let check = |limit: &str, user: u32| {
        let script = format!("{limit}; exec ./test a_disk_that_takes_no_more");
        let mut child = Command::new("sh");
        child
            .args(["-c", &script])
            .current_dir(home.0.root())
            .env("HOME_THAT_TAKES_NO_MORE", home.0.root());
        let report = String::from_utf8(child.uid(user).output().unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{report}");
        assert_eq!(files(), before);
    };
    let chmod = |mode| {
        assert!(
            Command::new("chmod").args(["-R", mode]).arg(home.0.root()).status().unwrap().success()
        )
    };
    let owner = home.0.root().metadata().unwrap().uid();
    check("trap '' XFSZ; ulimit -f 2", owner);
    chmod("a+rX,a-w");
    check(":", if owner == 0 { 65534 } else { owner });
    chmod("u+w");
}
