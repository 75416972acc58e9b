//! Reads a command line against the table.

use super::habits::Habit;
use super::{Flag, Presence, Syntax, help, table};
use crate::api::{Arg, Call};
use crate::bail;
use crate::base::release::Version;
use crate::base::{Error, ErrorKind, Result, text};
use crate::session::bindings::helpers::{self, Helper};
use crate::session::bindings::{Kind, Omitted};
use std::ffi::OsString;

#[derive(Debug)]
pub enum Parsed {
    Run(Invocation),
    /// The caller asked for help or the version: print this.
    Text(String),
}

/// A well-formed command line.
#[derive(Debug)]
pub struct Invocation {
    pub syntax: Syntax,
    /// By the name of the flag or operand. A switch's value is "true".
    values: Vec<(&'static str, String)>,
}

/// `arguments` leaves out the program's own name.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Parsed> {
    let place = place_of_command(&arguments);
    if place >= arguments.len() {
        bail!(Usage, "No command was given.\n\n{}", help::overview().trim_end());
    }
    let name = arguments.remove(place).to_string_lossy().into_owned();
    let topic = arguments.get(place).map(|topic| topic.to_string_lossy());
    Ok(match (name.as_str(), topic.as_deref()) {
        ("help", Some("variables")) => Parsed::Text(help::variables()),
        ("help", Some(topic)) if !topic.starts_with('-') => {
            let syntax = match Habit::find(topic, &[]) {
                Some(habit) => habit.syntax(syntax_named(habit.command)?),
                None => syntax_named(topic)?,
            };
            Parsed::Text(syntax.help())
        }
        ("help" | "--help" | "-h", _) => Parsed::Text(help::overview()),
        ("--version" | "-V", _) => Parsed::Text(format!("novi-browser {}\n", Version::own())),
        _ if let Some(habit) = Habit::find(&name, &arguments) => read_habit(habit, arguments)?,
        _ => Invocation { syntax: syntax_named(&name)?, values: Vec::new() }.read(arguments)?,
    })
}

/// Reads another tool's command line, and gives ours that does the same.
fn read_habit(habit: &Habit, arguments: Vec<OsString>) -> Result<Parsed> {
    let syntax = habit.syntax(syntax_named(habit.command)?);
    let values = habit.implied.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
    let mut line = match (Invocation { syntax, values }).read(arguments)? {
        Parsed::Run(line) => line,
        help => return Ok(help),
    };
    (habit.translate)(&mut line)?;
    line.syntax = syntax_named(habit.command)?;
    let Syntax { flags, operands, .. } = &line.syntax;
    line.values.retain(|(name, _)| {
        flags.iter().any(|it| it.name == *name) || operands.iter().any(|it| it.name == *name)
    });
    Ok(Parsed::Run(line))
}

/// The flags that most commands share may come before the command.
fn place_of_command(arguments: &[OsString]) -> usize {
    let mut place = 0;
    while let Some(word) = arguments.get(place).and_then(|word| word.to_str()) {
        let (written, has_value) =
            word.split_once('=').map_or((word, false), |(written, _)| (written, true));
        let mut shared = table::FOR_HELPERS.iter().chain(table::EVERYWHERE);
        let Some(flag) = shared.find(|flag| flag.is_written(written)) else { break };
        place += if flag.value.is_some() && !has_value { 2 } else { 1 };
    }
    place
}

fn syntax_named(name: &str) -> Result<Syntax> {
    Syntax::find(name).ok_or_else(|| {
        let hint =
            match (helpers::find(name), text::nearest(name, Syntax::all().map(|known| known.name)))
            {
                (Some(helper), _) => {
                    format!(
                        "It is a helper for scripts: novi-browser exec -c \"{}\"",
                        helper.example
                    )
                }
                (None, Some(near)) => format!("Did you mean {near}?"),
                (None, None) => "novi-browser --help lists them.".to_owned(),
            };
        ErrorKind::Usage.error(format!("There is no command {:?}. {hint}", text::clip(name, 40)))
    })
}

impl Flag {
    fn is_written(&self, written: &str) -> bool {
        match written.strip_prefix("--") {
            Some(long) => {
                long.replace('_', "-") == self.name.replace('_', "-") || self.alias == Some(long)
            }
            None => self.short.is_some_and(|short| written == format!("-{short}")),
        }
    }
}

impl Invocation {
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn set(&mut self, name: &'static str, value: String) {
        self.values.push((name, value));
    }

