//! Safe, unused file names for what a page hands us.

use crate::snapshot::clean;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// A page's name for a file, made safe on any system: one plain component that is not hidden.
pub fn safe_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = clean(last).replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let plain = plain.trim_matches(['.', ' ']).trim_start_matches('-');
    let (stem, extension) = plain
        .rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 10)
        .unwrap_or((plain, ""));
    let stem = if stem.is_empty() { "download" } else { &stem[..stem.floor_char_boundary(150)] };
    let base = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let reserved = matches!(
        base.trim_end_matches(|c: char| c.is_ascii_digit()),
        "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT"
    );
    format!(
        "{}{stem}{}{extension}",
        if reserved { "_" } else { "" },
        if extension.is_empty() { "" } else { "." }
    )
}

/// Creates `name` in `folder`, numbered if that name is taken.
pub fn create_unique(folder: &Path, name: &str) -> io::Result<(PathBuf, File)> {
    crate::sys::files::create_private_dir(folder)?;
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    for number in 1.. {
        let path = folder.join(if number == 1 {
            name.into()
        } else {
            format!("{stem}-{number}{extension}")
        });
        match crate::sys::files::private_options().write(true).create_new(true).open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// The name in a `Content-Disposition` header, or else the last part of the address.
pub fn name_for(url: &str, disposition: &str) -> String {
    let parameter =
        |name: &str| disposition.split(';').find_map(|part| part.trim().strip_prefix(name));
    if let (None, Some(plain)) = (parameter("filename*="), parameter("filename=")) {
        return plain.trim_matches('"').into();
    }
    let encoded = parameter("filename*=").and_then(|value| value.rsplit('\'').next());
    let encoded =
        encoded.or_else(|| url.split(['?', '#']).next()?.rsplit('/').next()).unwrap_or_default();
    String::from_utf8_lossy(&crate::base::text::percent_decode(encoded)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_inside_the_folder() {
        for (given, safe) in [
            ("../../etc/passwd", "passwd"),
            ("..\\a:b?.txt", "a_b_.txt"),
            (".bashrc", "bashrc"),
            ("..", "download"),
            ("-rf\n.sh", "rf .sh"),
            ("con.txt", "_con.txt"),
            ("보고서.tar.gz", "보고서.tar.gz"),
        ] {
            assert_eq!(safe_name(given), safe);
        }
        assert!(safe_name(&"가".repeat(300)).len() < 255);
    }

    #[test]
    fn a_name_comes_from_the_header_or_the_address() {
        assert_eq!(name_for("https://a.test/x/My%20file.csv?y=1", ""), "My file.csv");
        assert_eq!(name_for("https://a.test/x", "attachment; filename=\"r.csv\""), "r.csv");
        assert_eq!(
            name_for("https://a.test/x", "attachment; filename=r; filename*=UTF-8''%EA%B0%80.csv"),
            "가.csv"
        );
    }
}
