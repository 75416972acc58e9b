//! The end that `ssh` starts: it runs one command in the session's folder, and sends back what that
//! wrote.

use super::payload::{
    self, FILES_BYTES, GREETING, LINE_BYTES, RelayRequest, RelayResponse, RelayedFile, UnsentFile,
};
use super::{place, read_aside, read_line};
use crate::api::{settings, wire};
use crate::base::{ErrorKind, Result};
use crate::store::{Home, file_error};
use crate::sys::spawn;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::thread;
use std::time::{Duration, SystemTime};

pub fn main() -> ExitCode {
    let _ = writeln!(io::stdout(), "\n{GREETING}");
    let returned = serve().unwrap_or_else(|error| RelayResponse {
        code: Some(error.kind.exit_code()),
        stderr: format!("error: {error}\n"),
        ..RelayResponse::default()
    });
    wire::send(io::stdout(), &returned).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn serve() -> Result<RelayResponse> {
    let order = RelayRequest::parse(&read_line(&mut io::stdin().lock(), LINE_BYTES))?;
    let home =
        Home::locate(std::env::var_os(settings::HOME.variable).map(PathBuf::from).as_deref())?;
    let folder = home.relay_folder(&order.session)?;
    order.files.iter().try_for_each(|file| place(&folder, file))?;
    let before = listing(&folder);
    let mut returned = run(&order, &home, &folder).map_err(|cause| {
        ErrorKind::Unavailable.error(format!("The remote machine cannot run the command: {cause}."))
    })?;
    let mut room = FILES_BYTES;
    for (name, (bytes, _)) in
        listing(&folder).into_iter().filter(|(name, now)| before.get(name) != Some(now))
    {
        let (path, name) = (folder.join(&name), name.to_string_lossy().into_owned());
        let objection = payload::objection(&name, bytes)
            .or((bytes > room).then_some("the files are over 100 MB in all"));
        let read =
            || fs::read(&path).map_err(|cause| file_error("read", &path, &cause).to_string());
        match objection
            .map_or_else(read, |why| Err(format!("{why}, and stays at {}", path.display())))
        {
            Ok(content) => {
                room -= bytes;
                returned.files.push(RelayedFile { name, bytes: content });
            }
            Err(why) => returned.left.push(UnsentFile { name, why }),
        }
    }
    Ok(returned)
}

fn run(order: &RelayRequest, home: &Home, folder: &Path) -> io::Result<RelayResponse> {
    let mut child = Command::new(spawn::own_program()?)
        .args(&order.arguments)
        .current_dir(folder)
        .env(settings::HOME.variable, home.root())
        .env(settings::SESSION.variable, &order.session)
        .env_remove(settings::REMOTE.variable)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdin, input) = (child.stdin.take(), order.stdin.clone());
    thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
    let (stdout, stderr) = (read_aside(child.stdout.take()), read_aside(child.stderr.take()));
    // The caller keeps our input open for as long as it wants the command.
    let caller_has_gone = read_aside(Some(io::stdin()));
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if caller_has_gone.recv_timeout(Duration::from_millis(2)).is_ok() => {
                child.kill()?
            }
            None => {}
        }
    };
    let [stdout, stderr] = [stdout, stderr].map(|text| text.recv().unwrap_or_default());
    let code = status.code().and_then(|code| code.try_into().ok());
    Ok(RelayResponse { code, stdout, stderr, ..RelayResponse::default() })
}

/// The size and time of each plain file directly in the folder. Links are not followed.
fn listing(folder: &Path) -> BTreeMap<OsString, (u64, Option<SystemTime>)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter_map(|entry| {
        Some((entry.file_name(), entry.metadata().ok().filter(|it| it.is_file())?))
    });
    files.map(|(name, file)| (name, (file.len(), file.modified().ok()))).collect()
}
