//! The `json` module. It does not go through serde, which knows nothing of NaN, the limits or
//! Python's spacing.

use super::modules::Module;
use super::{collections, format};
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::value::{Dict, List, compare, repr};
use crate::script::{Args, Outcome, Value, limits};
use std::fmt::Write;

pub static MODULE: Module = Module {
    name: "json",
    functions: "dumps loads dump load",
    call,
    constant: |name| (name == "JSONDecodeError").then_some(Value::Class(Class::JSONDecodeError)),
};

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    if name.starts_with("load") {
        let source = match args.one(name)? {
            file if name == "load" => vm.call_method(&file, "read", Args::default())?,
            bytes if bytes.as_bytes().is_some() => {
                vm.call_method(&bytes, "decode", Args::default())?
            }
            text => text,
        };
        return Reader { source: source.text()?, rest: source.text()? }.document();
    }
    let mut writer = Writer::new(&mut args)?;
    if name == "dumps" {
        writer.value(vm, &args.one(name)?)?;
        return Ok(writer.out.into());
    }
    let ([value, file], []) = args.bind(name, ["obj", "fp"], [])?;
    writer.value(vm, &value)?;
    vm.call_method(&file, "write", Args::new(vec![writer.out.into()])).map(|_| Value::None)
}

fn scalar(value: &Value) -> Option<String> {
    Some(match value {
        Value::None => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => {
            repr::float(*number).replace("nan", "NaN").replace("inf", "Infinity")
        }
        _ => return None,
    })
}

pub fn key(key: &Value) -> Outcome<String> {
    match key.as_str().map(str::to_owned).or_else(|| scalar(key)) {
        Some(key) => Ok(key),
        None => {
            raise!(TypeError, "keys must be str, int, float, bool or None, not {}", key.type_name())
        }
    }
}

struct Writer {
    out: String,
    indent: Option<String>,
    comma: String,
    colon: String,
    ascii: bool,
    sorts: bool,
    default: Option<Value>,
    /// The values being written, outermost first.
    open: Vec<Value>,
}

impl Writer {
    fn new(args: &mut Args) -> Outcome<Self> {
        let indent = match args.option("indent") {
            Some(Value::Str(text)) => Some(text.to_string()),
            width => {
                width.map(|width| format::padding(' ', width.int()?.max(0) as usize)).transpose()?
            }
        };
        let (comma, colon) = match args.option("separators").map(|pair| pair.items()) {
            None => (if indent.is_some() { "," } else { ", " }.into(), ": ".into()),
            Some(Some(pair)) if pair.len() == 2 => (pair[0].text()?.into(), pair[1].text()?.into()),
            Some(_) => raise!(TypeError, "separators must be a pair of strings"),
        };
        let ascii = args.keyword("ensure_ascii").is_none_or(|flag| flag.is_truthy());
        let (sorts, default) = (args.flag("sort_keys"), args.option("default"));
        Ok(Self {
            out: String::new(),
            indent,
            comma,
            colon,
            ascii,
            sorts,
            default,
            open: Vec::new(),
        })
    }

    fn value(&mut self, vm: &mut Vm, value: &Value) -> Outcome<()> {
        if let Some(text) = scalar(value) {
            return limits::append(&mut self.out, &text);
        } else if let Value::Str(text) = value {
            return self.string(text);
        } else if self.open.iter().any(|outer| compare::same(outer, value)) {
            raise!(ValueError, "Circular reference detected");
        }
        limits::deeper(self.open.len())?;
        self.open.push(value.clone());
        match (value, self.default.clone()) {
            (Value::List(list) | Value::Tuple(list), _) => {
                self.members(['[', ']'], list.to_vec(), |writer, item| writer.value(vm, item))?;
            }
            (Value::Dict(dict), _) => {
                let mut keys = dict.collect(crate::script::value::Part::Keys);
                if self.sorts {
                    keys = collections::sorted(vm, keys, None, false)?;
                }
                self.members(['{', '}'], keys, |writer, name| {
                    writer.string(&key(name)?)?;
                    limits::append(&mut writer.out, &writer.colon)?;
                    writer.value(vm, &dict.get(name)?.into())
                })?;
            }
            (_, Some(default)) => {
                let replacement = vm.apply(&default, vec![value.clone()])?;
                self.value(vm, &replacement)?;
            }
            _ => raise!(TypeError, "Object of type {} is not JSON serializable", value.type_name()),
        }
        self.open.pop();
        Ok(())
    }

    fn members(
        &mut self,
        [open, close]: [char; 2],
        members: Vec<Value>,
        mut write: impl FnMut(&mut Self, &Value) -> Outcome<()>,
    ) -> Outcome<()> {
        let level = self
            .open
            .iter()
            .filter(|it| matches!(it, Value::List(_) | Value::Tuple(_) | Value::Dict(_)))
            .count();
        self.out.push(open);
        for (index, member) in members.iter().enumerate() {
            self.out.push_str(if index > 0 { &self.comma } else { "" });
            self.new_line(level)?;
            write(self, member)?;
        }
        if !members.is_empty() {
            self.new_line(level - 1)?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, level: usize) -> Outcome<()> {
        let Some(indent) = &self.indent else { return Ok(()) };
        self.out.push('\n');
        (0..level).try_for_each(|_| limits::append(&mut self.out, indent))
    }

    fn string(&mut self, text: &str) -> Outcome<()> {
        self.out.push('"');
        for letter in text.chars() {
            if let Some(at) = ESCAPED.iter().position(|escaped| *escaped == letter) {
                self.out.extend(['\\', ESCAPES[at]]);
            } else if letter < ' ' || (self.ascii && letter > '~') {
                letter
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|unit| _ = write!(self.out, "\\u{unit:04x}"));
                limits::reserve(self.out.len())?;
            } else {
                self.out.push(letter);
            }
        }
        limits::work(text.len());
        limits::append(&mut self.out, "\"")
    }
}

