//! The methods of strings.

use super::collections::clamped;
use super::{bytes, format, int_or, list_of, numbers, text_or};
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::value::{Dict, Str, repr};
use crate::script::{Args, Outcome, Value, limits};
use std::collections::HashSet;

pub const METHODS: &str = "strip split join lower upper replace startswith endswith format find count index lstrip \
     rstrip rsplit splitlines rfind rindex partition rpartition removeprefix removesuffix title \
     capitalize casefold swapcase center ljust rjust zfill encode isdigit isdecimal isnumeric \
     isalpha isalnum isspace islower isupper istitle isascii isprintable isidentifier translate \
     maketrans format_map";

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\x1C'..='\x1F').contains(&letter)
}

pub fn call(vm: &mut Vm, this: &Str, name: &str, args: Args) -> Outcome<Value> {
    let text = this.as_str();
    limits::work(text.len());
    limits::step()?;
    Ok(match name {
        "strip" | "lstrip" | "rstrip" => {
            let ([], [letters]) = args.take(name, [], ["chars"])?;
            let letters = letters
                .map(|it| it.text().map(|it| it.chars().collect::<HashSet<_>>()))
                .transpose()?;
            let strips = |letter: char| {
                letters.as_ref().map_or_else(|| is_space(letter), |it| it.contains(&letter))
            };
            let text = if name == "rstrip" { text } else { text.trim_start_matches(strips) };
            if name == "lstrip" { text } else { text.trim_end_matches(strips) }.into()
        }
        "split" | "rsplit" => split(text, name, args)?,
        "splitlines" => {
            let ([], [keep]) = args.bind(name, [], ["keepends"])?;
            list_of(lines(text, keep.is_some_and(|keep| keep.is_truthy())))?
        }
        "join" => {
            let mut joined = String::new();
            for (index, item) in vm.collect(&args.one(name)?)?.iter().enumerate() {
                let Some(item) = item.as_str() else {
                    raise!(
                        TypeError,
                        "sequence item {index}: expected str instance, {} found",
                        item.type_name()
                    );
                };
                joined.push_str(if index > 0 { text } else { "" });
                limits::append(&mut joined, item)?;
            }
            joined.into()
        }
        "replace" => {
            let ([old, new], [count]) = args.bind(name, ["old", "new"], ["count"])?;
            let (old, new, most) = (
                old.text()?,
                new.text()?,
                usize::try_from(int_or(count, -1)?).unwrap_or(usize::MAX),
            );
            limits::reserve(text.matches(old).take(most).count().saturating_mul(new.len()))?;
            text.replacen(old, new, most).into()
        }
        "startswith" | "endswith" | "find" | "rfind" | "index" | "rindex" | "count" => {
            search(this, name, args)?
        }
        "partition" | "rpartition" => {
            let separator = args.one(name)?;
            let separator = non_empty(&separator)?;
            Value::tuple(match name {
                "partition" => {
                    text.split_once(separator).map_or([text, "", ""], |(a, b)| [a, separator, b])
                }
                _ => text.rsplit_once(separator).map_or(["", "", text], |(a, b)| [a, separator, b]),
            })
        }
        "removeprefix" => text.strip_prefix(args.one(name)?.text()?).unwrap_or(text).into(),
        "removesuffix" => text.strip_suffix(args.one(name)?.text()?).unwrap_or(text).into(),
        "center" | "ljust" | "rjust" | "zfill" => justify(this, name, args)?.into(),
        "format" => {
            let named =
                Value::dict(args.keywords.into_iter().map(|(key, value)| (key.to_string(), value)));
            format::template(vm, text, &args.positional, &named)?.into()
        }
        "format_map" => format::template(vm, text, &[], &args.one(name)?)?.into(),
        "encode" => bytes::encode(text, args)?,
        "maketrans" => translation(args)?,
        "translate" => translate(text, &args.one(name)?)?.into(),
        _ => {
            args.none(name)?;
            if name.starts_with("is") {
                classify(text, name).into()
            } else {
                recase(text, name).into()
            }
        }
    })
}

