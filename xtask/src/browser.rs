//! A browser for the demo and the tests.

use crate::packages::{self, Need};
use novi_browser::api::settings;
use novi_browser::base::Result;
use novi_browser::ops::home;
use novi_browser::setup;
use std::path::PathBuf;

const CHROMIUM: Need =
    Need { what: "a browser", is_met: || find().is_some(), apt: "chromium", dnf: "chromium" };

pub struct Browser {
    pub path: PathBuf,
    pub is_downloaded: bool,
}

fn find() -> Option<PathBuf> {
    Some(novi_browser::browser::find(&home().ok()?, None).ok()?.path)
}

/// The installed one; else root gets the system's package, and anyone else Chrome for Testing.
pub fn ensure() -> Result<Browser> {
    // A browser that the user chose and that is missing is not made up for by installing another.
    if settings::CHROME.text().or(settings::ENGINE.text()).is_some() {
        return Ok(Browser {
            path: novi_browser::browser::find(&home()?, None)?.path,
            is_downloaded: false,
        });
    }
    if packages::can_install()
        && let Err(error) = packages::ensure(&[CHROMIUM])
    {
        eprintln!("{error}");
    }
    let path = find().map_or_else(download, Ok)?;
    Ok(Browser { is_downloaded: path == home()?.downloaded_browser(), path })
}

pub fn download() -> Result<PathBuf> {
    let installed = setup::download_chrome(&home()?)?;
    println!("Chrome for Testing {} is at {}", installed.version, installed.program.display());
    Ok(installed.program)
}
