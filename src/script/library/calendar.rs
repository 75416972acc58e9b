//! Moments on the calendar, and how they are written and read.

use super::format::take_char;
use crate::script::Outcome;
use crate::script::error::raise;
use crate::sys::clock::{self, Civil};

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;
const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
pub const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

#[derive(Clone, Copy)]
pub struct Moment {
    /// Microseconds since 1970 on the wall clock, in the years 1 to 9999.
    pub wall: i64,
    /// Microseconds ahead of UTC, if the zone is known.
    pub offset: Option<i64>,
}

impl Moment {
    pub fn new(wall: i64, offset: Option<i64>) -> Outcome<Self> {
        if !(-62_135_596_800 * SECOND..253_402_300_800 * SECOND).contains(&wall) {
            raise!(OverflowError, "date value out of range");
        }
        Ok(Self { wall, offset })
    }

    /// In the order of [`FIELDS`].
    pub fn from_fields(fields: [i64; 7], offset: Option<i64>) -> Outcome<Self> {
        let ranges = [(1, 9999), (1, 12), (1, 31), (0, 23), (0, 59), (0, 59), (0, SECOND - 1)];
        for ((name, field), (low, high)) in FIELDS.iter().zip(fields).zip(ranges) {
            if !(low..=high).contains(&field) {
                raise!(ValueError, "{name} must be in {low}..{high}");
            }
        }
        let [_, month, day, hour, minute, second, _] = fields.map(|field| field as u8);
        let civil = Civil { year: fields[0] as i32, month, day, hour, minute, second };
        if Civil::utc(civil.epoch_as_utc()) != civil {
            raise!(ValueError, "day is out of range for month");
        }
        Self::new(civil.epoch_as_utc() * SECOND + fields[6], offset)
    }

    /// The wall clock at `epoch` microseconds, in the given zone or else the local one.
    pub fn at(epoch: i64, offset: Option<i64>) -> Outcome<Self> {
        Self::new(epoch.saturating_add(offset.unwrap_or_else(|| local_offset(epoch))), offset)
    }

    pub fn at_seconds(epoch: f64, offset: Option<i64>) -> Outcome<Self> {
        let whole = super::numbers::truncate(epoch)?.saturating_mul(SECOND);
        Self::at(whole.saturating_add((epoch.fract() * 1e6).round_ties_even() as i64), offset)
    }

    fn civil(self) -> Civil {
        Civil::utc(self.wall.div_euclid(SECOND))
    }

    pub fn fields(self) -> [i64; 7] {
        let Civil { year, month, day, hour, minute, second } = self.civil();
        [
            year.into(),
            month.into(),
            day.into(),
            hour.into(),
            minute.into(),
            second.into(),
            self.wall.rem_euclid(SECOND),
        ]
    }

    /// In microseconds. A moment with no zone is local.
    pub fn epoch(self) -> i64 {
        let local = || self.civil().epoch_as_local() * SECOND + self.wall.rem_euclid(SECOND);
        self.offset.map_or_else(local, |offset| self.wall - offset)
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        (self.wall.div_euclid(DAY) + 3).rem_euclid(7)
    }

    pub fn day_of_year(self) -> i64 {
        let new_year = Civil { month: 1, day: 1, ..self.civil() }.epoch_as_utc() * SECOND;
        self.wall.div_euclid(DAY) - new_year.div_euclid(DAY) + 1
    }

    /// The year and week of ISO 8601, which are those of the week's Thursday.
    pub fn iso_week(self) -> (i64, i64) {
        let thursday = Self { wall: self.wall + (3 - self.weekday()) * DAY, offset: None };
        (thursday.fields()[0], (thursday.day_of_year() - 1) / 7 + 1)
    }

