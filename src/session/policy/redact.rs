//! Takes the secrets that were used out of text that leaves the worker.

use crate::base::Secret;
use crate::base::text::one_line;
use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD};

/// A shorter piece of base64 turns up by chance.
const SHORTEST_ENCODED: usize = 6;

#[derive(Default)]
pub struct Redactor {
    /// Longest first, so that one secret inside another does not leave the rest of it showing.
    known: Vec<Known>,
}

struct Known {
    replacement: String,
    /// For each character, the ways in which it may be written.
    characters: Vec<Vec<String>>,
}

impl Redactor {
    pub fn learn(&mut self, name: &str, secret: &Secret) {
        let value = secret.expose();
        // A snapshot shows each run of white space as one space.
        for form in base64_cores(value).into_iter().chain([value.to_owned(), one_line(value)]) {
            self.replace(&form, &placeholder(name));
        }
    }

    /// From now on `text` becomes `replacement`, however its characters are escaped.
    pub fn replace(&mut self, text: &str, replacement: &str) {
        let characters: Vec<_> = text.chars().map(spellings).collect();
        if !characters.is_empty() && self.known.iter().all(|known| known.characters != characters) {
            self.known.push(Known { replacement: replacement.to_owned(), characters });
            self.known.sort_by_key(|known| std::cmp::Reverse(known.characters.len()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub fn redact(&self, text: &mut String) {
        if self.known.is_empty() {
            return;
        }
        let (mut clean, mut rest) = (String::with_capacity(text.len()), text.as_str());
        while let Some(next) = rest.chars().next() {
            let found = self
                .known
                .iter()
                .find_map(|known| Some((&known.replacement, known.length_at_start_of(rest)?)));
            match found {
                Some((replacement, _)) => clean.push_str(replacement),
                None => clean.push(next),
            }
            rest = &rest[found.map_or(next.len_utf8(), |(_, length)| length)..];
        }
        *text = clean;
    }
}

pub fn placeholder(name: &str) -> String {
    format!("<secret {name}>")
}

impl Known {
    fn length_at_start_of(&self, text: &str) -> Option<usize> {
        // Several ends at once, because `%` and `\` each start both a plain and an escaped
        // spelling.
        let mut ends: Vec<usize> = lengths(self.characters.first()?, text).collect();
        for ways in self.characters[1..].iter() {
            if ends.is_empty() {
                break;
            }
            ends = ends
                .iter()
                .flat_map(|end| lengths(ways, &text[*end..]).map(move |length| end + length))
                .collect();
            ends.sort_unstable();
            ends.dedup();
        }
        ends.into_iter().max()
    }
}

/// The lengths of the spellings that `text` starts with. Escapes may be in either case.
fn lengths<'a>(ways: &'a [String], text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let fits = move |way: &&String| match way.len() {
        1 => text.starts_with(way.as_str()),
        length => text.get(..length).is_some_and(|start| start.eq_ignore_ascii_case(way)),
    };
    ways.iter().filter(fits).map(String::len)
}

/// Encoders differ in which characters they escape, so each character is matched by itself.
fn spellings(character: char) -> Vec<String> {
    let plain = character.to_string();
    let percent: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let unicode =
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect();
    let mut ways = vec![plain, percent.replace('%', "%25"), percent, unicode];
    ways.extend(match character {
        ' ' => Some("+".to_owned()),
        '\n' => Some("\\n".to_owned()),
        '\r' => Some("\\r".to_owned()),
        '\t' => Some("\\t".to_owned()),
        _ if character.is_ascii_punctuation() => Some(format!("\\{character}")),
        _ => None,
    });
    // Escaped text is often quoted once more, as when a script prints the repr of JSON.
    let escapes: Vec<_> =
        ways.iter().filter(|way| way.len() > 1 && way.starts_with('\\')).cloned().collect();
    ways.extend(escapes.iter().flat_map(|escape| [format!("\\{escape}"), format!("\\\\{escape}")]));
    ways
}

/// The base64 that the secret alone decides, for each of the three places it can have in longer
/// data.
fn base64_cores(secret: &str) -> Vec<String> {
    let mut cores = Vec::new();
    for alphabet in [&BASE64_NOPAD, &BASE64URL_NOPAD] {
        for before in 0..3_usize {
            let bytes = [&[0; 2][..before], secret.as_bytes()].concat();
            let encoded = alphabet.encode(&bytes);
            cores.extend(
                encoded.get((before * 8).div_ceil(6)..bytes.len() * 8 / 6).map(String::from),
            );
            // At the end of the data, the last character is the secret's too.
            cores.extend(encoded.get((before * 8).div_ceil(6)..).map(String::from));
        }
    }
    cores.retain(|core| core.len() >= SHORTEST_ENCODED);
    cores
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUE: &str = "p@ss \"wö\\rd\" 100%/😀";

    fn redacted(text: &str) -> String {
        let mut redactor = Redactor::default();
        redactor.learn("pw", &Secret::new(VALUE));
        redactor.learn("empty", &Secret::new(""));
        let mut text = text.to_owned();
        redactor.redact(&mut text);
        text
    }

    #[test]
    fn plain_url_and_json_spellings_go() {
        for spelling in [
            VALUE,
            "p%40ss+%22w%C3%B6%5Crd%22+100%25%2F%F0%9F%98%80",
            "p@ss%20%22w%c3%b6\\rd%22%20100%/%f0%9f%98%80",
            r#"p@ss \"wö\\rd\" 100%/😀"#,
            r#"p@ss \"w\u00f6\\rd\" 100%\/\ud83d\ude00"#,
            r#"p@ss \\\"w\\u00f6\\\\rd\\" 100%/😀"#,
            &data_encoding::BASE64_NOPAD.encode(VALUE.as_bytes()),
        ] {
            assert_eq!(
                redacted(&format!("가={spelling};{spelling}")),
                "가=<secret pw>;<secret pw>",
                "{spelling}"
            );
        }
    }

    #[test]
    fn base64_goes_wherever_the_secret_lies_in_it() {
        for user in ["ann:", "anna:", "annie:"] {
            let left =
                redacted(&data_encoding::BASE64.encode(format!("{user}{VALUE}&x").as_bytes()));
            assert!(left.contains("<secret pw>") && left.len() < 28, "{left}");
        }
    }

    #[test]
    fn other_text_stays() {
        assert_eq!(redacted("p@ss and P@SS %4"), "p@ss and P@SS %4");
    }
}
