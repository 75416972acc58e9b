//! Between values and Rust's types.

use super::{Dict, List, Str, Value};
use crate::script::error::{Class, raise};
use crate::script::limits::{self, Charge};
use crate::script::{Object, Outcome, Pattern, Raise, library};
use std::any::Any;
use std::rc::Rc;

impl Value {
    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::List(List::new(items.into_iter().map(Into::into).collect()))
    }

    pub fn tuple(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Tuple(List::new(items.into_iter().map(Into::into).collect()))
    }

    /// A dict with string keys.
    pub fn dict(entries: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        let dict = Dict::new();
        for (key, value) in entries {
            dict.insert_text(key.into(), value);
        }
        Self::Dict(dict)
    }

    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self::native(library::Bytes::new(bytes))
    }

    /// What `re.compile` gives. `flags` are numbered as in Python.
    pub fn pattern(source: &str, flags: i64) -> Outcome<Self> {
        Pattern::compile(source, flags).map(Self::native)
    }

    /// A string in every way, which also has attributes.
    pub fn text_with(text: impl Into<String>, attributes: Vec<(&'static str, Value)>) -> Self {
        Self::Str(Rc::new(Str::new(text.into()).with_attributes(attributes)))
    }

    /// A value of the host's own.
    pub fn object(type_name: &'static str, repr: impl Into<String>, payload: impl Any) -> Self {
        let repr = repr.into();
        // The payload's size is unknown, but tends to follow that of its description.
        let _charge = Charge::new(2 * repr.len() + size_of_val(&payload));
        Self::Object(Rc::new(Object { type_name, repr, payload: Box::new(payload), _charge }))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// An int, or a bool as 0 or 1.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some(i64::from(*flag)),
            _ => None,
        }
    }

    /// Any number.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self {
            Some(*number)
        } else {
            self.as_int().map(|number| number as f64)
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        self.as_native::<library::Bytes>().map(|bytes| bytes.as_slice())
    }

    /// What `re.compile` gave.
    pub fn as_pattern(&self) -> Option<&Pattern> {
        self.as_native()
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn payload<T: Any>(&self) -> Option<&T> {
        self.as_object()?.payload()
    }

    /// The items of a list, tuple, set or view of a dict.
    pub fn items(&self) -> Option<Vec<Value>> {
        match self {
            Self::List(list) | Self::Tuple(list) => Some(list.to_vec()),
            Self::Set(set) => Some(set.collect(super::Part::Keys)),
            Self::View(view) => Some(view.collect()),
            _ => None,
        }
    }

    /// The keys and values of a dict, in order.
    pub fn entries(&self) -> Option<Vec<(Value, Value)>> {
        if let Self::Dict(dict) = self { Some(dict.pairs()) } else { None }
    }

    /// As `json.dumps` sees the value.
    pub fn to_json(&self) -> Outcome<serde_json::Value> {
        self.json_within(0, &mut 0)
    }

    fn json_within(&self, depth: usize, bytes: &mut usize) -> Outcome<serde_json::Value> {
        *bytes += size_of::<serde_json::Value>() + self.as_str().map_or(0, str::len);
        limits::reserve(*bytes)?;
        Ok(match self {
            Self::None => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Str(text) => text.as_str().into(),
            Self::List(list) | Self::Tuple(list) => {
                let depth = limits::deeper(depth)?;
                list.borrow()
                    .iter()
                    .map(|item| item.json_within(depth, bytes))
                    .collect::<Outcome<_>>()?
            }
            Self::Dict(dict) => {
                let depth = limits::deeper(depth)?;
                let mut object = serde_json::Map::new();
                for (key, value) in dict.pairs() {
                    let key = library::json_key(&key)?;
                    *bytes += key.len();
                    object.insert(key, value.json_within(depth, bytes)?);
                }
                object.into()
            }
            other => {
                raise!(TypeError, "Object of type {} is not JSON serializable", other.type_name())
            }
        })
    }

    fn expected(&self, wanted: &str) -> Raise {
        Class::TypeError.raise(format!("must be {wanted}, not {}", self.type_name()))
    }

    /// As [`Value::as_str`], with a `TypeError` for anything else.
    pub fn text(&self) -> Outcome<&str> {
        self.as_str().ok_or_else(|| self.expected("str"))
    }

    pub fn int(&self) -> Outcome<i64> {
        match self.as_int() {
            Some(number) => Ok(number),
            None => raise!(
                TypeError,
                "'{}' object cannot be interpreted as an integer",
                self.type_name()
            ),
        }
    }

    pub fn float(&self) -> Outcome<f64> {
        self.as_float().ok_or_else(|| self.expected("real number"))
    }
}

macro_rules! value_from {
    ($($source:ty => |$it:pat_param| $value:expr;)+) => {$(
        impl From<$source> for Value {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )+};
}

value_from! {
    () => |()| Self::None;
    bool => |flag| Self::Bool(flag);
    i64 => |number| Self::Int(number);
    i32 => |number| Self::Int(number.into());
    u32 => |number| Self::Int(number.into());
    u64 => |number| i64::try_from(number).map_or(Self::Float(number as f64), Self::Int);
    usize => |number| (number as u64).into();
    f64 => |number| Self::Float(number);
    char => |letter| String::from(letter).into();
    &str => |text| text.to_owned().into();
    String => |text| Self::Str(Rc::new(Str::new(text)));
    &serde_json::Value => |json| json.clone().into();
    serde_json::Value => |json| match json {
        serde_json::Value::Null => Self::None,
        serde_json::Value::Bool(flag) => flag.into(),
        serde_json::Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Self::Int),
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => items.into(),
        serde_json::Value::Object(object) => Self::dict(object.into_iter().map(|(key, value)| (key, value.into()))),
    };
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::list(items)
    }
}