fn non_empty(separator: &Value) -> Outcome<&str> {
    match separator.text()? {
        "" => raise!(ValueError, "empty separator"),
        separator => Ok(separator),
    }
}

fn split(text: &str, name: &str, args: Args) -> Outcome<Value> {
    let ([], [separator, most]) = args.take(name, [], ["sep", "maxsplit"])?;
    let mut parts_left = usize::try_from(int_or(most, -1)?).map_or(usize::MAX, |splits| splits + 1);
    let (from_left, mut rest) = (name == "split", text);
    let parts = match separator.as_ref().map(non_empty).transpose()? {
        Some(separator) if from_left => list_of(text.splitn(parts_left, separator)),
        Some(separator) => list_of(text.rsplitn(parts_left, separator)),
        None => list_of(std::iter::from_fn(|| {
            rest = if from_left {
                rest.trim_start_matches(is_space)
            } else {
                rest.trim_end_matches(is_space)
            };
            parts_left = parts_left.saturating_sub(1);
            let cut = if from_left {
                rest.split_once(is_space)
            } else {
                rest.rsplit_once(is_space).map(|(a, b)| (b, a))
            };
            let word;
            (word, rest) = cut.filter(|_| parts_left > 0).unwrap_or((rest, ""));
            (!word.is_empty()).then_some(word)
        })),
    }?;
    if let (Value::List(parts), false) = (&parts, from_left) {
        parts.edit(|parts| parts.reverse());
    }
    Ok(parts)
}

fn lines(mut rest: &str, keep_ends: bool) -> impl Iterator<Item = &str> {
    let is_break = |letter| matches!(letter, '\n'..='\r' | '\x1C'..='\x1E' | '\u{85}' | '\u{2028}' | '\u{2029}');
    std::iter::from_fn(move || {
        let (at, mark) = rest.match_indices(is_break).next().unwrap_or((rest.len(), ""));
        let (line, after) =
            rest.split_at(at + if rest[at..].starts_with("\r\n") { 2 } else { mark.len() });
        rest = after;
        (!line.is_empty()).then(|| if keep_ends { line } else { &line[..at] })
    })
}

fn search(this: &Str, name: &str, args: Args) -> Outcome<Value> {
    let ([wanted], [start, end]) = args.take(name, ["sub"], ["start", "end"])?;
    let (len, asked) = (this.chars_len(), int_or(start, 0)?);
    let (start, end) = (clamped(asked, len), clamped(int_or(end, i64::MAX)?, len));
    let part = (asked <= len as i64 && start <= end).then(|| this.between(start, end));
    if name.ends_with("with") {
        let options =
            if let Value::Tuple(options) = &wanted { options.to_vec() } else { vec![wanted] };
        let fits = |edge| {
            part.is_some_and(|part| {
                if name == "endswith" { part.ends_with(edge) } else { part.starts_with(edge) }
            })
        };
        return options
            .iter()
            .try_fold(false, |found, edge| Ok(found || fits(edge.text()?)))
            .map(Value::Bool);
    }
    let wanted = wanted.text()?;
    if name == "count" {
        return Ok(part.map_or(0, |part| part.matches(wanted).count()).into());
    }
    match part
        .and_then(|part| if name.starts_with('r') { part.rfind(wanted) } else { part.find(wanted) })
    {
        Some(at) => Ok(this.char_index(this.byte_offset(start) + at).into()),
        None if name.ends_with("find") => Ok(Value::Int(-1)),
        None => raise!(ValueError, "substring not found"),
    }
}

