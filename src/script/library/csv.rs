//! The `csv` module.

use super::modules::Module;
use super::{int_or, text_or};
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::value::{Dict, Iter, Lazy, List, Native};
use crate::script::{Args, Outcome, Value};
use std::rc::Rc;

const QUOTING: [&str; 4] = ["QUOTE_MINIMAL", "QUOTE_ALL", "QUOTE_NONNUMERIC", "QUOTE_NONE"];
const QUOTE_ALL: i64 = 1;
const QUOTE_NONNUMERIC: i64 = 2;
const QUOTE_NONE: i64 = 3;

pub static MODULE: Module = Module {
    name: "csv",
    functions: "reader writer DictReader DictWriter",
    call,
    constant: |name| match name {
        "Error" => Some(Value::Class(Class::ValueError)),
        _ => QUOTING.iter().position(|known| *known == name).map(Value::from),
    },
};

struct Dialect {
    delimiter: char,
    quote: char,
    quoting: i64,
    skips_spaces: bool,
    line_end: String,
}

impl Dialect {
    fn new(args: &mut Args) -> Outcome<Self> {
        let mut letter = |name, default| match text_or(&args.option(name), default)?.parse() {
            Ok(letter) => Ok(letter),
            Err(_) => raise!(TypeError, "\"{name}\" must be a 1-character string"),
        };
        Ok(Self {
            delimiter: letter("delimiter", ",")?,
            quote: letter("quotechar", "\"")?,
            quoting: int_or(args.option("quoting"), 0)?,
            skips_spaces: args.flag("skipinitialspace"),
            line_end: text_or(&args.option("lineterminator"), "\r\n")?.into(),
        })
    }

    /// A quoted field may go on over several lines.
    fn read_row(&self, vm: &mut Vm, lines: &mut Iter) -> Outcome<Option<Vec<Value>>> {
        let (mut row, mut field, mut in_quotes, mut was_quoted) =
            (Vec::new(), String::new(), false, false);
        let finish = |field: String, was_quoted: bool| {
            limits::step()?;
            let is_number = self.quoting == QUOTE_NONNUMERIC && !was_quoted && !field.is_empty();
            if is_number {
                super::numbers::to_float(&field.into()).map(Value::Float)
            } else {
                Ok(field.into())
            }
        };
        loop {
            let line = match lines.next(vm)? {
                None if in_quotes => break,
                None => return Ok(None),
                Some(line) => line,
            };
            limits::reserve(field.len())?;
            let mut letters = line.text()?.chars().peekable();
            while let Some(letter) = letters.next() {
                let at_start = field.is_empty() && !was_quoted;
                match letter {
                    _ if in_quotes
                        && letter == self.quote
                        && letters.next_if_eq(&letter).is_none() =>
                    {
                        in_quotes = false
                    }
                    _ if in_quotes => field.push(letter),
                    _ if at_start && letter == self.quote && self.quoting != QUOTE_NONE => {
                        (in_quotes, was_quoted) = (true, true)
                    }
                    ' ' if at_start && self.skips_spaces => {}
                    _ if letter == self.delimiter => row
                        .push(finish(std::mem::take(&mut field), std::mem::take(&mut was_quoted))?),
                    '\r' | '\n'
                        if letters.peek().is_none_or(|next| matches!(next, '\r' | '\n')) => {}
                    '\r' | '\n' => {
                        raise!(
                            ValueError,
                            "new-line character seen in unquoted field: pass text.splitlines()"
                        )
                    }
                    _ => field.push(letter),
                }
            }
            if !in_quotes {
                break;
            }
        }
        if was_quoted || !field.is_empty() || !row.is_empty() {
            row.push(finish(field, was_quoted)?);
        }
        Ok(Some(row))
    }

