//! Values as Python prints them.

use super::{DictKind, Named, Part, Value, compare};
use crate::script::error::Class;
use crate::script::{Outcome, limits};
use std::fmt::{self, Write};

impl Value {
    /// Python's `str()`. Fails for a value that is too deep or too large to print.
    pub fn to_str(&self) -> Outcome<String> {
        let mut printer = Printer::default();
        printer.plain(self)?;
        Ok(printer.out)
    }

    /// Python's `repr()`. Fails as [`Value::to_str`] does.
    pub fn repr(&self) -> Outcome<String> {
        let mut printer = Printer::default();
        printer.repr(self)?;
        Ok(printer.out)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_str().unwrap_or_else(|_| unprintable(self)))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repr().unwrap_or_else(|_| unprintable(self)))
    }
}

fn unprintable(value: &Value) -> String {
    format!("<{} too deep or too large to print>", value.type_name())
}

#[derive(Default)]
struct Printer {
    out: String,
    /// The containers being printed, outermost first.
    open: Vec<Value>,
}

impl Printer {
    fn put(&mut self, text: &str) -> Outcome<()> {
        limits::append(&mut self.out, text)
    }

    fn plain(&mut self, value: &Value) -> Outcome<()> {
        match value {
            // A copy of one string is no larger than its input, and must work when memory is nearly
            // full.
            Value::Str(text) => self.out.push_str(text),
            Value::Native(native) => self.put(&native.to_str()?)?,
            Value::Exception(exception) => match exception.args().as_slice() {
                [] => {}
                [key] if exception.class == Class::KeyError => self.repr(key)?,
                [message] => self.nested(value, |printer| printer.plain(message))?,
                _ => self.repr(&exception.args)?,
            },
            other => self.repr(other)?,
        }
        Ok(())
    }

    fn nested(
        &mut self,
        container: &Value,
        print: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        limits::deeper(self.open.len())?;
        self.open.push(container.clone());
        print(self)?;
        self.open.pop();
        Ok(())
    }

    fn each<T>(
        &mut self,
        container: &Value,
        [open, close]: [&str; 2],
        items: &[T],
        print: impl Fn(&mut Self, &T) -> Outcome<()>,
    ) -> Outcome<()> {
        self.put(open)?;
        if self.open.iter().any(|outer| compare::same(outer, container)) {
            self.put("...")?;
            return self.put(close.trim_start_matches(','));
        }
        self.nested(container, |printer| {
            items.iter().enumerate().try_for_each(|(index, item)| {
                printer.put(if index > 0 { ", " } else { "" })?;
                print(printer, item)
            })
        })?;
        self.put(close)
    }

