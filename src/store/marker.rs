//! A site's signed-out markers: parts of a URL that mean that the check ended on a login page.

use crate::base::Origin;
use percent_encoding::percent_decode_str;

/// The browser writes `/로그인` with percent signs, and a person does not.
pub(super) fn is_in(marker: &str, url: &str) -> bool {
    url.contains(marker) || percent_decode_str(url).decode_utf8_lossy().contains(marker)
}

/// Why no address would ever hold the marker, and what to do. Such a site would always be READY.
pub(super) fn flaw(marker: &str) -> Option<String> {
    let why = match marker.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            "it is a Windows path. Git Bash makes one of an argument that starts with a slash: \
             leave the slash out, or put MSYS_NO_PATHCONV=1 before the command"
                .into()
        }
        [b'\'' | b'"', ..] | [.., b'\'' | b'"'] => {
            "its quotes are part of it. In cmd.exe, use double quotes or none".into()
        }
        _ if marker.contains(['*', '|', '^', '\\'])
            || marker.ends_with('$')
            || marker.contains(",/") =>
        {
            "a marker is plain text, not a pattern or a list. Repeat --signed-out for several"
                .into()
        }
        _ if let Some(odd) = marker.chars().find(|c| is_never_in_a_url(*c)) => format!(
            "it has the character {odd:?}. Copy the part from the address bar; text on the page \
             goes in --signed-in-text"
        ),
        _ => format!("the browser writes that site as {}", misspelt_origin(marker)?),
    };
    Some(format!("The signed-out marker {marker:?} can never match an address: {why}."))
}

fn is_never_in_a_url(c: char) -> bool {
    c.is_whitespace()
        || super::name_pattern::is_invisible(c)
        || ('\u{2018}'..='\u{201F}').contains(&c)
}

/// The origin, if the marker starts with one in capitals or with its default port.
fn misspelt_origin(marker: &str) -> Option<Origin> {
    let origin = Origin::of(marker)?;
    let (scheme, rest) = marker.split_once("://")?;
    let site = format!("{scheme}://{}", rest.split(['/', '?', '#']).next()?);
    // A marker may end within the host or the port, as `http://127.0.0.1:80` does for port 8000.
    let is_whole = site.len() < marker.len();
    let is_misspelt = !site.is_ascii()
        || site.contains(|c: char| c.is_ascii_uppercase())
        || (is_whole && site != origin.to_string());
    is_misspelt.then_some(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_that_can_never_match_is_explained() {
        for (marker, cause) in [
            ("C:/Program Files/Git/login", "Git Bash"),
            (r"c:\msys64\login", "Git Bash"),
            ("'/login'", "quotes"),
            ("**/login", "not a pattern"),
            ("/login|/signin", "not a pattern"),
            ("/login,/signin", "or a list"),
            ("/login$", "not a pattern"),
            ("Sign in", "--signed-in-text"),
            ("/login\r", r"'\r'"),
            ("/log\u{200B}in", r"'\u{200b}'"),
            ("https://SSO.example/in", "as https://sso.example"),
            ("https://sso.example:443/in", "as https://sso.example"),
        ] {
            assert!(flaw(marker).is_some_and(|flaw| flaw.contains(cause)), "{marker}");
        }
    }

    #[test]
    fn ordinary_markers_match() {
        let url = "https://sso.example:8443/%EB%A1%9C%EA%B7%B8%EC%9D%B8/Login?next=%2Fa#/in";
        for marker in [
            "/Login",
            "/로그인",
            "sso.",
            "https://sso",
            "https://sso.example:8443/",
            "=%2F",
            "#/in",
        ] {
            assert_eq!((flaw(marker), is_in(marker, url)), (None, true), "{marker}");
        }
        assert!(!is_in("/account", url));
    }
}
