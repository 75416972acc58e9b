//! The one place where arguments are bound to parameters, and where handlers read them.

use super::params::{Kind, Omitted, Param, Signature, from_milliseconds};
use super::playwright::locator_in;
use super::values::{self, describe};
use crate::api::Arg;
use crate::bail;
use crate::base::{Error, ErrorKind, Result, text};
use crate::page::Target;
use crate::script::{Args, Value};
use std::time::Duration;

/// The checked arguments of one call.
pub struct Arguments {
    signature: Signature,
    /// One for each parameter.
    slots: Vec<Slot>,
    called_as: CalledAs,
    in_loop: bool,
}

struct Slot {
    value: Value,
    was_given: bool,
    /// It was given, if only as `None`.
    was_written: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum CalledAs {
    Command,
    FinalExpression,
    /// Nothing reads its value.
    Statement,
    /// Anywhere else in a script.
    Step,
}

impl Arguments {
    /// Binds as Python does. Every error is of the kind `Usage`, and shows the signature.
    pub fn from_script(signature: Signature, args: Args) -> Result<Self> {
        let mut values = place_positional(&signature, args.positional)?;
        for (keyword, value) in gather_keywords(&signature, &values, args.keywords)? {
            if values[place_of_keyword(&signature, &keyword)?].replace(value).is_some() {
                bail!(Usage, "{}() got {keyword} twice. Use {signature}.", signature.name);
            }
        }
        let mut slots = Vec::new();
        for (param, value) in signature.params.iter().zip(values) {
            slots.push(fill(&signature, param, value)?);
        }
        let called_as = match (args.is_final, args.is_unused) {
            (true, _) => CalledAs::FinalExpression,
            (false, true) => CalledAs::Statement,
            (false, false) => CalledAs::Step,
        };
        Ok(Self { signature, slots, called_as, in_loop: args.in_loop })
    }

    /// Binds the arguments of a command or an MCP tool.
    pub fn from_command(signature: Signature, arguments: &[(String, Arg)]) -> Result<Self> {
        let keyword = |(name, arg): &(String, Arg)| (name.as_str().into(), values::from_wire(arg));
        let args = Args { keywords: arguments.iter().map(keyword).collect(), ..Args::default() };
        Ok(Self { called_as: CalledAs::Command, ..Self::from_script(signature, args)? })
    }

    /// Binds the arguments of a helper that this call makes in its own place.
    pub fn delegate(&self, signature: Signature, positional: Vec<Value>) -> Result<Self> {
        let bound = Self::from_script(signature, Args::new(positional))?;
        Ok(Self { called_as: self.called_as, in_loop: self.in_loop, ..bound })
    }

    /// The name of the helper or method.
    pub fn name(&self) -> &'static str {
        self.signature.name
    }

    /// The call is a whole command or MCP call, not part of a script.
    pub fn is_command(&self) -> bool {
        self.called_as == CalledAs::Command
    }

    /// The value goes straight to the output, so it is read and not computed with.
    pub fn is_printed(&self) -> bool {
        matches!(self.called_as, CalledAs::Command | CalledAs::FinalExpression)
    }

    pub fn is_unused(&self) -> bool {
        self.called_as == CalledAs::Statement
    }

    pub fn in_loop(&self) -> bool {
        self.in_loop
    }

    /// The argument, or its default.
    pub fn get<'a, T: FromValue<'a>>(&'a self, param: &str) -> Result<T> {
        let Some(slot) = self.slot(param) else {
            bail!(Usage, "{} has no argument {param}.", self.signature)
        };
        T::from_value(&slot.value).ok_or_else(|| self.misfit(param, T::EXPECTED))
    }

    /// For a handler that serves methods with and without the parameter.
    pub fn get_if_declared<'a, T: FromValue<'a>>(&'a self, param: &str) -> Result<Option<T>> {
        if self.slot(param).is_some() { self.get(param) } else { Ok(None) }
    }

    /// Whether the caller passed this argument.
    pub fn given(&self, param: &str) -> bool {
        self.slot(param).is_some_and(|slot| slot.was_given)
    }

    /// As [`Arguments::given`], where `None` is a value like any other.
    pub fn is_written(&self, param: &str) -> bool {
        self.slot(param).is_some_and(|slot| slot.was_written)
    }

    pub fn target(&self, param: &str) -> Result<Target> {
        values::target(self.get(param)?)
    }

    pub fn optional_target(&self, param: &str) -> Result<Option<Target>> {
        self.get::<Option<&Value>>(param)?.map(values::target).transpose()
    }

    pub fn targets(&self, param: &str) -> Result<Vec<Target>> {
        self.get::<Vec<Value>>(param)?.iter().map(values::target).collect()
    }

