//! Each key's latest state. A process keeps it between its reads of a long ledger, and then reads
//! only what has been appended.

use super::ledger::{Entry, KeyState};
use super::{disk, lines};
use crate::base::{Result, lock};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

/// So much of the file is read again, to tell that it has only grown. A shorter one is read whole.
const OVERLAP: usize = 16 << 10;

static KEPT: Mutex<BTreeMap<PathBuf, Index>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct Index {
    /// In the order in which the keys first appeared.
    entries: Vec<Entry>,
    places: HashMap<String, usize>,
    open: BTreeSet<usize>,
    /// The file as it was last read.
    length: u64,
    tail: Vec<u8>,
    modified: Option<SystemTime>,
}

impl Index {
    /// The caller holds a lock on the file.
    pub fn consult<T>(file: &File, path: &Path, read: impl FnOnce(&Self) -> T) -> Result<T> {
        let failure = |cause| disk::failure("read", path, &cause);
        let metadata = file.metadata().map_err(failure)?;
        let mut kept = lock(&KEPT);
        let known = kept.remove(path).filter(|index| {
            let was_edited =
                metadata.len() == index.length && metadata.modified().ok() != index.modified;
            index.tail.len() == OVERLAP && !was_edited
        });
        let mut index = match known.map(|index| index.catch_up(file, path)) {
            Some(Ok(Some(index))) => index,
            Some(Err(cause)) => return Err(failure(cause)),
            _ => {
                let mut index = Self::default();
                index.take_in(&lines::contents(file, path)?, path)?;
                index
            }
        };
        index.modified = metadata.modified().ok();
        Ok(read(kept.entry(path.into()).or_insert(index)))
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.entries.clone()
    }

    pub fn latest(&self, key: &str) -> Option<Entry> {
        Some(self.entries[*self.places.get(key)?].clone())
    }

    pub fn open_intents(&self) -> Vec<Entry> {
        self.open.iter().map(|place| self.entries[*place].clone()).collect()
    }

    /// `None` if the file must be read from its start, which also gives damage its line number.
    fn catch_up(mut self, mut file: &File, path: &Path) -> io::Result<Option<Self>> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.length - self.tail.len() as u64))?;
        file.read_to_end(&mut bytes)?;
        let Some(added) = bytes.strip_prefix(self.tail.as_slice()) else { return Ok(None) };
        Ok(self.take_in(added, path).is_ok().then_some(self))
    }

    fn take_in(&mut self, bytes: &[u8], path: &Path) -> Result<()> {
        for (number, line) in lines::split(bytes) {
            match serde_json::from_slice(line) {
                Ok(entry) => self.add(entry),
                // A write that was cut short never returned, so nobody acted on it.
                Err(_)
                    if serde_json::from_slice::<serde_json::Value>(line)
                        .is_err_and(|cause| cause.is_eof()) => {}
                // Any other damage could hide a key that is blocked.
                Err(_) => {
                    let cause = format_args!("line {number} is not a ledger entry");
                    return Err(disk::broken(path, cause));
                }
            }
        }
        self.length += bytes.len() as u64;
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(OVERLAP)..]);
        self.tail.drain(..self.tail.len().saturating_sub(OVERLAP));
        Ok(())
    }

    fn add(&mut self, entry: Entry) {
        let place = *self.places.entry(entry.key.clone()).or_insert(self.entries.len());
        match self.entries.get_mut(place) {
            Some(known) => known.follow_with(entry),
            None => self.entries.push(entry),
        }
        if self.entries[place].state == KeyState::Intent {
            self.open.insert(place);
        } else {
            self.open.remove(&place);
        }
    }
}
