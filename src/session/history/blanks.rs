//! A recipe's arguments: finding their recorded values in text, addresses and selectors, and
//! putting their variables there.

use super::python::{self, Piece};
use crate::bail;
use crate::base::{Origin, Result, text};
use crate::page::{Target, escape_in_selector};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::cell::Cell;

/// What Python's `quote` escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Besides the helpers' names, no variable may hide these.
const RESERVED: &str = "False None True and as assert async await break class continue def del \
     elif else except finally for from global if import in is lambda nonlocal not or pass raise \
     return try while with yield re quote quote_plus page ctx first_tab";

pub struct Blank {
    pub name: String,
    pub value: String,
    pub variable: String,
    is_used: Cell<bool>,
}

#[derive(Default)]
pub struct Blanks(Vec<Blank>);

/// A part of a text.
pub enum Found<'a, 't> {
    Text(&'t str),
    Blank(&'a Blank),
}

impl Blanks {
    /// `is_taken` says whether a recipe may need the name for something else.
    pub fn new(given: Vec<(String, String)>, is_taken: impl Fn(&str) -> bool) -> Result<Self> {
        let mut blanks: Vec<Blank> = Vec::new();
        for (name, value) in given {
            if value.trim().is_empty() {
                bail!(Usage, "The argument {name} is empty. Give the value that the steps used.");
            }
            if let Some(twin) = blanks.iter().find(|it| it.value == value || it.name == name) {
                bail!(
                    Usage,
                    "The arguments {} and {name} cannot be told apart. Record the task with a \
                     different value for each.",
                    twin.name
                );
            }
            let mut variable = name.replace(|c: char| !c.is_alphanumeric(), "_");
            if !variable.starts_with(char::is_alphabetic) {
                variable.insert_str(0, "value_");
            }
            while is_taken(&variable)
                || RESERVED.split(' ').any(|word| word == variable)
                || blanks.iter().any(|blank| blank.variable == variable)
            {
                variable.push('_');
            }
            blanks.push(Blank { name, value, variable, is_used: Cell::new(false) });
        }
        Ok(Self(blanks))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Blank> {
        self.0.iter()
    }

    pub fn unused(&self) -> Option<&Blank> {
        self.iter().find(|blank| !blank.is_used.get())
    }

    /// Cuts the text at each value that stands in it as whole words. A page shows a value's white
    /// space as single spaces.
    pub fn split<'t>(&self, whole: &'t str) -> Vec<Found<'_, 't>> {
        let mut forms: Vec<(String, &Blank)> = self
            .iter()
            .flat_map(|blank| [(blank.value.clone(), blank), (text::one_line(&blank.value), blank)])
            .collect();
        forms.sort_by_key(|(form, _)| std::cmp::Reverse(form.len()));
        let (mut found, mut done) = (Vec::new(), 0);
        for (at, _) in whole.char_indices() {
            let stands_here = |(form, _): &&(String, &Blank)| {
                whole[at..].starts_with(form)
                    && is_edge(whole, at)
                    && is_edge(whole, at + form.len())
            };
            if at >= done
                && let Some((form, blank)) = forms.iter().find(stands_here)
            {
                found.extend([Found::Text(&whole[done..at]), Found::Blank(blank)]);
                done = at + form.len();
            }
        }
        found.push(Found::Text(&whole[done..]));
        found
    }

    pub fn stands_in(&self, text: &str) -> bool {
        self.split(text).len() > 1
    }

    fn pieces(
        &self,
        text: &str,
        write_text: impl Fn(&str) -> String,
        write_value: impl Fn(&str) -> String,
    ) -> Vec<Piece> {
        let piece = |found| match found {
            Found::Text(text) => Piece::Text(write_text(text)),
            Found::Blank(blank) => Piece::Value(write_value(blank.variable())),
        };
        self.split(text).into_iter().map(piece).collect()
    }

    pub fn text(&self, text: &str) -> String {
        python::formatted(&self.pieces(text, str::to_owned, str::to_owned))
    }

    /// A value stands for the host only if it is the start of the address.
    pub fn address(&self, url: &str) -> String {
        let is_start = |blank: &&Blank| {
            Origin::of(&blank.value).is_some()
                && url.starts_with(&blank.value)
                && is_edge(url, blank.value.len())
        };
        let start = self.iter().find(is_start);
        let after_scheme = url.find("://").map_or(0, |at| at + 3);
        let host_end = url[after_scheme..].find(['/', '?', '#']).map(|at| after_scheme + at);
        let (head, tail) =
            url.split_at(start.map(|blank| blank.value.len()).or(host_end).unwrap_or(url.len()));
        let mut pieces = vec![match start {
            Some(blank) => Piece::Value(blank.variable().into()),
            None => Piece::Text(head.into()),
        }];
        let (path, query) = tail.split_at(tail.find('?').unwrap_or(tail.len()));
        // A value such as owner/repo keeps its slashes.
        for found in self.split(path) {
            match found {
                // The first slash stays text, or another value could add to the host's name.
                Found::Blank(blank) if blank.value.trim_start().starts_with('/') => {
                    let rest = format!("quote({}.lstrip(\"/\"))", blank.variable());
                    pieces.extend([Piece::Text("/".into()), Piece::Value(rest)]);
                }
                Found::Blank(blank) if blank.value.contains('/') => {
                    pieces.push(Piece::Value(format!("quote({})", blank.variable())));
                }
                Found::Blank(blank) => pieces.push(Piece::Value(in_path(blank.variable()))),
                Found::Text(text) => pieces.extend(self.in_parts(text, &['/', '#'], false)),
            }
        }
        pieces.extend(self.in_parts(query, &['?', '&', '=', '#'], true));
        python::formatted(&pieces)
    }

    fn in_parts(&self, encoded: &str, separators: &[char], is_query: bool) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for part in encoded.split_inclusive(separators) {
            let (word, separator) = part.split_at(part.trim_end_matches(separators).len());
            let spaced = if is_query { word.replace('+', " ") } else { word.into() };
            let plain = String::from_utf8_lossy(&text::percent_decode(&spaced)).into_owned();
            if separator == "=" || !self.stands_in(&plain) {
                pieces.push(Piece::Text(part.into()));
                continue;
            }
            let encode = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
            let value =
                |name: &str| if is_query { format!("quote_plus({name})") } else { in_path(name) };
            pieces.extend(self.pieces(&plain, encode, value));
            pieces.push(Piece::Text(separator.into()));
        }
        pieces
    }

    /// Values are looked for only between quotes, where they can be escaped.
    pub fn selector(&self, selector: &str) -> String {
        let mut pieces = Vec::new();
        for (run, is_quoted) in Target::quoted_runs(selector) {
            if is_quoted {
                let value = |name: &str| format!("escaped({name})");
                pieces.extend(self.pieces(&run, escape_in_selector, value));
            } else {
                pieces.push(Piece::Text(run));
            }
        }
        let has_value = pieces.iter().any(|piece| matches!(piece, Piece::Value(_)));
        if has_value { python::formatted(&pieces) } else { python::string(selector) }
    }

    /// Of selectors for one element, the one that leans most on the arguments, or else the first.
    pub fn choose<'s>(&self, selectors: &'s [String]) -> &'s str {
        let fixed_texts = |selector: &&String| {
            let runs = Target::quoted_runs(selector);
            let texts: Vec<_> = runs.iter().filter(|(_, is_quoted)| *is_quoted).collect();
            let fixed = texts.iter().filter(|(text, _)| !self.stands_in(text)).count();
            if fixed < texts.len() { fixed } else { usize::MAX }
        };
        selectors.iter().min_by_key(fixed_texts).map_or("", String::as_str)
    }

    /// The argument that the text seems to be made from, as a slug is from a title.
    pub fn source_of(&self, text: &str) -> Option<&Blank> {
        let words = format!("-{}-", slug(text));
        self.iter().find(|blank| {
            let value = slug(&blank.value);
            !value.is_empty() && words.contains(&format!("-{value}-"))
        })
    }
}

