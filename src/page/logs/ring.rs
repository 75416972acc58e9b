//! A capped list of numbered entries, read from a cursor.

use std::collections::{HashMap, VecDeque};

const MOST_CURSORS: usize = 32;

pub struct Ring<T> {
    slots: VecDeque<Slot<T>>,
    capacity: usize,
    dropped: u64,
    /// When the latest of the dropped entries last changed, and its number.
    last_dropped: (u64, u64),
    /// Counts new entries and changes to old ones, so that a request which has ended is read again.
    clock: u64,
    /// How far each named reader has got, by the clock.
    cursors: HashMap<String, u64>,
}

struct Slot<T> {
    seq: u64,
    changed: u64,
    entry: T,
}

#[derive(Debug, Clone, Copy)]
pub enum Since<'a> {
    /// What is new to the reader of this name, whose cursor then moves.
    LastRead(&'a str),
    /// The entries after this number. No cursor moves.
    Seq(u64),
}

pub struct LogExcerpt<T> {
    /// Oldest first, each with its number.
    pub entries: Vec<(u64, T)>,
    /// How many the ring has let go in all, if any of them would have been read; else zero.
    pub dropped: u64,
    /// How many that it holds lie before the cursor.
    pub earlier: usize,
}

impl<T: Clone> Ring<T> {
    pub(in crate::page) fn new(capacity: usize) -> Self {
        Self {
            slots: VecDeque::new(),
            capacity,
            dropped: 0,
            last_dropped: (0, 0),
            clock: 0,
            cursors: HashMap::new(),
        }
    }

    pub(in crate::page) fn push(&mut self, seq: u64, entry: T) {
        self.clock += 1;
        self.slots.push_back(Slot { seq, changed: self.clock, entry });
        if self.slots.len() > self.capacity
            && let Some(oldest) = self.slots.pop_front()
        {
            self.dropped += 1;
            self.last_dropped = (self.last_dropped.0.max(oldest.changed), oldest.seq);
        }
    }

    pub(in crate::page) fn get(&self, seq: u64) -> Option<&T> {
        self.slots.iter().find(|slot| slot.seq == seq).map(|slot| &slot.entry)
    }

    /// The newest entry that fits among the last `depth`. With `is_news`, readers get it again.
    pub(in crate::page) fn update(
        &mut self,
        depth: usize,
        is_news: bool,
        fits: impl Fn(&T) -> bool,
    ) -> Option<(u64, &mut T)> {
        let slot = self.slots.iter_mut().rev().take(depth).find(|slot| fits(&slot.entry))?;
        if is_news {
            self.clock += 1;
            slot.changed = self.clock;
        }
        Some((slot.seq, &mut slot.entry))
    }

    pub fn read(&mut self, since: Since) -> LogExcerpt<T> {
        let (clock, seq) = match since {
            Since::Seq(seq) => (0, seq),
            Since::LastRead(reader) => {
                if self.cursors.len() >= MOST_CURSORS {
                    self.cursors.retain(|name, _| name.is_empty() || name == reader);
                }
                (self.cursors.insert(reader.to_owned(), self.clock).unwrap_or(0), 0)
            }
        };
        let unread = self.slots.iter().filter(|slot| slot.changed > clock && slot.seq > seq);
        let entries: Vec<_> = unread.map(|slot| (slot.seq, slot.entry.clone())).collect();
        let missed = self.last_dropped.0 > clock && self.last_dropped.1 > seq;
        LogExcerpt {
            earlier: self.slots.len() - entries.len(),
            entries,
            dropped: if missed { self.dropped } else { 0 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(ring: &mut Ring<char>, since: Since) -> (String, u64) {
        let reading = ring.read(since);
        (reading.entries.into_iter().map(|(_, letter)| letter).collect(), reading.dropped)
    }

    #[test]
    fn each_reader_gets_an_entry_once_and_again_when_it_changes() {
        let mut ring = Ring::new(3);
        ring.push(1, 'a');
        ring.push(2, 'b');
        assert_eq!(read(&mut ring, Since::LastRead("")), ("ab".into(), 0));
        *ring.update(3, true, |letter| *letter == 'a').unwrap().1 = 'A';
        ring.update(3, false, |letter| *letter == 'b').unwrap();
        assert_eq!(read(&mut ring, Since::Seq(1)), ("b".into(), 0));
        assert_eq!(read(&mut ring, Since::LastRead("")), ("A".into(), 0));
        assert_eq!(read(&mut ring, Since::LastRead("")), ("".into(), 0));
        assert_eq!(read(&mut ring, Since::LastRead("other")), ("Ab".into(), 0));
    }

    #[test]
    fn only_a_reader_who_missed_entries_hears_of_those_dropped() {
        let mut ring = Ring::new(2);
        (1..).zip("ab".chars()).for_each(|(seq, letter)| ring.push(seq, letter));
        ring.read(Since::LastRead(""));
        (3..).zip("cd".chars()).for_each(|(seq, letter)| ring.push(seq, letter));
        assert_eq!(read(&mut ring, Since::LastRead("")), ("cd".into(), 0));
        assert_eq!(read(&mut ring, Since::Seq(2)), ("cd".into(), 0));
        assert_eq!(read(&mut ring, Since::Seq(0)), ("cd".into(), 2));
        (5..).zip("efg".chars()).for_each(|(seq, letter)| ring.push(seq, letter));
        assert_eq!(read(&mut ring, Since::LastRead("")), ("fg".into(), 5));
    }
}