const ESCAPED: [char; 7] = ['"', '\\', '\n', '\r', '\t', '\x08', '\x0C'];
const ESCAPES: [char; 7] = ['"', '\\', 'n', 'r', 't', 'b', 'f'];

struct Reader<'a> {
    source: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn document(mut self) -> Outcome<Value> {
        let value = self.value(0)?;
        self.skip_blanks();
        if self.rest.is_empty() { Ok(value) } else { self.fail("Extra data") }
    }

    fn fail<T>(&self, problem: &str) -> Outcome<T> {
        let read = &self.source[..self.source.len() - self.rest.len()];
        let (line, column) =
            (read.matches('\n').count(), read.chars().rev().take_while(|it| *it != '\n').count());
        raise!(
            JSONDecodeError,
            "{problem}: line {} column {} (char {})",
            line + 1,
            column + 1,
            read.chars().count()
        )
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, text: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn members(
        &mut self,
        close: &str,
        mut member: impl FnMut(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut first) && !self.eat(",") {
                return self.fail("Expecting ',' delimiter");
            }
            member(self)?;
        }
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Outcome<Value> {
        limits::step()?;
        if self.eat("\"") {
            return self.string().map(Value::from);
        } else if self.eat("[") {
            let (list, depth) = (List::new(Vec::new()), limits::deeper(depth)?);
            self.members("]", |reader| {
                reader.value(depth).map(|item| list.edit(|items| items.push(item)))
            })?;
            return Ok(Value::List(list));
        } else if self.eat("{") {
            let (dict, depth) = (Dict::new(), limits::deeper(depth)?);
            self.members("}", |reader| {
                if !reader.eat("\"") {
                    return reader.fail("Expecting property name enclosed in double quotes");
                }
                let key = reader.string()?;
                if !reader.eat(":") {
                    return reader.fail("Expecting ':' delimiter");
                }
                reader.value(depth).map(|value| dict.insert_text(key, value))
            })?;
            return Ok(Value::Dict(dict));
        }
        match ["null", "true", "false", "NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| self.eat(word))
        {
            Some("null") => Ok(Value::None),
            Some(word) => Ok(word.parse().map_or(Value::Bool(word == "true"), Value::Float)),
            None => self.number(),
        }
    }

    /// An integer too long for 64 bits becomes a float, as it does in a page's own JSON.
    fn number(&mut self) -> Outcome<Value> {
        let digits_from =
            |at: usize| self.rest.bytes().skip(at).take_while(u8::is_ascii_digit).count();
        let sign = usize::from(self.rest.starts_with('-'));
        let mut end = sign + if self.rest[sign..].starts_with('0') { 1 } else { digits_from(sign) };
        if end == sign {
            return self.fail("Expecting value");
        }
        for marks in [&["."][..], &["e+", "e-", "E+", "E-", "e", "E"]] {
            let mark = marks.iter().find(|mark| {
                self.rest[end..].starts_with(**mark) && digits_from(end + mark.len()) > 0
            });
            end += mark.map_or(0, |mark| mark.len() + digits_from(end + mark.len()));
        }
        let text;
        (text, self.rest) = self.rest.split_at(end);
        Ok(text.parse().map_or_else(|_| text.parse::<f64>().ok().into(), Value::Int))
    }

    /// After the opening quote.
    fn string(&mut self) -> Outcome<String> {
        let (opening, mut text) =
            (&self.source[self.source.len() - self.rest.len() - 1..], String::new());
        loop {
            let Some(at) = self.rest.find(|letter| matches!(letter, '"' | '\\' | ..' ')) else {
                self.rest = opening;
                return self.fail("Unterminated string starting at");
            };
            text.push_str(&self.rest[..at]);
            self.rest = &self.rest[at..];
            let units: Vec<u16> = std::iter::from_fn(|| self.code_unit()).collect();
            if !units.is_empty() {
                text.push_str(&String::from_utf16_lossy(&units));
                continue;
            }
            let mut letters = self.rest.chars();
            match (letters.next(), letters.clone().next()) {
                (Some('"'), _) => {
                    self.rest = letters.as_str();
                    return Ok(text);
                }
                (Some('\\'), Some('/')) => text.push('/'),
                (Some('\\'), letter)
                    if let Some(at) = ESCAPES.iter().position(|it| Some(*it) == letter) =>
                {
                    text.push(ESCAPED[at])
                }
                (Some('\\'), _) => return self.fail("Invalid \\escape"),
                _ => return self.fail("Invalid control character at"),
            }
            self.rest = &self.rest[2..];
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits =
            self.rest.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok().inspect(|_| self.rest = &self.rest[6..])
    }
}
