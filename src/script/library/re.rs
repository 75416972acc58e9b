//! The `re` module, and the methods of patterns and matches.

use super::collections::clamped;
use super::int_or;
use super::modules::Module;
use super::pattern::{self, Anchor, FLAGS, Groups, Pattern};
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::value::{Lazy, List, Native, Str, compare, repr};
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

const PATTERN_METHODS: &str = "search match fullmatch findall finditer sub subn split";

pub static MODULE: Module = Module {
    name: "re",
    functions: "search match fullmatch findall finditer sub subn split compile escape",
    call,
    constant: |name| match FLAGS
        .iter()
        .find(|(long, short, _)| *long == name || name.parse() == Ok(short.to_ascii_uppercase()))
    {
        Some((.., flag)) => Some(Value::Int(*flag)),
        None => (name == "error").then_some(Value::Class(Class::PatternError)),
    },
};

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    let first = if args.positional.is_empty() {
        args.keyword("pattern")
    } else {
        Some(args.positional.remove(0))
    };
    let Some(source) = first else {
        raise!(TypeError, "{name}() missing required argument 'pattern'")
    };
    let flags_at = match name {
        "escape" => {
            let is_special = |letter: &char| "()[]{}?*+-|^$\\.&~# \t\n\r\x0B\x0C".contains(*letter);
            let escaped =
                |letter| Some(letter).filter(is_special).map(|_| '\\').into_iter().chain([letter]);
            return Ok(source.text()?.chars().flat_map(escaped).collect::<String>().into());
        }
        "compile" => 0,
        "split" => 2,
        "sub" | "subn" => 3,
        _ => 1,
    };
    let flags = if args.positional.len() == flags_at + 1 {
        args.positional.pop()
    } else {
        args.keyword("flags")
    };
    let pattern = match (source.as_pattern(), int_or(flags, 0)?) {
        (Some(pattern), 0) => pattern.clone(),
        (Some(_), _) => raise!(ValueError, "cannot process flags argument with a compiled pattern"),
        (None, flags) => Pattern::compile(source.text()?, flags & !pattern::UNICODE)?,
    };
    if name == "compile" {
        args.none(name).map(|()| Value::native(pattern))
    } else {
        pattern.call(&source, vm, name, args)
    }
}

/// A search through one text.
struct Scan {
    pattern: Pattern,
    text: Rc<Str>,
    /// In bytes: what is left to search.
    within: Range<usize>,
    after_empty: bool,
}

impl Scan {
    fn new(
        pattern: &Pattern,
        text: &Value,
        from: Option<Value>,
        to: Option<Value>,
    ) -> Outcome<Self> {
        let Value::Str(text) = text else {
            raise!(TypeError, "expected string, got '{}'", text.type_name())
        };
        let offset = |index: i64| text.byte_offset(clamped(index.max(0), text.chars_len()));
        let within = offset(int_or(from, 0)?)..offset(int_or(to, i64::MAX)?);
        Ok(Self { pattern: pattern.clone(), text: text.clone(), within, after_empty: false })
    }

    fn find(&self, anchor: Anchor) -> Outcome<Option<Match>> {
        if self.within.start > self.within.end {
            return Ok(None);
        }
        let groups = self.pattern.find(&self.text[..self.within.end], self.within.start, anchor)?;
        let (pattern, text) = (self.pattern.clone(), self.text.clone());
        Ok(groups.map(|groups| Match {
            _charge: Charge::new(size_of_val(&*groups)),
            pattern,
            text,
            groups,
        }))
    }

    fn next(&mut self) -> Outcome<Option<Match>> {
        let mut found = if self.after_empty { self.find(Anchor::Advancing)? } else { None };
        if found.is_none() {
            if std::mem::take(&mut self.after_empty) {
                self.within.start +=
                    self.text[self.within.start..].chars().next().map_or(1, char::len_utf8);
            }
            found = self.find(Anchor::Anywhere)?;
        }
        Ok(found.inspect(|found| {
            (self.within.start, self.after_empty) = (found.whole().end, found.whole().is_empty())
        }))
    }

    /// Calls `each` with up to `most` matches (0 for all) and the text before each, and gives the
    /// text after them.
    fn each(
        &mut self,
        most: i64,
        mut each: impl FnMut(&str, Match) -> Outcome<()>,
    ) -> Outcome<(&str, i64)> {
        let (mut done, mut count) = (0, 0);
        while (most == 0 || count < most)
            && let Some(found) = self.next()?
        {
            let whole = found.whole();
            each(self.text.get(done..whole.start).unwrap_or_default(), found)?;
            (done, count) = (whole.end, count + 1);
        }
        Ok((&self.text[done..], count))
    }
}

