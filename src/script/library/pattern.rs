//! Compiled regular expressions: Python's syntax, translated for fancy-regex.

use super::haystack::search_within_limits;
use crate::base::text;
use crate::script::error::{Class, raise};
use crate::script::limits::{self, Charge};
use crate::script::{Outcome, Raise};
use fancy_regex::{Regex, RegexBuilder, RegexInput};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

const IGNORECASE: i64 = 2;
const MULTILINE: i64 = 8;
const DOTALL: i64 = 16;
pub const UNICODE: i64 = 32;
const VERBOSE: i64 = 64;
pub const ASCII: i64 = 256;
/// Each with its name in `re` and its letter.
pub const FLAGS: [(&str, char, i64); 6] = [
    ("IGNORECASE", 'i', IGNORECASE),
    ("MULTILINE", 'm', MULTILINE),
    ("DOTALL", 's', DOTALL),
    ("UNICODE", 'u', UNICODE),
    ("VERBOSE", 'x', VERBOSE),
    ("ASCII", 'a', ASCII),
];

/// Moving on to the next starting point counts too, so this must be well above the length of a
/// large page.
const MAX_BACKTRACKS: usize = 10_000_000;
const MAX_PATTERN_BYTES: usize = 64 << 10;
const CACHE_BYTES: usize = 16 << 20;
/// The engine does not tell a pattern's size, but does refuse to exceed one. A pattern counts as
/// the first that fits.
const SIZES: [usize; 3] = [256 << 10, 2 << 20, 10 << 20];

thread_local! {
    /// `re.search(text, ...)` in a loop must not compile each time.
    static RECENT: RefCell<VecDeque<Pattern>> = const { RefCell::new(VecDeque::new()) };
}

/// What `re.compile` gives.
#[derive(Clone)]
pub struct Pattern(Rc<Compiled>);

struct Compiled {
    source: String,
    flags: i64,
    regex: Regex,
    /// The same pattern as other kinds of search need it, built when first used.
    variants: [OnceCell<Option<Regex>>; 8],
    size: usize,
    _charge: Charge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Anywhere,
    Start,
    Both,
    /// At the start, and not empty.
    Advancing,
}

/// The bytes that each group matched. Group 0 is the whole match.
pub type Groups = Vec<Option<Range<usize>>>;

