//! Which browser to start.

use crate::api::settings;
use crate::bail;
use crate::base::Result;
use crate::store::Home;
use crate::sys::machine::{self, INSTALL_PATHS};
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Brand {
    Chrome,
    Chromium,
    Edge,
    /// Chrome's headless shell, which has no windows.
    Shell,
}

impl Brand {
    /// As `NOVI_BROWSER_ENGINE` and `state.json` spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chrome => "chrome",
            Self::Chromium => "chromium",
            Self::Edge => "edge",
            Self::Shell => "shell",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let name = if name == "msedge" { "edge" } else { name };
        [Self::Chrome, Self::Chromium, Self::Edge, Self::Shell]
            .into_iter()
            .find(|brand| brand.name() == name)
    }

    fn installed(self, home: &Home) -> Option<Program> {
        let (paths, names): (_, &[&str]) = match self {
            Self::Chrome => (INSTALL_PATHS.chrome, &["google-chrome-stable", "google-chrome"]),
            Self::Chromium => (INSTALL_PATHS.chromium, &["chromium", "chromium-browser"]),
            Self::Edge => (INSTALL_PATHS.edge, &["microsoft-edge-stable", "microsoft-edge"]),
            Self::Shell => {
                (INSTALL_PATHS.shell, &["chrome-headless-shell", "chromium-headless-shell"])
            }
        };
        // Chrome for Testing keeps its logins as Chromium does.
        let downloaded = (self == Self::Chromium).then(|| home.downloaded_browser());
        let on_path = names.iter().filter_map(|name| machine::find_program(name));
        let in_place = machine::install_roots()
            .into_iter()
            .flat_map(|root| paths.iter().map(move |it| root.join(it)));
        let path = in_place.chain(on_path).chain(downloaded).find(|it| machine::is_program(it))?;
        Some(Program { path, brand: Some(self) })
    }
}

#[derive(Debug, Clone)]
pub struct Program {
    pub path: PathBuf,
    /// `None` for a program that the user named: it has to be asked.
    pub brand: Option<Brand>,
}

/// The program that the settings name; else the brand that the profile was `made_with`; else the
/// one that `setup` was told to prefer; else the first installed.
pub fn find(home: &Home, made_with: Option<Brand>) -> Result<Program> {
    let read = |name: String| {
        Brand::parse(&name.to_lowercase())
            .ok_or_else(|| settings::ENGINE.invalid("chrome, chromium, edge or shell"))
    };
    let chosen = settings::ENGINE.text().map(read).transpose()?;
    let (program_variable, engine_variable) =
        (settings::CHROME.variable, settings::ENGINE.variable);
    if let Some(named) = settings::CHROME.text() {
        let given = settings::CHROME.path().filter(|path| machine::is_program(path));
        let Some(path) = given.or_else(|| machine::find_program(&named)) else {
            bail!(
                Unavailable,
                "{program_variable} is {named:?}, which is not a program. Correct it, or unset it."
            );
        };
        return Ok(Program { path, brand: chosen });
    }
    let found = match chosen.or(made_with) {
        Some(brand) => brand.installed(home),
        None => {
            let all =
                [Brand::Chrome, Brand::Chromium, Brand::Edge].map(|brand| brand.installed(home));
            let preferred = home.setup()?.browser.as_deref().and_then(Brand::parse);
            all.into_iter()
                .flatten()
                .min_by_key(|it| (it.brand != preferred, it.path == home.downloaded_browser()))
        }
    };
    match (found, chosen, made_with) {
        (Some(program), ..) => Ok(program),
        (None, Some(brand), _) => bail!(
            Unavailable,
            "{engine_variable} asks for {}, which is not installed. Install it, or set \
             {program_variable} to its program.",
            brand.name()
        ),
        (None, None, Some(brand)) => bail!(
            Unavailable,
            "This profile was made with {}, which is not installed, and another browser may sign \
             it out. Install it, or set {engine_variable} to move the profile to another.",
            brand.name()
        ),
        (None, None, None) => bail!(
            Unavailable,
            "No Chrome, Chromium or Edge was found. Run `novi-browser setup` to download one, or \
             set {program_variable} to its program."
        ),
    }
}
