//! CDP's framing, and the repair of lone surrogates.

use novi_browser::cdp::framing::{Packet, read_packet, repair};
use serde::de::IgnoredAny;
use serde_json::Value;
use std::io::BufReader;

const LIMIT: usize = 80;

pub fn check(bytes: &[u8]) {
    frames_are_what_lies_between_the_nuls(bytes);

    let repaired = repair(bytes.into());
    assert_eq!(repair(repaired.clone().into()), repaired);
    if let Ok(sound) = serde_json::from_slice::<Value>(bytes) {
        assert_eq!(serde_json::from_str::<Value>(&repaired).unwrap(), sound);
    }
    // Passing over a string checks all but its surrogates.
    if bytes.starts_with(b"\"") && serde_json::from_slice::<IgnoredAny>(bytes).is_ok() {
        serde_json::from_str::<String>(&repaired).unwrap();
    }

    let units: Vec<u16> =
        bytes.as_chunks().0.iter().take(16).copied().map(u16::from_be_bytes).collect();
    let escaped: String = units.iter().map(|unit| format!("\\u{unit:04X}")).collect();
    let read: String = serde_json::from_str(&repair(format!("\"{escaped}\"").into())).unwrap();
    assert_eq!(read, String::from_utf16_lossy(&units));
}

fn frames_are_what_lies_between_the_nuls(bytes: &[u8]) {
    let mut source = BufReader::with_capacity(7, bytes);
    for piece in bytes.split_inclusive(|byte| *byte == 0) {
        let message = piece.strip_suffix(b"\0");
        let expected = match message {
            _ if message.unwrap_or(piece).len() > LIMIT => {
                Some(Packet::TooLarge(repair(piece[..64].into())))
            }
            message => message.map(|message| Packet::Message(repair(message.into()))),
        };
        assert_eq!(read_packet(&mut source, LIMIT).unwrap(), expected);
    }
    assert_eq!(read_packet(&mut source, LIMIT).unwrap(), None);
}
