//! Messages on the pipe: JSON texts, each ended by a NUL byte.

use std::io::{self, BufRead, Read};

pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Debug, PartialEq)]
pub enum Packet {
    Message(String),
    /// A message over the limit was skipped. Its first bytes say which call it answered.
    TooLarge(String),
}

/// The next message, or `None` at the end of the stream.
pub fn read_packet(source: &mut impl BufRead, limit: usize) -> io::Result<Option<Packet>> {
    let mut bytes = Vec::new();
    source.by_ref().take(limit as u64 + 1).read_until(0, &mut bytes)?;
    if bytes.pop_if(|last| *last == 0).is_some() {
        return Ok(Some(Packet::Message(repair(bytes))));
    }
    if bytes.len() <= limit {
        return Ok(None);
    }
    source.skip_until(0)?;
    bytes.truncate(64);
    Ok(Some(Packet::TooLarge(repair(bytes))))
}

/// Chrome writes half an emoji as a lone `\ud83d`, for which serde_json rejects the whole message.
/// Each becomes U+FFFD, as does anything that is not UTF-8.
pub fn repair(mut bytes: Vec<u8>) -> String {
    let mut at = 0;
    while let Some(offset) =
        bytes.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\'))
    {
        at += offset;
        at += match (escaped_unit(&bytes, at), escaped_unit(&bytes, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                bytes[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|broken| String::from_utf8_lossy(broken.as_bytes()).into_owned())
}

fn escaped_unit(bytes: &[u8], at: usize) -> Option<u32> {
    let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, digit| Some(unit * 16 + char::from(*digit).to_digit(16)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_of_code_units_reads_as_lossy_utf16() {
        let units = [0x5C, 0x75, 0xAC00, 0xD83D, 0xDE00];
        for mut number in 0..units.len().pow(5) {
            let mut run = Vec::new();
            for _ in 0..5 {
                run.push(units[number % units.len()]);
                number /= units.len();
            }
            let json = format!(
                "\"{}\"",
                run.iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>()
            );
            let read: String = serde_json::from_str(&repair(json.into_bytes())).unwrap();
            assert_eq!(read, String::from_utf16_lossy(&run));
        }
    }

    #[test]
    fn an_escaped_backslash_starts_no_escape() {
        assert_eq!(repair(br#""\\ud83d" \"#.to_vec()), r#""\\ud83d" \"#);
    }

    #[test]
    fn a_message_over_the_limit_costs_only_itself() {
        let mut source: &[u8] = b"1234\x00123456\x00ok\x00cut";
        let mut next = || read_packet(&mut source, 4).unwrap();
        assert_eq!(next(), Some(Packet::Message("1234".into())));
        assert_eq!(next(), Some(Packet::TooLarge("12345".into())));
        assert_eq!(next(), Some(Packet::Message("ok".into())));
        assert_eq!(next(), None);
    }
}
