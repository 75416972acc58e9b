//! `exec --python` and `cdp-url`.

use super::browse::{self, Answer};
use super::{Context, Report, Scope};
use crate::api::settings;
use crate::api::wire::{PythonScript, Work};
use crate::base::Result;
use crate::store::ProfileName;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// Whether a script that does not say so runs in the caller's Python.
pub fn is_python_the_default() -> Result<bool> {
    match settings::EXEC.text().as_deref() {
        None | Some("builtin") => Ok(false),
        Some("python") => Ok(true),
        Some(_) => Err(settings::EXEC.invalid("python or builtin")),
    }
}

/// `file` is where the script was read from, if anywhere.
pub fn exec_python(
    context: &Context,
    scope: &Scope,
    code: String,
    file: Option<&str>,
) -> Result<Answer> {
    browse::check_script(&code)?;
    let profile = scope.profile(context, None)?;
    // The worker checks too. This spares the start of a browser.
    profile.policy()?.allow_python("--python")?;
    let variables = std::env::vars_os();
    let environment = variables
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect();
    let file = file.map(|file| context.folder.join(file));
    let script = PythonScript { code, file, program: interpreter(&context.folder), environment };
    browse::run(context, scope, &profile, scope.named_site(&profile)?, Work::Python(script))
}

/// Links are left as they are, because that is how a virtual environment's Python knows its home.
fn interpreter(folder: &Path) -> PathBuf {
    let is_windows = std::env::consts::OS == "windows";
    let environment = std::env::var_os("VIRTUAL_ENV").filter(|path| !path.is_empty());
    let program = match (settings::PYTHON.text(), environment) {
        (Some(named), _) => PathBuf::from(named),
        (None, Some(root)) if is_windows => Path::new(&root).join("Scripts/python.exe"),
        (None, Some(root)) => Path::new(&root).join("bin/python"),
        (None, None) if is_windows => "python.exe".into(),
        (None, None) => "python3".into(),
    };
    if program.components().count() > 1 {
        return folder.join(program);
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut places =
        std::env::split_paths(&search_path).map(|place| folder.join(place).join(&program));
    places.find(|place| place.is_file()).unwrap_or_else(|| program.clone())
}

/// Prints as the address alone, for `$(novi-browser cdp-url)`.
#[derive(Debug, Serialize)]
pub struct CdpUrl {
    pub url: String,
    pub profile: ProfileName,
    pub session: String,
    pub notices: Vec<String>,
}

impl Report for CdpUrl {}

impl fmt::Display for CdpUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url)
    }
}

pub fn cdp_url(context: &Context, scope: &Scope) -> Result<CdpUrl> {
    let profile = scope.profile(context, None)?;
    profile.policy()?.allow_python("cdp-url")?;
    let answer = browse::run(context, scope, &profile, scope.named_site(&profile)?, Work::CdpUrl)?;
    if let Some(error) = answer.failure() {
        return Err(error.clone());
    }
    let Answer { profile, session, outcome, .. } = answer;
    let notices = [outcome.restored, outcome.notices].concat();
    Ok(CdpUrl { url: outcome.output, profile, session, notices })
}