    /// Each parameter with its argument or default.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.signature.params.iter().copied().zip(self.slots.iter().map(|slot| &slot.value))
    }

    /// The error for an argument that is not `wanted`, for checks that its [`Kind`] does not make.
    pub fn misfit(&self, param: &str, wanted: &str) -> Error {
        let value = self.slot(param).map(|slot| slot.value.clone()).unwrap_or_default();
        misfit(&self.signature, param, wanted, &value)
    }

    fn slot(&self, param: &str) -> Option<&Slot> {
        self.slots.get(self.signature.params.iter().position(|listed| listed.name == param)?)
    }
}

/// Gives one entry for each parameter.
fn place_positional(signature: &Signature, positional: Vec<Value>) -> Result<Vec<Option<Value>>> {
    let offered = positional.len();
    let mut positional = positional.into_iter();
    let mut values = Vec::new();
    for param in &signature.params {
        values.push(match param.omitted {
            _ if param.is_keyword_only || positional.len() == 0 => None,
            Omitted::Rest => Some(Value::list(positional.by_ref())),
            _ => positional.next(),
        });
    }
    if positional.len() == 0 {
        return Ok(values);
    }
    let name = signature.name;
    let taken = offered - positional.len();
    if taken < values.len() {
        bail!(
            Usage,
            "{name}() takes {taken} argument(s) by position, not {offered}. Use {signature}."
        );
    }
    bail!(Usage, "{name}() got {offered} arguments, which is too many. Use {signature}.")
}

/// Puts the keywords that name no free parameter into the `**args` of a signature that has one.
fn gather_keywords<K: AsRef<str> + From<&'static str>>(
    signature: &Signature,
    positional: &[Option<Value>],
    keywords: Vec<(K, Value)>,
) -> Result<Vec<(K, Value)>> {
    let Some(gatherer) = signature.params.iter().find(|param| param.omitted == Omitted::Keywords)
    else {
        return Ok(keywords);
    };
    let (mut named, mut gathered) = (Vec::new(), Vec::new());
    for (keyword, value) in keywords {
        let place = signature.params.iter().position(|param| param.name == keyword.as_ref());
        if keyword.as_ref() == gatherer.name {
            let given = fill(signature, gatherer, Some(value))?.value.entries().unwrap_or_default();
            gathered.extend(given.into_iter().map(|(key, value)| (key.to_string(), value)));
        } else if place.is_some_and(|place| positional[place].is_none()) {
            named.push((keyword, value));
        } else {
            gathered.push((keyword.as_ref().to_owned(), value));
        }
    }
    named.push((gatherer.name.into(), Value::dict(gathered)));
    Ok(named)
}

fn place_of_keyword(signature: &Signature, keyword: &str) -> Result<usize> {
    if let Some(place) = signature.params.iter().position(|param| param.name == keyword) {
        return Ok(place);
    }
    let near = text::nearest(keyword, signature.params.iter().map(|param| param.name));
    let hint = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
    let keyword = text::clip(keyword, 40);
    bail!(Usage, "{}() has no argument {keyword:?}.{hint} Use {signature}.", signature.name)
}

/// Checks one argument, or puts the default in its place. Passing `None` is leaving it out.
fn fill(signature: &Signature, param: &Param, value: Option<Value>) -> Result<Slot> {
    let was_written = value.is_some();
    let Some(value) = value.and_then(Value::given) else {
        return Ok(Slot { value: default(signature, param)?, was_given: false, was_written });
    };
    if param.omitted != Omitted::Rest {
        return Ok(Slot { value: admit(signature, param, value)?, was_given: true, was_written });
    }
    let mut gathered = Vec::new();
    for item in values::one_or_many(&value) {
        let admitted = admit(signature, param, item)?;
        if param.kind.is_list() {
            gathered.extend(values::one_or_many(&admitted));
        } else {
            gathered.push(admitted);
        }
    }
    Ok(Slot { value: Value::list(gathered), was_given: true, was_written })
}

fn default(signature: &Signature, param: &Param) -> Result<Value> {
    Ok(match param.omitted {
        Omitted::Required => {
            let wanted = param.kind.describe();
            bail!(Usage, "{}() needs {}: {wanted}. Use {signature}.", signature.name, param.name)
        }
        Omitted::Rest => Value::list(Vec::<Value>::new()),
        Omitted::Keywords => Value::dict(Vec::<(String, Value)>::new()),
        Omitted::None => Value::None,
        Omitted::Bool(on) => on.into(),
        Omitted::Int(number) => number.into(),
        Omitted::Text(text) => text.into(),
    })
}

fn admit(signature: &Signature, param: &Param, value: Value) -> Result<Value> {
    if param.kind == Kind::Typed && locator_in(&value).is_some() {
        bail!(Usage, "A locator cannot be typed. Give its inner_text().");
    }
    let wanted = param.kind.describe();
    param.kind.admit(value).map_err(|value| misfit(signature, param.name, wanted, &value))
}

fn misfit(signature: &Signature, param: &str, wanted: &str, value: &Value) -> Error {
    ErrorKind::Usage.error(format!(
        "{}(): {param} must be {wanted}, not {}. Use {signature}.",
        signature.name,
        describe(value)
    ))
}

