//! Facts about this machine that decide how a browser is started.

pub use super::os::machine::*;

use std::path::PathBuf;

/// The first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    let in_folder =
        |folder: PathBuf| names.iter().map(|name| folder.join(name)).find(|path| is_program(path));
    std::env::split_paths(&std::env::var_os("PATH")?).find_map(in_folder)
}

/// Where each browser's installer puts the program itself, under one of the [`install_roots`].
/// What is on `PATH` is often a slow shell script.
pub struct InstallPaths {
    pub chrome: &'static [&'static str],
    pub chromium: &'static [&'static str],
    pub edge: &'static [&'static str],
    pub shell: &'static [&'static str],
}
