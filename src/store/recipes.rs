//! `_recipes/NAME.py`, the saved recipes, and `results.jsonl`, what their rows gave.

use super::lines::{self, Appender};
use super::{Home, Profile, disk};
use crate::bail;
use crate::base::{Error, ErrorKind, Result, text};
use crate::sys::files;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const LONGEST_NAME: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub code: String,
}

impl Recipe {
    /// Whether the word names a recipe's file, and not a saved recipe.
    pub fn is_path(word: &str) -> bool {
        word.ends_with(".py") || word.contains(std::path::is_separator)
    }

    /// The recipe is named after its file.
    pub fn read(path: &Path) -> Result<Self> {
        let Some(bytes) = disk::read(path)? else {
            bail!(Usage, "There is no file {}.", path.display())
        };
        let code = text::decode(&bytes).map_err(|cause| {
            ErrorKind::Usage.error(format!("Cannot read {}: {cause}.", path.display()))
        })?;
        Ok(Self { name: path.file_stem().unwrap_or_default().to_string_lossy().into(), code })
    }
}

#[derive(Debug, Clone)]
pub struct Recipes {
    folder: PathBuf,
}

impl Home {
    /// A profile may be named `recipes`, but none starts with an underscore.
    pub fn recipes(&self) -> Recipes {
        Recipes { folder: self.root().join("_recipes") }
    }
}

impl Recipes {
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        if !is_name(name) {
            bail!(
                Usage,
                "{:?} is not a recipe's name. Use up to {LONGEST_NAME} letters, digits, hyphens \
                 and underscores, as in add-page.",
                text::clip(name, LONGEST_NAME)
            );
        }
        Ok(self.folder.join(format!("{name}.py")))
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).is_ok_and(|path| path.is_file())
    }

    /// Replaces a recipe of the same name.
    pub fn save(&self, name: &str, code: &str) -> Result<PathBuf> {
        let path = self.path(name)?;
        disk::write_atomic(&path, code.as_bytes())?;
        Ok(path)
    }

    pub fn get(&self, name: &str) -> Result<Recipe> {
        Recipe::read(&self.existing_path(name)?)
    }

    pub fn remove(&self, name: &str) -> Result<PathBuf> {
        let path = self.existing_path(name)?;
        disk::remove(&path)?;
        Ok(path)
    }

    /// In alphabetical order.
    pub fn names(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| disk::failure("read", &self.folder, &cause))?,
        };
        let mut names = Vec::new();
        for entry in entries.flatten() {
            let file = entry.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".py"));
            names.extend(name.filter(|name| is_name(name)).map(String::from));
        }
        names.sort();
        Ok(names)
    }

    fn existing_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name)?;
        if path.exists() { Ok(path) } else { Err(self.not_found(name)) }
    }

    fn not_found(&self, name: &str) -> Error {
        let names = self.names().unwrap_or_default();
        let hint = match text::nearest(name, names.iter().map(String::as_str)) {
            Some(near) => format!("Did you mean {near}?"),
            None => "`recipe list` and recipes() show them all.".to_owned(),
        };
        ErrorKind::NotFound.error(format!("There is no recipe {name:?}. {hint}"))
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'))
        && !files::is_device_name(name)
}

#[derive(Serialize, Deserialize)]
struct RowResult {
    key: String,
    result: String,
}

impl Profile {
    /// Keeps what a row printed, for the `--out` of a later command that skips the row.
    pub fn keep_row_result(&self, key: &str, result: String) -> Result<()> {
        Appender::open(&self.results_path())?
            .append_unsynced(&RowResult { key: key.into(), result })
    }

    /// By the row's key. A damaged line loses only its own result.
    pub fn row_results(&self) -> Result<HashMap<String, String>> {
        let bytes = lines::read(&self.results_path())?;
        let parsed = lines::split(&bytes).flat_map(|(_, line)| serde_json::from_slice(line));
        Ok(parsed.map(|RowResult { key, result }| (key, result)).collect())
    }

    fn results_path(&self) -> PathBuf {
        self.dir().join("results.jsonl")
    }
}
