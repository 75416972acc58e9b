//! Reading dates as Python does. jiff's reader accepts other things: to it, `%Y` may be `24`.

use super::calendar::{DAY, Moment, SECOND};
use super::format::take_char;
use crate::base::text;
use crate::script::Outcome;
use crate::script::error::raise;

const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
const READABLE: &str = "YymdHIMSfpBbAajzZ";

pub fn strptime(text: &str, format: &str) -> Outcome<Moment> {
    if let Some(unknown) = format
        .replace("%%", "")
        .split('%')
        .skip(1)
        .find(|it| !it.starts_with(|c| READABLE.contains(c)))
    {
        raise!(
            ValueError,
            "strptime does not know %{}: it reads %{READABLE}",
            text::prefix(unknown, 1)
        );
    }
    match Parser::of(text, format) {
        Some(parsed) => parsed.moment(),
        None => raise!(
            ValueError,
            "time data '{}' does not match format '{format}'",
            text::clip(text, 200)
        ),
    }
}

pub fn from_iso(text: &str) -> Outcome<Moment> {
    let times = ["", "T%H", "T%H:%M", "T%H:%M:%S", "T%H:%M:%S.%f", "T%H%M%S"];
    let formats =
        ["%Y-%m-%d", "%Y%m%d"].into_iter().flat_map(|date| times.map(|time| [date, time].concat()));
    let spaced = text.replacen(' ', "T", 1);
    let padded = |parsed: &Parser| !parsed.has_short_field;
    let read = |format: String| {
        Parser::of(&spaced, &format).or_else(|| Parser::of(&spaced, &(format + "%z")))
    };
    match formats.filter_map(read).find(padded) {
        Some(parsed) => parsed.moment(),
        None => raise!(ValueError, "Invalid isoformat string: '{}'", text::clip(text, 200)),
    }
}

/// The fields read so far, and the text that is left.
struct Parser<'a> {
    rest: &'a str,
    fields: [i64; 7],
    offset: Option<i64>,
    day_of_year: Option<i64>,
    has_short_field: bool,
}

impl<'a> Parser<'a> {
    fn of(text: &'a str, format: &str) -> Option<Self> {
        let mut it = Self {
            rest: text,
            fields: [1900, 1, 1, 0, 0, 0, 0],
            offset: None,
            day_of_year: None,
            has_short_field: false,
        };
        let (mut letters, mut afternoon) = (format.chars(), 0);
        while let Some(letter) = letters.next() {
            match (letter, if letter == '%' { letters.next()? } else { '%' }) {
                (_, 'Y') => it.fields[0] = it.number(4, 9999)?,
                (_, 'y') => it.fields[0] = 1969 + (it.number(2, 99)? + 31) % 100,
                (_, 'm') => it.fields[1] = it.number(2, 12)?,
                (_, 'd') => it.fields[2] = it.number(2, 31)?,
                (_, 'H') => it.fields[3] = it.number(2, 23)?,
                (_, 'I') => it.fields[3] = it.number(2, 12)? % 12,
                (_, 'M') => it.fields[4] = it.number(2, 59)?,
                (_, 'S') => it.fields[5] = it.number(2, 59)?,
                (_, 'j') => it.day_of_year = Some(it.number(3, 366).filter(|day| *day > 0)?),
                (_, 'f') => {
                    let digits = it.rest.bytes().take_while(u8::is_ascii_digit).count();
                    it.fields[6] =
                        format!("{:0<6.6}", it.rest.get(..digits).filter(|it| !it.is_empty())?)
                            .parse()
                            .ok()?;
                    it.rest = &it.rest[digits..];
                }
                (_, 'p') => afternoon = it.word("AM PM", 2)? * i64::from(format.contains("%I")),
                (_, code @ ('B' | 'b')) => {
                    it.fields[1] = it.word(MONTHS, if code == 'b' { 3 } else { 9 })? + 1
                }
                (_, code @ ('A' | 'a')) => {
                    _ = it.word(WEEKDAYS, if code == 'a' { 3 } else { 9 })?
                }
                (_, 'Z') => _ = it.word("UTC GMT", 3)?,
                (_, 'z') => it.offset = Some(it.zone()?),
                _ if letter.is_whitespace() => it.rest = it.rest.trim_start(),
                _ => {
                    it.rest =
                        it.rest.strip_prefix(|found: char| found.eq_ignore_ascii_case(&letter))?
                }
            }
        }
        it.fields[3] += 12 * afternoon;
        it.rest.is_empty().then_some(it)
    }

    fn moment(&self) -> Outcome<Moment> {
        let mut fields = self.fields;
        // The day of the year overrides the month and the day.
        if self.day_of_year.is_some() {
            fields[1..3].fill(1);
        }
        let days = self.day_of_year.map_or(0, |day| day - 1);
        Moment::new(Moment::from_fields(fields, None)?.wall + days * DAY, self.offset)
    }

    /// As many digits as keep it within `most`. A year needs all four.
    fn number(&mut self, width: usize, most: i64) -> Option<i64> {
        let digits = self.rest.bytes().take(width).take_while(u8::is_ascii_digit).count();
        let read = |len: usize| {
            Some((len, self.rest[..len].parse().ok().filter(|number| *number <= most)?))
        };
        let (len, number) = (if width == 4 { 4 } else { 1 }..=digits).rev().find_map(read)?;
        self.has_short_field |= len < width;
        self.rest = &self.rest[len..];
        Some(number)
    }

    /// Which of `words`, cut to `letters`, comes next.
    fn word(&mut self, words: &str, letters: usize) -> Option<i64> {
        let mut words = (0..).zip(words.split(' ').map(|word| &word[..letters.min(word.len())]));
        let (index, word) = words.find(|(_, word)| {
            self.rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
        })?;
        self.rest = &self.rest[word.len()..];
        Some(index)
    }

    fn zone(&mut self) -> Option<i64> {
        let sign = take_char(&mut self.rest, "Z+-")?;
        if sign == 'Z' {
            return Some(0);
        }
        let hours = self.number(2, 23)?;
        take_char(&mut self.rest, ":");
        Some(
            (hours * 60 + self.number(2, 59).unwrap_or(0))
                * 60
                * SECOND
                * if sign == '-' { -1 } else { 1 },
        )
    }
}
