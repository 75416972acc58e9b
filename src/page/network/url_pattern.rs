//! Which addresses a route is for: a glob as Playwright reads it, or a regular expression.

use crate::bail;
use crate::base::text::{clip, percent_decode};
use crate::base::{ErrorKind, Result};
use fancy_regex::Regex;
use serde::{Deserialize, Serialize};
use std::fmt;

const VALID_FORMS: &str = "A pattern is a glob of the whole address ('**/api/items*', \
    '**/*.{png,jpg}', 'https://shop.example/**'), a path on any site ('/api/*'), or a regular \
    expression: re.compile(…) or 're:…'. * stops at a slash, and ** does not.";

/// A pattern as it was written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PatternSource {
    Glob(String),
    /// It is searched for in the address.
    Regex(String),
}

#[derive(Debug, Clone)]
pub struct UrlPattern {
    source: PatternSource,
    regex: Regex,
}

impl PatternSource {
    pub fn from_text(text: &str) -> Self {
        match text.strip_prefix("re:") {
            Some(regex) => Self::Regex(regex.into()),
            None => Self::Glob(text.into()),
        }
    }
}

impl fmt::Display for PatternSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Glob(glob) => f.write_str(glob),
            Self::Regex(regex) => write!(f, "re:{regex}"),
        }
    }
}

impl UrlPattern {
    pub fn new(source: PatternSource) -> Result<Self> {
        let shown = clip(&source.to_string(), 100);
        let regex = match &source {
            PatternSource::Glob(glob) if !can_match_an_address(glob) => {
                bail!(Usage, "The pattern {shown:?} fits no address. {VALID_FORMS}")
            }
            PatternSource::Glob(glob) => glob_to_regex(glob).ok_or_else(|| {
                ErrorKind::Usage
                    .error(format!("The braces of {shown:?} are not in pairs. {VALID_FORMS}"))
            })?,
            PatternSource::Regex(regex) => regex.clone(),
        };
        match Regex::new(&regex) {
            Ok(regex) => Ok(Self { source, regex }),
            Err(cause) => bail!(Usage, "The pattern {shown:?} is broken: {cause}. {VALID_FORMS}"),
        }
    }

    pub fn source(&self) -> &PatternSource {
        &self.source
    }

    /// A pattern may spell the address as Chrome sends it, or as a person reads it.
    pub fn matches(&self, url: &str) -> bool {
        let fits = |url: &str| self.regex.is_match(url).unwrap_or(false);
        fits(url) || (url.contains('%') && fits(&String::from_utf8_lossy(&percent_decode(url))))
    }

    /// As [`UrlPattern::matches`], but a glob need not allow for the query.
    pub fn matches_with_any_query(&self, url: &str) -> bool {
        let is_glob = matches!(self.source, PatternSource::Glob(_));
        self.matches(url)
            || (is_glob && url.split_once('?').is_some_and(|(bare, _)| self.matches(bare)))
    }
}

/// Every address starts with a scheme and two slashes, which only `**` can stand for.
fn can_match_an_address(glob: &str) -> bool {
    let head = glob.split('/').next().unwrap_or_default();
    glob.starts_with(['/', '{']) || head.contains("**") || head.contains(':')
}

/// `None` if its braces are not in pairs.
fn glob_to_regex(glob: &str) -> Option<String> {
    let mut regex = String::from(if glob.starts_with('/') { "^[a-z]+://[^/]*" } else { "^" });
    let mut letters = glob.chars().peekable();
    let mut in_group = false;
    while let Some(letter) = letters.next() {
        match letter {
            '*' if letters.next_if_eq(&'*').is_none() => regex += "[^/]*",
            // Between two slashes it also stands for no folder at all.
            '*' if regex.ends_with('/') && letters.next_if_eq(&'/').is_some() => {
                regex += "(?:.*/)?"
            }
            '*' => regex += ".*",
            '{' | '}' if in_group == (letter == '{') => return None,
            '{' | '}' => {
                in_group = !in_group;
                regex += if in_group { "(?:" } else { ")" };
            }
            ',' if in_group => regex += "|",
            '\\' => regex += &fancy_regex::escape(&letters.next().unwrap_or('\\').to_string()),
            _ => regex += &fancy_regex::escape(&letter.to_string()),
        }
    }
    // Chrome ends a bare origin with a slash.
    if glob.contains("://") && glob.matches('/').count() == 2 {
        regex += "/?";
    }
    (!in_group).then_some(regex + "$")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Result<UrlPattern> {
        UrlPattern::new(PatternSource::from_text(text))
    }

    #[test]
    fn patterns_fit_what_they_say() {
        let url = "https://a.test/shop/%EA%B0%80.html?x=1";
        for text in ["**", "/shop/*", "**/shop/**/가.html?x=1", "**/*.{php,html}*", "re:x=\\d"] {
            assert!(pattern(text).unwrap().matches(url), "{text}");
        }
        for text in ["/shop", "**/*.html", "https://*", "re:^shop"] {
            assert!(!pattern(text).unwrap().matches(url), "{text}");
        }
        assert!(pattern("**/*.html").unwrap().matches_with_any_query(url));
        assert!(!pattern("re:html$").unwrap().matches_with_any_query(url));
    }

    #[test]
    fn a_pattern_that_cannot_work_is_refused_with_the_forms() {
        for text in ["", "*", "*.png", "api/items", "*/api/*", "**/{a", "**/a}", "re:("] {
            assert!(pattern(text).unwrap_err().message.ends_with(VALID_FORMS), "{text}");
        }
    }

    #[test]
    fn any_escaped_path_fits_itself_and_no_longer_one() {
        let letters: Vec<char> = "ab/*{},\\?.[]()|^$+가 ".chars().collect();
        let mut seed = 19_u64;
        for _ in 0..200 {
            let mut next = || {
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
                letters[(seed >> 33) as usize % letters.len()]
            };
            let path: String = (0..8).map(|_| next()).collect();
            let escaped: String = path.chars().flat_map(|letter| ['\\', letter]).collect();
            let glob = pattern(&format!("/{escaped}")).unwrap();
            assert!(glob.matches(&format!("http://a.test/{path}")), "{path}");
            assert!(!glob.matches(&format!("http://a.test/{path}x")), "{path}");
        }
    }
}