    fn repr(&mut self, value: &Value) -> Outcome<()> {
        match value {
            Value::List(list) => self.each(value, ["[", "]"], &list.borrow(), Self::repr),
            Value::Tuple(list) if let Some(fields) = &list.fields => {
                let pairs: Vec<_> = fields.names.iter().zip(list.to_vec()).collect();
                self.each(
                    value,
                    [&format!("{}(", fields.class), ")"],
                    &pairs,
                    |printer, (name, item)| {
                        printer.put(&format!("{name}="))?;
                        printer.repr(item)
                    },
                )
            }
            Value::Tuple(list) => self.each(
                value,
                ["(", if list.len() == 1 { ",)" } else { ")" }],
                &list.borrow(),
                Self::repr,
            ),
            Value::Dict(dict) => {
                let mut pairs = dict.pairs();
                let (open, close) = match &dict.kind {
                    DictKind::Plain => ("{".into(), "}"),
                    DictKind::Default(factory) => {
                        let _depth = limits::CallDepthGuard::enter()?;
                        (format!("defaultdict({}, {{", factory.repr()?), "})")
                    }
                    kind if pairs.is_empty() => (format!("{}(", kind.type_name()), ")"),
                    kind => (format!("{}({{", kind.type_name()), "})"),
                };
                if matches!(dict.kind, DictKind::Counter) {
                    let count = |pair: &(Value, Value)| pair.1.as_float().unwrap_or(0.0);
                    pairs.sort_by(|a, b| count(b).total_cmp(&count(a)));
                }
                self.each(value, [&open, close], &pairs, |printer, (key, value)| {
                    printer.repr(key)?;
                    printer.put(": ")?;
                    printer.repr(value)
                })
            }
            Value::Set(set) if set.len() == 0 => self.put("set()"),
            Value::Set(set) => self.each(value, ["{", "}"], &set.collect(Part::Keys), Self::repr),
            Value::View(view) => self.each(
                value,
                [&format!("{}([", view.part.view_name()), "])"],
                &view.collect(),
                Self::repr,
            ),
            Value::Exception(exception) => self.each(
                value,
                [&format!("{}(", exception.class.name()), ")"],
                &exception.args(),
                Self::repr,
            ),
            Value::None => self.put("None"),
            Value::Bool(flag) => self.put(if *flag { "True" } else { "False" }),
            Value::Int(number) => self.put(&number.to_string()),
            Value::Float(number) => self.put(&float(*number)),
            Value::Str(text) => self.put(&quote(text)),
            Value::Range(range) if range.step == 1 => {
                self.put(&format!("range({}, {})", range.start, range.stop))
            }
            Value::Range(range) => {
                self.put(&format!("range({}, {}, {})", range.start, range.stop, range.step))
            }
            Value::Iterator(lazy) => self.put(&format!("<{} object>", lazy.type_name)),
            Value::Function(function) => self.put(&format!("<function {}>", function.name())),
            Value::Method(method) => {
                self.put(&format!("<method {0}: call it as {0}()>", method.name))
            }
            Value::Named(named) => self.put(&match **named {
                Named::Builtin(name) | Named::Helper(name) => format!("<built-in function {name}>"),
                Named::Type(name) => format!("<class '{name}'>"),
            }),
            Value::Class(class) => self.put(&format!("<class '{}'>", class.name())),
            Value::Native(native) => self.put(&native.repr()?),
            Value::Object(object) => self.put(&object.repr),
        }
    }
}

pub fn float(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let is_scientific = number != 0.0 && !(1e-4..1e16).contains(&number.abs());
    let shortest = if is_scientific { format!("{number:e}") } else { number.to_string() };
    // Between two shortest forms that are equally near, Rust takes the higher and Python the even
    // one.
    let decimals = shortest
        .split_once('.')
        .map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    let nearest = if is_scientific {
        format!("{number:.decimals$e}")
    } else {
        format!("{number:.decimals$}")
    };
    let text = if nearest.parse() == Ok(number) { nearest } else { shortest };
    match (is_scientific, decimals) {
        (true, _) => python_exponent(&text),
        (false, 0) => text + ".0",
        _ => text,
    }
}

/// `1e5` as `1e+05`.
pub fn python_exponent(scientific: &str) -> String {
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

pub fn quote(text: &str) -> String {
    let mark = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(mark);
    for letter in text.chars() {
        match letter {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if letter == mark || letter == '\\' => out.extend(['\\', letter]),
            _ if is_printable(letter) => out.push(letter),
            _ => push_escape(&mut out, letter),
        }
    }
    out.push(mark);
    out
}

/// Escapes what is not ASCII, as Python's `ascii()` does to a repr.
pub fn ascii(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        if letter.is_ascii() { out.push(letter) } else { push_escape(&mut out, letter) }
    }
    out
}

fn push_escape(out: &mut String, letter: char) {
    let _ = match u32::from(letter) {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}

pub fn is_printable(letter: char) -> bool {
    // Rust escapes the same categories as Python, and a combining mark too, but only at the start
    // of a string.
    if letter.is_ascii() {
        !letter.is_ascii_control()
    } else {
        format!("a{letter}").escape_debug().count() == 2
    }
}
