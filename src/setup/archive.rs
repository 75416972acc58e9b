//! Unpacking a zip archive whose entries must all stay inside one folder.

use crate::sys::files;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path};

/// Far above any browser, and below a full disk.
const MOST_BYTES: u64 = 4 << 30;

/// Checks each entry's CRC. `folder` must be new, and is left for the caller to remove on an error.
pub fn unpack(archive: File, folder: &Path) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(BufReader::new(archive))?;
    let (mut links, mut room) = (Vec::new(), MOST_BYTES);
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if !stays_inside(&name) {
            return Err(io::Error::other(format!("its entry {name:?} leads out of the folder")));
        }
        let path = folder.join(&name);
        files::create_private_dir(if entry.is_dir() {
            &path
        } else {
            path.parent().unwrap_or(folder)
        })?;
        if entry.is_symlink() {
            let target = io::read_to_string(entry.by_ref().take(4096))?;
            // A macOS bundle's links only ever lead down, and no chain of such links can lead out.
            if !stays_inside(&target) {
                return Err(io::Error::other(format!(
                    "its link {name:?} may lead out of the folder"
                )));
            }
            links.push((target, path));
        } else if !entry.is_dir() {
            let mut file = files::private_options().write(true).create_new(true).open(&path)?;
            room -= io::copy(&mut entry.by_ref().take(room), &mut file)?;
            if room == 0 {
                return Err(io::Error::other(format!(
                    "it unpacks to more than {} GB",
                    MOST_BYTES >> 30
                )));
            }
            if entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0) {
                files::make_executable(&path)?;
            }
        }
    }
    // Last, so that no file is written through a link.
    links.iter().try_for_each(|(target, link)| files::symlink(Path::new(target), link))
}

fn stays_inside(name: &str) -> bool {
    let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !name.is_empty() && !name.contains(['\\', ':']) && Path::new(name).components().all(leads_down)
}
