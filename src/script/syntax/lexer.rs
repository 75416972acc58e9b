//! Source text as tokens, with indentation made explicit.

use super::Parsed;
use crate::script::limits::MAX_DEPTH;
use crate::script::{Rejection, Value};
use std::rc::Rc;

#[derive(Clone)]
pub enum Kind {
    Name(Rc<str>),
    /// A keyword or punctuation.
    Symbol(&'static str),
    Number(Value),
    /// A string, or the literal part of an f-string.
    Text(String),
    Bytes(Vec<u8>),
    /// These three enclose the expression and the format spec of an f-string's field.
    FieldStart,
    FieldSpec {
        conversion: Option<char>,
    },
    FieldEnd,
    Newline,
    Indent,
    Dedent,
    End,
}

impl Kind {
    pub fn describe(&self) -> String {
        match self {
            Self::Name(name) => format!("'{}'", crate::base::text::clip(name, 40)),
            Self::Symbol(symbol) => format!("'{symbol}'"),
            Self::Number(_) => "a number".into(),
            Self::Text(_) | Self::Bytes(_) | Self::FieldStart => "a string".into(),
            Self::FieldSpec { .. } | Self::FieldEnd => "the end of an f-string's field".into(),
            Self::Indent => "an indent".into(),
            Self::Newline | Self::Dedent | Self::End => "the end of the line".into(),
        }
    }
}

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub line: u32,
    pub column: u32,
    /// For an opening bracket: it holds a `for`. The parser must know that before it meets the
    /// first name inside.
    pub opens_comprehension: bool,
}

impl Token {
    pub fn reject<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(Rejection { line: self.line, column: self.column, message: message.into() })
    }
}

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
     finally for from global if import in is lambda nonlocal not or pass raise return try while \
     with yield";
/// Longest first.
const PUNCTUATION: &str = "**= //= >>= <<= ... ** // >> << <= >= == != -> := += -= *= /= %= &= |= ^= + - * / % & | ^ ~ \
     < > ( ) [ ] { } , : . ; = @";
const JAVASCRIPT: [(&str, &str); 8] = [
    ("===", "use =="),
    ("!==", "use !="),
    ("=>", "use `lambda x: ...`"),
    ("&&", "use `and`"),
    ("||", "use `or`"),
    ("`", "use an f-string"),
    ("?", "use `a if condition else b`"),
    ("$", "use page.locator(selector)"),
];

pub struct Lexer<'a> {
    pub rest: &'a str,
    line: u32,
    column: u32,
    pub tokens: Vec<Token>,
    /// Where in `tokens` the open brackets and fields are.
    pub brackets: Vec<usize>,
    indents: Vec<usize>,
}

pub fn tokenize(source: &str) -> Parsed<Vec<Token>> {
    let source = source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    let mut lexer = Lexer {
        rest: &source,
        line: 1,
        column: 1,
        tokens: vec![],
        brackets: vec![],
        indents: vec![],
    };
    while lexer.start_line()? {
        while lexer.skip_blanks() && !lexer.rest.starts_with('\n') {
            lexer.token()?;
        }
        if let Some(&open) = lexer.brackets.last() {
            return lexer.tokens[open].reject("this bracket was never closed");
        }
        lexer.push(Kind::Newline);
    }
    for _ in 1..lexer.indents.len() {
        lexer.push(Kind::Dedent);
    }
    lexer.push(Kind::End);
    Ok(lexer.tokens)
}

impl<'a> Lexer<'a> {
    pub fn here(&self, kind: Kind) -> Token {
        Token { kind, line: self.line, column: self.column, opens_comprehension: false }
    }

    pub fn reject<T>(&self, message: impl Into<String>) -> Parsed<T> {
        self.here(Kind::End).reject(message)
    }

    pub fn push(&mut self, kind: Kind) {
        self.tokens.push(self.here(kind));
    }

    pub fn bump(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        (self.line, self.column) =
            if letter == '\n' { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        Some(letter)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.starts_with(text);
        if found {
            text.chars().for_each(|_| _ = self.bump());
        }
        found
    }

    pub fn eat_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let run = &self.rest[..self.rest.find(|letter| !wanted(letter)).unwrap_or(self.rest.len())];
        self.eat(run);
        run
    }

