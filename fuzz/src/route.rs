//! The patterns of routes: globs and regular expressions.

use novi_browser::base::ErrorKind;
use novi_browser::page::{PatternSource, UrlPattern};

pub fn check(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let address = format!("https://shop.test/{text}");
    match UrlPattern::new(PatternSource::from_text(text)) {
        Ok(pattern) => drop(pattern.matches_with_any_query(&address)),
        Err(error) => assert_eq!(error.kind, ErrorKind::Usage),
    }

    // Escaped, any text is a glob for itself and for nothing longer.
    let escaped: String = text.chars().flat_map(|letter| ['\\', letter]).collect();
    let pattern = UrlPattern::new(PatternSource::Glob(format!("/{escaped}"))).unwrap();
    assert!(pattern.matches(&address));
    assert!(!pattern.matches(&format!("{address}x")));
}
