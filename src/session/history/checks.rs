//! The checks that follow a step in a recipe: where it led, and what the page said. Whatever will
//! differ on another day is left out of them.

use super::blanks::{Blanks, Found};
use super::python::{self, Piece};
use crate::base::text;
use fancy_regex::escape;
use std::path::Path;
use url::Url;

const TIME_WORDS: &str = "january february march april may june july august september october \
     november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday \
     thursday friday saturday sunday mon tue wed thu fri sat sun am pm a.m p.m noon midnight utc \
     second seconds minute minutes hour hours day days 오전 오후";

/// `None` unless the tab is somewhere else than it was, or than it was sent to.
pub fn address_check(before: &str, after: &str, blanks: &Blanks) -> Option<String> {
    let after = Url::parse(after).ok().filter(|url| url.scheme().starts_with("http"))?;
    let before = Url::parse(before).ok();
    let place = place_of(&after);
    let source = if before.as_ref().is_none_or(|before| place_of(before) != place) {
        let segment = |segment: &str| {
            let plain = String::from_utf8_lossy(&text::percent_decode(segment)).into_owned();
            if blanks.source_of(&plain).is_some() || is_part_of_value(&plain, blanks) {
                "[^/]+".into()
            } else if !plain.is_empty() && plain.chars().all(|c| c.is_ascii_digit()) {
                r"\d+".into()
            } else if plain.contains(|c: char| c.is_ascii_digit()) {
                "[^/]+".into()
            } else {
                escape(segment).into_owned()
            }
        };
        let segments: Vec<String> = place.split('/').map(segment).collect();
        let is_vague = segments.iter().all(|it| it.is_empty() || it == "[^/]+");
        let host = if is_vague && place.starts_with('/') { "//[^/]+" } else { "" };
        format!("{host}{}([?#]|$)", segments.join("/"))
    } else {
        let before = before?;
        let is_new = |key: &str| before.query_pairs().all(|(known, _)| known != key);
        let is_word = |key: &str| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let (key, _) = after.query_pairs().find(|(key, _)| is_new(key) && is_word(key))?;
        format!("[?&]{key}=")
    };
    Some(format!("wait(url={})", python::pattern(&[Piece::Text(source)])))
}

fn is_part_of_value(segment: &str, blanks: &Blanks) -> bool {
    !segment.is_empty() && blanks.iter().any(|it| it.value.split('/').any(|part| part == segment))
}

/// The path, or the route of an application that keeps it in the fragment.
fn place_of(url: &Url) -> String {
    match url.fragment().filter(|route| route.starts_with(['/', '!'])) {
        Some(route) => format!("#{}", route.split('?').next().unwrap_or(route)),
        None => url.path().into(),
    }
}

enum Word<'a> {
    Fixed(String),
    Variable(&'a str),
    Changing,
}

/// `None` if nothing of the message will be said again.
pub fn message_check(message: &str, blanks: &Blanks) -> Option<String> {
    let mut words = Vec::new();
    for found in blanks.split(message) {
        match found {
            Found::Blank(blank) => words.push(Word::Variable(&blank.variable)),
            Found::Text(text) => add_words(text, blanks, &mut words),
        }
    }
    let has_letters =
        |word: &Word| matches!(word, Word::Fixed(it) if it.contains(char::is_alphabetic));
    let tells = |word: &Word| has_letters(word) || matches!(word, Word::Variable(_));
    words.iter().position(has_letters)?;
    // Quotes and full stops stay, unless they belong to what changes.
    let is_changing = |word: &Word| matches!(word, Word::Changing);
    let (first, last) = (words.iter().position(tells)?, words.iter().rposition(tells)?);
    let start = if words[..first].iter().any(is_changing) { first } else { 0 };
    let end = if words[last..].iter().any(is_changing) { last + 1 } else { words.len() };
    let words = &words[start..end];
    let is_pattern = words.iter().any(is_changing) || message.starts_with('/');
    let mut pieces = Vec::new();
    for word in words {
        let piece = match word {
            Word::Fixed(text) if is_pattern => Piece::Text(escape(text).into_owned()),
            Word::Fixed(text) => Piece::Text(text.clone()),
            Word::Variable(name) if is_pattern => {
                Piece::Value(format!("re.escape(\" \".join({name}.split()))"))
            }
            Word::Variable(name) => Piece::Value((*name).into()),
            Word::Changing => Piece::Text(".*".into()),
        };
        pieces.push(piece);
    }
    for blank in blanks.iter() {
        if words.iter().any(|word| matches!(word, Word::Variable(it) if *it == blank.variable)) {
            blank.variable();
        }
    }
    let text = if is_pattern { python::pattern(&pieces) } else { python::formatted(&pieces) };
    Some(format!("wait(text={text})"))
}

