//! Key names, as Playwright spells them, and what a US keyboard sends for each.

use crate::bail;
use crate::base::Result;
use crate::base::text::nearest;

pub const ALT: u8 = 1;
pub const CONTROL: u8 = 2;
pub const META: u8 = 4;
pub const SHIFT: u8 = 8;
/// Name, Windows key code, and the text that it types.
const NAMED: [(&str, u32, &str); 22] = [
    ("Backspace", 8, ""),
    ("Tab", 9, ""),
    ("Enter", 13, "\r"),
    ("Shift", 16, ""),
    ("Control", 17, ""),
    ("Alt", 18, ""),
    ("Pause", 19, ""),
    ("CapsLock", 20, ""),
    ("Escape", 27, ""),
    ("Space", 32, " "),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("End", 35, ""),
    ("Home", 36, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Insert", 45, ""),
    ("Delete", 46, ""),
    ("Meta", 91, ""),
    ("ContextMenu", 93, ""),
];
/// Code, Windows key code, and the characters without and with Shift.
const PUNCTUATION: [(&str, u32, char, char); 11] = [
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];
/// What follows `Numpad`, the key, and its Windows code. Num Lock is off, as in Playwright.
const NUMBER_PAD: [(&str, &str, u32); 15] = [
    ("0", "Insert", 45),
    ("1", "End", 35),
    ("2", "ArrowDown", 40),
    ("3", "PageDown", 34),
    ("4", "ArrowLeft", 37),
    ("5", "Clear", 12),
    ("6", "ArrowRight", 39),
    ("7", "Home", 36),
    ("8", "ArrowUp", 38),
    ("9", "PageUp", 33),
    ("Decimal", "Delete", 46),
    ("Multiply", "*", 106),
    ("Add", "+", 107),
    ("Subtract", "-", 109),
    ("Divide", "/", 111),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct KeyPress {
    pub key: String,
    pub code: String,
    pub key_code: u32,
    pub text: String,
    /// The modifier that this key is.
    pub bit: u8,
}

impl KeyPress {
    /// What a virtual keyboard sends around text that it inserts whole.
    pub fn unidentified() -> Self {
        Self { key: "Unidentified".into(), key_code: 229, ..Self::default() }
    }

    pub fn of_char(c: char) -> Self {
        let digit = c.to_digit(10).or_else(|| SHIFTED_DIGITS.find(c).map(|at| at as u32));
        let (code, key_code) = match PUNCTUATION
            .iter()
            .find(|(_, _, plain, shifted)| c == *plain || c == *shifted)
        {
            Some((code, key_code, ..)) => (code.to_string(), *key_code),
            None if c == ' ' => ("Space".into(), 32),
            None if c.is_ascii_alphabetic() => {
                (format!("Key{}", c.to_ascii_uppercase()), u32::from(c.to_ascii_uppercase()))
            }
            None => digit.map_or((String::new(), 0), |digit| (format!("Digit{digit}"), 48 + digit)),
        };
        Self { key: c.into(), code, key_code, text: c.into(), bit: 0 }
    }

    /// A key that the keyboard has twice: `ShiftRight`, or one of the number pad.
    fn by_place(code: &str) -> Option<Self> {
        let key = match code.strip_prefix("Numpad") {
            Some(place) => {
                let (_, key, key_code) = NUMBER_PAD.iter().find(|(known, ..)| *known == place)?;
                let text = if key.len() == 1 { key } else { "" };
                Self {
                    key: key.to_string(),
                    key_code: *key_code,
                    text: text.into(),
                    ..Self::default()
                }
            }
            None => {
                let modifier = code.strip_suffix("Left").or(code.strip_suffix("Right"))?;
                Self::named(modifier).ok().filter(|key| key.bit != 0)?
            }
        };
        Some(Self { code: code.into(), ..key })
    }

    pub fn named(name: &str) -> Result<Self> {
        let mut chars = name.chars();
        if let (Some(c), None) = (chars.next(), chars.next())
            && !c.is_control()
        {
            return Ok(Self::of_char(c));
        }
        if let Some(key) = Self::by_place(name) {
            return Ok(key);
        }
        let lower = name.to_lowercase();
        let usual = match lower.as_str() {
            "ctrl" => "control",
            "cmd" | "command" | "win" => "meta",
            "controlormeta" => {
                if std::env::consts::OS == "macos" {
                    "meta"
                } else {
                    "control"
                }
            }
            "option" => "alt",
            "esc" => "escape",
            "return" | "numpadenter" | "\n" => "enter",
            "\t" => "tab",
            "del" => "delete",
            "up" | "down" | "left" | "right" => &format!("arrow{lower}"),
            other => other,
        };
        if let Some((key, key_code, text)) =
            NAMED.iter().find(|(key, ..)| key.eq_ignore_ascii_case(usual))
        {
            let bit = [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)]
                .iter()
                .find(|(name, _)| name == key)
                .map_or(0, |(_, bit)| *bit);
            let code = format!("{key}{}", if bit == 0 { "" } else { "Left" });
            return Ok(Self {
                key: if *key == "Space" { " " } else { key }.into(),
                code,
                key_code: *key_code,
                text: text.to_string(),
                bit,
            });
        }
        if let Some(number @ 1..=12) =
            usual.strip_prefix('f').and_then(|number| number.parse::<u32>().ok())
        {
            return Ok(Self {
                key: format!("F{number}"),
                code: format!("F{number}"),
                key_code: 111 + number,
                ..Self::default()
            });
        }
        let by_code = usual
            .strip_prefix("key")
            .or(usual.strip_prefix("digit"))
            .filter(|rest| rest.len() == 1)
            .and_then(|rest| rest.chars().next());
        match by_code.or_else(|| {
            PUNCTUATION
                .iter()
                .find(|(code, ..)| code.eq_ignore_ascii_case(usual))
                .map(|(_, _, plain, _)| *plain)
        }) {
            Some(c) => Ok(Self::of_char(c)),
            None => {
                let hint = nearest(name, NAMED.iter().map(|(key, ..)| *key))
                    .map(|key| format!(" Did you mean {key}?"))
                    .unwrap_or_default();
                bail!(
                    Usage,
                    "There is no key {name:?}.{hint} press() takes one key, such as Enter or \
                     ControlOrMeta+a; type_text() types text."
                )
            }
        }
    }

    /// The key as it is sent while `modifiers` are held.
    pub fn under(mut self, modifiers: u8) -> Self {
        if modifiers & SHIFT != 0
            && let Ok(c) = self.key.parse::<char>()
        {
            let punctuation = PUNCTUATION
                .iter()
                .find(|(_, _, plain, _)| *plain == c)
                .map(|(.., shifted)| *shifted);
            let digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
            self = Self::of_char(punctuation.or(digit).unwrap_or(c.to_ascii_uppercase()));
        } else if modifiers & !SHIFT != 0 && self.key.len() == 1 {
            // "Control+A" names the key, and does not ask for Shift.
            self.key.make_ascii_lowercase();
        }
        if modifiers & !SHIFT != 0 {
            self.text.clear();
        }
        self
    }

    /// On macOS the window, and not the page, turns these shortcuts into edits, so Chrome has to be
    /// told.
    pub fn editing_command(&self, modifiers: u8) -> Option<&'static str> {
        if modifiers & META != 0 { shortcut_command(modifiers, &self.key) } else { None }
    }
}

