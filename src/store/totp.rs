//! One-time codes from an authenticator's key (RFC 6238).

use crate::bail;
use crate::base::{Error, ErrorKind, Result, Secret};
use data_encoding::{BASE32_NOPAD, Specification};
use ring::hmac;
use std::collections::HashMap;
use url::Url;

/// Ten bytes, which is the shortest key in common use. A shorter text is more likely a code.
const SHORTEST_KEY_BYTES: usize = 10;

pub struct Totp {
    key: hmac::Key,
    digits: u32,
    /// In seconds.
    period: u64,
}

impl Totp {
    /// Reads a base32 key or an `otpauth://` link. No error quotes it.
    pub fn parse(text: &Secret) -> Result<Self> {
        let text = text.expose().trim();
        let mut settings = match Url::parse(text) {
            Ok(link) => settings_of(&link)?,
            Err(_) => HashMap::from([("secret".to_owned(), text.to_owned())]),
        };
        let mut setting = |name: &str, default: &str| {
            settings.remove(name).unwrap_or_else(|| default.to_owned()).to_uppercase()
        };
        let algorithm = match setting("algorithm", "SHA1").as_str() {
            "SHA1" => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
            "SHA256" => hmac::HMAC_SHA256,
            "SHA512" => hmac::HMAC_SHA512,
            _ => return Err(bad_setting("algorithm", "SHA1, SHA256 or SHA512")),
        };
        let Ok(digits @ 6..=9) = setting("digits", "6").parse() else {
            return Err(bad_setting("digits", "6 to 9"));
        };
        let Ok(period @ 5..=3600) = setting("period", "30").parse() else {
            return Err(bad_setting("period", "5 to 3600 seconds"));
        };
        let key = hmac::Key::new(algorithm, &decode_key(&setting("secret", ""))?);
        Ok(Self { key, digits, period })
    }

    /// `time` is in seconds since 1970.
    pub fn code_at(&self, time: u64) -> Secret {
        let tag = hmac::sign(&self.key, &(time / self.period).to_be_bytes());
        let tag = tag.as_ref();
        let start = usize::from(tag[tag.len() - 1] & 0x0F);
        let bytes = [tag[start] & 0x7F, tag[start + 1], tag[start + 2], tag[start + 3]];
        let code = u32::from_be_bytes(bytes) % 10_u32.pow(self.digits);
        Secret::new(format!("{code:0width$}", width = self.digits as usize))
    }

    /// How long the code of this time still holds.
    pub fn seconds_left(&self, time: f64) -> f64 {
        self.period as f64 - time % self.period as f64
    }
}

fn settings_of(link: &Url) -> Result<HashMap<String, String>> {
    let kind = link.host_str().unwrap_or_default().to_lowercase();
    match (link.scheme(), kind.as_str()) {
        ("otpauth", "totp") => {}
        ("otpauth", "hotp") => {
            bail!(Usage, "That link is for codes that count (HOTP). Only timed codes are made.")
        }
        ("otpauth-migration", _) => bail!(
            Usage,
            "That link is an authenticator's export. Give one account's otpauth://totp/ link, or \
             its key."
        ),
        _ => return Err(not_a_key()),
    }
    Ok(link.query_pairs().map(|(name, value)| (name.to_lowercase(), value.into_owned())).collect())
}

/// Sites show a key in groups, and some make one whose last character has spare bits set.
fn decode_key(text: &str) -> Result<Vec<u8>> {
    let symbols: String =
        text.chars().filter(|c| !c.is_whitespace() && !matches!(c, '-' | '=')).collect();
    let lenient = Specification { check_trailing_bits: false, ..BASE32_NOPAD.specification() };
    let key = lenient.encoding().ok().and_then(|base32| base32.decode(symbols.as_bytes()).ok());
    key.filter(|key| key.len() >= SHORTEST_KEY_BYTES).ok_or_else(not_a_key)
}

fn not_a_key() -> Error {
    ErrorKind::Usage.error(
        "That is not an authenticator's key. Give the key that the site shows beside its QR code \
         (16 or more of A-Z and 2-7), or the otpauth://totp/ link in that code.",
    )
}

fn bad_setting(name: &str, valid: &str) -> Error {
    ErrorKind::Usage.error(format!("The link's {name} must be {valid}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str, time: u64) -> String {
        Totp::parse(&Secret::new(text)).unwrap().code_at(time).expose().to_owned()
    }

    /// RFC 6238, appendix B.
    #[test]
    fn the_rfc_vectors_hold() {
        for (time, codes) in [
            (59, ["94287082", "46119246", "90693936"]),
            (1111111109, ["07081804", "68084774", "25091201"]),
            (1111111111, ["14050471", "67062674", "99943326"]),
            (1234567890, ["89005924", "91819424", "93441116"]),
            (2000000000, ["69279037", "90698825", "38618901"]),
            (20000000000, ["65353130", "77737706", "47863826"]),
        ] {
            let algorithms = [("SHA1", 20), ("SHA256", 32), ("sha512", 64)];
            for ((algorithm, length), expected) in algorithms.into_iter().zip(codes) {
                let key = BASE32_NOPAD.encode(&b"1234567890".repeat(7)[..length]);
                let link =
                    format!("otpauth://totp/A:b?secret={key}&digits=8&algorithm={algorithm}");
                assert_eq!(code(&link, time), expected, "{algorithm} at {time}");
            }
        }
    }

    #[test]
    fn a_key_is_read_as_sites_show_it() {
        for text in [
            "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ",
            " gezd gnbv\u{A0}gy3t qojq gezd gnbv gy3t qojq\r\n",
            "GEZD-GNBV-GY3T-QOJQ-GEZD-GNBV-GY3T-QOJQ",
            "otpauth://TOTP/Shop%20A:ann?issuer=Shop&Secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ%3D",
        ] {
            assert_eq!(code(text, 59), "287082", "{text}");
        }
        let slow = "otpauth://totp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&period=60";
        assert_eq!(code(slow, 119), "287082");
    }

    #[test]
    fn anything_else_is_explained_and_not_quoted() {
        for (text, cause) in [
            ("234567", "beside its QR code"),
            ("GEZDGNBVGY3TQOJ1", "A-Z and 2-7"),
            ("https://shop.example/?secret=GEZDGNBVGY3TQOJQ", "not an authenticator's key"),
            ("otpauth://hotp/a?secret=GEZDGNBVGY3TQOJQ", "HOTP"),
            ("otpauth-migration://offline?data=GEZD", "export"),
            ("otpauth://totp/a?secret=GEZDGNBVGY3TQOJQ&period=0", "period"),
            ("otpauth://totp/a?secret=GEZDGNBVGY3TQOJQ&digits=10", "digits"),
            ("otpauth://totp/a?secret=GEZDGNBVGY3TQOJQ&algorithm=MD5", "SHA1"),
        ] {
            let message = Totp::parse(&Secret::new(text)).err().unwrap().to_string();
            assert!(message.contains(cause) && !message.contains("GEZD"), "{message}");
        }
    }
}
