//! Moments on the calendar, and how they are written.

use crate::script::Outcome;
use crate::script::error::raise;
use crate::sys::clock;
use jiff::civil::DateTime;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::{SignedDuration, Timestamp};

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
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
        let [_, month, day, hour, minute, second, _] = fields.map(|field| field as i8);
        let Ok(civil) = DateTime::new(fields[0] as i16, month, day, hour, minute, second, 0) else {
            raise!(ValueError, "day is out of range for month");
        };
        Self::new(civil.duration_since(EPOCH).as_secs() * SECOND + fields[6], offset)
    }

    /// The wall clock at `epoch` microseconds, in the given zone or else the local one.
    pub fn at(epoch: i64, offset: Option<i64>) -> Outcome<Self> {
        Self::new(epoch.saturating_add(offset.unwrap_or_else(|| local_offset(epoch))), offset)
    }

    pub fn at_seconds(epoch: f64, offset: Option<i64>) -> Outcome<Self> {
        let whole = super::numbers::truncate(epoch)?.saturating_mul(SECOND);
        Self::at(whole.saturating_add((epoch.fract() * 1e6).round_ties_even() as i64), offset)
    }

    fn civil(self) -> DateTime {
        EPOCH.saturating_add(SignedDuration::from_micros(self.wall))
    }

    /// In the order of [`FIELDS`].
    pub fn fields(self) -> [i64; 7] {
        let civil = self.civil();
        [
            civil.year().into(),
            civil.month().into(),
            civil.day().into(),
            civil.hour().into(),
            civil.minute().into(),
            civil.second().into(),
            self.wall.rem_euclid(SECOND),
        ]
    }

    /// In microseconds. A moment with no zone is local.
    pub fn epoch(self) -> i64 {
        if let Some(offset) = self.offset {
            return self.wall - offset;
        }
        match clock::local_epoch(self.civil()) {
            Some(seconds) => seconds * SECOND + self.wall.rem_euclid(SECOND),
            // jiff's timestamps end a day before Python's dates do.
            None => self.wall - local_offset(self.wall),
        }
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        self.civil().weekday().to_monday_zero_offset().into()
    }

    pub fn day_of_year(self) -> i64 {
        self.civil().day_of_year().into()
    }

    /// The year and week of ISO 8601.
    pub fn iso_week(self) -> (i64, i64) {
        let week = self.civil().iso_week_date();
        (week.year().into(), week.week().into())
    }

    /// A directive that is not known stays as it is.
    pub fn strftime(self, format: &str) -> String {
        let mut time = BrokenDownTime::from(self.civil());
        time.set_timestamp(Timestamp::from_microsecond(self.epoch()).ok());
        let config = Config::new().custom(PosixCustom::new()).lenient(true);
        // Python itself fills in these three, and leaves the rest to the C library.
        let fill_in = |part: &str| {
            part.replace("%f", "%6f")
                .replace("%z", &self.offset.map(|it| offset_text(it, "")).unwrap_or_default())
                .replace("%Z", &self.offset.map(zone_name).unwrap_or_default())
        };
        let format = format.split("%%").map(fill_in).collect::<Vec<_>>().join("%%");
        time.to_string_with_config(&config, format).unwrap_or_default()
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