fn justify(this: &Str, name: &str, args: Args) -> Outcome<String> {
    let ([width], [fill]) = args.bind(name, ["width"], ["fillchar"])?;
    let Ok(fill) = text_or(&fill, if name == "zfill" { "0" } else { " " })?.parse::<char>() else {
        raise!(TypeError, "The fill character must be exactly one character long");
    };
    let width = usize::try_from(width.int()?).unwrap_or(0);
    let gap = width.saturating_sub(this.chars_len());
    let before = match name {
        "ljust" => 0,
        "center" => gap / 2 + (gap & width & 1),
        _ => gap,
    };
    let (sign, text) = this.split_at(usize::from(name == "zfill" && this.starts_with(['+', '-'])));
    Ok([sign, &format::padding(fill, before)?, text, &format::padding(fill, gap - before)?]
        .concat())
}

fn is_cased(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

fn recase(text: &str, name: &str) -> String {
    match name {
        "lower" => return text.to_lowercase(),
        "upper" => return text.to_uppercase(),
        "casefold" => return text.to_lowercase().replace('ß', "ss").replace('ς', "σ"),
        _ => {}
    }
    let (mut out, mut previous) = (String::new(), None);
    for letter in text.chars() {
        let starts_word =
            if name == "title" { !previous.is_some_and(is_cased) } else { previous.is_none() };
        if name == "swapcase" && letter.is_lowercase() {
            out.extend(letter.to_uppercase());
        } else if name != "swapcase" && starts_word {
            let mut upper = letter.to_uppercase();
            out.extend(upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)));
        } else {
            out.extend(letter.to_lowercase());
        }
        previous = Some(letter);
    }
    out
}

fn classify(text: &str, name: &str) -> bool {
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    match name {
        "isdecimal" => all(|letter| numbers::decimal_digit(letter).is_some()),
        "isdigit" => all(|letter| {
            numbers::decimal_digit(letter).is_some()
                || matches!(letter, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨')
        }),
        "isnumeric" => all(char::is_numeric),
        "isalpha" => all(char::is_alphabetic),
        "isalnum" => all(char::is_alphanumeric),
        "isspace" => all(is_space),
        "islower" => text.contains(is_cased) && !text.contains(char::is_uppercase),
        "isupper" => text.contains(is_cased) && !text.contains(char::is_lowercase),
        "istitle" => text.contains(is_cased) && recase(text, "title") == text,
        "isascii" => text.is_ascii(),
        "isprintable" => text.chars().all(repr::is_printable),
        _ => {
            all(|letter| letter.is_alphanumeric() || letter == '_')
                && !text.starts_with(char::is_numeric)
        }
    }
}

fn translation(args: Args) -> Outcome<Value> {
    let ([from], [to, dropped]) = args.bind("maketrans", ["x"], ["y", "z"])?;
    let (table, code) = (Dict::new(), |letter: char| Value::from(u32::from(letter)));
    if let Some(entries) = from.entries() {
        for (key, value) in entries {
            table.insert(
                key.as_str().and_then(|key| key.parse().ok()).map(code).unwrap_or(key),
                value,
            )?;
        }
        return Ok(Value::Dict(table));
    }
    let (from, to) = (from.text()?, to.unwrap_or_default());
    if from.chars().count() != to.text()?.chars().count() {
        raise!(ValueError, "the first two maketrans arguments must have equal length");
    }
    let replaced = from.chars().zip(to.text()?.chars().map(code));
    for (letter, replacement) in
        replaced.chain(text_or(&dropped, "")?.chars().map(|letter| (letter, Value::None)))
    {
        table.insert(code(letter), replacement).and_then(|()| limits::step())?;
    }
    Ok(Value::Dict(table))
}

fn translate(text: &str, table: &Value) -> Outcome<String> {
    let Value::Dict(table) = table else {
        raise!(TypeError, "translate() needs a dict, as str.maketrans gives")
    };
    let mut out = String::new();
    for letter in text.chars() {
        match table.get(&u32::from(letter).into())? {
            None => out.push(letter),
            Some(Value::None) => {}
            Some(Value::Int(code))
                if let Some(new) = u32::try_from(code).ok().and_then(char::from_u32) =>
            {
                out.push(new)
            }
            Some(other) => limits::append(&mut out, other.text()?)?,
        }
        limits::step()?;
    }
    Ok(out)
}