impl Pattern {
    fn substitute(&self, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        let ([replacement, text], [most]) = args.bind(name, ["repl", "string"], ["count"])?;
        let (mut scan, mut out) = (Scan::new(self, &text, None, None)?, String::new());
        let (rest, count) = scan.each(int_or(most, 0)?, |before, found| {
            out.push_str(before);
            if !replacement.is_callable() {
                return found.expand(replacement.text()?, &mut out);
            }
            let new = vm.apply(&replacement, vec![Value::native(found)])?;
            new.given().map_or(Ok(()), |new| limits::append(&mut out, new.text()?))
        })?;
        let out = Value::from(out + rest);
        Ok(if name == "sub" { out } else { Value::tuple([out, count.into()]) })
    }

    fn group_index(&self, group: &Value) -> Outcome<usize> {
        let named = || {
            self.group_names()
                .find(|(name, _)| Some(*name) == group.as_str())
                .map(|(_, index)| index)
        };
        let numbered = group
            .as_int()
            .and_then(|index| usize::try_from(index).ok())
            .filter(|index| *index <= self.group_count());
        numbered.or_else(named).ok_or_else(|| Class::IndexError.raise("no such group"))
    }
}

impl Native for Pattern {
    fn type_name(&self) -> &'static str {
        "Pattern"
    }

    fn repr(&self) -> Outcome<String> {
        let set = FLAGS.iter().filter(|(.., flag)| self.flags() & flag != 0);
        let flags: Vec<String> = set.map(|(long, ..)| format!("re.{long}")).collect();
        Ok(format!(
            "re.compile({}{}{})",
            repr::quote(self.source()),
            if flags.is_empty() { "" } else { ", " },
            flags.join("|")
        ))
    }

    fn methods(&self) -> &'static str {
        PATTERN_METHODS
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        if name.starts_with("sub") {
            return self.substitute(vm, name, args);
        }
        let list = List::new(Vec::new());
        let push = |item: Value| list.edit(|items| items.push(item));
        if name == "split" {
            let ([text], [most]) = args.bind(name, ["string"], ["maxsplit"])?;
            let mut scan = Scan::new(self, &text, None, None)?;
            let (rest, _) = scan.each(int_or(most, 0)?, |before, found| {
                push(before.into());
                found.subgroups(&Value::None).into_iter().for_each(push);
                Ok(())
            })?;
            push(rest.into());
            return Ok(Value::List(list));
        }
        let ([text], [from, to]) = args.bind(name, ["string"], ["pos", "endpos"])?;
        let mut scan = Scan::new(self, &text, from, to)?;
        let anchor = match name {
            "finditer" => {
                return Ok(Lazy::value("callable_iterator", move |_| {
                    Ok(scan.next()?.map(Value::native))
                }));
            }
            "findall" => {
                while let Some(found) = scan.next()? {
                    push(match self.group_count() {
                        only @ (0 | 1) => found.group(only).unwrap_or_default().into(),
                        _ => Value::tuple(found.subgroups(&"".into())),
                    });
                }
                return Ok(Value::List(list));
            }
            "match" => Anchor::Start,
            "fullmatch" => Anchor::Both,
            _ => Anchor::Anywhere,
        };
        Ok(scan.find(anchor)?.map(Value::native).into())
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        Some(match name {
            "pattern" => self.source().into(),
            "flags" => (self.flags()
                | if self.flags() & pattern::ASCII == 0 { pattern::UNICODE } else { 0 })
            .into(),
            "groups" => self.group_count().into(),
            "groupindex" => {
                Value::dict(self.group_names().map(|(name, index)| (name, index.into())))
            }
            _ => return None,
        })
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        other
            .as_pattern()
            .filter(|it| (it.source(), it.flags()) == (self.source(), self.flags()))
            .map(|_| Ordering::Equal)
    }

    fn hash(&self) -> u64 {
        compare::hash_text(self.source())
    }
}

struct Match {
    pattern: Pattern,
    text: Rc<Str>,
    groups: Groups,
    _charge: Charge,
}

impl Match {
    fn whole(&self) -> Range<usize> {
        self.groups[0].clone().unwrap_or_default()
    }