    fn write_row(&self, row: &[Value]) -> Outcome<String> {
        let (mut line, quote) = (String::new(), self.quote.to_string());
        for (index, value) in row.iter().enumerate() {
            let text = if value.is_none() { String::new() } else { value.to_str()? };
            let must_quote = text.contains([self.delimiter, self.quote, '\r', '\n'])
                || (text.is_empty() && row.len() == 1);
            if must_quote && self.quoting == QUOTE_NONE {
                raise!(ValueError, "a field needs quotes, but quoting is QUOTE_NONE");
            }
            let quoted = must_quote
                || self.quoting == QUOTE_ALL
                || (self.quoting == QUOTE_NONNUMERIC && value.as_float().is_none());
            line.extend((index > 0).then_some(self.delimiter));
            let text = if quoted {
                format!("{quote}{}{quote}", text.replace(&quote, &quote.repeat(2)))
            } else {
                text
            };
            limits::append(&mut line, &text)?;
        }
        Ok(line + &self.line_end)
    }
}

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    let dialect = Dialect::new(&mut args)?;
    if name == "reader" {
        let mut lines = Iter::over(vm, &args.one(name)?)?;
        return Ok(Lazy::value("reader", move |vm| {
            Ok(dialect.read_row(vm, &mut lines)?.map(Value::list))
        }));
    } else if name == "DictReader" {
        return dict_reader(vm, dialect, args);
    }
    let (parts, ignores_extras) = if name == "writer" {
        (vec![args.one(name)?], false)
    } else {
        let ([file, names], [filler, extras]) =
            args.bind(name, ["f", "fieldnames"], ["restval", "extrasaction"])?;
        (
            vec![file, vm.collect(&names)?.into(), filler.unwrap_or_else(|| "".into())],
            text_or(&extras, "raise")? == "ignore",
        )
    };
    let _charge = Charge::new(dialect.line_end.len());
    Ok(Value::native(Writer { dialect, parts: List::new(parts), ignores_extras, _charge }))
}

fn dict_reader(vm: &mut Vm, dialect: Dialect, args: Args) -> Outcome<Value> {
    let ([lines], [names, rest_key, filler]) =
        args.take("DictReader", ["f"], ["fieldnames", "restkey", "restval"])?;
    let mut lines = Iter::over(vm, &lines)?;
    let header = match names {
        Some(names) => Some(vm.collect(&names)?),
        None => dialect.read_row(vm, &mut lines)?,
    };
    let names = List::new(header.clone().unwrap_or_default());
    let rows = Lazy::value("DictReader", move |vm| {
        while let Some(row) = dialect.read_row(vm, &mut lines)? {
            let (dict, mut fields) = (Dict::new(), row.iter().cloned());
            for name in names.to_vec() {
                dict.insert(name, fields.next().or_else(|| filler.clone()).into())?;
            }
            if fields.len() > 0 {
                dict.insert(rest_key.clone().into(), Value::list(fields))?;
            }
            if !row.is_empty() {
                return Ok(Some(Value::Dict(dict)));
            }
        }
        Ok(None)
    });
    Ok(Value::native(DictReader { rows, names: header.into() }))
}

struct DictReader {
    rows: Value,
    names: Value,
}

impl Native for DictReader {
    fn type_name(&self) -> &'static str {
        "DictReader"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        (name == "fieldnames").then(|| self.names.clone())
    }

    fn contents(&self) -> Outcome<Option<Value>> {
        Ok(Some(self.rows.clone()))
    }
}

struct Writer {
    dialect: Dialect,
    /// The file and, for a `DictWriter`, the field names and the value of a missing field. A list
    /// drops them safely however deep they go.
    parts: Rc<List>,
    ignores_extras: bool,
    _charge: Charge,
}

impl Writer {
    fn write(&self, vm: &mut Vm, row: &[Value]) -> Outcome<Value> {
        let line = self.dialect.write_row(row)?;
        vm.call_method(&self.parts.get(0).into(), "write", Args::new(vec![line.into()]))
    }

    fn names(&self) -> Option<Vec<Value>> {
        self.parts.get(1)?.items()
    }

    fn fields(&self, vm: &mut Vm, row: &Value) -> Outcome<Vec<Value>> {
        let Some(names) = self.names() else { return vm.collect(row) };
        let Value::Dict(row) = row else {
            raise!(TypeError, "a DictWriter's row must be a dict, not {}", row.type_name())
        };
        let known = Dict::set_of(names.clone())?;
        for (key, _) in row.pairs() {
            if !self.ignores_extras && !known.contains(&key)? {
                raise!(ValueError, "dict contains fields not in fieldnames: {key:?}");
            }
        }
        names.iter().map(|name| Ok(row.get(name)?.or_else(|| self.parts.get(2)).into())).collect()
    }
}

impl Native for Writer {
    fn type_name(&self) -> &'static str {
        if self.parts.len() > 1 { "DictWriter" } else { "writer" }
    }

    fn methods(&self) -> &'static str {
        if self.parts.len() > 1 { "writerow writerows writeheader" } else { "writerow writerows" }
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        match name {
            "writeheader" => {
                args.none(name).and_then(|()| self.write(vm, &self.names().unwrap_or_default()))
            }
            "writerow" => self.fields(vm, &args.one(name)?).and_then(|row| self.write(vm, &row)),
            _ => {
                let mut rows = Iter::over(vm, &args.one(name)?)?;
                while let Some(row) = rows.next(vm)? {
                    self.fields(vm, &row).and_then(|row| self.write(vm, &row))?;
                }
                Ok(Value::None)
            }
        }
    }
}
