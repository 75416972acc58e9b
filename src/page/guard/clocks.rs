//! Tells whether a text has changed by more than its clocks, countdowns and "5 minutes ago".

use fancy_regex::Regex;
use std::sync::LazyLock;
use std::time::Duration;

const HALF_DAY: f64 = 12.0 * 3600.0;
/// A page's timer may run this many seconds behind ours.
const LAG: f64 = 3.0;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"\d{1,2}(?: ?: ?\d\d){1,2}(?:\.\d+)?(?: ?[ap]m\b)?";
    let unit = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|[smh])(?![a-z])|초|분|시간|秒|分";
    let span = format!(r"(?:(?:\d+ ?|\ban? )(?:{unit}) ?)+(?:ago|전|前)?");
    let now = "just now|(?:a few seconds|less than a minute) ago|방금(?: 전)?";
    let pattern = format!(r"(?i)(?<![\p{{Sc}}\d.,])(?:{now}|{clock}|{span})");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// One way to read a time in a text.
#[derive(Clone, Copy)]
struct Reading {
    seconds: f64,
    /// How many seconds pass before the text changes.
    step: f64,
}

/// Whether the texts differ only in times that moved by about `elapsed`. A booking that moved from
/// 10:30 to 15:00 is a change.
pub fn is_same_but_for_clocks(before: &str, now: &str, elapsed: Duration) -> bool {
    let (words_before, times_before) = split(before);
    let (words_now, times_now) = split(now);
    let has_kept_time = |(before, now): (&&str, &&str)| {
        let mut pairs = readings(before).into_iter().zip(readings(now));
        before == now || pairs.any(|(before, now)| has_moved_by(before, now, elapsed))
    };
    words_before == words_now && times_before.iter().zip(&times_now).all(has_kept_time)
}

/// The parts between the times, and the times.
fn split(text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut words, mut times) = (Vec::new(), Vec::new());
    let mut start = 0;
    for time in TIME.find_iter(text).map_while(Result::ok) {
        words.push(text[start..time.start()].trim());
        times.push(time.as_str().trim());
        start = time.end();
    }
    words.push(text[start..].trim());
    (words, times)
}

fn has_moved_by(before: Reading, now: Reading, elapsed: Duration) -> bool {
    let moved = (now.seconds - before.seconds).abs() % HALF_DAY;
    let moved = moved.min(HALF_DAY - moved);
    let elapsed = elapsed.as_secs_f64();
    (moved - elapsed).abs() <= before.step.max(now.step) + LAG + elapsed / 4.0
}

/// "10:30" may be hours and minutes, or minutes and seconds.
fn readings(time: &str) -> Vec<Reading> {
    if !time.contains(':') {
        return vec![span(&time.to_lowercase())];
    }
    let whole = time.split('.').next().unwrap_or(time);
    let numbers =
        whole.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<f64>().ok());
    let seconds = numbers.fold(0.0, |sum, number| sum * 60.0 + number);
    let mut readings = vec![Reading { seconds, step: 1.0 }];
    if time.matches(':').count() == 1 {
        readings.push(Reading { seconds: seconds * 60.0, step: 60.0 });
    }
    readings
}

/// Reads "4m 59s", "an hour ago" or "just now".
fn span(time: &str) -> Reading {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:(\d+) ?|\ban? )([smh초분시秒分])").expect("the pattern is valid")
    });
    let mut reading = Reading { seconds: 0.0, step: 60.0 };
    for part in PART.captures_iter(time).map_while(Result::ok) {
        let count = part.get(1).and_then(|count| count.as_str().parse().ok()).unwrap_or(1.0);
        reading.step = match &part[2] {
            "h" | "시" => 3600.0,
            "m" | "분" | "分" => 60.0,
            _ => 1.0,
        };
        reading.seconds += count * reading.step;
    }
    // "2 hours" that become "3 hours" are what is being bought, unless they lie in the past.
    if !["ago", "전", "前"].iter().any(|word| time.ends_with(word)) {
        reading.step = reading.step.min(60.0);
    }
    reading
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_passes_is_no_change_and_anything_else_is() {
        for (before, now, seconds, is_same) in [
            ("Total $10", "Total $10", 600, true),
            ("It is 9:59:58 AM. Total $10", "It is 10:00:03 AM. Total $10", 5, true),
            ("12:59 PM", "1:01 PM", 90, true),
            ("2026-01-05T09:30:00.125Z", "2026-01-05T09:30:20.900Z", 20, true),
            ("Held for 14:59", "Held for 12:59", 120, true),
            ("Ends in 5m 1s.", "Ends in 4m 31s.", 30, true),
            ("Saved just now", "Saved 2 minutes ago", 130, true),
            ("59 seconds ago", "a minute ago", 2, true),
            ("2 hours ago", "3 hours ago", 60, true),
            ("3분 전", "5분 전", 120, true),
            ("Total $10", "Total $9000", 5, false),
            ("Total $10", "Total $15", 5, false),
            ("Total $10m", "Total $11m", 60, false),
            ("9:00:00 Total $10", "9:00:05 Total $11", 5, false),
            ("Leaves at 10:30", "Leaves at 15:00", 20, false),
            ("Leaves at 10:30", "Leaves at 10:45", 120, false),
            ("Rent for 2 hours", "Rent for 3 hours", 60, false),
            ("2 seats", "7 seats", 5, false),
            ("To Ann", "To Bo", 5, false),
        ] {
            let elapsed = Duration::from_secs(seconds);
            assert_eq!(is_same_but_for_clocks(before, now, elapsed), is_same, "{before} / {now}");
        }
    }
}
