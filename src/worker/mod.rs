//! The detached process that owns one profile's browser and serves its sessions.
//!
//! A worker lives exactly as long as its connection to the browser. The next call starts another,
//! so a crash, a kill, a dropped socket and an idle close are all recovered from in the same way.
//! A managed browser ends with it, and a leased one is given back.

mod address;
mod dropped;
mod listener;
mod person;
mod plain;
mod supervisor;

pub use address::{Address, address_path, is_running};

use crate::api::settings;
use crate::api::wire::{self, Window};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp;
use crate::store::{self, Home, Profile, ProfileName, Provider};
use crate::sys::{files, process};
use address::ProfileLease;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::ExitCode;

/// The first argument that makes the program a worker. The second is its [`WorkerOptions`] as JSON.
pub const COMMAND: &str = "_worker";

#[derive(Debug, Serialize, Deserialize)]
pub struct WorkerOptions {
    pub home: PathBuf,
    pub profile: ProfileName,
    /// Which of the profile's workers this is.
    pub number: u32,
    /// Without its endpoint, which comes by the environment: anyone can read a command line.
    pub provider: Provider,
    pub window: Window,
    /// What a plain window opens at.
    pub page: Option<String>,
}

/// What a starting worker tells the caller that started it.
#[derive(Debug, Serialize, Deserialize)]
pub enum StartReport {
    /// Sent each second while a browser is waited for, now and then with words for a person.
    Waiting(Option<String>),
    Finished(Result<()>),
}

/// Says on standard output whether the browser started. Then serves until it is time to
/// close.
pub fn main(options: &str) -> ExitCode {
    match serve(options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report_start(Err(error));
            ExitCode::FAILURE
        }
    }
}

fn serve(options: &str) -> Result<()> {
    let options: WorkerOptions = serde_json::from_str(options).map_err(|cause| {
        ErrorKind::Usage.error(format!("{COMMAND} is not for people to run: {cause}."))
    })?;
    let profile = Home::locate(Some(&options.home))?.existing(&options.profile)?;
    let profile = profile.with_worker(options.number);
    let provider = crate::browser::complete_provider(options.provider);
    let profile = match &provider.user_data_dir {
        Some(folder) if provider.kind.is_managed() => profile.in_folder(folder),
        _ => profile,
    };
    start_trace()?;
    let lease = ProfileLease::take(&profile, &provider)?;
    match options.window {
        Window::Plain => {
            plain::serve(&profile, lease, options.page.as_deref().unwrap_or("about:blank"))
        }
        window => supervisor::serve(&profile, &provider, lease, window),
    }
}

fn start_trace() -> Result<()> {
    if let Some(path) = settings::TRACE.path() {
        let file = files::private_options().append(true).create(true).open(&path);
        cdp::trace_to(file.map_err(|cause| store::file_error("write the trace", &path, &cause))?);
    }
    Ok(())
}

/// Tells the caller that started us to go on, and leaves its folder free to be removed.
fn report_ready(profile: &Profile) {
    let _ = std::env::set_current_dir(profile.home().root());
    report_start(Ok(()));
}

fn report_start(outcome: Result<()>) {
    // The caller that started us may have gone.
    let _ = wire::send(std::io::stdout(), &StartReport::Finished(outcome));
}

/// Fails once nobody wants the browser any more.
fn report_waiting(words: Option<String>) -> Result<()> {
    let has_caller = wire::send(std::io::stdout(), &StartReport::Waiting(words)).is_ok();
    if !has_caller || process::is_asked_to_end() {
        bail!(Cancelled, "The wait for a browser was cancelled.");
    }
    Ok(())
}

/// Adds a line to `worker.log`.
fn log(profile: &Profile, what: &str) {
    use std::io::Write;
    let line = format!(
        "{} {} {what}\n",
        crate::sys::clock::stamp(crate::sys::clock::now()),
        profile.name()
    );
    let _ = profile.home().worker_log().map(|mut file| file.write_all(line.as_bytes()));
}
