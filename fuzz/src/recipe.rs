//! Finding an argument's value in a step, and writing that step as Python.
//!
//! An input is the value, a `|`, and the step's text.

use crate::script::with_session;
use novi_browser::base::text::one_line;
use novi_browser::page::escape_in_selector;
use novi_browser::session::Blanks;
use std::time::Duration;

const SITE: &str = "https://shop.test/";
const PRELUDE: &str = "from urllib.parse import quote, quote_plus
def escaped(value): return escaped_value";

pub fn check(bytes: &[u8]) {
    let Ok(input) = str::from_utf8(bytes) else { return };
    let Some((value, text)) = input.split_once('|') else { return };
    let Ok(blanks) = Blanks::new(vec![("value".into(), value.into())], |_| false) else { return };
    let selector = format!("role=row >> has=\"{}\"", escape_in_selector(text));
    let address = format!("{SITE}{text}");
    let (steps, visit) =
        ([blanks.text(text), blanks.selector(&selector)], blanks.address(&address));
    with_session(|session| {
        let mut evaluate = |expression: String, given: &str| {
            let interpreter = session.interpreter.as_mut().unwrap();
            interpreter.set("value", given.into());
            interpreter.set("escaped_value", escape_in_selector(given).as_str().into());
            let result = session.run(&format!("{PRELUDE}\n{expression}"), Duration::from_secs(60));
            result.unwrap().as_str().unwrap().to_owned()
        };
        let again = steps.map(|expression| evaluate(expression, value));
        // A value also stands for the text that a page shows of it, which has single spaces.
        if one_line(value) == value {
            assert_eq!(again, [text, &selector]);
        }
        // Unless it was the site, no value takes an address elsewhere or adds to its query.
        if !address.starts_with(value) {
            let other = evaluate(visit, "@x?y=1&z#");
            assert!(other.starts_with(SITE), "{other}");
            assert!(other.matches('&').count() <= address.matches('&').count(), "{other}");
        }
    });
}
