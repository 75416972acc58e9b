//! Compact JSON for serde. It keeps no state for a container, so that a type's fields cost one call each.

use super::{Error, RAW, Result};
use serde::ser::{self, Error as _};
use serde::{Serialize, Serializer};

#[derive(Default)]
pub struct Writer {
    out: Vec<u8>,
    /// The next string is JSON already.
    is_raw: bool,
}

impl Writer {
    pub fn finish(self) -> Result<String> {
        String::from_utf8(self.out).map_err(Error::custom)
    }

    /// Starts a key or a value. No finished value ends in a byte that would want no comma after it.
    #[inline(never)]
    fn begin(&mut self, text: &str) {
        if !matches!(self.out.last(), None | Some(b'[' | b'{' | b':')) {
            self.out.push(b',');
        }
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Escapes and digits are serde_json's.
    #[inline(never)]
    fn scalar(&mut self, value: impl Serialize) -> Result<()> {
        self.begin("");
        serde_json::to_writer(&mut self.out, &value)
    }

    #[inline(never)]
    fn key(&mut self, name: &str) {
        // Writing a string to memory cannot fail.
        let _ = self.scalar(name);
        self.out.push(b':');
    }

    fn open(&mut self, bracket: &str) -> Result<&mut Self> {
        self.begin(bracket);
        Ok(self)
    }

    #[inline(never)]
    fn close(&mut self, brackets: &str) {
        self.out.extend_from_slice(brackets.as_bytes());
    }

    fn open_variant(&mut self, name: &str) -> &mut Self {
        self.begin("{");
        self.key(name);
        self
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Result<()> {
            self.scalar(value)
        }
    )*};
}

impl Serializer for &mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_f32: f32);
    scalars!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_f64: f64);
    scalars!(serialize_i128: i128, serialize_u128: u128);
    scalars!(serialize_bool: bool, serialize_char: char, serialize_bytes: &[u8]);

    #[inline(never)]
    fn serialize_str(self, text: &str) -> Result<()> {
        if !std::mem::take(&mut self.is_raw) {
            return self.scalar(text);
        }
        self.begin(text);
        Ok(())
    }

    fn serialize_unit(self) -> Result<()> {
        self.begin("null");
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<()> {
        self.scalar(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<()> {
        self.is_raw = name == RAW;
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &str, value: &T) -> Result<()> {
        value.serialize(self.open_variant(name))?;
        ser::SerializeStruct::end(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.open("[")
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.open("[")
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open("[")
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self> {
        self.open_variant(name).open("[")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open("{")
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open("{")
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self> {
        self.open_variant(name).open("{")
    }
}

/// A trait, what closes its container, and its method for one member, with `[name]` if members have names.
macro_rules! containers {
    ($($trait:ident $closing:literal $method:ident $([$name:ident])?;)*) => {$(
        impl ser::$trait for &mut Writer {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                $(self.key($name);)?
                value.serialize(&mut **self)
            }

            fn end(self) -> Result<()> {
                self.close($closing);
                Ok(())
            }
        }
    )*};
}

containers! {
    SerializeSeq "]" serialize_element;
    SerializeTuple "]" serialize_element;
    SerializeTupleStruct "]" serialize_field;
    SerializeTupleVariant "]}" serialize_field;
    SerializeStruct "}" serialize_field [name];
    SerializeStructVariant "}}" serialize_field [name];
}

impl ser::SerializeMap for &mut Writer {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        key.serialize(&mut **self)?;
        if self.out.last() != Some(&b'"') {
            return Err(Error::custom("key must be a string"));
        }
        self.close(":");
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<()> {
        ser::SerializeStruct::end(self)
    }
}
