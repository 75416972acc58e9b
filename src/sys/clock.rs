//! Calendar time. The system says only how far the local zone is from UTC; the rest is arithmetic.
#![allow(unsafe_code)]

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

const DAY: i64 = 86_400;
/// Days from 0000-03-01 to 1970-01-01.
const DAYS_TO_EPOCH: i64 = 719_468;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0.0, |since| since.as_secs_f64())
}

/// Local time as the data home writes it: `2026-01-05 09:13:00`.
pub fn stamp(epoch: f64) -> String {
    Civil::local(epoch as i64).to_string()
}

/// The moment that a [`stamp`] names.
pub fn parse_stamp(stamp: &str) -> Option<f64> {
    let mut numbers =
        stamp.trim().split(['-', ' ', ':', 'T']).map(|number| number.parse::<u16>().ok());
    let year = numbers.next()??.into();
    let mut next = || u8::try_from(numbers.next()??).ok();
    let civil = Civil {
        year,
        month: next()?,
        day: next()?,
        hour: next()?,
        minute: next()?,
        second: next()?,
    };
    (Civil::utc(civil.epoch_as_utc()) == civil).then(|| civil.epoch_as_local() as f64)
}

/// A date and a time of day, in no particular zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Civil {
    pub year: i32,
    pub month: u8,
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
}

impl Civil {
    pub fn utc(epoch: i64) -> Self {
        // Years are counted from March, which puts the leap day last.
        let days = epoch.div_euclid(DAY) + DAYS_TO_EPOCH;
        let in_era = days.rem_euclid(DAYS_IN_400_YEARS);
        let year = (in_era - in_era / 1460 + in_era / 36_524 - in_era / 146_096) / 365;
        let in_year = in_era - (365 * year + year / 4 - year / 100);
        let month = (5 * in_year + 2) / 153;
        let seconds = epoch.rem_euclid(DAY);
        Self {
            year: (days.div_euclid(DAYS_IN_400_YEARS) * 400 + year + i64::from(month >= 10)) as i32,
            month: ((month + 2) % 12 + 1) as u8,
            day: (in_year - (153 * month + 2) / 5 + 1) as u8,
            hour: (seconds / 3600) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
        }
    }

    pub fn local(epoch: i64) -> Self {
        Self::utc(epoch.saturating_add(utc_offset(epoch).into()))
    }

    pub fn epoch_as_utc(self) -> i64 {
        let year = i64::from(self.year) - i64::from(self.month <= 2);
        let in_era = year.rem_euclid(400);
        let in_year = (153 * ((i64::from(self.month) + 9) % 12) + 2) / 5 + i64::from(self.day) - 1;
        let days = year.div_euclid(400) * DAYS_IN_400_YEARS + in_era * 365 + in_era / 4
            - in_era / 100
            + in_year;
        let seconds =
            i64::from(self.hour) * 3600 + i64::from(self.minute) * 60 + i64::from(self.second);
        (days - DAYS_TO_EPOCH) * DAY + seconds
    }

    /// A time that a clock change repeats or skips is read with the offset from before the change.
    pub fn epoch_as_local(self) -> i64 {
        resolve(self.epoch_as_utc(), utc_offset)
    }
}

fn resolve(wall: i64, offset_at: impl Fn(i64) -> i32) -> i64 {
    let candidates = [wall - DAY, wall + DAY].map(|near| wall - i64::from(offset_at(near)));
    candidates
        .into_iter()
        .find(|&epoch| epoch + i64::from(offset_at(epoch)) == wall)
        .unwrap_or(candidates[0])
}

impl fmt::Display for Civil {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day, hour, minute, second } = self;
        write!(f, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
    }
}

/// Seconds that local time is ahead of UTC at that moment; 0 where the system cannot say.
#[cfg(unix)]
pub fn utc_offset(epoch: i64) -> i32 {
    let time = epoch as _;
    // SAFETY: all zeros is a valid `tm`, and both pointers are to live locals.
    unsafe {
        let mut parts: libc::tm = std::mem::zeroed();
        if libc::localtime_r(&time, &mut parts).is_null() { 0 } else { parts.tm_gmtoff as i32 }
    }
}

/// Seconds that local time is ahead of UTC at that moment; 0 where the system cannot say.
#[cfg(windows)]
pub fn utc_offset(epoch: i64) -> i32 {
    /// The C runtime's `struct tm`.
    type Parts = [i32; 9];
    unsafe extern "C" {
        fn _localtime64_s(parts: *mut Parts, time: *const i64) -> i32;
        fn _mkgmtime64(parts: *mut Parts) -> i64;
    }
    // The C runtime ends the process when it is given a time outside 1970 to 3000.
    let time = epoch.clamp(DAY, 32_000_000_000);
    let mut parts = Parts::default();
    // SAFETY: both pointers are to live locals of the layout that the functions expect.
    unsafe {
        if _localtime64_s(&mut parts, &time) == 0 {
            (_mkgmtime64(&mut parts) - time) as i32
        } else {
            0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_moments_have_their_dates() {
        assert_eq!(Civil::utc(0).to_string(), "1970-01-01 00:00:00");
        assert_eq!(Civil::utc(-1).to_string(), "1969-12-31 23:59:59");
        assert_eq!(Civil::utc(951_827_696).to_string(), "2000-02-29 12:34:56");
        assert_eq!(Civil::utc(4_107_542_400).to_string(), "2100-03-01 00:00:00");
    }

    #[test]
    fn dates_and_epochs_round_trip() {
        for epoch in (-62_135_596_800..253_402_300_799).step_by(7_654_321) {
            assert_eq!(Civil::utc(epoch).epoch_as_utc(), epoch);
        }
        assert_eq!(parse_stamp(&stamp(1_767_604_200.7)), Some(1_767_604_200.0));
    }

    #[test]
    fn impossible_stamps_are_refused() {
        for stamp in [
            "",
            "2026-01-05",
            "2026-02-30 00:00:00",
            "2026-01-05 24:00:00",
            "2026-13-01 00:00:00",
            "soon",
        ] {
            assert_eq!(parse_stamp(stamp), None, "{stamp}");
        }
    }

    #[test]
    fn a_clock_change_keeps_the_earlier_offset() {
        let forward = |epoch| if epoch < 0 { 0 } else { 3600 };
        let back = |epoch| if epoch < 0 { 3600 } else { 0 };
        assert_eq!([-10, 1800, 3610].map(|wall| resolve(wall, forward)), [-10, 1800, 10]);
        assert_eq!([-10, 1800, 3610].map(|wall| resolve(wall, back)), [-3610, -1800, 3610]);
    }
}