    pub(super) fn rename(&mut self, from: &str, to: &'static str) {
        for (name, _) in self.values.iter_mut().filter(|(name, _)| *name == from) {
            *name = to;
        }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| Kind::Bool.parse(value) == Arg::Bool(true))
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.value(name).ok_or_else(|| self.mistake(&format!("needs --{name}")))
    }

    /// A usage error that ends in an example. `what` follows the command's name.
    pub fn mistake(&self, what: &str) -> Error {
        ErrorKind::Usage.error(format!(
            "{} {what}. Example: {}",
            self.syntax.name,
            self.syntax.example()
        ))
    }

    /// Arguments that mean the same, but for the flags that are left out.
    pub fn words_without(&self, left_out: &[&str]) -> Vec<String> {
        let kept = self.values.iter().filter(|(name, _)| !left_out.contains(name));
        let (flags, operands): (Vec<_>, Vec<_>) =
            kept.partition(|(name, _)| self.syntax.flags.iter().any(|flag| flag.name == *name));
        let flags = flags.into_iter().map(|(name, value)| format!("--{name}={value}"));
        let operands = operands.into_iter().map(|(_, value)| value.clone());
        [self.syntax.name.to_owned()]
            .into_iter()
            .chain(flags)
            .chain(["--".into()])
            .chain(operands)
            .collect()
    }

    /// The call that this command line makes to its helper.
    pub fn call(&self, helper: &'static Helper) -> Result<Call> {
        let keywords = helper.params.iter().filter_map(|param| {
            let mut values: Vec<_> =
                self.values(param.name).map(|word| param.kind.parse(word)).collect();
            let is_list = values.len() > 1 || param.omitted == Omitted::Rest;
            Some((param.name.to_owned(), if is_list { Arg::List(values) } else { values.pop()? }))
        });
        helper.call(keywords.collect())
    }

    fn read(mut self, arguments: Vec<OsString>) -> Result<Parsed> {
        let mut parser = lexopt::Parser::from_args(arguments);
        let mut words = Vec::new();
        loop {
            if let Some(number) =
                parser.try_raw_args().and_then(|mut raw| raw.next_if(is_negative_number))
            {
                words.push(self.text(number)?);
                continue;
            }
            let written =
                match parser.next().map_err(|cause| self.mistake(&format!("was given {cause}")))? {
                    None => break,
                    Some(lexopt::Arg::Value(word)) => {
                        words.push(self.text(word)?);
                        continue;
                    }
                    Some(lexopt::Arg::Long("help") | lexopt::Arg::Short('h')) => {
                        return Ok(Parsed::Text(self.syntax.help()));
                    }
                    Some(lexopt::Arg::Long(long)) => format!("--{long}"),
                    Some(lexopt::Arg::Short(short)) => format!("-{short}"),
                };
            self.read_flag(&written, &mut parser)?;
        }
        self.place(words)?;
        Ok(Parsed::Run(self))
    }

    fn read_flag(&mut self, written: &str, parser: &mut lexopt::Parser) -> Result<()> {
        let Some(flag) = self.syntax.flags.iter().find(|flag| flag.is_written(written)).copied()
        else {
            let names = self.syntax.flags.iter().map(|flag| flag.name);
            let hint = match text::nearest(written.trim_start_matches('-'), names) {
                Some(near) if written.starts_with("--") => {
                    format!("did you mean --{}?", near.replace('_', "-"))
                }
                _ => "text that starts with a dash goes after --".to_owned(),
            };
            return Err(
                self.mistake(&format!("has no option {} ({hint})", text::clip(written, 40)))
            );
        };
        let value = match flag.value {
            Some(_) if let Some(bare) = flag.bare => {
                let given = parser.values().ok().and_then(|mut values| values.next());
                given.map_or_else(|| Ok(bare.to_owned()), |value| self.text(value))?
            }
            Some(_) => self.text(
                parser
                    .value()
                    .map_err(|_| self.mistake(&format!("needs a value after {written}")))?,
            )?,
            None => match parser.optional_value().map(|value| self.text(value)).transpose()? {
                None => "true".to_owned(),
                Some(value) if matches!(Kind::Bool.parse(&value), Arg::Bool(_)) => value,
                Some(_) => {
                    return Err(self.mistake(&format!("takes only true or false after {written}=")));
                }
            },
        };
        match self.value(flag.name).filter(|_| !flag.repeats) {
            None => self.values.push((flag.name, value)),
            Some(earlier) if earlier == value => {}
            Some(_) => return Err(self.mistake(&format!("was given {written} twice"))),
        }
        Ok(())
    }

    /// Gives the words to the operands that no flag has filled. Optional ones take what the
    /// required ones can spare.
    fn place(&mut self, words: Vec<String>) -> Result<()> {
        let open: Vec<_> = self
            .syntax
            .operands
            .iter()
            .filter(|it| self.value(it.name).is_none())
            .copied()
            .collect();
        let needed = open.iter().filter(|operand| operand.presence == Presence::Required).count();
        let mut spare = words.len().saturating_sub(needed);
        let mut words = words.into_iter();
        for operand in open {
            let taken = match operand.presence {
                Presence::Required if words.len() == 0 => {
                    return Err(self.mistake(&format!("needs {}", operand.label())));
                }
                Presence::Required => 1,
                Presence::Optional => spare.min(1),
                Presence::Repeated => spare,
            };
            if operand.presence != Presence::Required {
                spare -= taken;
            }
            self.values.extend(words.by_ref().take(taken).map(|word| (operand.name, word)));
        }
        match words.next() {
            Some(extra) => {
                let extra = text::clip(&extra, 40);
                Err(self.mistake(&format!(
                    "has no place for {extra:?} (text with spaces needs quotes)"
                )))
            }
            None => Ok(()),
        }
    }

    fn text(&self, word: OsString) -> Result<String> {
        word.into_string()
            .map_err(|word| self.mistake(&format!("was given {word:?}, which is not UTF-8")))
    }
}

