//! `ledger.jsonl`. Whatever the file holds, no key that is blocked may be claimed, and nothing may
//! be lost.

use novi_browser::base::ErrorKind;
use novi_browser::store::{Home, KeyState, ProfileName};
use std::fs;

pub fn check(bytes: &[u8]) {
    let folder = std::env::temp_dir().join(format!("novi-fuzz-{}", std::process::id()));
    let profile = Home::locate(Some(&folder)).unwrap().profile(&ProfileName::numbered(1));
    let (ledger, path) = (profile.ledger(), profile.dir().join("ledger.jsonl"));
    fs::create_dir_all(profile.dir()).unwrap();
    fs::write(&path, bytes).unwrap();
    // Longer than the file, so not in it, and with every byte that JSON must escape.
    let fresh = format!("가{}", String::from_utf8_lossy(bytes));

    if let Ok(entries) = ledger.entries() {
        for entry in entries.iter().filter(|entry| entry.state != KeyState::Failed).take(3) {
            assert!(ledger.intent(&entry.key, "", "").is_err(), "{entry:?} does not block its key");
        }
        ledger.intent(&fresh, "", "").unwrap();
        let mut now = ledger.entries().unwrap();
        assert_eq!(
            now.pop().map(|entry| (entry.key, entry.state)),
            Some((fresh, KeyState::Intent))
        );
        assert_eq!(now, entries);

        // A crash may cut the new line anywhere.
        let grown = fs::read(&path).unwrap();
        assert!(grown.starts_with(bytes));
        let spot = bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>()
            % (grown.len() - bytes.len() - 1);
        fs::write(&path, &grown[..bytes.len() + spot]).unwrap();
        assert_eq!(ledger.entries().unwrap(), entries);
    } else {
        assert_eq!(ledger.intent(&fresh, "", "").map_err(|error| error.kind), Err(ErrorKind::File));
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::remove_dir_all(folder).unwrap();
}
