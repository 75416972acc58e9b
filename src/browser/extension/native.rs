//! Native messaging as the host and the extension use it. Pure: bytes in, messages out, and back.
//!
//! A frame is a 32-bit length in the machine's byte order, then that much JSON. Chrome takes at
//! most 1 MB from a host and gives it at most 64 MB, so a CDP message travels as a run of pieces.

use crate::cdp::framing::{self, MAX_MESSAGE_BYTES};
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use std::path::PathBuf;

pub const LARGEST_FRAME_TO_CHROME: usize = 1 << 20;
const LARGEST_FRAME_FROM_CHROME: u32 = 64 << 20;
/// JSON may write one byte as six.
const PIECE_BYTES: usize = LARGEST_FRAME_TO_CHROME / 7;

/// Tells the host's workers apart.
pub type Peer = u64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Message {
    /// The extension's first word: the data home that it was installed from.
    Hello { home: PathBuf },
    /// A CDP message, to or from a worker. On the wire, `more` marks all its pieces but the last.
    Cdp {
        peer: Peer,
        text: String,
        #[serde(default)]
        more: bool,
    },
    /// The worker has gone, so its tabs are let go.
    Gone { peer: Peer },
}

/// The frames that carry a message.
pub fn encode(message: &Message) -> Vec<u8> {
    let frame = |message: &Message| {
        let json = serde_json::to_vec(message).unwrap_or_default();
        [&(json.len() as u32).to_ne_bytes()[..], &json].concat()
    };
    let Message::Cdp { peer, text, .. } = message else { return frame(message) };
    let (mut bytes, mut rest) = (Vec::new(), text.as_str());
    loop {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        bytes.extend(frame(&Message::Cdp {
            peer: *peer,
            text: piece.into(),
            more: !after.is_empty(),
        }));
        if after.is_empty() {
            return bytes;
        }
        rest = after;
    }
}

/// The next whole message, or `None` at the end of the stream.
pub fn decode(source: &mut impl Read) -> io::Result<Option<Message>> {
    let Some(mut message) = read_frame(source)? else { return Ok(None) };
    while let Message::Cdp { peer, text, more: more @ true } = &mut message {
        match read_frame(source)? {
            Some(Message::Cdp { peer: same, text: piece, more: goes_on }) if same == *peer => {
                // A message over the limit stays over it, and the worker fails only the call that
                // it answers.
                if text.len() <= MAX_MESSAGE_BYTES {
                    text.push_str(&piece);
                }
                *more = goes_on;
            }
            _ => {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    "a split message broke off",
                ));
            }
        }
    }
    Ok(Some(message))
}

fn read_frame(source: &mut impl Read) -> io::Result<Option<Message>> {
    let mut length = [0; 4];
    match source.read_exact(&mut length) {
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        read => read?,
    }
    let length = u32::from_ne_bytes(length);
    let mut json = Vec::new();
    if length > LARGEST_FRAME_FROM_CHROME
        || source.take(length.into()).read_to_end(&mut json)? != length as usize
    {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "a frame is too long or cut short"));
    }
    Ok(Some(serde_json::from_str(&framing::repair(json))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cdp(text: String) -> Message {
        Message::Cdp { peer: Peer::MAX, text, more: false }
    }

    #[test]
    fn any_text_comes_back_whole_from_frames_that_chrome_takes() {
        for unit in ["\u{1}", "\"", "가", "a😀"] {
            for bytes in [0, PIECE_BYTES, PIECE_BYTES + 5, 3 * PIECE_BYTES] {
                let message = cdp(unit.repeat(bytes / unit.len()));
                let wire = encode(&message);
                let mut rest = &wire[..];
                while let Some((length, after)) = rest.split_first_chunk() {
                    let length = u32::from_ne_bytes(*length) as usize;
                    assert!(length <= LARGEST_FRAME_TO_CHROME);
                    rest = &after[length..];
                }
                assert!(decode(&mut &wire[..]).unwrap() == Some(message));
            }
        }
    }

    #[test]
    fn a_stream_that_is_cut_or_garbled_gives_no_message() {
        let wire = encode(&cdp("x".repeat(PIECE_BYTES + 1)));
        for cut in (0..8).chain(wire.len() - 100..wire.len()) {
            assert!(!matches!(decode(&mut &wire[..cut]), Ok(Some(_))));
        }
        assert!(decode(&mut &[0xFF; 64][..]).is_err());
    }
}
