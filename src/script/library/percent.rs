//! `'%s' % value`.

use super::format::{self, Spec, take_char, take_number};
use super::numbers;
use crate::script::error::{Class, raise};
use crate::script::{Outcome, Value, limits};

pub fn percent(template: &str, operand: &Value) -> Outcome<String> {
    let mut values =
        if let Value::Tuple(items) = operand { items.to_vec() } else { vec![operand.clone()] }
            .into_iter();
    let mut next = || {
        values
            .next()
            .ok_or_else(|| Class::TypeError.raise("not enough arguments for format string"))
    };
    let (mut out, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        if take_char(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        let mut named = None;
        if let Some((key, after)) = rest.strip_prefix('(').and_then(|inner| inner.split_once(')')) {
            let Value::Dict(dict) = operand else { raise!(TypeError, "format requires a mapping") };
            named = Some(dict.get(&key.into())?.ok_or_else(|| Class::KeyError.raise(key))?);
            rest = after;
        }
        let spec = parse(&mut rest, &mut next)?;
        limits::append(&mut out, &apply(spec, named.map_or_else(&mut next, Ok)?)?)?;
    }
    // Python lets anything that could be a mapping go unused.
    if next().is_ok() && !matches!(operand, Value::Dict(_) | Value::List(_) | Value::Range(_)) {
        raise!(TypeError, "not all arguments converted during string formatting");
    }
    Ok(out + rest)
}

fn parse(rest: &mut &str, next: &mut impl FnMut() -> Outcome<Value>) -> Outcome<Spec> {
    let mut flags: String = std::iter::from_fn(|| take_char(rest, "-+ #0")).collect();
    let mut number = |rest: &mut &str| match take_char(rest, "*") {
        Some(_) => next()?.int(),
        None => Ok(take_number(rest).map_or(0, |number| i64::try_from(number).unwrap_or(i64::MAX))),
    };
    let width = number(rest)?;
    flags.extend((width < 0).then_some('-'));
    let precision = take_char(rest, ".").map(|_| number(rest)).transpose()?;
    take_char(rest, "hlL");
    let Some(kind) = take_char(rest, "sracdiuoxXeEfFgG") else {
        raise!(
            ValueError,
            "incomplete format or unsupported format character. Write %% for a percent sign."
        );
    };
    Ok(Spec {
        align: flags.contains('-').then_some('<'),
        sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
        alternate: flags.contains('#'),
        zero: flags.contains('0') && !flags.contains('-') && !"srac".contains(kind),
        width: width.unsigned_abs() as usize,
        precision: precision.map(|precision| precision.max(0) as usize),
        kind: Some(kind),
        ..Spec::default()
    })
}

fn apply(mut spec: Spec, value: Value) -> Outcome<String> {
    match (spec.kind, &value) {
        (Some('s' | 'r' | 'a'), _) => {
            spec.align.get_or_insert('>');
            spec.text(format::convert(value, spec.kind)?.text()?)
        }
        (Some('c'), Value::Str(text)) if let Ok(letter) = text.parse::<char>() => {
            spec.int(u32::from(letter).into())
        }
        (Some('d' | 'i' | 'u'), Value::Float(number)) => spec.int(numbers::truncate(*number)?),
        (Some('d' | 'i' | 'u' | 'o' | 'x' | 'X' | 'c'), _) => spec.int(value.int()?),
        _ => spec.float(value.float()?),
    }
}
