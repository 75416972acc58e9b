//! Format specs, as f-strings, `format` and `str.format` use them.

use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::value::repr;
use crate::script::{Outcome, Value, limits};

/// No float has more digits than this, and Rust refuses much larger precisions.
const MAX_PRECISION: usize = 1100;

#[derive(Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub alternate: bool,
    pub zero: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the next character if it is one of `wanted`.
pub fn take_char(rest: &mut &str, wanted: &str) -> Option<char> {
    let letter = rest.chars().next().filter(|letter| wanted.contains(*letter))?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

pub fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

pub fn padding(fill: char, count: usize) -> Outcome<String> {
    limits::reserve(count.saturating_mul(fill.len_utf8()))?;
    Ok(fill.to_string().repeat(count))
}

impl Spec {
    fn parse(source: &str) -> Outcome<Self> {
        let mut letters = source.chars();
        let fill = letters.next().filter(|_| letters.as_str().starts_with(['<', '>', '^', '=']));
        let rest = &mut if fill.is_some() { letters.as_str() } else { source };
        let spec = Self {
            fill,
            align: take_char(rest, "<>^="),
            sign: take_char(rest, "+- "),
            alternate: take_char(rest, "#").is_some(),
            zero: take_char(rest, "0").is_some(),
            width: take_number(rest).unwrap_or(0),
            grouping: take_char(rest, ",_"),
            precision: take_char(rest, ".").and_then(|_| take_number(rest)),
            kind: take_char(rest, "sbcdoxXneEfFgG%"),
        };
        if !rest.is_empty() {
            raise!(ValueError, "Invalid format specifier '{source}'");
        }
        Ok(spec)
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.zero { '0' } else { ' ' })
    }

    fn pad(&self, prefix: &str, body: &str, align: char) -> Outcome<String> {
        let gap = self.width.saturating_sub(prefix.len() + body.chars().count());
        let (before, inside) = match align {
            '<' => (0, 0),
            '^' => (gap / 2, 0),
            '=' => (0, gap),
            _ => (gap, 0),
        };
        let fill = |count| padding(self.fill(), count);
        Ok([&fill(before)?, prefix, &fill(inside)?, body, &fill(gap - before - inside)?].concat())
    }

    pub fn text(&self, text: &str) -> Outcome<String> {
        self.pad(
            "",
            crate::base::text::prefix(text, self.precision.unwrap_or(usize::MAX)),
            self.align.unwrap_or('<'),
        )
    }

    /// `whole` is the run of digits that takes separators, and `tail` what follows it.
    fn number(&self, negative: bool, base: &str, whole: &str, tail: &str) -> Outcome<String> {
        let sign = if negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let prefix: String = sign.into_iter().chain(base.chars()).collect();
        let align = self.align.unwrap_or(if self.zero { '=' } else { '>' });
        let Some(separator) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.pad(&prefix, &[whole, tail].concat(), align);
        };
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        // Leading zeros take separators too.
        let room = if (align, self.fill()) == ('=', '0') {
            self.width.saturating_sub(prefix.len() + tail.len())
        } else {
            0
        };
        let digits = padding(
            '0',
            (room - room.saturating_sub(1) / (group + 1)).saturating_sub(whole.len()),
        )? + whole;
        let mut body = String::new();
        for (index, digit) in digits.chars().enumerate() {
            body.extend(
                (index > 0 && (digits.len() - index).is_multiple_of(group))
                    .then_some(separator)
                    .into_iter()
                    .chain([digit]),
            );
        }
        self.pad(&prefix, &(body + tail), align)
    }

    /// A precision is the least number of digits, as `%` has it.
    pub fn int(&self, number: i64) -> Outcome<String> {
        let size = number.unsigned_abs();
        let (base, digits) = match self.kind {
            Some('b') => ("0b", format!("{size:b}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('x') => ("0x", format!("{size:x}")),
            Some('X') => ("0X", format!("{size:X}")),
            Some('c') => match u32::try_from(number).ok().and_then(char::from_u32) {
                Some(letter) => {
                    return self.pad("", &letter.to_string(), self.align.unwrap_or('>'));
                }
                None => raise!(OverflowError, "%c arg not in range(0x110000)"),
            },
            _ => ("", size.to_string()),
        };
        let digits =
            padding('0', self.precision.unwrap_or(0).saturating_sub(digits.len()))? + &digits;
        self.number(number < 0, if self.alternate { base } else { "" }, &digits, "")
    }

    pub fn float(&self, number: f64) -> Outcome<String> {
        let size = number.abs() * if self.kind == Some('%') { 100.0 } else { 1.0 };
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_PRECISION {
            raise!(ValueError, "precision is limited to {MAX_PRECISION} digits");
        }
        let mut text = match self.kind {
            _ if !size.is_finite() => repr::float(size),
            Some('f' | 'F' | '%') => format!("{size:.precision$}"),
            Some('e' | 'E') => repr::python_exponent(&format!("{size:.precision$e}")),
            None if self.precision.is_none() => repr::float(size),
            _ => self.general(size, precision.max(1)),
        };
        let whole = text.bytes().take_while(u8::is_ascii_digit).count();
        if self.alternate && size.is_finite() && !text.contains('.') {
            text.insert(whole, '.');
        }
        if self.kind.is_some_and(char::is_uppercase) {
            text.make_ascii_uppercase();
        }
        text.extend(self.kind.filter(|kind| *kind == '%'));
        self.number(
            number.is_sign_negative() && !number.is_nan(),
            "",
            &text[..whole],
            &text[whole..],
        )
    }

    fn general(&self, size: f64, significant: usize) -> String {
        let scientific = format!("{size:.*e}", significant - 1);
        let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
        let exponent: i64 = exponent.parse().unwrap_or(0);
        let trim = |digits: &str| match digits.contains('.') && !self.alternate {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits.to_owned(),
        };
        if exponent < -4 || exponent >= significant as i64 - i64::from(self.kind.is_none()) {
            return format!("{}e{exponent:+03}", trim(digits));
        }
        let fixed = trim(&format!("{size:.*}", (significant as i64 - 1 - exponent) as usize));
        if self.kind.is_none() && !fixed.contains('.') { fixed + ".0" } else { fixed }
    }
}

pub fn with_spec(value: &Value, source: &str) -> Outcome<String> {
    if source.is_empty() {
        return value.to_str();
    }
    if let Value::Native(native) = value
        && let Some(formatted) = native.format(source)
    {
        return Ok(formatted);
    }
    if value.as_str().is_none() && value.as_float().is_none() {
        raise!(TypeError, "unsupported format string passed to {}.__format__", value.type_name());
    }
    let spec = Spec::parse(source)?;
    let groups = match spec.kind {
        Some('b' | 'o' | 'x' | 'X') => spec.grouping != Some(','),
        Some('c' | 'n') => spec.grouping.is_none(),
        _ => true,
    };
    let is_plain = spec.sign.is_none() && spec.grouping.is_none() && !spec.alternate;
    match (value, spec.kind) {
        (Value::Str(text), None | Some('s')) if is_plain && spec.align != Some('=') => {
            spec.text(text)
        }
        (Value::Int(_) | Value::Bool(_), None | Some('b' | 'c' | 'd' | 'o' | 'x' | 'X' | 'n'))
            if groups && spec.precision.is_none() && (is_plain || spec.kind != Some('c')) =>
        {
            spec.int(value.int()?)
        }
        (Value::Float(number), None | Some('n')) if groups => spec.float(*number),
        (_, Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'))
            if let Some(number) = value.as_float() =>
        {
            spec.float(number)
        }
        _ => raise!(
            ValueError,
            "Invalid format specifier '{source}' for object of type '{}'",
            value.type_name()
        ),
    }
}

/// Applies `!r`, `!s` or `!a`.
pub fn convert(value: Value, conversion: Option<char>) -> Outcome<Value> {
    Ok(match conversion {
        None => value,
        Some('s') => value.to_str()?.into(),
        Some('r') => value.repr()?.into(),
        Some('a') => repr::ascii(&value.repr()?).into(),
        Some(other) => raise!(ValueError, "Unknown conversion specifier {other}"),
    })
}

/// `str.format`.
pub fn template(vm: &mut Vm, source: &str, positional: &[Value], named: &Value) -> Outcome<String> {
    Template { positional, named, automatic: 0, numbered: false }.expand(vm, source, 0)
}

struct Template<'a> {
    positional: &'a [Value],
    named: &'a Value,
    /// How many `{}` there have been.
    automatic: usize,
    numbered: bool,
}

impl Template<'_> {
    fn expand(&mut self, vm: &mut Vm, mut rest: &str, depth: usize) -> Outcome<String> {
        let mut out = String::new();
        while let Some(at) = rest.find(['{', '}']) {
            out.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                out.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let mut open = 0;
            let end = rest.find(|letter| {
                open += i32::from(letter == '{') - i32::from(letter == '}');
                open <= 0
            });
            let Some(end) = end.filter(|end| *end > 0 && depth < 2) else {
                raise!(ValueError, "Single '{}' encountered in format string", &rest[..1]);
            };
            let (field, spec) = rest[1..end].split_once(':').unwrap_or((&rest[1..end], ""));
            let (path, conversion) = field
                .split_once('!')
                .map_or((field, None), |(path, how)| (path, how.chars().next()));
            let value = convert(self.look_up(vm, path)?, conversion)?;
            limits::append(&mut out, &with_spec(&value, &self.expand(vm, spec, depth + 1)?)?)?;
            rest = &rest[end + 1..];
        }
        Ok(out + rest)
    }

    /// Follows a path such as `0.name[key]`.
    fn look_up(&mut self, vm: &mut Vm, path: &str) -> Outcome<Value> {
        let mut steps = path.split(['.', '[']);
        let first = steps.next().unwrap_or_default();
        let index = if first.is_empty() { Some(self.automatic) } else { first.parse().ok() };
        self.automatic += usize::from(first.is_empty());
        self.numbered |= index.is_some() && !first.is_empty();
        if self.numbered && self.automatic > 0 {
            raise!(ValueError, "cannot mix automatic and manual field numbering");
        }
        let value = match index {
            Some(index) => self.positional.get(index).cloned().ok_or_else(|| {
                Class::IndexError.raise(format!(
                    "Replacement index {index} out of range for positional args tuple"
                ))
            })?,
            None => vm.item(self.named, &first.into())?,
        };
        steps.try_fold(value, |value, step| match step.strip_suffix(']') {
            Some(key) => {
                vm.item(&value, &key.parse::<u32>().map_or_else(|_| key.into(), Value::from))
            }
            None => vm.attribute(&value, step),
        })
    }
}
