//! Reads one of the process's output streams, which hold what scripts print and, in marked lines,
//! the process's messages.

use super::FromPython;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// For one script, with what its handlers print until the next one starts.
pub const MOST_OUTPUT_BYTES: usize = 64 << 20;
/// What a line costs in the queue besides its text.
const LINE_OVERHEAD: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Errors,
}

pub enum Event {
    Printed(Stream, String),
    Message(FromPython),
    /// A message that could not be read.
    Garbled(serde_json::Error),
    /// Output is over the limit, and is being dropped.
    Flooded,
    Closed,
}

pub(super) struct Reader {
    pub stream: Stream,
    pub mark: String,
    /// Of both streams, since the last script started.
    pub printed_bytes: Arc<AtomicUsize>,
}

impl Reader {
    /// A message comes in pieces. Each is the mark, a digit that says whether it is the first, one
    /// that says whether it is the last, and text up to the line's end.
    pub fn read(&self, source: impl Read, deliver: impl Fn(Event)) {
        let mut source = BufReader::new(source);
        let mut message = String::new();
        loop {
            let mut line = Vec::new();
            let read = source.by_ref().take(MOST_OUTPUT_BYTES as u64).read_until(b'\n', &mut line);
            if !matches!(read, Ok(1..)) {
                return deliver(Event::Closed);
            }
            let line = String::from_utf8_lossy(&line);
            let (printed, piece) = line.split_once(&self.mark).unwrap_or((&line, ""));
            if let Some(event) = self.count(printed) {
                deliver(event);
            }
            let Some((flags, text)) = piece.split_at_checked(2) else { continue };
            if flags.starts_with('1') {
                message.clear();
            }
            message.push_str(text.trim_end_matches(['\r', '\n']));
            if flags.ends_with('1') {
                deliver(serde_json::from_str(&message).map_or_else(Event::Garbled, Event::Message));
            }
        }
    }

    fn count(&self, printed: &str) -> Option<Event> {
        if printed.is_empty() {
            return None;
        }
        let size = printed.len() + LINE_OVERHEAD;
        let before = self.printed_bytes.fetch_add(size, Ordering::Relaxed);
        if before + size <= MOST_OUTPUT_BYTES {
            return Some(Event::Printed(self.stream, printed.into()));
        }
        (before <= MOST_OUTPUT_BYTES).then_some(Event::Flooded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::Question;
    use std::cell::RefCell;

    #[test]
    fn messages_are_put_together_from_among_the_output() {
        let reader =
            Reader { stream: Stream::Output, mark: "<m>".into(), printed_bytes: Arc::default() };
        let source = "a\n<m>10cut off\nb<m>10{\"mark_\nchild\n<m>01ref\": \"e1\"}\nend";
        let seen = RefCell::new(Vec::new());
        reader.read(source.as_bytes(), |event| {
            seen.borrow_mut().push(match event {
                Event::Printed(_, text) => text,
                Event::Message(FromPython::Question(Question::MarkRef(name))) => name,
                Event::Closed => "closed".into(),
                _ => "other".into(),
            });
        });
        assert_eq!(seen.into_inner(), ["a\n", "b", "child\n", "e1", "end", "closed"]);
    }
}