/// Lets a run go on after this complaint, by its longest run of words that will not change.
pub fn tolerance(complaint: &str, blanks: &Blanks) -> String {
    let fixed = blanks.split(complaint).into_iter().filter_map(|found| match found {
        Found::Text(text) => Some(text),
        Found::Blank(_) => None,
    });
    let runs = fixed.flat_map(|text| text.split(|c: char| c.is_ascii_digit() || "[]/".contains(c)));
    let longest = runs.map(str::trim).max_by_key(|run| run.len()).unwrap_or(complaint);
    format!("tolerate({})", python::string(longest))
}

fn add_words(text: &str, blanks: &Blanks, words: &mut Vec<Word>) {
    let is_dated = text.contains(|c: char| c.is_ascii_digit());
    let mut follows_number = false;
    for word in text.split(' ').flat_map(|word| [" ", word]).skip(1) {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_time = is_dated && TIME_WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(bare));
        let is_number = word.contains(|c: char| c.is_ascii_digit());
        let is_derived = blanks.source_of(word).is_some() || names_file(bare, blanks);
        if is_time || is_number || is_derived {
            // One gap takes in the spaces around it.
            words.pop_if(|last| matches!(last, Word::Fixed(it) if it == " "));
            words.pop_if(|last| matches!(last, Word::Changing));
            words.push(Word::Changing);
        } else if follows_number && word != " " && !bare.is_empty() && word.starts_with(bare) {
            // One item, or two items.
            let stem = bare.strip_suffix("ies").or(bare.strip_suffix(['s', 'y'])).unwrap_or(bare);
            words.extend([Word::Fixed(stem.into()), Word::Changing]);
        } else if !word.is_empty() && (word != " " || !matches!(words.last(), Some(Word::Changing)))
        {
            words.push(Word::Fixed(word.into()));
        }
        if word != " " {
            follows_number = is_number;
        }
    }
}

/// A page calls an upload by its file's name, or by that without its extension.
fn names_file(word: &str, blanks: &Blanks) -> bool {
    let paths = blanks.iter().map(|it| Path::new(&it.value)).filter(|it| it.extension().is_some());
    paths.flat_map(|path| [path.file_name(), path.file_stem()]).flatten().any(|name| name == word)
}

#[cfg(test)]
mod tests {
    use super::super::blanks::tests::blanks;
    use super::*;

    #[test]
    fn addresses_are_checked_without_their_ids() {
        let blanks = blanks(&[("title", "Big News")]);
        let check = |after: &str| {
            let after = format!("https://a.test{after}");
            address_check("https://a.test/pages/add/?x=1", &after, &blanks).unwrap_or_default()
        };
        let wait = |source: &str| format!("wait(url=re.compile(r'{source}'))");
        assert_eq!(check("/pages/17/edit/?t=5"), wait(r"/pages/\d+/edit/([?#]|$)"));
        assert_eq!(check("/blog/big-news"), wait("/blog/[^/]+([?#]|$)"));
        assert_eq!(check("/"), wait("//[^/]+/([?#]|$)"));
        assert_eq!(check("/pages/add/?x=2&q=a"), wait("[?&]q="));
        assert_eq!(check("/pages/add/#top"), "");
    }

    #[test]
    fn messages_are_checked_without_their_ids_counts_and_times() {
        let blanks = blanks(&[("title", "Week 52"), ("file", "/tmp/cat.png")]);
        let check = |message: &str| message_check(message, &blanks).unwrap_or_default();
        assert_eq!(check("Page 'Week 52' created."), r#"wait(text=f"Page '{title}' created.")"#);
        assert_eq!(check("Saved at Dec. 29, 2026, 2:08 p.m."), "wait(text='Saved at')");
        assert_eq!(check("3 items moved"), "wait(text=re.compile(r'item.*moved'))");
        assert_eq!(check("Image 'cat' added"), "wait(text=re.compile(r'Image.*added'))");
        assert_eq!(check("12:30"), "");
    }
}
