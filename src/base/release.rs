//! Which release this program is.
//!
//! The compiler leaves a blank in the executable, and `cargo xtask dist` writes the version, the
//! feed and the public key into it. So a build from source has none of them, and nothing but a
//! change to the file can give it a key.

use super::{ErrorKind, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

const MARK_BYTES: usize = 24;
const ROOM: usize = 1024;

/// The mark by which it is found in the file, then JSON padded with zeros.
static BLANK: [u8; ROOM] = {
    let mut blank = [0; ROOM];
    blank.split_at_mut(MARK_BYTES).0.copy_from_slice(b"\x01novi-browser release:\x02\x03");
    blank
};

/// The compiler must neither read the blank for us, nor copy its mark elsewhere.
fn blank() -> (&'static [u8], &'static [u8]) {
    std::hint::black_box(&BLANK).split_at(MARK_BYTES)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    /// The URL of this platform's manifest.
    pub feed: Option<String>,
    /// Ed25519, in hex.
    pub public_key: String,
}

impl Release {
    /// `None` in a build from source.
    pub fn own() -> Option<Self> {
        let written =
            blank().1.split(|byte| *byte == 0).next().filter(|written| !written.is_empty())?;
        serde_json::from_slice(written).ok()
    }

    /// Makes these bytes of an executable this release.
    pub fn write_into(&self, program: &mut [u8]) -> Result<()> {
        let (mark, mut record) = (blank().0, serde_json::json!(self).to_string().into_bytes());
        if record.len() > ROOM - MARK_BYTES {
            return Err(ErrorKind::Usage
                .error("The feed's URL is too long to be written into the program."));
        }
        record.resize(ROOM - MARK_BYTES, 0);
        let found = program
            .windows(ROOM)
            .position(|window| window[0] == mark[0] && window.starts_with(mark));
        let start = found
            .ok_or_else(|| ErrorKind::Failed.error("The program has no blank for its release."))?;
        program[start + MARK_BYTES..start + ROOM].copy_from_slice(&record);
        Ok(())
    }
}

/// `MAJOR.MINOR.PATCH`
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version([u32; 3]);

impl Version {
    pub fn own() -> Self {
        let compiled = || {
            Self::parse(env!("CARGO_PKG_VERSION")).expect("the package's version is three numbers")
        };
        Release::own().map_or_else(compiled, |release| release.version)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<u32> =
            text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        numbers.try_into().ok().map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a version is three numbers")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_number() {
        assert!(Version::parse("0.10.0") > Version::parse("0.9.12"));
        assert_eq!(["1.2", "1.2.3.4", "1.2.x", ""].map(Version::parse), [None; 4]);
    }
}
