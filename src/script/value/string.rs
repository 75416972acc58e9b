//! Strings, indexed by code point.

use super::Value;
use crate::script::limits::Charge;
use std::cell::RefCell;

/// Code points between two marks.
const STRIDE: usize = 32;

pub struct Str {
    text: String,
    chars: usize,
    /// The byte offset of every `STRIDE`th code point, as far as anyone has indexed. ASCII needs
    /// none.
    marks: RefCell<Vec<usize>>,
    attributes: Vec<(&'static str, Value)>,
    charge: Charge,
}

impl Str {
    pub fn new(text: String) -> Self {
        let (chars, charge) =
            (text.chars().count(), Charge::new(text.len() + size_of::<Self>() / 2));
        Self { text, chars, marks: RefCell::default(), attributes: Vec::new(), charge }
    }

    pub fn with_attributes(self, attributes: Vec<(&'static str, Value)>) -> Self {
        Self { attributes, ..self }
    }

    pub fn attributes(&self) -> &[(&'static str, Value)] {
        &self.attributes
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn chars_len(&self) -> usize {
        self.chars
    }

    pub fn push(&mut self, more: &Str) {
        self.text.push_str(more);
        self.chars += more.chars;
        self.attributes.clear();
        self.charge.set(self.text.len() + size_of::<Self>() / 2);
    }

    /// Where code point `index` starts; the end, for an index past it.
    pub fn byte_offset(&self, index: usize) -> usize {
        if index >= self.chars || self.chars == self.text.len() {
            return if index >= self.chars { self.text.len() } else { index };
        }
        let mut marks = self.marks.borrow_mut();
        while marks.len() <= index / STRIDE {
            let next = marks.last().map_or(0, |&last| self.advance(last, STRIDE));
            marks.push(next);
        }
        self.advance(marks[index / STRIDE], index % STRIDE)
    }

    /// The offset that lies `chars` code points after `offset`.
    fn advance(&self, mut offset: usize, mut chars: usize) -> usize {
        while chars > 0
            && let Some(first) = self.text.as_bytes().get(offset)
        {
            offset += match first {
                ..0x80 => 1,
                0x80..0xE0 => 2,
                0xE0..0xF0 => 3,
                _ => 4,
            };
            chars -= 1;
        }
        offset
    }

    pub fn char_at(&self, index: usize) -> &str {
        let start = self.byte_offset(index);
        &self.text[start..self.advance(start, 1)]
    }

    /// The number of code points before byte `offset`.
    pub fn char_index(&self, offset: usize) -> usize {
        if self.chars == self.text.len() {
            return offset;
        }
        self.byte_offset(offset.min(self.chars - 1));
        let marks = self.marks.borrow();
        let mark = marks.partition_point(|&at| at <= offset) - 1;
        mark * STRIDE + self.text[marks[mark]..offset].chars().count()
    }

    pub fn between(&self, start: usize, end: usize) -> &str {
        &self.text[self.byte_offset(start)..self.byte_offset(end.max(start))]
    }
}

impl std::ops::Deref for Str {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
