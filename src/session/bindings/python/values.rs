//! Between the Python process's values and the helpers'.

use crate::base::{ErrorKind, Result};
use crate::python::WireValue;
use crate::script::{Outcome, Value};
use data_encoding::BASE64;
use std::collections::VecDeque;

const MOST_OBJECTS: usize = 1000;

/// The latest results that have no form in Python, such as a `secret()`. It holds their numbers.
#[derive(Default)]
pub struct KeptObjects {
    objects: VecDeque<Value>,
    /// The number of the first.
    first_id: usize,
}

impl KeptObjects {
    pub fn get(&self, id: usize) -> Result<&Value> {
        let kept = id.checked_sub(self.first_id).and_then(|at| self.objects.get(at));
        kept.ok_or_else(|| {
            ErrorKind::Usage.error(format!(
                "Only the last {MOST_OBJECTS} objects that helpers gave are kept. Call the helper \
                 again."
            ))
        })
    }

    fn keep(&mut self, object: Value) -> usize {
        if self.objects.len() == MOST_OBJECTS {
            self.objects.pop_front();
            self.first_id += 1;
        }
        self.objects.push_back(object);
        self.first_id + self.objects.len() - 1
    }

    pub fn to_value(&self, value: WireValue) -> Outcome<Value> {
        Ok(match value {
            WireValue::None => Value::None,
            WireValue::Json(plain) => plain.into(),
            WireValue::Text { text, .. } | WireValue::Locator { selector: text, .. } => text.into(),
            WireValue::Bytes(text) => {
                Value::bytes(BASE64.decode(text.as_bytes()).unwrap_or_default())
            }
            WireValue::List(items) => items
                .into_iter()
                .map(|item| self.to_value(item))
                .collect::<Outcome<Vec<_>>>()?
                .into(),
            WireValue::Dict(pairs) => {
                let entries = pairs.into_iter().map(|(key, item)| Ok((key, self.to_value(item)?)));
                Value::dict(entries.collect::<Outcome<Vec<_>>>()?)
            }
            WireValue::Pattern { source, flags } => Value::pattern(&source, flags)?,
            WireValue::Object { id, .. } => self.get(id)?.clone(),
        })
    }

    pub fn export(&mut self, value: &Value) -> Outcome<WireValue> {
        if let Some(bytes) = value.as_bytes() {
            return Ok(WireValue::Bytes(BASE64.encode(bytes)));
        }
        if let Some(items) = value.items() {
            let items = items.iter().map(|item| self.export(item));
            return Ok(WireValue::List(items.collect::<Outcome<_>>()?));
        }
        if let Some(entries) = value.entries() {
            let pairs = entries.iter().map(|(key, item)| Ok((key.to_str()?, self.export(item)?)));
            return Ok(WireValue::Dict(pairs.collect::<Outcome<_>>()?));
        }
        Ok(match value {
            Value::None => WireValue::None,
            Value::Str(text) if !text.attributes().is_empty() => {
                let attributes = text.attributes().iter();
                let pairs = attributes.map(|(name, it)| Ok((name.to_string(), self.export(it)?)));
                WireValue::Text {
                    text: text.to_string(),
                    attributes: pairs.collect::<Outcome<_>>()?,
                }
            }
            Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) => {
                WireValue::Json(value.to_json()?)
            }
            object => WireValue::Object { repr: object.repr()?, id: self.keep(object.clone()) },
        })
    }
}
