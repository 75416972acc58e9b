//! JSON to and from our types, with as little code for each type as serde allows.
//!
//! serde_json compiles its whole parser into every type that it reads, once for each kind of source, and again for the
//! array form of a struct. Here it checks the syntax and spells the scalars, and one [`Reader`] and one [`Writer`] serve
//! all types. So a struct is read only from an object, and a map's keys are strings.

mod deserializer;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use serde_json::{Error, Result};

use reader::Reader;
use serde::de::{DeserializeOwned, Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::fmt;
use writer::Writer;

/// An error names the line and column.
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let mut reader = Reader::checked(text)?;
    read(&mut reader).map_err(|cause| reader.place(cause))
}

pub fn from_slice<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    from_str(str::from_utf8(bytes).map_err(Error::custom)?)
}

pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    Raw::of(value)?.read()
}

#[inline(never)]
pub fn to_string(value: &(impl Serialize + ?Sized)) -> Result<String> {
    let mut writer = Writer::default();
    value.serialize(&mut writer)?;
    writer.finish()
}

/// Goes by way of text, so that a type needs only the one serializer. `{:#}` prints the result indented.
pub fn to_value(value: &impl Serialize) -> Result<Value> {
    value_of(Raw::of(value))
}

#[inline(never)]
fn value_of(text: Result<Raw>) -> Result<Value> {
    text?.read()
}

#[inline(never)]
fn read<'a, T: Deserialize<'a>>(reader: &mut Reader<'a>) -> Result<T> {
    T::deserialize(reader)
}

/// One value as text in right syntax, to be read later or written as it is. It works with this module only.
#[derive(Debug)]
pub struct Raw(String);

/// The name by which the reader and the writer know a [`Raw`].
const RAW: &str = "json::Raw";

impl Default for Raw {
    fn default() -> Self {
        Self("null".into())
    }
}

impl Raw {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        to_string(value).map(Self)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        read(&mut Reader::trusting(&self.0))
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

impl Serialize for Raw {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.serialize_newtype_struct(RAW, self.text())
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        Ok(Raw(Span::deserialize(from)?.0.into()))
    }
}

/// As [`Raw`], for a part of the text that is being read.
pub struct Span<'a>(&'a str);

impl<'a> Span<'a> {
    pub fn read<T: Deserialize<'a>>(&self) -> Result<T> {
        read(&mut Reader::trusting(self.0))
    }

    pub fn text(&self) -> &'a str {
        self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Span<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        struct Text;
        impl<'de> Visitor<'de> for Text {
            type Value = &'de str;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("the text of a value")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> std::result::Result<&'de str, E> {
                Ok(text)
            }
        }
        from.deserialize_newtype_struct(RAW, Text).map(Span)
    }
}
