//! The arguments of a call, and how native code binds them to its parameters.

use super::error::{Class, did_you_mean, raise};
use super::{Outcome, Raise, Value};
use std::rc::Rc;

#[derive(Default)]
pub struct Args {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Rc<str>, Value)>,
    /// A loop or comprehension is running, in this function or in one of its callers.
    pub in_loop: bool,
    /// This very call is the script's final expression, so its value will be printed.
    pub is_final: bool,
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
    #[inline]
    pub fn bind<const R: usize, const O: usize>(
        self,
        function: &str,
        required: [&str; R],
        optional: [&str; O],
    ) -> Outcome<([Value; R], [Option<Value>; O])> {
        if self.positional.len() > R + O {
            return Err(too_many(function, R + O, self.positional.len()));
        }
        let mut positional = self.positional.into_iter();
        let mut needed = required.map(|_| positional.next());
        let mut extra = optional.map(|_| positional.next());
        if !self.keywords.is_empty() || needed.iter().any(Option::is_none) {
            bind_by_name(function, self.keywords, (&required, &mut needed), (&optional, &mut extra))?;
        }
        Ok((needed.map(Option::unwrap_or_default), extra))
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
            Some((key, _)) => raise!(TypeError, "{function}() got an unexpected keyword argument '{key}'"),
            None => Ok(self.positional),
        }
    }
}

#[cold]
fn too_many(function: &str, most: usize, given: usize) -> Raise {
    Class::TypeError.raise(format!("{function}() takes at most {most} argument(s) ({given} given)"))
}

/// The part of [`Args::bind`] that is not copied into each caller. Each pair is the names and their places.
#[inline(never)]
fn bind_by_name(
    function: &str,
    keywords: Vec<(Rc<str>, Value)>,
    (required, needed): (&[&str], &mut [Option<Value>]),
    (optional, extra): (&[&str], &mut [Option<Value>]),
) -> Outcome<()> {
    let names = || required.iter().chain(optional).copied();
    for (key, value) in keywords {
        match names().zip(needed.iter_mut().chain(extra.iter_mut())).find(|(name, _)| **name == *key) {
            Some((_, Some(_))) => raise!(TypeError, "{function}() got multiple values for argument '{key}'"),
            Some((_, place)) => *place = Some(value),
            None => {
                let hint = did_you_mean(&key, names());
                raise!(TypeError, "{function}() got an unexpected keyword argument '{key}'{hint}")
            }
        }
    }
    if let Some(missing) = needed.iter().position(Option::is_none) {
        raise!(TypeError, "{function}() missing required argument '{}'", required[missing]);
    }
    Ok(())
}
