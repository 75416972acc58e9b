//! The one place where arguments are bound to a helper's parameters.

use super::{Arg, FromArg, Helper, Omitted, Param};
use crate::bail;
use crate::base::{Error, ErrorKind, Result, text};
use serde::{Deserialize, Serialize};

/// A helper with checked arguments.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Sent", try_from = "Sent")]
pub struct Call {
    helper: &'static Helper,
    /// One for each parameter.
    slots: Vec<Slot>,
}

#[derive(Debug, Clone)]
struct Slot {
    value: Arg,
    given: bool,
}

impl Call {
    /// Binds as Python does. Every error is of the kind `Usage`, and shows the signature.
    pub fn bind(
        helper: &'static Helper,
        positional: Vec<Arg>,
        keywords: Vec<(String, Arg)>,
    ) -> Result<Self> {
        let name = helper.name;
        let offered = positional.len();
        let mut positional = positional.into_iter();
        let mut values: Vec<Option<Arg>> = Vec::with_capacity(helper.params.len());
        for param in helper.params {
            values.push(match param.omitted {
                Omitted::Rest if positional.len() > 0 => {
                    Some(Arg::List(positional.by_ref().collect()))
                }
                _ => positional.next(),
            });
        }
        if positional.len() > 0 {
            bail!(Usage, "{name}() got {offered} arguments, which is too many. Use {helper}.");
        }
        for (keyword, value) in keywords {
            let Some(index) = helper.params.iter().position(|param| param.name == keyword) else {
                let near = text::nearest(&keyword, helper.params.iter().map(|param| param.name));
                let hint = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
                bail!(
                    Usage,
                    "{name}() has no argument {:?}.{hint} Use {helper}.",
                    text::clip(&keyword, 40)
                );
            };
            if values[index].replace(value).is_some() {
                bail!(Usage, "{name}() got {keyword} twice. Use {helper}.");
            }
        }
        let slots =
            helper.params.iter().zip(values).map(|(param, value)| fill(helper, param, value));
        Ok(Self { helper, slots: slots.collect::<Result<_>>()? })
    }

    pub fn helper(&self) -> &'static Helper {
        self.helper
    }

    /// The argument, or its default.
    pub fn get<'a, T: FromArg<'a>>(&'a self, param: &str) -> Result<T> {
        self.slot(param)
            .and_then(|slot| T::from_arg(&slot.value))
            .ok_or_else(|| self.unreadable(param))
    }

    fn unreadable(&self, param: &str) -> Error {
        let helper @ Helper { name, example, .. } = self.helper;
        ErrorKind::Usage.error(match self.slot(param) {
            Some(slot) => format!(
                "{name}() cannot take {} as {param}. Example: {example}",
                slot.value.describe()
            ),
            None => format!("{helper} has no argument {param}."),
        })
    }

    /// Whether the caller passed this argument.
    pub fn given(&self, param: &str) -> bool {
        self.slot(param).is_some_and(|slot| slot.given)
    }

    fn slot(&self, param: &str) -> Option<&Slot> {
        self.slots.get(self.helper.params.iter().position(|listed| listed.name == param)?)
    }
}

fn fill(helper: &Helper, param: &Param, value: Option<Arg>) -> Result<Slot> {
    let (name, wanted) = (helper.name, param.kind.describe());
    let admit = |value| {
        param.kind.admit(value).map_err(|misfit| {
            let (param, misfit) = (param.name, misfit.describe());
            ErrorKind::Usage
                .error(format!("{name}(): {param} must be {wanted}, not {misfit}. Use {helper}."))
        })
    };
    let default = |value| Ok(Slot { value, given: false });
    let value = match (value, param.omitted) {
        (None, Omitted::Required) => {
            bail!(Usage, "{name}() needs {}: {wanted}. Use {helper}.", param.name)
        }
        (None, Omitted::Rest) => return default(Arg::List(Vec::new())),
        (None | Some(Arg::None), Omitted::None) => return default(Arg::None),
        (None | Some(Arg::None), Omitted::Bool(on)) => return default(Arg::Bool(on)),
        (None | Some(Arg::None), Omitted::Int(number)) => return default(Arg::Int(number)),
        (None | Some(Arg::None), Omitted::Text(text)) => return default(text.into()),
        (Some(Arg::List(items)), Omitted::Rest) => {
            Arg::List(items.into_iter().map(admit).collect::<Result<_>>()?)
        }
        (Some(one), Omitted::Rest) => Arg::List(vec![admit(one)?]),
        (Some(value), _) => admit(value)?,
    };
    Ok(Slot { value, given: true })
}

