//! Writing text as Python, so that it stays text.

use crate::script::Value;

/// A part of a string: text as it is, or an expression whose value goes there.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Value(String),
}

pub fn string(text: &str) -> String {
    Value::from(text).repr().unwrap_or_default()
}

/// A string, an f-string, or the one expression. Expressions may hold only double quotes.
pub fn formatted(pieces: &[Piece]) -> String {
    let (mut text, mut code) = (String::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Text(part) => text += part,
            Piece::Value(expression) => code.push(expression.as_str()),
        }
    }
    match code[..] {
        [] => return string(&text),
        [expression] if text.is_empty() => return expression.into(),
        _ => {}
    }
    let is_double = text.contains('\'') && !text.contains('"') && !code.concat().contains('"');
    // What a string starts with decides which quotes it is given.
    let (mark, lead, written_lead) = if is_double { ('"', "'", 2) } else { ('\'', "'\"", 4) };
    let write = |piece: &Piece| match piece {
        Piece::Value(expression) => format!("{{{expression}}}"),
        Piece::Text(part) => {
            let written = string(&format!("{lead}{part}"));
            written[written_lead..written.len() - 1].replace('{', "{{").replace('}', "}}")
        }
    };
    format!("f{mark}{}{mark}", pieces.iter().map(write).collect::<String>())
}

/// A regular expression, as a raw string where that can be.
pub fn pattern(pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.clone()),
        Piece::Value(_) => None,
    };
    let is_plain = |c: char| c.is_alphanumeric() || c == ' ' || (c.is_ascii_graphic() && c != '\'');
    match pieces.iter().map(text).collect::<Option<String>>() {
        Some(source) if source.chars().all(is_plain) => format!("re.compile(r'{source}')"),
        _ => format!("re.compile({})", formatted(pieces)),
    }
}

pub fn docstring(text: &str) -> String {
    let written = string(&format!("'\"{text}"));
    let inside = written[4..written.len() - 1].replace("\\'", "'").replace('"', "\\\"");
    format!("\"\"\"{inside}\"\"\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_around_a_value_stays_text() {
        let around = |text: &str, code: &str| {
            formatted(&[Piece::Text(text.into()), Piece::Value(code.into())])
        };
        assert_eq!(around("", "title"), "title");
        assert_eq!(around("Page '", "title"), r#"f"Page '{title}""#);
        assert_eq!(around("{a}\\\n'\"가", "title"), r#"f'{{a}}\\\n\'"가{title}'"#);
        assert_eq!(around("'", "f(\"\")"), r#"f'\'{f("")}'"#);
        assert_eq!(docstring("a \"\"\" b\\' c\n"), r#""""a \"\"\" b\\' c\n""""#);
    }
}
