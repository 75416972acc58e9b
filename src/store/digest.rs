//! SHA-256, and ledger keys made from what an action is about.

use data_encoding::HEXLOWER;

/// Each part is given as Python's `str` prints it. Case and runs of whitespace make no difference.
pub fn fingerprint<S: AsRef<str>>(parts: &[S]) -> String {
    let is_space = |c: char| c.is_whitespace() || ('\x1C'..='\x1F').contains(&c);
    let plain = |part: &S| {
        part.as_ref().split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    short_digest(
        &parts.iter().map(|part| plain(part).to_lowercase()).collect::<Vec<_>>().join("\n"),
    )
}

/// The first 16 hex digits of the SHA-256.
pub fn short_digest(text: &str) -> String {
    sha256(text.as_bytes())[..16].to_owned()
}

/// In hex.
pub fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprints_are_the_python_tools() {
        assert_eq!(fingerprint(&["No1", "  Hello   WORLD\n", "2026-01-05"]), "efe56699ad251c85");
        assert_eq!(
            fingerprint(&["shop-a", "가을  신상", "42", "True", "None", "1.0"]),
            "e3da0f1ecbd62c24"
        );
        assert_eq!(fingerprint(&["a\u{1C}\u{A0}\u{3000}b\u{85}"]), fingerprint(&["A B"]));
        assert_ne!(fingerprint(&["a", "b"]), fingerprint(&["a b"]));
    }
}
