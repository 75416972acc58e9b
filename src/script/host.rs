//! All that a script can reach outside itself.

use super::error::raise;
use super::{Args, Outcome, Value};
use crate::base::{Budget, Result};
use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

/// A [`crate::base::Error`] becomes an [`Outcome`]'s error through `?` or `bail!`.
pub trait Host {
    /// The budget of the current request. The interpreter checks it by itself, also inside long
    /// built-ins.
    fn budget(&self) -> Budget;

    /// Every global name on offer, functions and objects alike. Scripts may shadow them.
    fn names(&self) -> Vec<&'static str>;

    /// The value of a name that is not a function, such as `page`. Asked each time the name is
    /// read.
    fn global(&mut self, _name: &str) -> Outcome<Option<Value>> {
        Ok(None)
    }

    /// Calls one of [`Host::names`].
    fn call(&mut self, name: &str, args: Args) -> Outcome<Value>;

    /// `object.name`, with no call. For a method, answer [`Value::method`]; for neither,
    /// [`Object::lacks`].
    fn attribute(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        Err(object.lacks(name, []))
    }

    /// `object.name(args)`.
    fn call_method(&mut self, object: &Object, name: &str, _args: Args) -> Outcome<Value> {
        Err(object.lacks(name, []))
    }

    /// What `len`, `for`, `in` and subscripts see of an object: a list or a dict, if it is a
    /// collection at all.
    fn contents(&mut self, _object: &Object) -> Outcome<Option<Value>> {
        Ok(None)
    }

    /// Starts `with object as name`, and gives the value of `name`.
    fn enter(&mut self, object: &Object) -> Outcome<Value> {
        raise!(
            TypeError,
            "'{}' object does not support the context manager protocol",
            object.type_name
        )
    }

    /// Ends a `with` block, however it ended. When it `failed`, only tidy up: its own error is the
    /// one that counts.
    fn exit(&mut self, _object: &Object, _failed: bool) -> Outcome<()> {
        Ok(())
    }

    /// Takes output, line ends included.
    fn print(&mut self, text: &str);

    /// Takes what a script writes to `sys.stderr`, and what it logs.
    fn print_error(&mut self, text: &str) {
        self.print(text);
    }

    /// The contents of `os.environ`.
    fn environment(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Where relative paths start from.
    fn folder(&mut self) -> Result<PathBuf> {
        self.open(".", Access::Read)
    }

    fn sleep(&mut self, span: Duration, in_loop: bool) -> Result<()>;

    /// Called every few milliseconds while a script computes, to drain events. It may call back
    /// into the script.
    fn tick(&mut self) -> Result<()> {
        Ok(())
    }

    /// Checks and resolves a path that a script uses. The interpreter does the reading and writing.
    fn open(&mut self, path: &str, access: Access) -> Result<PathBuf>;

    /// The text that `help()` prints. The topic of `help(click)` is `click`, and of
    /// `help(page.goto)` `Page.goto`, by the object's type name.
    fn help(&mut self, topic: Option<&str>) -> Result<String>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Making a folder or removing something, which leaves no file to hand to the caller.
    Arrange,
}

/// A value of the host's, which scripts can only hold and hand back. Two are equal if their type
/// names and reprs are.
pub struct Object {
    pub type_name: &'static str,
    pub repr: String,
    pub(super) payload: Box<dyn Any>,
    pub(super) _charge: super::limits::Charge,
}

impl Object {
    pub fn payload<T: Any>(&self) -> Option<&T> {
        self.payload.downcast_ref()
    }

    /// The `AttributeError` for `name`, which suggests the nearest of the `known` names.
    pub fn lacks<'a>(&self, name: &str, known: impl IntoIterator<Item = &'a str>) -> super::Raise {
        super::error::no_attribute(
            &format!("'{}' object", self.type_name),
            name,
            &Vec::from_iter(known),
        )
    }
}