/// A Rust type that an argument can be read as.
pub trait FromValue<'a>: Sized {
    /// What the argument must be, for the error.
    const EXPECTED: &'static str;

    fn from_value(value: &'a Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty, $expected:literal, |$value:ident| $read:expr;)+) => {$(
        impl<'a> FromValue<'a> for $type {
            const EXPECTED: &'static str = $expected;

            fn from_value($value: &'a Value) -> Option<Self> {
                $read
            }
        }
    )+};
}

from_value! {
    &'a Value, "a value", |value| Some(value);
    &'a str, "text", |value| value.as_str();
    bool, "True or False", |value| Some(value.as_int()? != 0);
    i64, "a whole number", |value| value.as_int();
    usize, "a whole number, 0 or more", |value| usize::try_from(value.as_int()?).ok();
    f64, "a number", |value| value.as_float();
    Duration, "a number of milliseconds", |value| from_milliseconds(value);
    Vec<Value>, "a list", |value| Some(values::one_or_many(value));
    Vec<String>, "text or a list of texts", |value| {
        values::one_or_many(value).iter().map(|item| item.as_str().map(String::from)).collect()
    };
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn from_value(value: &'a Value) -> Option<Self> {
        if value.is_none() { Some(None) } else { T::from_value(value).map(Some) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMS: &[Param] = &[
        Param::required("t", Kind::Target, ""),
        Param::count("limit", 5, ""),
        Param::rest("paths", Kind::Text, ""),
    ];

    fn bind(positional: &[Value], keywords: &[(&str, Value)]) -> Result<Arguments> {
        let keywords =
            keywords.iter().map(|(name, value)| ((*name).into(), value.clone())).collect();
        let args = Args { keywords, ..Args::new(positional.to_vec()) };
        Arguments::from_script(Signature::new("send", PARAMS), args)
    }

    #[test]
    fn defaults_keywords_and_the_rest_are_bound() {
        let args = bind(&[], &[("t", "e1".into())]).unwrap();
        assert_eq!(
            (args.get("t"), args.get("limit"), args.given("limit")),
            (Ok("e1"), Ok(5_usize), false)
        );
        let args = bind(&["e1".into(), Value::Int(0), "a".into(), "b".into()], &[]).unwrap();
        assert_eq!(args.get::<Vec<String>>("paths").unwrap(), ["a", "b"]);
        assert!(args.given("limit"));
    }

    #[test]
    fn other_keywords_are_gathered() {
        const RUN: &[Param] =
            &[Param::required("name", Kind::Text, ""), Param::keywords("args", "")];
        let more = Value::dict([("city", Value::from("Seoul"))]);
        let keywords = vec![("name".into(), "Ann".into()), ("args".into(), more)];
        let args = Args { keywords, ..Args::new(vec!["add".into()]) };
        let args = Arguments::from_script(Signature::new("run", RUN), args).unwrap();
        assert_eq!(args.get("name"), Ok("add"));
        let gathered = args.get::<&Value>("args").unwrap().to_string();
        assert_eq!(gathered, "{'name': 'Ann', 'city': 'Seoul'}");
        assert_eq!(args.signature.to_string(), "run(name, **args)");
    }

    #[test]
    fn each_mistake_is_named_with_the_signature() {
        let check = |positional: &[Value], keywords: &[(&str, Value)], words: &str| {
            let message = bind(positional, keywords).err().unwrap().to_string();
            assert!(message.contains(words), "{message}");
            assert!(message.ends_with("Use send(t, limit=5, *paths)."), "{message}");
        };
        check(&[], &[], "needs t");
        check(&[Value::Int(3)], &[], "t must be a ref such as 'e12' or a selector, not 3");
        check(&["e1".into(), Value::Int(-1)], &[], "limit must be a whole number");
        check(&["e1".into()], &[("t", "e2".into())], "got t twice");
        check(&["e1".into()], &[("limt", Value::Int(1))], "Did you mean limit?");
        let secret = values::secret("s");
        check(&["e1".into(), Value::None, secret], &[], "paths must be text, not a secret");
    }

    #[test]
    fn a_call_reaches_the_worker_as_it_was() {
        let done = crate::session::bindings::helpers::named("done").unwrap();
        let call = done.call(vec![("key".into(), "k'\"\n".into())]).unwrap();
        let json = serde_json::to_string(&call).unwrap();
        let arrived: crate::api::Call = serde_json::from_str(&json).unwrap();
        let args = Arguments::from_command(done.signature(), &arrived.arguments).unwrap();
        assert_eq!((args.get("key"), args.given("url")), (Ok("k'\"\n"), false));
    }

    #[test]
    fn words_that_look_like_values_stay_text_where_text_is_wanted() {
        assert_eq!(Kind::Typed.parse("007"), "007".into());
        assert_eq!(Kind::Texts.parse("[1]"), "[1]".into());
        assert_eq!(Kind::Texts.parse(r#"["a"]"#), Arg::List(vec!["a".into()]));
        assert_eq!(Kind::Number.parse("-1.5"), Arg::Float(-1.5));
    }
}
