//! What the two ends of the relay say, a line of JSON each. Nothing here does I/O, and neither end
//! trusts the other.
//!
//! The far side says [`GREETING`], the near side sends an [`RelayRequest`], and the far side answers with
//! a [`RelayResponse`].

use crate::base::{ErrorKind, Result};
use data_encoding::BASE64;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Whatever a login script prints before this line is passed over.
pub const GREETING: &str = "novi-browser relay 1";
pub const FILE_BYTES: u64 = 20 << 20;
/// All the files that travel one way in one command.
pub const FILES_BYTES: u64 = 100 << 20;
pub const LINE_BYTES: u64 = 256 << 20;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RelayRequest {
    pub arguments: Vec<String>,
    pub stdin: String,
    pub session: String,
    pub files: Vec<RelayedFile>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RelayResponse {
    /// `None` if the command was killed.
    pub code: Option<u8>,
    pub stdout: String,
    pub stderr: String,
    pub files: Vec<RelayedFile>,
    /// Files that the command wrote and that were not sent.
    pub left: Vec<UnsentFile>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RelayedFile {
    pub name: String,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub bytes: Vec<u8>,
}

/// Its fields are `--json` output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnsentFile {
    pub name: String,
    pub why: String,
}

impl RelayRequest {
    /// Every file of the result has a plain name.
    pub fn parse(line: &[u8]) -> Result<Self> {
        let order: Self =
            read(line).map_err(|cause| ErrorKind::Usage.error(format!("The order is {cause}.")))?;
        match order
            .files
            .iter()
            .find_map(|file| Some((file, objection(&file.name, file.bytes.len() as u64)?)))
        {
            Some((file, why)) => {
                Err(ErrorKind::Usage.error(format!("Cannot put {:?}: {why}.", file.name)))
            }
            None => Ok(order),
        }
    }
}

impl RelayResponse {
    /// Every file of the result has a plain name and is within the limit. The others have moved to
    /// `left`.
    pub fn parse(line: &[u8]) -> Result<Self> {
        let mut returned: Self = read(line).map_err(|cause| {
            ErrorKind::Uncertain
                .error(format!("The remote answer is {cause}, so the call may have run."))
        })?;
        for file in std::mem::take(&mut returned.files) {
            match objection(&file.name, file.bytes.len() as u64) {
                Some(why) => returned.left.push(UnsentFile { name: file.name, why: why.into() }),
                None => returned.files.push(file),
            }
        }
        Ok(returned)
    }
}

/// Why a file may not travel.
pub fn objection(name: &str, bytes: u64) -> Option<&'static str> {
    match is_plain_name(name) {
        false => Some("its name is not a plain file name"),
        true => (bytes > FILE_BYTES).then_some("it is over the limit of 20 MB"),
    }
}

/// On every system it names one visible file in the folder: no path, dot-file, option, device or
/// stream.
pub fn is_plain_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port =
        |kind| stem.strip_prefix(kind).is_some_and(|rest| rest.parse().is_ok_and(char::is_numeric));
    let is_device = ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str())
        || ["com", "lpt"].into_iter().any(is_port);
    let turns_text = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    (1..=255).contains(&name.len())
        && !name.starts_with(['.', '-'])
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || turns_text(c) || "/\\:*?\"<>|".contains(c))
        && !is_device
}

fn read<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|cause| {
        format!("not well-formed ({})", crate::base::text::clip(&cause.to_string(), 100))
    })
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64.encode(bytes))
}

fn from_base64<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<u8>, D::Error> {
    BASE64.decode(String::deserialize(from)?.as_bytes()).map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_names_travel() {
        for name in ["shot.png", "가을 신상 (2).pdf", "a..b", "console.log", "common"] {
            assert!(is_plain_name(name), "{name}");
        }
        let hostile = [
            "", ".", "..", "../x", "/x", "a/b", "a\\b", "C:x", ".envrc", "-rf", "a\n", "a\0", "x.",
            "x ",
        ];
        for name in
            hostile.into_iter().chain(["NUL.txt", "com1", "a\u{202E}gnp.exe", &"a".repeat(256)])
        {
            assert!(!is_plain_name(name), "{name:?}");
            let files = || vec![RelayedFile { name: name.into(), bytes: vec![1] }];
            let returned =
                serde_json::to_vec(&RelayResponse { files: files(), ..RelayResponse::default() })
                    .unwrap();
            let returned = RelayResponse::parse(&returned).unwrap();
            assert_eq!((returned.files.len(), returned.left[0].name.as_str()), (0, name));
            assert!(
                RelayRequest::parse(
                    &serde_json::to_vec(&RelayRequest {
                        files: files(),
                        ..RelayRequest::default()
                    })
                    .unwrap()
                )
                .is_err()
            );
        }
    }

    #[test]
    fn an_answer_is_read_whole_or_not_at_all() {
        let files = vec![RelayedFile { name: "a.bin".into(), bytes: (0..=255).collect() }];
        let returned = RelayResponse {
            code: Some(77),
            stdout: "가\n".into(),
            files,
            ..RelayResponse::default()
        };
        let line = serde_json::to_vec(&returned).unwrap();
        assert_eq!(RelayResponse::parse(&line), Ok(returned));
        for length in 0..line.len() {
            assert_eq!(
                RelayResponse::parse(&line[..length]).unwrap_err().kind,
                ErrorKind::Uncertain
            );
        }
    }
}
