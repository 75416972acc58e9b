//! Cookie files: storage states, bare lists and `cookies.txt`.

use novi_browser::base::ErrorKind;
use novi_browser::store::{Cookie, CookieFile, SameSite, storage_state};
use std::path::Path;

pub fn check(bytes: &[u8]) {
    let import = |bytes: &[u8]| CookieFile::import(bytes, Path::new("given.txt"));
    let imported = import(bytes);
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\r', '\u{FEFF}']))
    {
        let from_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(import(from_windows.as_bytes()), imported);
        assert_eq!(
            import(&from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
            imported
        );
    }
    let file = match imported {
        Ok(file) => file,
        Err(error) => {
            return assert!(
                error.kind == ErrorKind::File && error.message.starts_with("given.txt")
            );
        }
    };
    let again = import(storage_state(&file.cookies, &file.origins.storage).as_bytes()).unwrap();
    assert_eq!(again.origins.storage, file.origins.storage);
    assert_eq!((again.cookies.len(), again.skipped.len()), (file.cookies.len(), 0));
    for (before, after) in file.cookies.into_iter().zip(again.cookies) {
        // Reading a float may cost its last bit.
        assert!((before.expires - after.expires).abs() <= before.expires.abs() * 1e-12 + 1e-9);
        let same_site = before.same_site.or(Some(SameSite::Lax));
        assert_eq!(Cookie { same_site, expires: after.expires, ..before }, after);
    }
}
