//! Steps through JSON whose syntax is known to be right. Nothing here is generic.

use super::{Error, Result};
use serde::de::{Error as _, Expected, IgnoredAny, Unexpected};
use std::borrow::Cow;

/// As in serde_json. Each level takes stack.
const DEEPEST: u8 = 127;

pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: u8,
}

/// A whole scalar, or the bracket that opens a container.
pub enum Token<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Array,
    Object,
}

impl<'a> Reader<'a> {
    pub fn checked(text: &'a str) -> Result<Self> {
        match serde_json::from_str::<IgnoredAny>(text) {
            Ok(_) => Ok(Self::trusting(text)),
            // The full parser names a fault better, such as a trailing comma.
            Err(cause) => Err(serde_json::from_slice::<serde_json::Value>(text.as_bytes()).err().unwrap_or(cause)),
        }
    }

    /// For text that we wrote, or a part of checked text.
    pub fn trusting(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// The first byte of the next token, or a closing bracket. In right syntax, commas and colons say nothing.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' | b',' | b':' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    pub fn token(&mut self) -> Result<Token<'a>> {
        Ok(match self.peek() {
            Some(b'"') => Token::Text(self.unquoted()?),
            Some(b'[') => self.enter().map(|()| Token::Array)?,
            Some(b'{') => self.enter().map(|()| Token::Object)?,
            _ => match self.word() {
                "null" => Token::Null,
                "true" => Token::Bool(true),
                "false" => Token::Bool(false),
                digits => number(digits).ok_or_else(|| Error::custom("number out of range"))?,
            },
        })
    }

    pub fn string(&mut self, expected: &dyn Expected) -> Result<Cow<'a, str>> {
        if self.peek() == Some(b'"') { self.unquoted() } else { Err(self.mismatch(expected)) }
    }

    pub fn open(&mut self, bracket: u8, expected: &dyn Expected) -> Result<()> {
        if self.peek() == Some(bracket) { self.enter() } else { Err(self.mismatch(expected)) }
    }

    /// Leaves the present container if it holds no more.
    pub fn leave(&mut self) -> bool {
        let is_at_end = matches!(self.peek(), Some(b']' | b'}') | None);
        if is_at_end {
            (self.at, self.depth) = (self.at + 1, self.depth.saturating_sub(1));
        }
        is_at_end
    }

    pub fn depth(&self) -> u8 {
        self.depth
    }

    /// Leaves a container that was read no further than its type has room for, as a tuple is.
    pub fn finish(&mut self, depth: u8) -> Result<()> {
        if self.depth < depth || self.leave() { Ok(()) } else { Err(Error::custom("more values than are expected")) }
    }

    /// Passes over one whole value, and gives its text.
    pub fn skip(&mut self) -> &'a str {
        self.peek();
        let (start, mut open) = (self.at, 0usize);
        while let Some(byte) = self.peek() {
            match byte {
                b'"' => _ = self.quoted(),
                b'[' | b'{' => (self.at, open) = (self.at + 1, open + 1),
                b']' | b'}' => (self.at, open) = (self.at + 1, open.saturating_sub(1)),
                _ => _ = self.word(),
            }
            if open == 0 {
                break;
            }
        }
        self.since(start)
    }

    /// Takes the next token, to say that it is not what was expected.
    pub fn mismatch(&mut self, expected: &dyn Expected) -> Error {
        let token = match self.token() {
            Ok(token) => token,
            Err(cause) => return cause,
        };
        let found = match &token {
            Token::Null => Unexpected::Unit,
            Token::Bool(value) => Unexpected::Bool(*value),
            Token::Unsigned(value) => Unexpected::Unsigned(*value),
            Token::Signed(value) => Unexpected::Signed(*value),
            Token::Float(value) => Unexpected::Float(*value),
            Token::Text(text) => Unexpected::Str(text),
            Token::Array => Unexpected::Seq,
            Token::Object => Unexpected::Map,
        };
        Error::invalid_type(found, expected)
    }

    /// Adds how far the reading had come.
    pub fn place(&self, cause: Error) -> Error {
        let read = self.text.get(..self.at).unwrap_or(self.text);
        let (line, column) = (read.split('\n').count(), read.rsplit('\n').next().map_or(0, str::len));
        Error::custom(format_args!("{cause} at line {line} column {column}"))
    }

    fn enter(&mut self) -> Result<()> {
        self.at += 1;
        if self.depth == DEEPEST {
            return Err(Error::custom("recursion limit exceeded"));
        }
        self.depth += 1;
        Ok(())
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self) -> &'a str {
        let start = self.at;
        while let Some(b'0'..=b'9' | b'a'..=b'z' | b'E' | b'+' | b'-' | b'.') = self.text.as_bytes().get(self.at) {
            self.at += 1;
        }
        self.since(start)
    }

    /// A string with its quotes, and whether it has escapes.
    fn quoted(&mut self) -> (&'a str, bool) {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let (mut at, mut has_escapes) = (start + 1, false);
        while at < bytes.len() && bytes[at] != b'"' {
            if bytes[at] == b'\\' {
                (at, has_escapes) = (at + 1, true);
            }
            at += 1;
        }
        self.at = at + 1;
        (self.since(start), has_escapes)
    }

    fn unquoted(&mut self) -> Result<Cow<'a, str>> {
        match self.quoted() {
            (quoted, false) => Ok(quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().into()),
            // The check of syntax lets this one fault through.
            (quoted, true) => {
                serde_json::from_str(quoted).map(Cow::Owned).map_err(|_| Error::custom("lone surrogate in hex escape"))
            }
        }
    }

    fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }
}

fn number(digits: &str) -> Option<Token<'static>> {
    match (digits.parse(), digits.starts_with('-').then(|| digits.parse())) {
        (Ok(whole), _) => Some(Token::Unsigned(whole)),
        // Only a float can hold -0.
        (_, Some(Ok(whole @ ..0))) => Some(Token::Signed(whole)),
        _ => digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Token::Float),
    }
}
