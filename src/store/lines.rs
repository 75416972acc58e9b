//! Append-only files with one JSON object to a line.

use super::FileLock;
use super::disk::{self, failure};
use crate::base::Result;
use crate::sys::files;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// The whole file, with no append half done. A missing file is empty.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    open_shared(path)?.map_or(Ok(Vec::new()), |locked| contents(&locked.0, path))
}

/// Gives each line that holds something, with no more than one in memory.
pub fn for_each(path: &Path, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let Some(locked) = open_shared(path)? else { return Ok(()) };
    for (index, line) in BufReader::new(&locked.0).split(b'\n').enumerate() {
        let line = line.map_err(|cause| failure("read", path, &cause))?;
        if index == 0 {
            refuse_utf16(&line, path)?;
        }
        split(&line).for_each(|(_, line)| visit(line));
    }
    Ok(())
}

/// Nobody appends while the lock lives. `None` for a missing file.
pub fn open_shared(path: &Path) -> Result<Option<FileLock>> {
    match File::open(path) {
        Ok(file) => FileLock::shared(file, path).map(Some),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failure("read", path, &cause)),
    }
}

pub fn contents(mut file: &File, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()
        .and_then(|()| file.read_to_end(&mut bytes))
        .map_err(|cause| failure("read", path, &cause))?;
    refuse_utf16(&bytes, path)?;
    Ok(bytes)
}

/// Such a file cannot be appended to: its lines would be in two encodings.
fn refuse_utf16(bytes: &[u8], path: &Path) -> Result<()> {
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err(disk::broken(path, "it was saved as UTF-16, and must be UTF-8"));
    }
    Ok(())
}

/// The lines that hold something, each with its number. Only LF ends a line.
pub fn split(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).split(|&byte| byte == b'\n');
    (1..).zip(lines.map(trim)).filter(|(_, line)| !line.is_empty())
}

/// A power cut can leave zeros where the last write should be.
fn trim(line: &[u8]) -> &[u8] {
    let filled = |byte: &u8| !matches!(byte, 0 | b' ' | b'\t' | b'\r');
    let start = line.iter().position(filled).unwrap_or(0);
    &line[start..line.iter().rposition(filled).map_or(start, |last| last + 1)]
}

/// Nobody else reads or writes the file while this lives.
pub struct Appender<'a> {
    locked: FileLock,
    path: &'a Path,
}

impl<'a> Appender<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        disk::create_dir(disk::folder_of(path))?;
        // Not in append mode, in which Windows cannot take a failed write back.
        let file =
            files::private_options().read(true).write(true).create(true).truncate(false).open(path);
        Ok(Self {
            locked: FileLock::exclusive(
                file.map_err(|cause| failure("open", path, &cause))?,
                path,
            )?,
            path,
        })
    }

    pub fn file(&self) -> &File {
        &self.locked.0
    }

    /// The line is on disk when this returns. On an error the file is as it was.
    pub fn append(self, record: &impl Serialize) -> Result<()> {
        self.write(serde_json::to_vec(record), true)
    }

    /// Without waiting for the disk, for what a power cut may take.
    pub fn append_unsynced(self, record: &impl Serialize) -> Result<()> {
        self.write(serde_json::to_vec(record), false)
    }

    fn write(self, record: serde_json::Result<Vec<u8>>, sync: bool) -> Result<()> {
        let record = record.map_err(|cause| failure("write", self.path, &cause.into()))?;
        let mut file = &self.locked.0;
        let length =
            file.seek(SeekFrom::End(0)).map_err(|cause| failure("write", self.path, &cause))?;
        let mut write = || {
            let mut last = [b'\n'];
            if length > 0 {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            // A torn last line must not swallow this one.
            let mut line = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
            line.extend_from_slice(&record);
            line.push(b'\n');
            file.write_all(&line)?;
            if !sync {
                return Ok(());
            }
            file.sync_data()?;
            if length == 0 { files::sync_dir(disk::folder_of(self.path)) } else { Ok(()) }
        };
        write().map_err(|cause| {
            let _ = self.locked.0.set_len(length);
            failure("write", self.path, &cause)
        })
    }
}
