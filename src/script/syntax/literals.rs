//! The lexing of numbers and strings.

use super::Parsed;
use super::lexer::{Kind, Lexer, Token};
use crate::script::{Value, library};

struct Quoting<'a> {
    close: &'a str,
    raw: bool,
    bytes: bool,
    formatted: bool,
    start: Token,
}

impl Lexer<'_> {
    pub fn number(&mut self) -> Parsed<Value> {
        let (start, source) = (self.here(Kind::End), self.rest);
        let digits = |lexer: &mut Self| {
            lexer.eat_while(|letter| letter.is_ascii_digit() || letter == '_').len()
        };
        let mut is_float = false;
        if ["0x", "0o", "0b", "0X", "0O", "0B"].iter().any(|prefix| self.eat(prefix)) {
            self.eat_while(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        } else {
            digits(self);
            is_float = self.eat(".");
            digits(self);
            if let Some(exponent) = self.rest.strip_prefix(['e', 'E'])
                && exponent
                    .strip_prefix(['+', '-'])
                    .unwrap_or(exponent)
                    .starts_with(|c: char| c.is_ascii_digit())
            {
                self.bump();
                self.bump();
                digits(self);
                is_float = true;
            }
        }
        let text = &source[..source.len() - self.rest.len()];
        if self.rest.starts_with(['j', 'J']) {
            return start.reject("complex numbers are not supported: use a pair of floats");
        }
        let number = if is_float {
            library::parse_float(text).map(Value::Float)
        } else {
            match library::parse_int(text, 0) {
                Ok(number) => number.map(Value::Int),
                Err(_) => {
                    return start.reject(
                        "integers are limited to 64 bits: use a float, or keep it as text",
                    );
                }
            }
        };
        number.map_or_else(|| start.reject(format!("{text} is not a valid number")), Ok)
    }

    pub fn string(&mut self, prefix: &str, start: Token) -> Parsed<()> {
        let close = ["'''", "\"\"\"", "'", "\""]
            .into_iter()
            .find(|quote| self.eat(quote))
            .unwrap_or_default();
        let [raw, bytes, formatted] = ['r', 'b', 'f'].map(|letter| prefix.contains(letter));
        self.text(&Quoting { close, raw, bytes, formatted, start }, false)
    }

    /// Reads to the closing quote or, in a format spec, to the closing brace.
    fn text(&mut self, quoting: &Quoting, in_spec: bool) -> Parsed<()> {
        let mut text = String::new();
        while !self.eat(if in_spec { "}" } else { quoting.close }) {
            if in_spec && self.rest.starts_with(quoting.close) {
                return self.reject("f-string: expected '}'");
            }
            match self.bump() {
                Some('\n') if quoting.close.len() == 1 => {
                    return quoting.start.reject(
                        "this string is not closed on its line. For several lines, use '''.",
                    );
                }
                None => return quoting.start.reject("this string is never closed"),
                Some(letter) if quoting.bytes && !letter.is_ascii() => {
                    return quoting
                        .start
                        .reject("bytes can only hold ASCII characters: use '...'.encode()");
                }
                Some('\\') if quoting.formatted && self.rest.starts_with(['{', '}']) => {
                    text.push('\\')
                }
                Some('\\') if quoting.raw => text.extend(['\\'].into_iter().chain(self.bump())),
                Some('\\') => self.escape(&mut text, quoting.bytes)?,
                Some('{') if quoting.formatted && (in_spec || !self.eat("{")) => {
                    self.tokens.push(Token {
                        kind: Kind::Text(std::mem::take(&mut text)),
                        ..quoting.start.clone()
                    });
                    self.field(quoting)?;
                }
                Some('}') if quoting.formatted && !self.eat("}") => {
                    return self
                        .reject("f-string: a single '}' is not allowed. Write }} for a brace.");
                }
                Some(letter) => text.push(letter),
            }
        }
        let kind = if quoting.bytes {
            Kind::Bytes(text.chars().map(|c| c as u8).collect())
        } else {
            Kind::Text(text)
        };
        self.tokens.push(Token { kind, ..quoting.start.clone() });
        Ok(())
    }

    fn field(&mut self, quoting: &Quoting) -> Parsed<()> {
        let (source, text_before) = (self.rest, self.tokens.len() - 1);
        self.open(&quoting.start)?;
        self.push(Kind::FieldStart);
        let depth = self.brackets.len();
        loop {
            if !self.skip_blanks() {
                return quoting.start.reject("f-string: expected '}'. Write {{ for a brace.");
            }
            let ends = self.rest.starts_with(['}', ':', '!', '='])
                && !["!=", "=="].iter().any(|op| self.rest.starts_with(op));
            if ends && self.brackets.len() == depth {
                break;
            }
            self.token()?;
        }
        let echoes = self.eat("=");
        self.skip_blanks();
        if echoes && let Kind::Text(text) = &mut self.tokens[text_before].kind {
            text.push_str(&source[..source.len() - self.rest.len()]);
        }
        let mut conversion = ["!r", "!s", "!a"]
            .iter()
            .find(|mark| self.eat(mark))
            .and_then(|mark| mark.chars().last());
        if echoes && self.rest.starts_with('}') {
            conversion.get_or_insert('r');
        }
        self.push(Kind::FieldSpec { conversion });
        if self.eat(":") {
            self.text(quoting, true)?;
        } else if !self.eat("}") {
            return self.reject("f-string: expected '}'. Write {{ for a brace.");
        }
        self.brackets.pop();
        self.push(Kind::FieldEnd);
        Ok(())
    }

    /// After a backslash.
    fn escape(&mut self, text: &mut String, bytes: bool) -> Parsed<()> {
        let (radix, length) = match self.rest.chars().next() {
            Some('0'..='7') => {
                (8, self.rest.chars().take(3).take_while(|letter| letter.is_digit(8)).count())
            }
            _ if self.eat("x") => (16, 2),
            _ if !bytes && self.eat("u") => (16, 4),
            _ if !bytes && self.eat("U") => (16, 8),
            Some('N') if !bytes => {
                return self.reject("\\N{name} is not supported: write the character, or \\uXXXX");
            }
            _ => {
                match self.bump() {
                    None | Some('\n') => {}
                    Some(letter) => match "\\'\"abfnrtv".find(letter) {
                        Some(at) => text.push(b"\\'\"\x07\x08\x0C\n\r\t\x0B"[at].into()),
                        None => text.extend(['\\', letter]),
                    },
                }
                return Ok(());
            }
        };
        let digits = self
            .rest
            .get(..length)
            .filter(|digits| digits.chars().all(|letter| letter.is_digit(radix)));
        let Some(digits) = digits else {
            return self.reject("incomplete escape. For a backslash, write \\\\ or r'...'.");
        };
        let Some(letter) = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32) else {
            return self.reject(
                "this escape is not a whole character: write the character, or \\UXXXXXXXX",
            );
        };
        self.eat(digits);
        text.push(letter);
        Ok(())
    }
}
