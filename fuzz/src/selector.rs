//! Selectors, and the text that a recipe puts between their quotes.

use novi_browser::page::{Target, escape_in_selector};

pub fn check(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let _ = Target::parse(text);
    Target::quoted_runs(text);

    // Whatever an argument holds, the selector keeps its three parts, and that text.
    let selector =
        format!("role=row >> has=\"{}\" >> role=button \"Edit\"", escape_in_selector(text));
    Target::parse(&selector).unwrap();
    let quoted = Target::quoted_runs(&selector).into_iter().filter(|(_, is_text)| *is_text);
    assert_eq!(Vec::from_iter(quoted.map(|(run, _)| run)), [text, "Edit"]);
}
