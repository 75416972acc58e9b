//! Copying the files that hold logins out of a closed Chrome profile. The source is only ever read.

use super::{Brand, installed};
use crate::bail;
use crate::base::Result;
use crate::snapshot::clean;
use crate::store::{self, file_error};
use crate::sys::files;
use serde::Serialize;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(super) const LOCAL_STATE: &str = "Local State";
/// Windows has them one folder down.
pub(super) const COOKIE_FILES: [&str; 2] = ["Cookies", "Network/Cookies"];
/// What SQLite may keep beside a database.
const SIDE_FILES: [&str; 3] = ["", "-journal", "-wal"];
const STORAGE: [&str; 2] = ["Local Storage", "IndexedDB"];

/// One of the profiles in a user data folder.
#[derive(Debug, Serialize)]
pub struct ChromeProfile {
    pub user_data_dir: PathBuf,
    pub profile_directory: String,
    pub name: String,
    pub running: bool,
}

/// Those in `only`, or else those of the everyday browsers.
pub fn chrome_profiles(only: Option<PathBuf>) -> Vec<ChromeProfile> {
    let mut found = Vec::new();
    for folder in installed::named_or_everyday(only.as_deref()) {
        let state =
            store::read_json::<Value>(&folder.join(LOCAL_STATE)).ok().flatten().unwrap_or_default();
        found.extend(state["profile"]["info_cache"].as_object().into_iter().flatten().map(
            |(directory, about)| ChromeProfile {
                user_data_dir: folder.clone(),
                profile_directory: clean(directory),
                name: clean(about["name"].as_str().unwrap_or_default()),
                running: installed::is_in_use(&folder),
            },
        ));
    }
    found
}

/// The files of a source as they were when it was looked at.
#[derive(Debug, PartialEq)]
pub struct LoginFiles {
    folder: PathBuf,
    directory: String,
    with_storage: bool,
    files: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

impl LoginFiles {
    pub fn survey(folder: &Path, directory: &str, with_storage: bool) -> Result<Self> {
        if Path::new(directory).file_name() != Some(directory.as_ref()) {
            bail!(
                Usage,
                "--profile-directory is a folder's name, such as Default. `import --list` shows \
                 them."
            );
        }
        let profile = folder.join(directory);
        if !folder.join(LOCAL_STATE).is_file() || !profile.is_dir() {
            bail!(
                Usage,
                "{} is not a Chrome user data folder with the profile {directory:?}. `import \
                 --list` shows them.",
                folder.display()
            );
        }
        if installed::is_in_use(folder) {
            bail!(
                Busy,
                "A browser has {} open, so nothing was imported. Quit it, then try again.",
                folder.display()
            );
        }
        [folder, &profile, &profile.join("Network")]
            .into_iter()
            .try_for_each(|path| look_at(path).map(drop))?;
        let cookies =
            COOKIE_FILES.iter().flat_map(|name| SIDE_FILES.map(|side| format!("{name}{side}")));
        let storage = if with_storage { STORAGE.as_slice() } else { &[] };
        let names = cookies.chain(storage.iter().map(ToString::to_string));
        let mut waiting: Vec<_> =
            names.map(|name| profile.join(name)).chain([folder.join(LOCAL_STATE)]).collect();
        let mut files = Vec::new();
        while let Some(path) = waiting.pop() {
            match look_at(&path)? {
                _ if path.file_name().is_some_and(|name| {
                    name.to_string_lossy().starts_with("chrome-extension_")
                }) => {}
                Some(found) if found.is_dir() => {
                    let entries =
                        path.read_dir().and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
                    waiting.extend(
                        entries
                            .map_err(|cause| file_error("read", &path, &cause))?
                            .iter()
                            .map(|it| it.path()),
                    );
                }
                Some(found) => files.push((path, found.len(), found.modified().ok())),
                None => {}
            }
        }
        files.sort();
        Ok(Self { folder: folder.into(), directory: directory.into(), with_storage, files })
    }

    /// The browser that made them, if the folder tells.
    pub fn brand(&self) -> Option<Brand> {
        installed::everyday_owner(&self.folder)
    }

    /// Makes them the default profile of the user data folder `to`, which the caller removes if
    /// this fails.
    pub fn copy_to(&self, to: &Path) -> Result<()> {
        let profile = self.folder.join(&self.directory);
        let copy = |from: &Path, to: PathBuf| {
            to.parent().map_or(Ok(()), files::create_private_dir)?;
            io::copy(
                &mut File::open(from)?,
                &mut files::private_options().write(true).create_new(true).open(to)?,
            )
        };
        for (from, inner) in self
            .files
            .iter()
            .filter_map(|(path, ..)| Some((path, path.strip_prefix(&profile).ok()?)))
        {
            copy(from, to.join("Default").join(inner))
                .map_err(|cause| file_error("copy", from, &cause))?;
        }
        let state = store::read_json::<Value>(&self.folder.join(LOCAL_STATE))?.unwrap_or_default();
        let key = state.get("os_crypt").map_or_else(|| json!({}), |key| json!({ "os_crypt": key }));
        store::write_json(&to.join(LOCAL_STATE), &key)?;
        if Self::survey(&self.folder, &self.directory, self.with_storage)? != *self {
            bail!(
                Busy,
                "{} changed while it was copied, so nothing was imported. Try again.",
                profile.display()
            );
        }
        Ok(())
    }

    /// Whether the cookie store shows the marks that Chrome puts before an encrypted value.
    pub fn holds_cookies(&self) -> bool {
        let stores = COOKIE_FILES
            .iter()
            .flat_map(|name| fs::read(self.folder.join(&self.directory).join(name)));
        let is_mark = |bytes: &[u8]| matches!(bytes, b"v10" | b"v11" | b"v12" | b"v20");
        stores.into_iter().any(|bytes| bytes.windows(3).any(is_mark))
    }
}

/// `None` if there is nothing. A link could lead to any file, such as the passwords.
fn look_at(path: &Path) -> Result<Option<fs::Metadata>> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() || found.is_dir() => Ok(Some(found)),
        Ok(_) => bail!(
            Refused,
            "Refused: {} is a link or a special file, so nothing was imported.",
            path.display()
        ),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(file_error("read", path, &cause)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changes_or_appears_meanwhile_ends_the_copy() {
        let top = std::env::temp_dir().join(format!("novi-import-{}", std::process::id()));
        let write = |name: &str, text: &str| {
            store::write_unsynced(&top.join("from").join(name), text.as_bytes()).unwrap()
        };
        write(LOCAL_STATE, "{}");
        write("Default/Cookies", "one");
        let kinds = [None, Some("Default/Cookies"), Some("Default/IndexedDB/new")].map(|changed| {
            let files = LoginFiles::survey(&top.join("from"), "Default", true).unwrap();
            changed.inspect(|name| write(name, "another"));
            let _ = fs::remove_dir_all(top.join("to"));
            files.copy_to(&top.join("to")).err().map(|error| error.kind)
        });
        fs::remove_dir_all(top).unwrap();
        assert_eq!(
            kinds,
            [None, Some(crate::base::ErrorKind::Busy), Some(crate::base::ErrorKind::Busy)]
        );
    }
}
