//! Native messages between the extension and its host.

use novi_browser::browser::extension::native::{LARGEST_FRAME_TO_CHROME, Message, decode, encode};

pub fn check(bytes: &[u8]) {
    let framed = [&(bytes.len() as u32).to_ne_bytes(), bytes].concat();
    for mut stream in [bytes, &framed] {
        while let Ok(Some(message)) = decode(&mut stream) {
            assert!(
                !matches!(message, Message::Cdp { more: true, .. }),
                "a piece passes for a message"
            );
            survives(&message);
        }
    }
    // A few inputs are blown up, so that they have to be split.
    let times =
        if bytes.starts_with(b"long") { LARGEST_FRAME_TO_CHROME / 5 / bytes.len() } else { 1 };
    survives(&Message::Cdp {
        peer: 1,
        text: String::from_utf8_lossy(bytes).repeat(times),
        more: false,
    });
}

fn survives(message: &Message) {
    let wire = encode(message);
    let mut rest = &wire[..];
    while let Some((length, after)) = rest.split_first_chunk() {
        let length = u32::from_ne_bytes(*length) as usize;
        assert!(length <= LARGEST_FRAME_TO_CHROME);
        rest = &after[length..];
    }
    assert!(decode(&mut &wire[..]).unwrap().as_ref() == Some(message));
    assert!(decode(&mut &wire[..wire.len() - 1]).is_err(), "a stream that was cut gives a message");
}
