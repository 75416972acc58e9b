//! Writing out the extension, and telling Chrome where its host is.

use super::{HOST_NAME, host};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::browser::installed::everyday_folders;
use crate::store::{self, Home};
use crate::sys::spawn;
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::Command;

const FILES: [(&str, &str); 4] = [
    ("manifest.json", include_str!("js/manifest.json")),
    ("main.js", include_str!("js/main.js")),
    ("targets.js", include_str!("js/targets.js")),
    ("downloads.js", include_str!("js/downloads.js")),
];

/// Windows keeps a host's place in the registry, where the other systems have a folder.
const REGISTRY_KEYS: [&str; 3] = [r"Google\Chrome", "Chromium", r"Microsoft\Edge"];

#[derive(Debug, Serialize)]
pub struct Installed {
    /// What Chrome is to load.
    pub folder: PathBuf,
    pub host_manifests: Vec<PathBuf>,
}

pub(super) fn unpacked_dir(home: &Home) -> PathBuf {
    home.extension_dir().join("unpacked")
}

pub(super) fn is_installed(home: &Home) -> bool {
    unpacked_dir(home).join("manifest.json").is_file()
}

/// For the browser of `user_data_dir`, or else for each everyday browser that has been used.
pub fn install(home: &Home, user_data_dir: Option<&Path>) -> Result<Installed> {
    let browsers: Vec<PathBuf> = match user_data_dir {
        Some(folder) => vec![folder.into()],
        None => everyday_folders()
            .into_iter()
            .map(|(_, folder)| folder)
            .filter(|folder| folder.is_dir())
            .collect(),
    };
    if browsers.is_empty() {
        bail!(
            Unavailable,
            "No Chrome, Chromium or Edge has been used here. Start yours once, or name its folder \
             with --user-data-dir."
        );
    }
    let program = spawn::own_program().map_err(|cause| {
        ErrorKind::File.error(format!("Cannot tell where this program is: {cause}."))
    })?;
    let (Some(program), Some(root)) = (program.to_str(), home.root().to_str()) else {
        bail!(
            Usage,
            "Chrome needs the paths of this program and of the data home to be UTF-8. Move them."
        );
    };
    let folder = unpacked_dir(home);
    store::write_json(&folder.join("settings.json"), &json!({ "host": HOST_NAME, "home": root }))?;
    FILES
        .iter()
        .try_for_each(|(name, text)| store::write_atomic(&folder.join(name), text.as_bytes()))?;

    let manifest = json!({
        "name": HOST_NAME,
        "description": "Lets novi-browser work in this browser",
        "path": program,
        "type": "stdio",
        "allowed_origins": [host::origin()],
    });
    let file = format!("{HOST_NAME}.json");
    let is_windows = std::env::consts::OS == "windows";
    let host_manifests = match is_windows {
        true => vec![home.extension_dir().join(file)],
        false => browsers
            .iter()
            .map(|browser| browser.join("NativeMessagingHosts").join(&file))
            .collect(),
    };
    for path in &host_manifests {
        store::write_json(path, &manifest)?;
        REGISTRY_KEYS
            .iter()
            .filter(|_| is_windows)
            .try_for_each(|browser| register(browser, path))?;
    }
    Ok(Installed { folder, host_manifests })
}

fn register(browser: &str, manifest: &Path) -> Result<()> {
    let key = format!(r"HKCU\Software\{browser}\NativeMessagingHosts\{HOST_NAME}");
    let ran = Command::new("reg").args(["add", &key, "/ve", "/f", "/d"]).arg(manifest).output();
    if !ran.is_ok_and(|ran| ran.status.success()) {
        bail!(
            Failed,
            "Cannot write to the registry. Set the default value of {key} to {}.",
            manifest.display()
        );
    }
    Ok(())
}

impl std::fmt::Display for Installed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.host_manifests.iter().try_for_each(|path| writeln!(f, "Wrote {}", path.display()))?;
        write!(
            f,
            "In Chrome, open chrome://extensions, turn on Developer mode, press \"Load unpacked\" \
             and choose\n  {}\nIf it is loaded already, reload it there. Then: novi-browser tabs \
             --provider extension",
            self.folder.display()
        )
    }
}