impl Blank {
    /// For writing it into the recipe.
    pub fn variable(&self) -> &str {
        self.is_used.set(true);
        &self.variable
    }
}

fn in_path(variable: &str) -> String {
    format!("quote({variable}, safe=\"\")")
}

fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

/// Whether no word or number runs across this place. Korean, Chinese and Japanese put no space
/// after a name.
fn is_edge(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{1100}';
    let is_digit = |c: char| c.is_ascii_digit();
    let in_word = before.ends_with(is_letter) && after.starts_with(is_letter);
    let is_cut = |left: Option<&str>, right: Option<&str>| {
        left.is_some_and(|it| it.ends_with(is_digit))
            && right.is_some_and(|it| it.starts_with(is_digit))
    };
    let in_number = is_cut(Some(before), after.strip_prefix(['.', ',']))
        || is_cut(before.strip_suffix(['.', ',']), Some(after));
    let in_escape = before.ends_with('%') && after.starts_with(|c: char| c.is_ascii_hexdigit());
    !in_word && !in_number && !in_escape
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn blanks(given: &[(&str, &str)]) -> Blanks {
        let given = given.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Blanks::new(given.collect(), |name| name == "text").unwrap()
    }

    #[test]
    fn a_value_is_replaced_only_as_whole_words() {
        let blanks =
            blanks(&[("who", "Ann"), ("text", "5"), ("full name", "Ann Lee"), ("님", "길동")]);
        assert_eq!(blanks.text("Ann"), "who");
        assert_eq!(blanks.text("Annual 1.5 55"), "'Annual 1.5 55'");
        assert_eq!(blanks.text("Ann Lee, Ann: 5"), "f'{full_name}, {who}: {text_}'");
        assert_eq!(blanks.text("길동님께"), "f'{님}님께'");
    }

    #[test]
    fn addresses_escape_their_values() {
        let blanks =
            blanks(&[("q", "a b&c"), ("n", "1"), ("repo", "me/it"), ("site", "http://h.test")]);
        assert_eq!(
            blanks.address("http://127.0.0.1:1/me/it/x-a%20b%26c/1?1=a+b%26c&z=%41"),
            "f'http://127.0.0.1:1/{quote(repo)}/x-{quote(q, safe=\"\")}/{quote(n, safe=\"\")}\
             ?1={quote_plus(q)}&z=%41'"
        );
        assert_eq!(blanks.address("http://h.test/a"), "f'{site}/a'");
        assert_eq!(
            self::blanks(&[("path", "/a/b")]).address("http://h.test/a/b"),
            "f'http://h.test/{quote(path.lstrip(\"/\"))}'"
        );
    }

    #[test]
    fn selectors_escape_their_values() {
        let blanks = blanks(&[("who", "A \"n\"\n>> n"), ("role", "row")]);
        let by_city = r#"role=row >> has="Seoul" >> role=button "Edit""#.to_owned();
        let by_name = r#"role=row >> has="A \"n\" >> n" >> role=button "Edit""#.to_owned();
        assert_eq!(
            blanks.selector(blanks.choose(&[by_city, by_name])),
            r#"f'role=row >> has="{escaped(who)}" >> role=button "Edit"'"#
        );
        assert_eq!(blanks.unused().map(|blank| blank.name.as_str()), Some("role"));
    }
}
