//! Facts about this machine that decide how a browser is started.

pub use super::os::machine::*;

use std::path::PathBuf;

/// The first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    on_path(&names).find(|path| is_program(path))
}

/// As [`find_program`], but on Windows also the batch file by which npm installs a command. No
/// argument of a batch file may hold a line end.
pub fn find_command(name: &str) -> Option<PathBuf> {
    let program = find_program(name);
    if program.is_some() || !cfg!(windows) {
        return program;
    }
    on_path(&[format!("{name}.cmd")]).find(|path| path.is_file())
}

fn on_path(names: &[String]) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect();
    folders.into_iter().flat_map(|folder| names.iter().map(move |name| folder.join(name)))
}

/// Where each browser's installer puts the program itself, under one of the [`install_roots`].
/// What is on `PATH` is often a slow shell script.
pub struct InstallPaths {
    pub chrome: &'static [&'static str],
    pub chromium: &'static [&'static str],
    pub edge: &'static [&'static str],
    pub shell: &'static [&'static str],
}