fn is_negative_number(word: &std::ffi::OsStr) -> bool {
    matches!(word.as_encoded_bytes(), [b'-', b'0'..=b'9', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &[&str]) -> Result<Invocation> {
        match parse(line.iter().map(OsString::from).collect())? {
            Parsed::Run(invocation) => Ok(invocation),
            Parsed::Text(text) => panic!("{text}"),
        }
    }

    #[test]
    fn an_optional_operand_yields_to_a_required_one() {
        let alone = read(&["remember", "-5 is cold"]).unwrap();
        assert_eq!((alone.value("profile"), alone.value("text")), (None, Some("-5 is cold")));
        let both = read(&["remember", "-", "--", "--x"]).unwrap();
        assert_eq!((both.value("profile"), both.value("text")), (Some("-"), Some("--x")));
    }

    #[test]
    fn shared_flags_may_come_first_and_by_their_alias() {
        let invocation =
            read(&["--card", "s1", "--json", "-p", "No1", "goto", "a.example"]).unwrap();
        assert_eq!(
            (invocation.value("session"), invocation.value("profile")),
            (Some("s1"), Some("No1"))
        );
        assert!(invocation.is_on("json"));
        let repeated = read(&["snap", "--limit", "5", "--json", "--limit", "5"]).unwrap();
        assert_eq!(
            repeated.call(repeated.syntax.helper.unwrap()).unwrap().argument("limit"),
            Some(&Arg::Int(5))
        );
        assert_eq!(
            invocation.call(invocation.syntax.helper.unwrap()).unwrap().argument("url"),
            Some(&"a.example".into())
        );
    }

    #[test]
    fn mistakes_are_named() {
        let check = |line: &[&str], words: &str| {
            let error = read(line).unwrap_err();
            assert!(error.kind == ErrorKind::Usage && error.message.contains(words), "{error}");
        };
        check(&["exce"], "Did you mean exec?");
        check(&["intent"], "helper for scripts");
        check(&["exec", "--timeuot", "1"], "did you mean --timeout?");
        check(&["exec", "-c"], "needs a value after -c");
        check(&["exec", "No1", "-p", "No2"], "no place for \"No1\"");
        check(&["exec", "-c", "1", "-c", "2"], "given -c twice");
        check(&["cookies", "export", "No1"], "needs FILE");
    }

    #[test]
    fn every_example_parses() {
        for syntax in Syntax::all() {
            let words = crate::base::text::split_words(&syntax.example()).unwrap();
            let invocation =
                read(&words.iter().skip(1).map(String::as_str).collect::<Vec<_>>()).unwrap();
            let again =
                read(&invocation.words_without(&[]).iter().map(String::as_str).collect::<Vec<_>>())
                    .unwrap();
            assert!(
                invocation
                    .values
                    .iter()
                    .all(|(name, _)| again.values(name).eq(invocation.values(name)))
            );
            if let Some(helper) = syntax.helper {
                invocation.call(helper).unwrap();
            }
        }
    }
}
