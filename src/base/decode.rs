//! Hex and base64 to bytes. `data_encoding` writes them; its reader of every base would add 35 KB.

pub fn hex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    text.as_bytes().chunks(2).map(|pair| Some(digit(pair[0])? << 4 | digit(*pair.get(1)?)?)).collect()
}

/// The standard alphabet, with its padding and nothing else.
pub fn base64(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    let (mut bytes, mut bits, mut pending) = (Vec::with_capacity(text.len() / 4 * 3), 0u32, 0);
    for &byte in digits.as_bytes() {
        (bits, pending) = (bits << 6 | u32::from(base64_digit(byte)?), pending + 6);
        if pending >= 8 {
            pending -= 8;
            bytes.push((bits >> pending) as u8);
        }
    }
    (text.len().is_multiple_of(4) && bits & ((1 << pending) - 1) == 0).then_some(bytes)
}

pub fn base64_digit(byte: u8) -> Option<u8> {
    const VALUES: [Option<u8>; 256] = {
        let (mut values, mut value) = ([None; 256], 0);
        while value < 64 {
            values[b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[value] as usize] =
                Some(value as u8);
            value += 1;
        }
        values
    };
    VALUES[usize::from(byte)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use data_encoding::{BASE64, HEXLOWER_PERMISSIVE, HEXUPPER};

    #[test]
    fn what_is_written_is_read() {
        let all: Vec<u8> = (0..=255).chain((0..=255).rev()).collect();
        for bytes in (0..all.len()).map(|start| &all[start..]) {
            assert_eq!(base64(&BASE64.encode(bytes)).as_deref(), Some(bytes));
            assert_eq!(hex(&HEXUPPER.encode(bytes)).as_deref(), Some(bytes));
        }
    }

    #[test]
    fn every_short_text_is_judged_as_by_data_encoding() {
        let letters = ['A', 'Q', 'f', '+', '=', ' ', 'é'];
        for (length, code) in (0..6).flat_map(|length| (0..7usize.pow(length)).map(move |code| (length, code))) {
            let text: String = (0..length).map(|place| letters[code / 7usize.pow(place) % 7]).collect();
            assert_eq!(base64(&text), BASE64.decode(text.as_bytes()).ok(), "{text}");
            assert_eq!(hex(&text), HEXLOWER_PERMISSIVE.decode(text.as_bytes()).ok(), "{text}");
        }
    }
}