/// The edit that a shortcut stands for, with a Mac's modifier or a PC's.
pub fn shortcut_command(modifiers: u8, key: &str) -> Option<&'static str> {
    let is_shifted = modifiers & SHIFT != 0;
    let command = match (modifiers & !SHIFT, is_shifted, key) {
        (META | CONTROL, false, "a") => "selectAll",
        (META | CONTROL, false, "c") => "copy",
        (META | CONTROL, false, "v") => "paste",
        (META | CONTROL, false, "x") => "cut",
        (META | CONTROL, false, "z") => "undo",
        (META | CONTROL, true, "z" | "Z") => "redo",
        (META, _, "Backspace") => "deleteToBeginningOfLine",
        (META, false, "ArrowLeft") => "moveToLeftEndOfLine",
        (META, false, "ArrowRight") => "moveToRightEndOfLine",
        (META, false, "ArrowUp") => "moveToBeginningOfDocument",
        (META, false, "ArrowDown") => "moveToEndOfDocument",
        (META, true, "ArrowLeft") => "moveToLeftEndOfLineAndModifySelection",
        (META, true, "ArrowRight") => "moveToRightEndOfLineAndModifySelection",
        (META, true, "ArrowUp") => "moveToBeginningOfDocumentAndModifySelection",
        (META, true, "ArrowDown") => "moveToEndOfDocumentAndModifySelection",
        _ => return None,
    };
    Some(command)
}

/// `Control+Shift+a`: the keys to hold, in order, the last one included.
pub fn chord(text: &str) -> Result<Vec<KeyPress>> {
    // The last key may be the plus sign itself.
    let before_plus = if text == "+" { Some("") } else { text.strip_suffix("++") };
    match before_plus {
        Some(held) => held.split_terminator('+').chain(["+"]).map(KeyPress::named).collect(),
        None => text.split('+').map(KeyPress::named).collect(),
    }
}

/// The bits for names such as `Shift`.
pub fn modifiers(names: &[String]) -> Result<u8> {
    names.iter().try_fold(0, |bits, name| match KeyPress::named(name)?.bit {
        0 => bail!(Usage, "{name:?} is not a modifier. They are Alt, Control, Meta and Shift."),
        bit => Ok(bits | bit),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_in_any_common_spelling() {
        let keys = |text| {
            chord(text)
                .unwrap()
                .into_iter()
                .map(|press| (press.key, press.key_code))
                .collect::<Vec<_>>()
        };
        assert_eq!(keys("ctrl+KeyA"), [("Control".into(), 17), ("a".into(), 65)]);
        assert_eq!(keys("Shift++"), [("Shift".into(), 16), ("+".into(), 187)]);
        assert_eq!(keys("+"), [("+".into(), 187)]);
        assert_eq!(keys("down"), [("ArrowDown".into(), 40)]);
        assert_eq!(KeyPress::of_char('2').under(SHIFT).text, "@");
        assert_eq!(KeyPress::of_char('A').under(CONTROL).text, "");
        assert!(chord("Entr").unwrap_err().message.contains("Did you mean Enter?"));
    }
}
