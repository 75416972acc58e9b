//! The time of day, and the local zone.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use std::time::{SystemTime, UNIX_EPOCH};

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0.0, |since| since.as_secs_f64())
}

/// Local time as the data home writes it: `2026-01-05 09:13:00`.
pub fn stamp(epoch: f64) -> String {
    TimeZone::system().to_datetime(timestamp(epoch as i64)).strftime("%F %T").to_string()
}

/// The moment that a [`stamp`] names.
pub fn parse_stamp(stamp: &str) -> Option<f64> {
    let local = DateTime::strptime("%F %T", stamp.trim().replace('T', " ")).ok()?;
    Some(local_epoch(local)? as f64)
}

/// Seconds since 1970 of a local time. One that a clock change repeats or skips is read with the
/// offset from before the change.
pub fn local_epoch(local: DateTime) -> Option<i64> {
    Some(TimeZone::system().to_timestamp(local).ok()?.as_second())
}

/// Seconds that local time is ahead of UTC at that moment.
pub fn utc_offset(epoch: i64) -> i32 {
    TimeZone::system().to_offset(timestamp(epoch)).seconds()
}

/// A file may hold any number, so one beyond the calendar counts as its first or last moment.
fn timestamp(epoch: i64) -> Timestamp {
    Timestamp::from_second(epoch).unwrap_or(if epoch < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_names_its_moment() {
        assert_eq!(parse_stamp(&stamp(1_767_604_200.7)), Some(1_767_604_200.0));
        assert!(stamp(f64::MAX).starts_with("9999-"));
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
}