/// A call on its way to the worker, which binds it again.
#[derive(Serialize, Deserialize)]
struct Sent {
    helper: String,
    arguments: Vec<(String, Arg)>,
}

impl From<Call> for Sent {
    fn from(call: Call) -> Self {
        let given = call.helper.params.iter().zip(call.slots).filter(|(_, slot)| slot.given);
        let arguments = given.map(|(param, slot)| (param.name.to_owned(), slot.value)).collect();
        Self { helper: call.helper.name.to_owned(), arguments }
    }
}

impl TryFrom<Sent> for Call {
    type Error = Error;

    fn try_from(sent: Sent) -> Result<Self> {
        Self::bind(super::named(&sent.helper)?, Vec::new(), sent.arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::helpers::{Group, Kind, named};

    static SEND: Helper = Helper {
        name: "send",
        group: Group::Act,
        params: &[
            Param::required("t", Kind::Target),
            Param::count("limit", 5),
            Param::rest("paths", Kind::Text),
        ],
        doc: "",
        example: "send('e1')",
        command: None,
    };

    fn bind(positional: &[Arg], keywords: &[(&str, Arg)]) -> Result<Call> {
        let keywords =
            keywords.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect();
        Call::bind(&SEND, positional.to_vec(), keywords)
    }

    #[test]
    fn defaults_keywords_and_the_rest_are_bound() {
        let call = bind(&[], &[("t", "e1".into())]).unwrap();
        assert_eq!(
            (call.get("t"), call.get("limit"), call.given("limit")),
            (Ok("e1"), Ok(5_usize), false)
        );
        let call = bind(&["e1".into(), Arg::Int(0), "a".into(), "b".into()], &[]).unwrap();
        assert_eq!((call.get("paths"), call.given("limit")), (Ok(vec!["a", "b"]), true));
    }

    #[test]
    fn each_mistake_is_named_with_the_signature() {
        let check = |positional: &[Arg], keywords: &[(&str, Arg)], words: &str| {
            let message = bind(positional, keywords).unwrap_err().to_string();
            assert!(
                message.contains(words) && message.ends_with("Use send(t, limit=5, *paths)."),
                "{message}"
            );
        };
        check(&[], &[], "needs t");
        check(&[Arg::Int(3)], &[], "t must be a ref such as 'e12' or a selector, not 3");
        check(&["e1".into(), Arg::Int(-1)], &[], "limit must be a whole number");
        check(&["e1".into()], &[("t", "e2".into())], "got t twice");
        check(&["e1".into()], &[("limt", Arg::Int(1))], "Did you mean limit?");
        check(
            &["e1".into(), Arg::None, Arg::Secret("s".into())],
            &[],
            "paths must be text, not a secret",
        );
    }

    #[test]
    fn a_call_reaches_the_worker_as_it_was() {
        let call = Call::bind(named("done").unwrap(), vec!["k'\"\n".into()], Vec::new()).unwrap();
        let arrived: Call = serde_json::from_str(&serde_json::to_string(&call).unwrap()).unwrap();
        assert_eq!((arrived.get("key"), arrived.given("url")), (Ok("k'\"\n"), false));
    }

    #[test]
    fn words_that_look_like_values_stay_text_where_text_is_wanted() {
        assert_eq!(Kind::Typed.parse("007"), "007".into());
        assert_eq!(Kind::Texts.parse("[1]"), "[1]".into());
        assert_eq!(Kind::Texts.parse(r#"["a"]"#), Arg::List(vec!["a".into()]));
        assert_eq!(Kind::Number.parse("-1.5"), Arg::Float(-1.5));
    }
}
