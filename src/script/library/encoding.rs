//! Text encodings, by the names that Python gives them.

use super::text_or;
use crate::script::error::raise;
use crate::script::{Outcome, Value, limits};

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const UTF16_MARK: &[u8] = b"\xFF\xFE";

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    /// With a byte order mark.
    Utf8Sig,
    /// With a byte order mark. Written little-endian.
    Utf16,
    /// On the web, and so in encoding_rs, the next two are names for cp1252.
    Latin1,
    Ascii,
    CodePage(&'static encoding_rs::Encoding),
}

impl Encoding {
    pub fn named(name: &Option<Value>) -> Outcome<Self> {
        let name = text_or(name, "utf-8")?;
        Ok(match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => Self::Utf8,
            "utf8sig" => Self::Utf8Sig,
            "utf16" => Self::Utf16,
            "latin1" | "iso88591" => Self::Latin1,
            "ascii" | "usascii" => Self::Ascii,
            "cp949" | "ms949" | "euckr" => Self::CodePage(encoding_rs::EUC_KR),
            "cp932" | "shiftjis" => Self::CodePage(encoding_rs::SHIFT_JIS),
            "cp936" => Self::CodePage(encoding_rs::GBK),
            "cp950" => Self::CodePage(encoding_rs::BIG5),
            "cp874" => Self::CodePage(encoding_rs::WINDOWS_874),
            "macroman" => Self::CodePage(encoding_rs::MACINTOSH),
            _ => match encoding_rs::Encoding::for_label(name.replace('_', "-").as_bytes()) {
                Some(found) if found.is_ascii_compatible() => Self::CodePage(found),
                _ => raise!(
                    LookupError,
                    "unknown encoding: {name}. Use utf-8, utf-8-sig, utf-16, latin-1, or a code \
                     page such as cp1252, cp949 or shift_jis."
                ),
            },
        })
    }

    /// What text in this encoding starts with.
    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf8Sig => UTF8_MARK,
            Self::Utf16 => UTF16_MARK,
            _ => b"",
        }
    }

    /// Leaves the byte order mark to the caller.
    pub fn encode(self, text: &str, errors: &str) -> Outcome<Vec<u8>> {
        if let Some(bytes) = self.encode_exactly(text) {
            return Ok(bytes);
        }
        let mut bytes = Vec::new();
        for letter in text.chars() {
            limits::step()?;
            match (self.encode_exactly(letter.encode_utf8(&mut [0; 4])), errors) {
                (Some(encoded), _) => bytes.extend(encoded),
                (None, "ignore") => {}
                (None, "replace") => bytes.push(b'?'),
                (None, _) => {
                    raise!(UnicodeEncodeError, "this encoding cannot hold {letter:?}: use utf-8")
                }
            }
        }
        Ok(bytes)
    }

    fn encode_exactly(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 | Self::Utf8Sig => Some(text.into()),
            Self::Utf16 => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Latin1 => text.chars().map(|letter| u8::try_from(letter).ok()).collect(),
            Self::Ascii => text.is_ascii().then(|| text.into()),
            Self::CodePage(page) => {
                let (bytes, _, is_lossy) = page.encode(text);
                (!is_lossy).then(|| bytes.into())
            }
        }
    }

    pub fn decode(self, bytes: &[u8], errors: &str) -> Outcome<String> {
        let (text, is_malformed) = match self {
            Self::Utf8 => encoding_rs::UTF_8.decode_without_bom_handling(bytes),
            Self::Utf8Sig => encoding_rs::UTF_8.decode_with_bom_removal(bytes),
            Self::Utf16 => {
                let (text, _, is_malformed) = encoding_rs::UTF_16LE.decode(bytes);
                (text, is_malformed)
            }
            Self::Latin1 => (encoding_rs::mem::decode_latin1(bytes), false),
            Self::Ascii => {
                let letter = |byte: &u8| if byte.is_ascii() { *byte as char } else { '\u{FFFD}' };
                (bytes.iter().map(letter).collect(), !bytes.is_ascii())
            }
            Self::CodePage(page) => page.decode_without_bom_handling(bytes),
        };
        match errors {
            _ if !is_malformed => Ok(text.into()),
            "replace" => Ok(text.into()),
            "ignore" => Ok(text.replace(char::REPLACEMENT_CHARACTER, "")),
            _ => raise!(
                UnicodeDecodeError,
                "these bytes are not text in that encoding: name theirs, such as \
                 encoding='cp1252' or 'cp949', or try errors='replace'"
            ),
        }
    }
}
