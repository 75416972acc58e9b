//! HTTP requests.

use novi_browser::http::{Request, Status};
use std::io::{BufRead, BufReader};

const HEADERS: [&str; 5] =
    ["host", "origin", "authorization", "content-length", "transfer-encoding"];

/// What a handler would see.
#[derive(Debug, PartialEq)]
struct Seen {
    line: [String; 2],
    headers: [Option<String>; 5],
    body: Vec<u8>,
}

fn read(from: &mut impl BufRead) -> Result<Seen, Status> {
    let mut request = Request::read_head(from).map_err(|refusal| refusal.0)?;
    request.read_body(from).map_err(|refusal| refusal.0)?;
    let headers = HEADERS.map(|name| request.header(name).map(String::from));
    Ok(Seen { line: [request.method, request.path], headers, body: request.body })
}

pub fn check(bytes: &[u8]) {
    any_body_survives_chunking(bytes);
    let mut rest = bytes;
    let whole = read(&mut rest);
    assert_eq!(
        read(&mut BufReader::with_capacity(1, bytes)),
        whole,
        "it matters how the bytes arrive"
    );
    let Ok(seen) = whole else { return };

    assert!(
        !seen
            .line
            .iter()
            .chain(seen.headers.iter().flatten())
            .any(|text| text.contains(['\r', '\n', '\0']))
    );
    if let [.., Some(length), encoding] = &seen.headers {
        // A proxy in front must not be able to read the body's end differently.
        assert!(
            encoding.is_none() && length.bytes().all(|byte| byte.is_ascii_digit()),
            "{length:?}"
        );
        assert_eq!(length.parse(), Ok(seen.body.len()));
    }
    let used = bytes.len() - rest.len();
    for cut in (used.saturating_sub(12)..used).chain([used / 2]) {
        assert!(
            read(&mut &bytes[..cut]).ok().is_none_or(|short| short == seen),
            "a cut at {cut} is another request"
        );
    }
}

fn any_body_survives_chunking(body: &[u8]) {
    let mut request = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in body.chunks(body.len() / 3 + 1).chain([&[][..]]) {
        request.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    assert_eq!(read(&mut &request[..]).unwrap().body, body);
}
