//! `update`, and the upkeep that follows every command: the guide, and once a day a look for a new
//! release.

use super::{Context, Report};
use crate::api::settings;
use crate::base::release::{Release, Version};
use crate::base::{ErrorKind, Result};
use crate::setup::feed::{Feed, Manifest};
use crate::setup::{guide, swap};
use crate::store::{FileLock, Home};
use crate::sys::{clock, spawn};
use crate::{bail, client};
use serde::Serialize;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// The only argument of the detached process that makes the daily check.
pub const DAILY_COMMAND: &str = "_update";
const REBUILD: &str = "To rebuild it, run `git pull`, then `cargo install --path .`, in its clone.";

/// Never fails, and costs a few small reads. A value that is neither on nor off counts as the
/// careful one.
pub fn upkeep(home: &Home) {
    if settings::NO_GUIDE_INSTALL.is_on() == Ok(false) && home.is_set_up() {
        guide::places().iter().for_each(|place| drop(guide::refresh(place)));
    }
    if settings::NO_UPDATE_CHECK.is_on() == Ok(false)
        && Feed::own().is_some()
        && home.claim_update_check()
        && let (Ok(program), Ok(log)) = (spawn::own_program(), home.update_log())
    {
        let mut check = Command::new(program);
        check
            .arg(DAILY_COMMAND)
            .env(settings::HOME.variable, home.root())
            .current_dir(home.root())
            .stderr(log);
        let _ = spawn::detached(check);
    }
}

/// The detached process's whole life.
pub fn daily_check() {
    let Ok(home) = super::home() else { return };
    // Yesterday's may still be waiting for a browser to close.
    let Ok(Some(_alone)) = FileLock::take(&home.root().join(".update.lock"), Duration::ZERO) else {
        return;
    };
    let tell = |line: String| home.leave_update_notice(&line).map(|()| line);
    let check = || {
        let (feed, own) = (own_feed()?, Version::own());
        let Some(latest) = newer(&feed)? else {
            return Ok(format!("{own} is the latest release."));
        };
        let available = format!("novi-browser {} is available; this is {own}.", latest.version);
        if Release::own().is_none() {
            return tell(format!("{available} {REBUILD}"));
        }
        if settings::AUTO_UPDATE.text().is_some() && settings::AUTO_UPDATE.is_on() != Ok(true) {
            return tell(format!("{available} Install it: novi-browser update"));
        }
        let archive = feed.archive(&latest)?;
        log(&home, &format!("{} will be installed when no browser runs.", latest.version));
        match client::once_none_runs(&home, || swap::install(&archive, latest.version)) {
            Ok(program) => {
                refresh_guides_with(&program);
                tell(format!("novi-browser was updated from {own} to {}.", latest.version))
            }
            // Such as a program in a folder that only an administrator may write to.
            Err(error) if error.kind == ErrorKind::File => tell(format!("{available} {error}")),
            Err(error) => Err(error),
        }
    };
    log(&home, &check().unwrap_or_else(|error| error.to_string()));
}

fn log(home: &Home, what: &str) {
    let _ =
        home.update_log().map(|mut file| writeln!(file, "{} {what}", clock::stamp(clock::now())));
}

#[derive(Debug, Serialize)]
pub struct Updated {
    pub previous: Version,
    pub version: Version,
    /// Browsers whose workers are still of the previous version.
    pub running: usize,
}

/// Running workers keep the file that they started from, so this need not wait for them.
pub fn update(context: &Context) -> Result<Updated> {
    let previous = Version::own();
    if Release::own().is_none() {
        let latest = Feed::own().map(|feed| feed.latest()).transpose()?;
        let latest = latest
            .map(|latest| format!(" The latest release is {}.", latest.version))
            .unwrap_or_default();
        bail!(
            Failed,
            "This novi-browser {previous} was built from source, so it cannot update \
             itself.{latest} {REBUILD}"
        );
    }
    let feed = own_feed()?;
    let Some(latest) = newer(&feed)? else {
        return Ok(Updated { previous, version: previous, running: 0 });
    };
    refresh_guides_with(&swap::install(&feed.archive(&latest)?, latest.version)?);
    let updated = Updated {
        previous,
        version: latest.version,
        running: client::running(&context.home)?.len(),
    };
    log(&context.home, &updated.to_string());
    // It would announce what has just been installed.
    context.home.take_update_notice();
    Ok(updated)
}

fn own_feed() -> Result<Feed> {
    let variable = settings::VERSION_URL.variable;
    Feed::own().ok_or_else(|| {
        ErrorKind::Failed.error(format!("This build knows no feed. Set {variable} to one."))
    })
}

fn newer(feed: &Feed) -> Result<Option<Manifest>> {
    let (latest, own) = (feed.latest()?, Version::own());
    if latest.version < own {
        bail!(
            Failed,
            "{} offers {}, which is older than this {own}. A downgrade is refused.",
            feed.url,
            latest.version
        );
    }
    Ok(Some(latest).filter(|latest| latest.version > own))
}

/// The new guide is inside the new program, and any command of that does the upkeep.
fn refresh_guides_with(program: &Path) {
    let mut command = Command::new(program);
    command.arg("sessions").env(settings::NO_UPDATE_CHECK.variable, "1");
    let _ = spawn::ask(&mut command, "", Duration::from_secs(30));
}

impl Report for Updated {}

impl fmt::Display for Updated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { previous, version, running } = self;
        if previous == version {
            return write!(f, "novi-browser {version} is the latest release.");
        }
        let later =
            if *running > 0 { " Running browsers move to it when they next start." } else { "" };
        write!(f, "Updated novi-browser from {previous} to {version}.{later}")
    }
}
