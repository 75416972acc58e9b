//! Reading a request, within limits.

use super::Status;
use super::response::Refusal;
use crate::api::limits::MESSAGE_BYTES;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};

const HEAD_BYTES: u64 = 16 << 10;
const MOST_HEADERS: usize = 100;
const MALFORMED: Refusal = Refusal(Status::BadRequest, "The request is not well-formed HTTP/1.1.");
const LONG_HEAD: Refusal =
    Refusal(Status::HeadTooLarge, "The request's head is over the limit of 16 KB and 100 headers.");
const LONG_BODY: Refusal =
    Refusal(Status::BodyTooLarge, "The request's body is over the limit of 32 MB.");

#[derive(Debug)]
pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl From<io::Error> for Refusal {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => {
                Self(Status::Timeout, "The request came too slowly.")
            }
            _ => MALFORMED,
        }
    }
}

impl Request {
    /// `name` is in lower case. The values of a repeated header are joined by commas.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header("authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    }

    pub fn read_head(from: &mut impl BufRead) -> Result<Self, Refusal> {
        let (mut head, mut from) = (Vec::new(), from.take(HEAD_BYTES));
        while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
            if from.read_until(b'\n', &mut head)? == 0 {
                return Err(if from.limit() == 0 { LONG_HEAD } else { MALFORMED });
            }
        }
        let mut places = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut places);
        let (method, target) = match (parsed.parse(&head), parsed.method, parsed.path) {
            (Ok(httparse::Status::Complete(_)), Some(method), Some(target)) => (method, target),
            (Err(httparse::Error::TooManyHeaders), ..) => return Err(LONG_HEAD),
            _ => return Err(MALFORMED),
        };
        let mut headers = HashMap::<String, String>::new();
        for header in parsed.headers {
            let value = String::from_utf8_lossy(header.value);
            let entry = headers.entry(header.name.to_ascii_lowercase());
            entry
                .and_modify(|earlier| *earlier += &format!(", {value}"))
                .or_insert_with(|| value.trim().into());
        }
        let path = target.split_once('?').map_or(target, |(path, _)| path);
        Ok(Self { method: method.into(), path: path.into(), headers, body: Vec::new() })
    }

    /// `None` for a chunked body.
    pub(super) fn body_length(&self) -> Result<Option<u64>, Refusal> {
        match (self.header("transfer-encoding"), self.header("content-length")) {
            (Some(encoding), None) if encoding.eq_ignore_ascii_case("chunked") => Ok(None),
            // Rust would also read "+3".
            (None, length) if length.is_none_or(|text| !text.starts_with('+')) => {
                match length.unwrap_or("0").parse() {
                    Ok(length) if length > MESSAGE_BYTES => Err(LONG_BODY),
                    Ok(length) => Ok(Some(length)),
                    Err(_) => Err(MALFORMED),
                }
            }
            _ => Err(MALFORMED),
        }
    }

    pub fn read_body(&mut self, from: &mut impl BufRead) -> Result<(), Refusal> {
        if let Some(length) = self.body_length()? {
            return self.read_part(from, length);
        }
        loop {
            let Ok(httparse::Status::Complete((_, length))) =
                httparse::parse_chunk_size(&short_line(from)?)
            else {
                return Err(MALFORMED);
            };
            if length == 0 {
                // Trailers, up to the empty line.
                while !short_line(from)?.trim_ascii().is_empty() {}
                return Ok(());
            }
            self.read_part(from, length)?;
            if short_line(from)? != b"\r\n" {
                return Err(MALFORMED);
            }
        }
    }

    fn read_part(&mut self, from: &mut impl BufRead, length: u64) -> Result<(), Refusal> {
        if length > MESSAGE_BYTES - self.body.len() as u64 {
            return Err(LONG_BODY);
        }
        if from.take(length).read_to_end(&mut self.body)? as u64 == length {
            Ok(())
        } else {
            Err(MALFORMED)
        }
    }
}

fn short_line(from: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    from.take(1024).read_until(b'\n', &mut line)?;
    Ok(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHUNKED: &str = "POST /a?b HTTP/1.1\r\nTransfer-Encoding: \
         chunked\r\n\r\n2\r\nab\r\n1;x=y\r\nc\r\n0\r\n\r\n";

    fn body(mut bytes: &[u8]) -> Result<Vec<u8>, Status> {
        let mut request = Request::read_head(&mut bytes).map_err(|refusal| refusal.0)?;
        request.read_body(&mut bytes).map(|()| request.body).map_err(|refusal| refusal.0)
    }

    #[test]
    fn a_body_is_read_whole_or_not_at_all() {
        for request in [CHUNKED, "POST / HTTP/1.1\nContent-Length: 3\n\nabc"] {
            assert_eq!(body(request.as_bytes()), Ok(b"abc".to_vec()));
            for length in 0..request.trim_end().len() {
                assert_eq!(
                    body(&request.as_bytes()[..length]),
                    Err(Status::BadRequest),
                    "cut at {length}"
                );
            }
        }
    }

    #[test]
    fn lengths_that_are_too_large_or_disagree_are_refused() {
        let with = |headers: &str| {
            body(format!("POST / HTTP/1.1\r\n{headers}\r\n\r\nffffffffffffffff\r\n").as_bytes())
        };
        assert_eq!(with("Content-Length: 33554433"), Err(Status::BodyTooLarge));
        assert_eq!(with("Transfer-Encoding: chunked"), Err(Status::BodyTooLarge));
        assert_eq!(with(&format!("A: {}", "b".repeat(20_000))), Err(Status::HeadTooLarge));
        assert_eq!(with("Content-Length: 1\r\nContent-Length: 2"), Err(Status::BadRequest));
        assert_eq!(
            with("Content-Length: 1\r\nTransfer-Encoding: chunked"),
            Err(Status::BadRequest)
        );
    }
}