    pub fn strftime(self, format: &str) -> String {
        let [year, month, day, hour, minute, second, micro] = self.fields();
        let name = |names: &'static str, index: i64| {
            names.split(' ').nth(index as usize).unwrap_or_default()
        };
        let (mut out, mut rest) = (String::new(), format);
        while let Some((before, after)) = rest.split_once('%') {
            out.push_str(before);
            rest = after;
            let unpadded = take_char(&mut rest, "-").is_some();
            let number =
                |value: i64, width: usize| format!("{value:00$}", if unpadded { 0 } else { width });
            out += &match take_char(&mut rest, "YymdeHIMSfpBbAajwuUWGVzZFTRDxXc%") {
                Some('Y') => year.to_string(),
                Some('y') => number(year % 100, 2),
                Some('m') => number(month, 2),
                Some('d') => number(day, 2),
                Some('e') => format!("{day:2}"),
                Some('H') => number(hour, 2),
                Some('I') => number((hour + 11) % 12 + 1, 2),
                Some('M') => number(minute, 2),
                Some('S') => number(second, 2),
                Some('f') => number(micro, 6),
                Some('p') => if hour < 12 { "AM" } else { "PM" }.into(),
                Some('B') => name(MONTHS, month - 1).into(),
                Some('b') => name(MONTHS, month - 1)[..3].into(),
                Some('A') => name(WEEKDAYS, self.weekday()).into(),
                Some('a') => name(WEEKDAYS, self.weekday())[..3].into(),
                Some('j') => number(self.day_of_year(), 3),
                Some('w') => number((self.weekday() + 1) % 7, 1),
                Some('u') => number(self.weekday() + 1, 1),
                Some('U') => number((self.day_of_year() + 6 - (self.weekday() + 1) % 7) / 7, 2),
                Some('W') => number((self.day_of_year() + 6 - self.weekday()) / 7, 2),
                Some('G') => self.iso_week().0.to_string(),
                Some('V') => number(self.iso_week().1, 2),
                Some('z') => self.offset.map(|offset| offset_text(offset, "")).unwrap_or_default(),
                Some('Z') => self.offset.map(zone_name).unwrap_or_default(),
                Some('F') => self.strftime("%Y-%m-%d"),
                Some('T' | 'X') => self.strftime("%H:%M:%S"),
                Some('R') => self.strftime("%H:%M"),
                Some('D' | 'x') => self.strftime("%m/%d/%y"),
                Some('c') => self.strftime("%a %b %e %T %Y"),
                _ => "%".into(),
            };
        }
        out + rest
    }

    pub fn strptime(text: &str, format: &str) -> Outcome<Self> {
        if let Some(unknown) = format
            .replace("%%", "")
            .split('%')
            .skip(1)
            .find(|it| !it.starts_with(|c| READABLE.contains(c)))
        {
            raise!(
                ValueError,
                "strptime does not know %{}: it reads %{READABLE}",
                crate::base::text::prefix(unknown, 1)
            );
        }
        match Reading::of(text, format) {
            Some(reading) => reading.moment(),
            None => raise!(
                ValueError,
                "time data '{}' does not match format '{format}'",
                crate::base::text::clip(text, 200)
            ),
        }
    }

    pub fn from_iso(text: &str) -> Outcome<Self> {
        let times = ["", "T%H", "T%H:%M", "T%H:%M:%S", "T%H:%M:%S.%f", "T%H%M%S"];
        let formats = ["%Y-%m-%d", "%Y%m%d"]
            .into_iter()
            .flat_map(|date| times.map(|time| [date, time].concat()));
        let spaced = text.replacen(' ', "T", 1);
        let padded = |reading: &Reading| !reading.has_short_field;
        let read = |format: String| {
            Reading::of(&spaced, &format).or_else(|| Reading::of(&spaced, &(format + "%z")))
        };
        match formats.filter_map(read).find(padded) {
            Some(reading) => reading.moment(),
            None => raise!(
                ValueError,
                "Invalid isoformat string: '{}'",
                crate::base::text::clip(text, 200)
            ),
        }
    }
}

pub fn local_offset(epoch: i64) -> i64 {
    i64::from(clock::utc_offset(epoch.div_euclid(SECOND))) * SECOND
}

pub fn offset_text(offset: i64, colon: &str) -> String {
    let minutes = offset.abs() / SECOND / 60;
    format!("{}{:02}{colon}{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
}

pub fn zone_name(offset: i64) -> String {
    if offset == 0 { "UTC".into() } else { format!("UTC{}", offset_text(offset, ":")) }
}

const READABLE: &str = "YymdHIMSfpBbAajzZ";

struct Reading<'a> {
    rest: &'a str,
    fields: [i64; 7],
    offset: Option<i64>,
    day_of_year: i64,
    has_short_field: bool,
}

impl<'a> Reading<'a> {
    fn of(text: &'a str, format: &str) -> Option<Self> {
        let mut it = Self {
            rest: text,
            fields: [1900, 1, 1, 0, 0, 0, 0],
            offset: None,
            day_of_year: 1,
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
                (_, 'j') => it.day_of_year = it.number(3, 366)?,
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
        Moment::new(
            Moment::from_fields(self.fields, None)?.wall + (self.day_of_year - 1) * DAY,
            self.offset,
        )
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
