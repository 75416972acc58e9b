//! Reading, converting and rounding numbers.

use crate::script::error::{overflow, raise};
use crate::script::{Outcome, Value};

/// The first code point of each common run of ten decimal digits.
const ZEROS: [u32; 21] = [
    0x30, 0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66,
    0xDE6, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0x1810, 0xFF10,
];

pub fn decimal_digit(letter: char) -> Option<char> {
    ZEROS.iter().find_map(|zero| char::from_digit(u32::from(letter).checked_sub(*zero)?, 10))
}

/// In ASCII, and without the underscores that may stand between digits.
fn plain_digits(text: &str, radix: u32) -> Option<String> {
    let text: String = text.chars().map(|letter| decimal_digit(letter).unwrap_or(letter)).collect();
    let is_digit = |letter: char| letter.is_digit(radix);
    let between_digits =
        |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(between_digits).then(|| text.replace('_', ""))
}

/// `None` if it is not a number, and an error if it is too large. Base 0 goes by the prefix.
pub fn parse_int(text: &str, base: u32) -> Outcome<Option<i64>> {
    let text = text.trim().to_ascii_lowercase();
    let mut digits = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let mut radix = base;
    for (prefix, implied) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(rest) = digits.strip_prefix(prefix).filter(|_| radix == 0 || radix == implied) {
            (digits, radix) = (rest.strip_prefix('_').unwrap_or(rest), implied);
        }
    }
    if radix == 0 && digits.starts_with('0') && !digits.trim_matches(['0', '_']).is_empty() {
        return Ok(None);
    }
    let radix = if radix == 0 { 10 } else { radix };
    let digits = plain_digits(digits, radix)
        .filter(|all| !all.is_empty() && all.chars().all(|it| it.is_digit(radix)));
    let sign = if text.starts_with('-') { "-" } else { "" };
    digits
        .map(|digits| {
            i64::from_str_radix(&format!("{sign}{digits}"), radix).map_err(|_| overflow())
        })
        .transpose()
}

pub fn parse_float(text: &str) -> Option<f64> {
    plain_digits(text.trim(), 10)?.parse().ok()
}

pub fn truncate(number: f64) -> Outcome<i64> {
    if number.is_nan() {
        raise!(ValueError, "cannot convert float NaN to integer");
    }
    i64::try_from(number as i128).map_err(|_| overflow())
}

pub fn to_int(value: &Value, base: Option<Value>) -> Outcome<Value> {
    match (value, base.map(|base| base.int()).transpose()?) {
        (Value::Str(text), base @ (None | Some(0 | 2..=36))) => {
            match parse_int(text, base.unwrap_or(10) as u32)? {
                Some(number) => Ok(number.into()),
                None => raise!(
                    ValueError,
                    "invalid literal for int() with base {}: {}",
                    base.unwrap_or(10),
                    shown(value)?
                ),
            }
        }
        (_, Some(..=-1 | 1 | 37..)) => {
            raise!(ValueError, "int() base must be >= 2 and <= 36, or 0")
        }
        (Value::Float(number), None) => truncate(*number).map(Value::Int),
        (_, None) if let Some(number) = value.as_int() => Ok(number.into()),
        _ => raise!(
            TypeError,
            "int() argument must be a string or a real number, not '{}'",
            value.type_name()
        ),
    }
}

pub fn to_float(value: &Value) -> Outcome<f64> {
    match value.as_str().map_or(value.as_float(), parse_float) {
        Some(number) => Ok(number),
        None if value.as_str().is_some() => {
            raise!(ValueError, "could not convert string to float: {}", shown(value)?)
        }
        None => raise!(
            TypeError,
            "float() argument must be a string or a real number, not '{}'",
            value.type_name()
        ),
    }
}

fn shown(value: &Value) -> Outcome<String> {
    Ok(crate::base::text::clip(&value.repr()?, 200))
}

pub fn round(number: &Value, digits: Option<Value>) -> Outcome<Value> {
    Ok(match (number, digits.map(|digits| digits.int()).transpose()?) {
        (Value::Float(number), None) => truncate(number.round_ties_even())?.into(),
        // Printing rounds the exact binary value, which scaling would not.
        (Value::Float(number), Some(digits @ 0..)) => {
            format!("{number:.*}", digits.min(330) as usize).parse().unwrap_or(*number).into()
        }
        (Value::Float(number), Some(digits)) => {
            let unit = 10f64.powi(-digits.max(-308) as i32);
            ((number / unit).round_ties_even() * unit).into()
        }
        (_, None | Some(0..)) => number.int()?.into(),
        (_, Some(digits)) => {
            let (number, unit) = (i128::from(number.int()?), 10i128.pow(-digits.max(-20) as u32));
            i64::try_from(divide_to_even(number, unit) * unit).map_err(|_| overflow())?.into()
        }
    })
}

/// `divisor` is positive.
fn divide_to_even(number: i128, divisor: i128) -> i128 {
    let (floor, twice_rest) = (number.div_euclid(divisor), 2 * number.rem_euclid(divisor));
    floor + i128::from(twice_rest > divisor || (twice_rest == divisor && floor % 2 != 0))
}

pub fn power_modulo(base: i64, exponent: i64, modulus: i64) -> Outcome<Value> {
    if modulus == 0 || exponent < 0 {
        raise!(
            ValueError,
            "pow() with a modulus needs an exponent of 0 or more, and a modulus other than 0"
        );
    }
    let (base, size) = (i128::from(base), i128::from(modulus).abs());
    let square_and_multiply = |result: i128, bit: u32| {
        (result * result % size * if (exponent >> bit) & 1 == 1 { base } else { 1 })
            .rem_euclid(size)
    };
    let result = (0..63).rev().fold(1, square_and_multiply);
    Ok(Value::Int(if modulus < 0 && result != 0 { result - size } else { result } as i64))
}