impl Pattern {
    pub(in crate::script) fn compile(source: &str, flags: i64) -> Outcome<Self> {
        let same = |known: &&Self| known.0.flags == flags && known.0.source == source;
        if let Some(known) = RECENT.with_borrow(|recent| recent.iter().find(same).cloned()) {
            return Ok(known);
        }
        if source.len() > MAX_PATTERN_BYTES {
            raise!(PatternError, "patterns are limited to {} KB", MAX_PATTERN_BYTES >> 10);
        }
        let translated = translate(source, flags, false);
        let build = |size| {
            builder(&translated).delegate_size_limit(size).build().map(|regex| (regex, size))
        };
        let [small, medium, large] = SIZES;
        let built = build(small).or_else(|_| build(medium)).or_else(|_| build(large));
        let (regex, size) = built.map_err(|cause| invalid(source, &cause))?;
        let (variants, _charge) = (Default::default(), Charge::new(size));
        let pattern = Self(Rc::new(Compiled {
            source: source.into(),
            flags,
            regex,
            variants,
            size,
            _charge,
        }));
        RECENT.with_borrow_mut(|recent| {
            recent.push_front(pattern.clone());
            while recent.iter().map(|known| known.0.size).sum::<usize>() > CACHE_BYTES {
                recent.pop_back();
            }
        });
        Ok(pattern)
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// As Python numbers them.
    pub fn flags(&self) -> i64 {
        self.0.flags
    }

    pub fn ignores_case(&self) -> bool {
        self.0.flags & IGNORECASE != 0
    }

    /// For another engine: the flags `i`, `m` and `s` come first, and a verbose pattern's spaces
    /// and comments are gone.
    pub fn portable(&self) -> String {
        let (mut out, rest, flags) = hoist_flags(&self.0.source, self.0.flags);
        let (mut letters, mut in_class) = (rest.chars(), false);
        while let Some(letter) = letters.next() {
            let is_free = flags & VERBOSE != 0 && !in_class;
            match letter {
                '\\' => match letters.next() {
                    Some(plain @ (' ' | '#')) => out.push(plain),
                    escaped => out.extend(['\\'].into_iter().chain(escaped)),
                },
                '#' if is_free => {
                    letters = letters.as_str().split_once('\n').unwrap_or_default().1.chars()
                }
                _ if is_free && letter.is_ascii_whitespace() => {}
                _ => {
                    in_class = letter == '[' || (in_class && letter != ']');
                    out.push(letter);
                }
            }
        }
        out
    }

    /// As `re.search`. Fails at the backtracking limit.
    pub fn is_match(&self, text: &str) -> Outcome<bool> {
        Ok(self.find(text, 0, Anchor::Anywhere)?.is_some())
    }

    pub(super) fn group_count(&self) -> usize {
        self.0.regex.captures_len() - 1
    }

    pub(super) fn group_names(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.regex.capture_names().enumerate().filter_map(|(index, name)| Some((name?, index)))
    }

    /// `None` where no match is possible: the engine will not build `Advancing` for a pattern that
    /// is always empty.
    fn variant(&self, anchor: Anchor, text: &str) -> Outcome<Option<&Regex>> {
        let Compiled { source, flags, regex, variants, .. } = &*self.0;
        let final_newline = text.ends_with('\n') && source.contains('$');
        if !final_newline && matches!(anchor, Anchor::Anywhere | Anchor::Start) {
            return Ok(Some(regex));
        }
        let variant =
            variants[2 * anchor as usize + usize::from(final_newline)].get_or_init(|| {
                let translated = translate(source, *flags, final_newline);
                let translated = if anchor == Anchor::Both {
                    format!("(?:{translated})\\z")
                } else {
                    translated
                };
                builder(&translated).find_not_empty(anchor == Anchor::Advancing).build().ok()
            });
        if variant.is_none() && anchor != Anchor::Advancing {
            raise!(PatternError, "the pattern is too large or too deeply nested");
        }
        Ok(variant.as_ref())
    }

    pub(super) fn find(&self, text: &str, from: usize, anchor: Anchor) -> Outcome<Option<Groups>> {
        limits::check()?;
        let Some(regex) = self.variant(anchor, text)? else { return Ok(None) };
        let found = search_within_limits(text, |haystack| {
            let input =
                RegexInput::new(haystack).from_pos(from).anchored(anchor != Anchor::Anywhere);
            regex.captures_input(input).map(|found| found.map(|groups| groups.iter().collect()))
        })?;
        match found {
            Ok(groups) => Ok(groups),
            Err(_) => raise!(
                PatternError,
                "the pattern backtracks too much: the limit is {MAX_BACKTRACKS} steps. Avoid \
                 nested repeats such as (a+)+ beside a lookaround or backreference, or search a \
                 shorter text."
            ),
        }
    }
}

fn invalid(source: &str, cause: &fancy_regex::Error) -> Raise {
    Class::PatternError.raise(format!("bad pattern {}: {cause}", text::clip(source, 80)))
}

fn builder(translated: &str) -> RegexBuilder {
    let mut builder = RegexBuilder::new(translated);
    builder.backtrack_limit(MAX_BACKTRACKS);
    builder
}

/// Gives the groups that set the flags which every engine knows, the source after its own such
/// groups, and all flags.
fn hoist_flags(mut source: &str, mut flags: i64) -> (String, &str, i64) {
    while let Some((letters, after)) =
        source.strip_prefix("(?").and_then(|inner| inner.split_once(')'))
        && let Some(inline) = letters.chars().map(flag_named).sum::<Option<i64>>()
    {
        (flags, source) = (flags | inline, after);
    }
    let groups = [(IGNORECASE, "(?i)"), (MULTILINE, "(?m)"), (DOTALL, "(?s)")];
    (groups.map(|(flag, text)| if flags & flag == 0 { "" } else { text }).concat(), source, flags)
}

/// Rewrites what the two syntaxes read differently.
fn translate(source: &str, flags: i64, final_newline: bool) -> String {
    let (mut out, rest, flags) = hoist_flags(source, flags);
    let (mut letters, mut in_class) = (rest.chars(), false);
    while let Some(letter) = letters.next() {
        let ahead = letters.as_str();
        match letter {
            // Python lacks Unicode properties, so their braces are no counts here.
            '\\' if ahead.starts_with("p{") || ahead.starts_with("P{") => {
                let (property, after) = ahead.split_at(ahead.find('}').map_or(0, |end| end + 1));
                out.extend(["\\", property]);
                letters = after.chars();
            }
            '\\' => escape(&mut out, letters.next(), in_class, flags & ASCII != 0),
            ']' if in_class => {
                in_class = false;
                out.push(']');
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', letter]),
            _ if in_class => out.push(letter),
            '[' => {
                in_class = true;
                let (negation, members) = ahead.split_at(usize::from(ahead.starts_with('^')));
                let (bracket, members) =
                    members.strip_prefix(']').map_or(("", members), |members| ("\\]", members));
                out.extend(["[", negation, bracket]);
                letters = members.chars();
            }
            '#' if flags & VERBOSE != 0 => {
                letters = ahead.split_once('\n').unwrap_or_default().1.chars()
            }
            _ if flags & VERBOSE != 0 && letter.is_ascii_whitespace() => {}
            // Python's `$` also matches before a final newline. This form is slower, so only such a
            // text gets it.
            '$' if final_newline && flags & MULTILINE == 0 => out.push_str("(?m:$)(?=\\n?\\z)"),
            '{' => match ahead.split_once('}').map(|(counts, _)| counts) {
                Some(counts)
                    if !counts.is_empty()
                        && counts
                            .splitn(2, ',')
                            .all(|count| count.bytes().all(|it| it.is_ascii_digit())) =>
                {
                    out.push_str(if counts.starts_with(',') { "{0" } else { "{" });
                }
                _ => out.push_str("\\{"),
            },
            _ => out.push(letter),
        }
    }
    out
}

fn flag_named(letter: char) -> Option<i64> {
    FLAGS.iter().find(|(_, short, _)| *short == letter).map(|(.., flag)| *flag)
}

fn escape(out: &mut String, letter: Option<char>, in_class: bool, ascii: bool) {
    match letter {
        Some('Z') => out.push_str("\\z"),
        Some('0') => out.push_str("\\x00"),
        Some('b') if in_class => out.push_str("\\x08"),
        Some(class @ ('w' | 'W' | 'd' | 'D' | 's' | 'S')) if ascii => {
            let members = match class.to_ascii_lowercase() {
                'w' => "0-9A-Za-z_",
                'd' => "0-9",
                _ => "\\t-\\r ",
            };
            out.extend([if class.is_uppercase() { "[^" } else { "[" }, members, "]"]);
        }
        // To the engine, `\<` and `\>` are word edges.
        Some(plain) if !plain.is_ascii_alphanumeric() => {
            out.push_str(&format!("\\x{{{:x}}}", u32::from(plain)))
        }
        other => out.extend(['\\'].into_iter().chain(other)),
    }
}
