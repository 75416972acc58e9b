//! Putting a new release in this program's place. Whenever that stops, the place holds a whole
//! program.

use crate::bail;
use crate::base::release::Version;
use crate::base::{ErrorKind, Result, id};
use crate::store::file_error;
use crate::sys::{files, spawn};
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// The program's names. Where links are not to be had, the second is a copy.
pub const NAMES: [&str; 2] = ["novi-browser", "novi-browser-mcp"];
const DRAFT: &str = ".novi-browser-new-";
const PATIENCE: Duration = Duration::from_secs(30);

/// Unpacks the program of a verified archive beside ours, tries it, and swaps it in. Gives its
/// path.
pub fn install(archive: &[u8], version: Version) -> Result<PathBuf> {
    let own = spawn::own_program().and_then(fs::canonicalize);
    let own = own.map_err(|cause| {
        ErrorKind::Failed.error(format!("Cannot find this program's file: {cause}."))
    })?;
    let copies = NAMES.map(|name| own.with_file_name(format!("{name}{EXE_SUFFIX}")));
    let has_usual_name = copies.contains(&own);
    let program =
        if has_usual_name && copies[0].is_file() { copies[0].clone() } else { own.clone() };
    // We may have waited long, and somebody may have installed another meanwhile.
    if let Some(there) = version_of(&program).ok().filter(|there| *there >= version) {
        bail!(Failed, "{} is already at {there}. Nothing was installed.", program.display());
    }
    remove_drafts(&own);
    for other in
        copies.iter().filter(|it| has_usual_name && **it != own && it.is_file() && !it.is_symlink())
    {
        replace(other, archive, version)?;
    }
    replace(&own, archive, version).map(|()| program)
}

fn replace(program: &Path, archive: &[u8], version: Version) -> Result<()> {
    let draft = program.with_file_name(format!("{DRAFT}{}{EXE_SUFFIX}", id::random_hex(6)?));
    let attempt = || {
        unpack(archive, &draft, program)
            .map_err(|cause| file_error("unpack the new program beside", program, &cause))?;
        match version_of(&draft) {
            Ok(said) if said == version => {}
            Ok(said) => {
                bail!(Failed, "The release {version} calls itself {said}. Nothing was installed.")
            }
            Err(cause) => bail!(
                Failed,
                "The release {version} does not run here: {cause}. Nothing was installed."
            ),
        }
        files::replace_program(&draft, program)
            .map_err(|cause| file_error("replace", program, &cause))
    };
    attempt().inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn unpack(archive: &[u8], draft: &Path, like: &Path) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
    let mut file = File::create_new(draft)?;
    io::copy(&mut zip.by_name(&format!("{}{EXE_SUFFIX}", NAMES[0]))?, &mut file)?;
    file.set_permissions(like.metadata()?.permissions())?;
    file.sync_all()
}

fn version_of(program: &Path) -> io::Result<Version> {
    let answer = spawn::ask(Command::new(program).arg("--version"), "", PATIENCE)?;
    let said =
        answer.stdout.trim().strip_prefix("novi-browser ").filter(|_| answer.code == Some(0));
    said.and_then(Version::parse)
        .ok_or_else(|| io::Error::other(format!("it said {:?}", answer.stderr.trim())))
}

/// What a killed update left, and on Windows the programs that earlier updates moved aside.
fn remove_drafts(program: &Path) {
    let beside =
        program.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    for draft in beside.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT)) {
        let _ = fs::remove_file(draft.path());
    }
}
