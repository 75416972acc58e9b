//! The arguments of a call, and how native code binds them to its parameters.

use super::error::{did_you_mean, raise};
use super::{Outcome, Value};
use std::rc::Rc;

#[derive(Default)]
pub struct Args {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Rc<str>, Value)>,
    /// A loop or comprehension is running, in this function or in one of its callers.
    pub in_loop: bool,
    /// This very call is the script's final expression, so its value will be printed.
    pub is_final: bool,
    /// This very call is a whole statement, so nothing reads its value.
    pub is_unused: bool,
    /// The script's line that holds the call, or 0 if it is not known.
    pub line: u32,
}

impl Args {
    pub fn new(positional: Vec<Value>) -> Self {
        Self { positional, ..Self::default() }
    }

    /// Removes a keyword argument.
    pub fn keyword(&mut self, name: &str) -> Option<Value> {
        let at = self.keywords.iter().position(|(key, _)| **key == *name)?;
        Some(self.keywords.remove(at).1)
    }

    /// Removes a keyword argument for which `None` means the default.
    pub fn option(&mut self, name: &str) -> Option<Value> {
        self.keyword(name).and_then(Value::given)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.keyword(name).is_some_and(|value| value.is_truthy())
    }

    /// Matches the arguments to parameters, by position or by name.
    pub fn bind<const R: usize, const O: usize>(
        self,
        function: &str,
        required: [&str; R],
        optional: [&str; O],
    ) -> Outcome<([Value; R], [Option<Value>; O])> {
        let mut bound = ([const { Value::None }; R], [const { None }; O]);
        self.fill(function, (&required, &mut bound.0), (&optional, &mut bound.1))?;
        Ok(bound)
    }

    /// Each pair is the names of parameters, and the places for their values.
    fn fill(
        mut self,
        function: &str,
        (required, needed): (&[&str], &mut [Value]),
        (optional, extra): (&[&str], &mut [Option<Value>]),
    ) -> Outcome<()> {
        let (given, most) = (self.positional.len(), required.len() + optional.len());
        if given > most {
            raise!(TypeError, "{function}() takes at most {most} argument(s) ({given} given)");
        }
        let mut put = |place: usize, value: &mut Value| match place.checked_sub(required.len()) {
            Some(place) => extra[place] = Some(std::mem::take(value)),
            None => std::mem::swap(&mut needed[place], value),
        };
        for (place, value) in self.positional.iter_mut().enumerate() {
            put(place, value);
        }
        if self.keywords.is_empty() && given >= required.len() {
            return Ok(());
        }
        let names = || required.iter().chain(optional).copied();
        let mut is_filled: Vec<bool> = (0..most).map(|place| place < given).collect();
        for (key, value) in &mut self.keywords {
            let Some(place) = names().position(|name| *name == **key) else {
                let hint = did_you_mean(key, names());
                raise!(TypeError, "{function}() got an unexpected keyword argument '{key}'{hint}")
            };
            if std::mem::replace(&mut is_filled[place], true) {
                raise!(TypeError, "{function}() got multiple values for argument '{key}'");
            }
            put(place, value);
        }
        match required.iter().zip(is_filled).find(|(_, is_filled)| !is_filled) {
            Some((missing, _)) => {
                raise!(TypeError, "{function}() missing required argument '{missing}'")
            }
            None => Ok(()),
        }
    }

    /// As [`Args::bind`], where passing `None` is the same as leaving an optional argument out.
    pub fn take<const R: usize, const O: usize>(
        self,
        function: &str,
        required: [&str; R],
        optional: [&str; O],
    ) -> Outcome<([Value; R], [Option<Value>; O])> {
        let (needed, extra) = self.bind(function, required, optional)?;
        Ok((needed, extra.map(|value| value.and_then(Value::given))))
    }

    pub fn none(self, function: &str) -> Outcome<()> {
        self.bind(function, [], []).map(drop)
    }

    pub fn one(mut self, function: &str) -> Outcome<Value> {
        if self.keywords.is_empty() && self.positional.len() == 1 {
            return Ok(self.positional.swap_remove(0));
        }
        self.bind(function, ["value"], []).map(|([value], [])| value)
    }

    /// Any number of positional arguments, once the known keywords have been removed.
    pub fn rest(self, function: &str) -> Outcome<Vec<Value>> {
        match self.keywords.first() {
            Some((key, _)) => {
                raise!(TypeError, "{function}() got an unexpected keyword argument '{key}'")
            }
            None => Ok(self.positional),
        }
    }
}
