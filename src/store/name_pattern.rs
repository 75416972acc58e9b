//! A policy rule's `name_pattern`. A pattern that looks as if it matches a name must match it,
//! whichever of the two holds a no-break space, an invisible mark or a look-alike character.

use fancy_regex::{Regex, RegexBuilder};
use icu_normalizer::ComposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};

/// Cyrillic and Greek letters, and below each the Latin one that it looks like.
const LOOK_ALIKES: &str = "аеорсухіјѕԁһԛԝАВЕКМНОРСТУХІЈЅοναιρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ";
const LATIN_TWINS: &str = "aeopcyxijsdhqwABEKMHOPCTYXIJSovaipuABEZHIKMNOPTYX";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct NamePattern {
    source: String,
    as_written: Regex,
    /// The pattern in plain characters. `None` if that is no regular expression.
    plain: Option<Regex>,
}

impl NamePattern {
    /// A pattern that gives up on a name counts as matching it.
    pub fn matches(&self, name: &str) -> bool {
        let finds = |regex: &Regex, name: &str| regex.is_match(name).unwrap_or(true);
        if finds(&self.as_written, name) {
            return true;
        }
        let Some(plain) = &self.plain else { return false };
        let name = plain_characters(name);
        let name = name.trim();
        // A name has no space at its ends, and "pay | buy" is meant to match "Pay".
        finds(plain, name) || (plain.as_str().contains(' ') && finds(plain, &format!(" {name} ")))
    }
}

impl TryFrom<String> for NamePattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // JSON reads "\b" as a backspace, and such a rule would never apply.
        if source.contains('\u{8}') {
            return Err(r"a backslash in name_pattern must be doubled, as in \\b".into());
        }
        // Pages write accents and Hangul composed, and text copied from a Mac's file name may not
        // be.
        let is_decomposed = |c| matches!(c, '\u{300}'..='\u{36F}' | '\u{1161}'..='\u{11FF}' | '\u{3099}'..='\u{309A}');
        if source.contains(is_decomposed) {
            return Err(format!(
                "{source:?} has decomposed letters, which no name would match. Type it again"
            ));
        }
        let compile = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
        let as_written = compile(&source)
            .map_err(|cause| format!("{source:?} is no regular expression: {cause}"))?;
        let plain = match plain_characters(&source) {
            same if same == source => Some(as_written.clone()),
            other => compile(&other).ok(),
        };
        Ok(Self { source, as_written, plain })
    }
}

impl From<NamePattern> for String {
    fn from(pattern: NamePattern) -> Self {
        pattern.source
    }
}

/// The text as a person would type what they see of it.
fn plain_characters(text: &str) -> String {
    let keyed: String = text.chars().filter(|c| !is_invisible(*c)).map(keyboard_form).collect();
    // NFKC undoes full-width forms, ligatures, the ellipsis and the like.
    let normal = ComposingNormalizerBorrowed::new_nfkc().normalize(&keyed);
    let mut plain = String::new();
    for word in normal.split_inclusive(|c: char| !c.is_alphabetic()) {
        if !(word == " " && plain.ends_with(' ')) {
            plain += &without_look_alikes(word);
        }
    }
    plain
}

/// Control characters, and Unicode's default ignorable code points.
pub(super) fn is_invisible(c: char) -> bool {
    let is_ignorable = matches!(c,
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}'
        | '\u{FFF0}'..='\u{FFF8}' | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}'
        | '\u{E0000}'..='\u{E0FFF}');
    is_ignorable || (c.is_control() && !c.is_whitespace())
}

fn keyboard_form(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201B}' | '\u{2032}' | '\u{2BC}' | '\u{B4}' => '\'',
        '\u{201C}'..='\u{201F}' | '\u{2033}' => '"',
        '\u{2223}' | '\u{2502}' | '\u{A6}' => '|',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

/// A Latin word with a Cyrillic or Greek letter in it is made Latin. Words that really are in
/// those scripts stay as they are.
fn without_look_alikes(word: &str) -> String {
    let latin = |c: char| {
        let twin = LOOK_ALIKES.chars().zip(LATIN_TWINS.chars()).find(|(other, _)| *other == c);
        twin.map_or(c, |(_, twin)| twin)
    };
    let changed: String = word.chars().map(latin).collect();
    let is_latin = word.contains(|c: char| c.is_ascii_alphabetic())
        && changed.chars().all(|c| c.is_ascii() || !c.is_alphabetic());
    if is_latin { changed } else { word.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, name: &str) -> bool {
        NamePattern::try_from(pattern.to_owned()).unwrap().matches(name)
    }

    #[test]
    fn what_looks_the_same_matches_whichever_side_it_is_on() {
        for (odd, plain) in [
            ("Pay\u{A0}now", "Pay now"),
            ("Pay\u{202F}now", "Pay now"),
            ("Pay\u{3000}now", "Pay now"),
            ("Pay \t now", "Pay now"),
            ("Pay now\u{A0}", "Pay now"),
            ("\u{FEFF}\u{202A}Pay\u{200B} now\u{202C}", "Pay now"),
            ("Be\u{AD}zahlen", "Bezahlen"),
            ("결\u{3164}제", "결제"),
            ("Don\u{2019}t keep", "Don't keep"),
            ("Check\u{2011}out", "Check-out"),
            ("Con\u{FB01}rm", "Confirm"),
            ("Ｐａｙ", "Pay"),
            ("P\u{430}y", "Pay"),
        ] {
            assert!(matches(odd, plain), "the pattern {odd:?}");
            assert!(matches(&format!("^{plain}$"), odd), "the name {odd:?}");
            assert!(!matches(odd, "Cancel"), "{odd:?}");
        }
    }

    #[test]
    fn every_ignorable_code_point_and_every_space_is_seen_through() {
        let ignorable = Regex::new(r"\p{Default_Ignorable_Code_Point}").unwrap();
        let pattern = NamePattern::try_from("^pay now$".to_owned()).unwrap();
        for c in
            ('\0'..='\u{FFFF}').chain('\u{1B000}'..='\u{1E000}').chain('\u{E0000}'..='\u{E1000}')
        {
            if ignorable.is_match(&c.to_string()).unwrap() {
                assert!(pattern.matches(&format!("P{c}ay now")), "{c:?}");
            } else if c.is_whitespace() {
                assert!(pattern.matches(&format!("Pay{c}now")), "{c:?}");
            }
        }
        assert_eq!(LOOK_ALIKES.chars().count(), LATIN_TWINS.len());
    }

    #[test]
    fn patterns_keep_their_meaning() {
        for (pattern, name, is_match) in [
            (r"^\p{L}+$", "결제é", true),
            (r"^\p{L}+$", "Pay 5", false),
            (r"\p{Hangul}", "결제", true),
            ("購入｜削除", "削除", true),
            ("購入（税込）", "購入（税込）", true),
            ("＋", "＋", true),
            ("pay | buy", "Buy", true),
            ("pay ", "Payment", false),
            (r"\bкупить\b", "Купить", true),
            ("[а-я]", "Pay", false),
            ("löschen", "Lo\u{308}schen", true),
        ] {
            assert_eq!(matches(pattern, name), is_match, "{pattern} on {name}");
        }
    }
}