    fn group(&self, index: usize) -> Option<&str> {
        self.text.get(self.groups.get(index)?.clone()?)
    }

    fn group_or(&self, index: usize, default: &Value) -> Value {
        self.group(index).map_or_else(|| default.clone(), Value::from)
    }

    fn subgroups(&self, default: &Value) -> Vec<Value> {
        (1..self.groups.len()).map(|index| self.group_or(index, default)).collect()
    }

    fn named(&self, group: &Value) -> Outcome<Value> {
        limits::step()?;
        Ok(self.group(self.pattern.group_index(group)?).into())
    }

    fn span(&self, index: usize) -> [i64; 2] {
        let Some(Some(bytes)) = self.groups.get(index) else { return [-1, -1] };
        [bytes.start, bytes.end].map(|offset| self.text.char_index(offset) as i64)
    }

    fn expand(&self, mut template: &str, out: &mut String) -> Outcome<()> {
        while let Some((before, escape)) = template.split_once('\\') {
            out.push_str(before);
            let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit).count();
            let reference = escape.strip_prefix("g<").and_then(|inner| inner.split_once('>'));
            if let Some((group, after)) = reference
                .or((digits > 0 && !escape.starts_with('0')).then(|| escape.split_at(digits)))
            {
                let index = self
                    .pattern
                    .group_index(&group.parse().map_or_else(|_| group.into(), Value::Int));
                let Ok(index) = index else {
                    raise!(PatternError, "invalid group reference {group}")
                };
                limits::append(out, self.group(index).unwrap_or_default())?;
                template = after;
                continue;
            }
            let mut letters = escape.chars();
            match letters.next() {
                Some(letter) if let Some(at) = "\\0abfnrtv".find(letter) => {
                    out.push(b"\\\0\x07\x08\x0C\n\r\t\x0B"[at].into())
                }
                Some(letter) if !letter.is_ascii_alphabetic() => out.extend(['\\', letter]),
                _ => raise!(
                    PatternError,
                    "bad escape in the replacement. For a backslash, write two."
                ),
            }
            template = letters.as_str();
        }
        limits::append(out, template)
    }
}

impl Native for Match {
    fn type_name(&self) -> &'static str {
        "Match"
    }

    fn repr(&self) -> Outcome<String> {
        let ([start, end], text) = (self.span(0), repr::quote(self.group(0).unwrap_or_default()));
        Ok(format!(
            "<re.Match object; span=({start}, {end}), match={}>",
            crate::base::text::prefix(&text, 50)
        ))
    }

    fn methods(&self) -> &'static str {
        "group groups groupdict start end span expand"
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        if name == "group" {
            return match args.rest(name)?.as_slice() {
                [] => Ok(self.group(0).into()),
                [group] => self.named(group),
                several => several
                    .iter()
                    .map(|group| self.named(group))
                    .collect::<Outcome<Vec<_>>>()
                    .map(Value::tuple),
            };
        }
        let ([], [argument]) =
            args.bind(name, [], [if name.starts_with("group") { "default" } else { "group" }])?;
        let span = || {
            argument
                .as_ref()
                .map_or(Ok(0), |group| self.pattern.group_index(group))
                .map(|index| self.span(index))
        };
        let given = argument.clone().unwrap_or_default();
        Ok(match name {
            "groups" => Value::tuple(self.subgroups(&given)),
            "groupdict" => Value::dict(
                self.pattern
                    .group_names()
                    .map(|(name, index)| (name, self.group_or(index, &given))),
            ),
            "start" => span()?[0].into(),
            "end" => span()?[1].into(),
            "span" => Value::tuple(span()?),
            _ => {
                let mut out = String::new();
                self.expand(given.text()?, &mut out)?;
                out.into()
            }
        })
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        // The group that closed last: of those that end furthest on, the outermost.
        let ends = || {
            (1..self.groups.len())
                .rev()
                .filter_map(|index| Some((self.groups[index].as_ref()?.end, index)))
        };
        let last = ends().max_by_key(|(end, _)| *end).map(|(_, index)| index);
        Some(match name {
            "string" => Value::Str(self.text.clone()),
            "re" => Value::native(self.pattern.clone()),
            "lastindex" => last.into(),
            "lastgroup" => self
                .pattern
                .group_names()
                .find(|(_, index)| Some(*index) == last)
                .map(|(name, _)| name)
                .into(),
            _ => return None,
        })
    }

    fn item(&self, index: &Value) -> Option<Outcome<Value>> {
        Some(self.named(index))
    }
}
