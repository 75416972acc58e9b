//! Hides what looks like a site's own credential in addresses, console text and bodies.

use fancy_regex::{Captures, Regex};
use std::sync::LazyLock;

pub const HIDDEN: &str = "<hidden>";
/// A name that holds one of these, in any spelling, is a credential's.
const TELLING_PARTS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "apikey",
    "accesskey",
    "privatekey",
    "credential",
    "signature",
    "sessid",
    "sessionid",
    "sessionkey",
    "authorization",
    "cookie",
    "csrf",
    "xsrf",
    "jwt",
];
/// So is a query parameter with one of these among its words. In JSON they are too often plain
/// data.
const TELLING_WORDS: &[&str] = &[
    "auth", "code", "key", "nonce", "otp", "pass", "pin", "pw", "pwd", "session", "sid", "sig",
    "state", "ticket",
];
const SHORTEST_RANDOM: usize = 20;

/// Each matches what leads up to a value, with its name if it has one, and then the value.
static PLACES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        r#"((?:^|[?&#;])(?<query>[\w.%\[\]-]+)=)(?<value>[^&#\s"'<>]+)"#,
        r#"("(?<field>[\w.-]+)"\s*:\s*")(?<value>(?:[^"\\]|\\.)+)"#,
        r#"(https?://)(?<value>[^/?#\s"']+)(?<after>@)"#,
        r"(Bearer )(?<value>[\w.~+/=-]{12,})",
        r"()(?<value>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    ];
    patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
});

pub fn hide_tokens(text: &str) -> String {
    PLACES.iter().fold(text.to_owned(), |text, place| {
        let hide = |found: &Captures<str>| {
            let part = |name| found.name(name).map(|part| part.as_str());
            let is_token = match (part("query"), part("field")) {
                (Some(name), _) => is_token_parameter(name, part("value").unwrap_or_default()),
                (_, Some(name)) => has_telling_part(name),
                _ => true,
            };
            if is_token {
                format!("{}{HIDDEN}{}", &found[1], part("after").unwrap_or(""))
            } else {
                found[0].to_owned()
            }
        };
        place.try_replacen(&text, 0, hide).map_or_else(|_| HIDDEN.to_owned(), String::from)
    })
}

/// For a header's name.
pub fn is_credential_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_telling = |word| ["auth", "key", "session"].contains(&word);
    !name.starts_with("access-control-")
        && (has_telling_part(&name) || name.split(['-', '_']).any(is_telling))
}

fn has_telling_part(name: &str) -> bool {
    let letters = name.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
    TELLING_PARTS.iter().any(|part| letters.contains(part))
}

fn is_token_parameter(name: &str, value: &str) -> bool {
    let is_random = |run: &str| {
        let has = |class: fn(&u8) -> bool| run.as_bytes().iter().any(class);
        let is_mixed = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
        run.len() >= SHORTEST_RANDOM && (has(u8::is_ascii_digit) || is_mixed)
    };
    let has_telling_word = name
        .to_lowercase()
        .split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| TELLING_WORDS.contains(&word));
    // An address within the address has parameters of its own.
    let holds_parameters = value.contains('=') || value.to_lowercase().contains("%3d");
    has_telling_word
        || has_telling_part(name)
        || (holds_parameters && has_telling_part(value))
        || value.replace("%2B", "-").replace("%2F", "-").split(['%', '+', ',', '/']).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go() {
        for (text, left) in [
            ("/a?page=2&access_token=abc&q=가", "/a?page=2&access_token=<hidden>&q=가"),
            ("/cb?code=7#idToken=x", "/cb?code=<hidden>#idToken=<hidden>"),
            ("/f?X-Amz-Signature=1&api-key=2", "/f?X-Amz-Signature=<hidden>&api-key=<hidden>"),
            (
                "/a;jsessionid=9 at '/b?t=0f3a9c1e5b7d4f6a8c2e' x",
                "/a;jsessionid=<hidden> at '/b?t=<hidden>' x",
            ),
            ("/go?next=%2Fin%3Ftoken%3Dabc", "/go?next=<hidden>"),
            ("access_token=abc&scope=read", "access_token=<hidden>&scope=read"),
            ("https://ann:pw@shop.test/a@b", "https://<hidden>@shop.test/a@b"),
            (
                r#"{"refreshToken": "a\"b", "code": "E17"}"#,
                r#"{"refreshToken": "<hidden>", "code": "E17"}"#,
            ),
            ("Bearer abcdefghijkl, eyJhbGciOiJI.eyJzdWIiOiIx.c2ln", "Bearer <hidden>, <hidden>"),
        ] {
            assert_eq!(hide_tokens(text), left);
        }
    }

    #[test]
    fn ordinary_values_stay() {
        for text in [
            "/s?author=ann&keyword=red+shoes&_=1735000000000&q=what-is-a-session-token",
            r#"{"key": "a"}"#,
        ] {
            assert_eq!(hide_tokens(text), text);
        }
    }
}