    /// Moves to the next token or line end. False at the end of the source.
    pub fn skip_blanks(&mut self) -> bool {
        loop {
            let bracketed = !self.brackets.is_empty();
            self.eat_while(|letter| {
                matches!(letter, ' ' | '\t' | '\x0C') || (bracketed && letter == '\n')
            });
            if self.eat("#") {
                self.eat_while(|letter| letter != '\n');
            } else if !self.eat("\\\n") {
                return !self.rest.is_empty();
            }
        }
    }

    /// Passes blank lines and reads the indentation. The first line sets the margin, so a pasted
    /// block runs.
    fn start_line(&mut self) -> Parsed<bool> {
        let width = loop {
            let margin = self.eat_while(|letter| matches!(letter, ' ' | '\t'));
            if !self.skip_blanks() {
                return Ok(false);
            }
            if !self.eat("\n") {
                break margin.chars().fold(0, |width, letter| {
                    if letter == '\t' { width / 8 * 8 + 8 } else { width + 1 }
                });
            }
        };
        match self.indents.last() {
            None => self.indents.push(width),
            Some(&current) if width > current => {
                self.indents.push(width);
                self.push(Kind::Indent);
            }
            Some(_) => {
                while self.indents.pop_if(|current| *current > width).is_some() {
                    self.push(Kind::Dedent);
                }
                if self.indents.last() != Some(&width) {
                    return self.reject("this indentation matches no outer level");
                }
            }
        }
        Ok(true)
    }

    pub fn token(&mut self) -> Parsed<()> {
        let start = self.here(Kind::End);
        let kind = if self
            .rest
            .strip_prefix('.')
            .unwrap_or(self.rest)
            .starts_with(|c: char| c.is_ascii_digit())
        {
            Kind::Number(self.number()?)
        } else {
            let word = self.eat_while(|letter| letter.is_alphanumeric() || letter == '_');
            let is_prefix = || {
                ["", "r", "u", "b", "f", "rb", "br", "rf", "fr"].contains(&&*word.to_lowercase())
            };
            if self.rest.starts_with(['\'', '"']) && is_prefix() {
                return self.string(&word.to_lowercase(), start);
            }
            match KEYWORDS.split(' ').find(|keyword| *keyword == word) {
                Some(keyword) => Kind::Symbol(keyword),
                None if word.is_empty() => Kind::Symbol(self.punctuation()?),
                None => Kind::Name(word.into()),
            }
        };
        match (&kind, self.brackets.last()) {
            (Kind::Symbol("for"), Some(&open)) => self.tokens[open].opens_comprehension = true,
            (Kind::Symbol("(" | "[" | "{"), _) => self.open(&start)?,
            (Kind::Symbol(close @ (")" | "]" | "}")), _) => {
                match (self.brackets.pop().map(|open| &self.tokens[open].kind), *close) {
                    (Some(Kind::Symbol("(")), ")")
                    | (Some(Kind::Symbol("[")), "]")
                    | (Some(Kind::Symbol("{")), "}") => {}
                    _ => return start.reject(format!("unmatched '{close}'")),
                }
            }
            _ => {}
        }
        self.tokens.push(Token { kind, ..start });
        Ok(())
    }

    /// Notes that the next token opens a bracket or a field.
    pub fn open(&mut self, at: &Token) -> Parsed<()> {
        if self.brackets.len() >= MAX_DEPTH {
            return at.reject(super::parser::too_deep());
        }
        self.brackets.push(self.tokens.len());
        Ok(())
    }

    fn punctuation(&mut self) -> Parsed<&'static str> {
        if let Some((symbol, instead)) =
            JAVASCRIPT.iter().find(|(symbol, _)| self.rest.starts_with(symbol))
        {
            return self.reject(format!(
                "{symbol} is JavaScript, and scripts are Python: {instead}. {RUN_JAVASCRIPT}"
            ));
        }
        if let Some(symbol) = PUNCTUATION.split(' ').find(|symbol| self.eat(symbol)) {
            return Ok(symbol);
        }
        match self.rest.chars().next().unwrap_or_default() {
            '!' => self.reject("! is not an operator in Python: use `not`"),
            '“' | '”' | '‘' | '’' => self.reject("this is a curly quote: use ' or \""),
            other => {
                self.reject(format!("invalid character {other:?} (U+{:04X})", u32::from(other)))
            }
        }
    }
}

pub const RUN_JAVASCRIPT: &str = "To run JavaScript, use page.evaluate('...').";
