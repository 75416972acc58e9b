//! Whether a page's text has changed: beyond a field's own layout, or beyond its clocks.
//!
//! An input is the text before, a `|`, and the text after.

use novi_browser::page::{is_reformatted, is_same_but_for_clocks};
use std::time::Duration;

const ELAPSED: Duration = Duration::from_secs(30);

pub fn check(bytes: &[u8]) {
    let Ok(input) = str::from_utf8(bytes) else { return };
    let Some((before, after)) = input.split_once('|') else { return };
    assert!(is_reformatted(before, before) && is_same_but_for_clocks(before, before, ELAPSED));

    // No layout adds or drops a letter.
    let letters = |text: &str| -> String {
        text.chars().flat_map(char::to_lowercase).filter(char::is_ascii_alphabetic).collect()
    };
    assert!(!is_reformatted(before, after) || letters(before) == letters(after));

    // No clock hides a change of price.
    let [cheap, dear] = [(before, 10), (after, 11)].map(|(text, sum)| format!("${sum}, {text}"));
    assert!(!is_same_but_for_clocks(&cheap, &dear, ELAPSED));
    let _ = is_same_but_for_clocks(before, after, ELAPSED);
}
