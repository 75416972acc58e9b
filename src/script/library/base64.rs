//! The `base64` module.

use super::modules::Module;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::{Args, Outcome, Value, limits};
use data_encoding::{BASE64, BASE64URL};

pub static MODULE: Module = Module {
    name: "base64",
    functions: "b64encode b64decode urlsafe_b64encode urlsafe_b64decode",
    call,
    constant: |_| None,
};

fn call(_: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    let (input, url_safe) = (args.one(name)?, name.starts_with("urlsafe"));
    let Some(bytes) =
        input.as_bytes().or(input.as_str().filter(|_| name.ends_with("decode")).map(str::as_bytes))
    else {
        raise!(
            TypeError,
            "a bytes-like object is required, not '{}'. For text, use .encode().",
            input.type_name()
        );
    };
    limits::reserve(bytes.len() / 3 * 4)?;
    if name.ends_with("encode") {
        return Ok(Value::bytes(if url_safe { BASE64URL } else { BASE64 }.encode(bytes).into()));
    }
    // As in Python, foreign characters and surplus padding are passed over, but missing padding is
    // an error.
    let (mut decoded, mut bits, mut pending) = (Vec::new(), 0u32, 0);
    for &byte in bytes {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'-' if url_safe => 62,
            b'_' if url_safe => 63,
            _ => continue,
        };
        (bits, pending) = (bits << 6 | u32::from(digit), pending + 6);
        if pending >= 8 {
            pending -= 8;
            decoded.push((bits >> pending) as u8);
        }
    }
    if pending == 6 || bytes.iter().filter(|byte| **byte == b'=').count() < pending / 2 {
        raise!(ValueError, "Incorrect padding");
    }
    Ok(Value::bytes(decoded))
}
